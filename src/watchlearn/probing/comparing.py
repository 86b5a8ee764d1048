"""Whether two experts' answers differ."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from watchlearn.runs.action import Action
from watchlearn.runs.run import Run

_TOLERANCE = 0.001  # of a number's range


class Comparison:
    """Compares answers. Each number of an action has a tolerance of its own, from the range of its values."""

    def __init__(self) -> None:
        self._ranges: dict[Any, tuple[float, float]] = {}

    def note(self, run: Run) -> None:
        """Widen the ranges by the expert's answers in a run."""
        for action in run.actions:
            for name, value in _parts(action).items():
                if isinstance(value, float) and math.isfinite(value):
                    low, high = self._ranges.get(name, (value, value))
                    self._ranges[name] = min(low, value), max(high, value)

    def first_difference(self, first: Run, second: Run) -> int | None:
        """The first step at which two runs' actions differ, if there is one."""
        for step, pair in enumerate(zip(first.actions, second.actions, strict=False)):
            one, other = map(_parts, pair)
            if not all(self._agree(name, one.get(name), other.get(name)) for name in one.keys() | other):
                return step
        return None

    def _agree(self, name: Any, one: Any, other: Any) -> bool:
        if one == other or (one != one and other != other):
            return True
        low, high = self._ranges.get(name, (0, 0))
        are_numbers = isinstance(one, int | float) and isinstance(other, int | float)
        return are_numbers and abs(one - other) <= _TOLERANCE * (high - low)


def _parts(action: Any) -> dict[Any, Any]:
    """The names and the numbers of an action of any form."""
    if isinstance(action, Action):
        return {0: action.name, **action.parameters}
    if isinstance(action, dict):
        return action
    if isinstance(action, np.ndarray):
        return dict(enumerate(action.ravel().tolist()))
    return dict(enumerate(action)) if isinstance(action, tuple | list) else {0: action}
