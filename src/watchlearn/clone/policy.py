"""A clone behind the interface of Stable-Baselines3."""

from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.clone.batches import Unbatcher, batch_actions
from watchlearn.clone.episode import Episode
from watchlearn.clone.fitted import Fitted
from watchlearn.clone.player import Player, episode_of
from watchlearn.runs.action import Action


class Policy:
    """A clone as a recurrent policy. It keeps no past: the caller hands back the `state` that it got."""

    def __init__(self, fitted: Fitted, seed: int | None) -> None:
        self._fitted = fitted
        self._random = np.random.default_rng(seed)
        self._unbatcher = Unbatcher(fitted.schema, fitted.archive.steps.shapes)

    def predict(
        self,
        observation: Any,
        state: tuple[Player, ...] | None = None,
        episode_start: Any = None,
        deterministic: bool = True,
        *,
        time: Any = None,
    ) -> tuple[Any, tuple[Player, ...]]:
        """An action for one observation, or a batch of them for a vector environment's, and the state.

        Args:
            observation: one, or a batch.
            state: what the last call gave, a player for each environment. None starts new episodes.
            episode_start: for each environment, whether its episode starts with this observation.
            deterministic: if false, draw the action from the vote.
            time: for a clone with a cue in seconds, one for all environments or one for each.
        """
        batch = self._unbatcher.batch(observation, episode_start)
        observations = batch or [self._unbatcher.single(observation)]
        players = self._players(len(observations), state, episode_start)
        actions = []
        for player, seen, now in zip(players, observations, _times(time, len(players)), strict=True):
            episode_of(player).random = None if deterministic else self._random
            actions.append(_bare(player.act(seen, now)))
        answer = batch_actions(actions) if batch else actions[0]
        return answer, players

    def _new_player(self) -> Player:
        return Player(Episode(self._fitted))

    def _players(self, count: int, state: tuple[Player, ...] | None, starts: Any) -> tuple[Player, ...]:
        """A player for each environment: a new one where an episode starts."""
        if state is None:
            return tuple(self._new_player() for _ in range(count))
        starts = np.zeros(count, bool) if starts is None else np.ravel(starts)
        if not count == len(state) == len(starts):
            raise InputError(
                f"There are {count} observations, {len(state)} states and {len(starts)} episode starts. "
                "Give one of each for each environment, or state=None to start again."
            )
        return tuple(self._new_player() if new else old for old, new in zip(state, starts, strict=True))


def _times(time: Any, count: int) -> list[Any]:
    """A time for each environment."""
    times = list(time) if np.ndim(time) else [time] * count
    if len(times) != count:
        raise InputError(f"There are {count} observations and {len(times)} times. Give one, or one for each.")
    return times


def _bare(action: Any) -> Any:
    """Numbers that came from a table's columns, as the array that a Box takes."""
    if isinstance(action, Action) and action.name is None:
        action = list(action.parameters.values())
    return np.array(action, ndmin=1) if isinstance(action, list | float) else action
