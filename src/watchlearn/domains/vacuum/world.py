"""The vacuum world as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from watchlearn._base.messages import unknown
from watchlearn.domains.vacuum import drawing
from watchlearn.domains.vacuum.maps import MapOrFile, as_map, random_map
from watchlearn.domains.vacuum.recording import EPISODE_STEPS
from watchlearn.domains.vacuum.room import ACTIONS, FEATURES, Room

VACUUM_ID = "watchlearn/Vacuum-v0"
_DRAWINGS = {"ansi": drawing.text, "rgb_array": drawing.picture}
_NAMES = {key: name for number, name in enumerate(ACTIONS) for key in (number, name)}


class VacuumWorld(gymnasium.Env):
    """A vacuum that looks four ways, and earns 1 for each piece of dirt that it removes.

    The observation has two bits for each of up, right, down and left: is the first thing there dirt,
    and is it more than a step away. An action is "up", "right", "left", "down" or "stand", or its
    place in that list. An episode never ends by itself; `gymnasium.make` cuts it at 200 steps.

    Args:
        map: a map or a map file. Without one, each `reset` draws a random map.
        render_mode: "ansi" or "rgb_array".
    """

    metadata = {"render_modes": list(_DRAWINGS), "render_fps": 10}  # noqa: RUF012

    def __init__(self, map: MapOrFile | None = None, render_mode: str | None = None) -> None:
        if render_mode is not None and render_mode not in _DRAWINGS:
            raise unknown("render mode", render_mode, _DRAWINGS)
        self.observation_space = gymnasium.spaces.MultiBinary(len(FEATURES))
        self.action_space = gymnasium.spaces.Discrete(len(ACTIONS))
        self.render_mode = render_mode
        self._map = None if map is None else as_map(map)
        self._room: Room | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self._room = Room(self._map or random_map(self.np_random))
        return np.array(self._room.perceive(), np.int8), {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        room = self._started()
        key = np.asarray(action).item()
        if key not in _NAMES:
            raise unknown("action", key, ACTIONS)
        removed = room.move(_NAMES[key])
        return np.array(room.perceive(), np.int8), float(removed), False, False, {}

    def render(self) -> Any:
        return None if self.render_mode is None else _DRAWINGS[self.render_mode](self._started())

    def _started(self) -> Room:
        if self._room is None:
            raise gymnasium.error.ResetNeeded("Call reset() before step() or render().")
        return self._room


gymnasium.register(VACUUM_ID, f"{__name__}:VacuumWorld", max_episode_steps=EPISODE_STEPS)
