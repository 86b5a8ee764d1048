"""Which cells of two pasts are worth a reader's eye: those that the clone reads, and that differ clearly."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from watchlearn.clone.fitted import Fitted
from watchlearn.learners.auto.model import CueModel
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import history
from watchlearn.report.text import action_text

ACTION = -1  # in place of a feature
_CLEARLY = 0.5  # standard deviations


class Shading:
    def __init__(self, fitted: Fitted) -> None:
        model = fitted.model.on_cues()
        self._reach = fitted.model.reach
        # A cue with a longer memory is in the table of cues, so its features' single values say little.
        self._read = (
            {each for cue in model.tested for each in _reads(cue, 0)} if isinstance(model, CueModel) else None
        )
        self._least = {
            feature.name: _CLEARLY * float(np.std(column[np.isfinite(column)], dtype=np.float64))
            for feature, column in zip(fitted.schema.features, fitted.cases.columns, strict=True)
            if feature.kind != "category" and np.isfinite(column).any()
        }

    def differences(
        self, ours: Sequence[Any], theirs: Sequence[Any], features: Sequence[str], most: int
    ) -> Iterator[list[int]]:
        """For each step back, the places of the features that differ, with ACTION for the action."""
        for back in range(min((len(ours) + 1) // 2, (len(theirs) + 1) // 2, most)):
            seen = ours[2 * back]
            other = theirs[2 * back]
            places = [
                place
                for place, name in enumerate(features)
                if self._is_read(name, back) and self._differ(name, seen.get(name), other.get(name))
            ]
            if back and self._is_read(None, back):
                places += [ACTION] * (
                    action_text(ours[2 * back - 1], 2) != action_text(theirs[2 * back - 1], 2)
                )
            yield places

    def _is_read(self, feature: str | None, back: int) -> bool:
        if self._read is not None:
            return (feature, back) in self._read
        return self._reach is None or back <= self._reach

    def _differ(self, name: str, ours: Any, theirs: Any) -> bool:
        if name in self._least and isinstance(ours, int | float) and isinstance(theirs, int | float):
            return abs(ours - theirs) > self._least[name]
        return (
            len(ours) != len(theirs)
            if isinstance(ours, list) and isinstance(theirs, list)
            else ours != theirs
        )


def _reads(cue: Cue, back: int) -> Iterator[tuple[str | None, int]]:
    """Each feature, or None for the action, that a cue reads at one fixed step back."""
    if cue.operator.reads_actions:
        yield None, back + 1
    elif cue.operator.source:
        yield from ((name, back) for name in cue.constants[:1])
    elif cue.operator is history.lag:
        yield from _reads(cue.inputs[0], back + cue.constants[0])
    elif not cue.operator.memory:
        yield from (each for operand in cue.operands for each in _reads(operand, back))
