"""The latest steps of a player's episode, as they were given."""

from __future__ import annotations

from typing import Any

import numpy as np

from watchlearn.runs.action import assemble
from watchlearn.runs.action_schema import UNKNOWN, ActionSchema
from watchlearn.runs.schema import Schema

MAX_STEPS = 2**31 - 1  # kernels count steps in 32 bits
_SPARE_STEPS = 64  # are let pile up, so that old ones are not dropped at every step


# An action that was done: its joint code, each output's code, its parameters, and its parts by name if it has
# a value that training never saw. One is made at every step, where a named tuple would cost too much.
Done = tuple[int, list[int], np.ndarray, dict[str, Any] | None]


def saved_action(done: Done) -> dict[str, Any]:
    """An action as plain values."""
    _, outputs, parameters, parts = done
    saved = {"codes": list(outputs), "parameters": parameters.tolist()}
    return saved if parts is None else {**saved, "parts": parts}


def restored_action(saved: dict[str, Any], schema: ActionSchema) -> Done:
    """The reverse of `saved_action`. Kernels index by the codes, so they are checked."""
    codes = [int(code) for code in saved["codes"]]
    parts = saved.get("parts")
    for code, output in zip(codes, schema.outputs, strict=True):
        if not (0 <= code < len(output.values) or (code == UNKNOWN and parts)):
            raise ValueError("an action is not one of the clone's")
    parameters = np.array(saved["parameters"], np.float64).reshape(len(schema.parameters))
    return UNKNOWN if parts else schema.joint_code(codes), codes, parameters, parts


class Transcript:
    """A `Record` of the latest `kept` steps at least, or of all if that is None.

    Attributes:
        steps: how many observations there have been.
        actions: those of the steps that are held. The latest step has none until it is decided.
    """

    def __init__(self, schema: Schema, kept: int | None) -> None:
        self.steps = 0
        self.actions: list[Done] = []
        self._schema = schema
        self._kept = kept or MAX_STEPS
        self._room = 2 * self._kept + _SPARE_STEPS
        self._given: list[tuple[Any, float]] = []
        self._dropped = 0

    def add(self, observation: Any, seconds: float) -> None:
        """Begin a step. An observation is a flat dict, or an array with a number for each feature."""
        if len(self._given) >= self._room:
            self._dropped = self.steps - self._kept
            del self._given[: -self._kept]
            del self.actions[: -self._kept]
        self._given.append((observation, seconds))
        self.steps += 1

    def retract(self) -> None:
        """Forget the latest step, which has no action."""
        self._given.pop()
        self.steps -= 1

    def given(self, step: int) -> tuple[Any, float]:
        """What `add` was given at a step."""
        return self._given[step - self._dropped]

    def done(self, step: int) -> Done:
        """The action done at a step."""
        return self.actions[step - self._dropped]

    def observation(self, step: int) -> dict[str, Any]:
        given, _ = self.given(step)
        if isinstance(given, np.ndarray):
            return {each.name: each.decode(v) for each, v in zip(self._schema.features, given, strict=True)}
        return given

    def action(self, step: int) -> Any:
        code, outputs, parameters, parts = self.done(step)
        actions = self._schema.actions
        if code != UNKNOWN:
            return actions.decode(code, parameters)
        return actions.decode_outputs(outputs, parameters) if parts is None else assemble(actions.form, parts)

    def recent(self) -> list[dict[str, Any]]:
        """The steps that must be kept, as plain values and arrays."""
        steps = zip(self._given[-self._kept :], self.actions[-self._kept :], strict=True)
        return [
            {"observation": seen, "time": time, "action": saved_action(done)} for (seen, time), done in steps
        ]

    def restore(self, steps: int, recent: list[dict[str, Any]]) -> None:
        """Become the transcript of so many steps, of which these are the `recent` ones."""
        if type(steps) is not int or not 0 < steps < MAX_STEPS or len(recent) != min(steps, self._kept):
            raise ValueError("its steps are not as many as it says")
        self.steps = steps
        self.actions = [restored_action(each["action"], self._schema.actions) for each in recent]
        self._given = [(each["observation"], float(each["time"])) for each in recent]
        self._dropped = steps - len(recent)
