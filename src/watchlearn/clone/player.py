"""A clone acting in one episode."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.clone.explaining import SHOWN_STEPS, explain
from watchlearn.clone.explanation import Explanation
from watchlearn.runs.action_schema import NO_ACTION
from watchlearn.runs.arrays import Moment
from watchlearn.runs.observations import flatten
from watchlearn.runs.schema import Schema

if TYPE_CHECKING:
    from watchlearn.clone.clone import Clone


class Player:
    """Holds one episode's past. Take a new one from `Clone.player` for each episode and each thread."""

    def __init__(self, clone: Clone, random: np.random.Generator | None) -> None:
        self._clone, self._schema, self._random = clone, clone._schema, random
        self._episode = clone._model.start()
        self._log = _Log(self._schema, clone._model.needs_whole_past)
        self._done = NO_ACTION, np.full(len(self._schema.actions.parameters), np.nan)
        self._decision: tuple[Moment, Any, np.ndarray] | None = None
        numeric = not self._schema.sets and all(each.kind != "category" for each in self._schema.features)
        self._plain_shape = (len(self._schema.features),) if numeric else None

    def act(self, observation: Any) -> Any:
        """Decide, and remember the action as done. An array's values go by position, a dict's by name."""
        kept, values, objects = self._encode(observation)
        moment = Moment(self._log.steps, values, objects, *self._done, self._log)
        self._log.add(kept)
        self._episode.observe(moment)
        code, shares = self._episode.vote()
        if self._random is not None:
            code = int(self._random.choice(len(shares), p=shares))
        parameters = self._episode.parameters(code) if len(self._done[1]) else self._done[1]
        action = self._schema.actions.decode(code, parameters)
        self._done, self._decision = (code, parameters), (moment, action, shares)
        self._log.actions.append(action)
        return action

    def correct(self, action: Any) -> None:
        """Say what was really done at the last step, if not what `act` returned."""
        self._last("correct")
        self._done = self._schema.actions.encode(action)
        self._log.actions[-1] = action

    def explain(self) -> Explanation:
        """The last decision."""
        return explain(self._clone, self._episode, *self._last("explain"))

    def _last(self, verb: str) -> tuple[Moment, Any, np.ndarray]:
        if self._decision is None:
            raise InputError(f"There is no decision to {verb} yet. Call act first.")
        return self._decision

    def _encode(self, observation: Any) -> tuple[Any, np.ndarray, list[np.ndarray]]:
        """What to keep of an observation, its features' values, and its objects."""
        is_array = type(observation) is np.ndarray and observation.dtype.kind in "fiu"
        if is_array and observation.shape == self._plain_shape:
            values = observation.astype(np.float64)
            return values, values, []
        schema = self._schema
        given = schema.align(flatten(observation), "The observation")
        values = np.array([each.encode(given.get(each.name)) for each in schema.features], np.float64)
        return given, values, [each.encode(given.get(each.name)) for each in schema.sets]


class _Log:
    """The episode as it was given. Unless a model needs all of it, only what an explanation shows is kept."""

    def __init__(self, schema: Schema, whole: bool) -> None:
        self._schema, self._whole = schema, whole
        self._observations: list[Any] = []
        self.actions: list[Any] = []
        self.steps = self._dropped = 0

    def add(self, observation: Any) -> None:
        if len(self._observations) >= 8 * SHOWN_STEPS and not self._whole:
            self._dropped += len(self._observations) - SHOWN_STEPS
            del self._observations[:-SHOWN_STEPS], self.actions[:-SHOWN_STEPS]
        self._observations.append(observation)
        self.steps += 1

    def observation(self, step: int) -> dict[str, Any]:
        kept = self._observations[step - self._dropped]
        if isinstance(kept, np.ndarray):
            return {each.name: each.decode(v) for each, v in zip(self._schema.features, kept, strict=True)}
        return kept

    def action(self, step: int) -> Any:
        return self.actions[step - self._dropped]
