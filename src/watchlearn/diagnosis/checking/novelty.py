"""Situations that training never showed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from watchlearn.clone.fitted import Fitted
from watchlearn.induction.audit.constants import is_wide
from watchlearn.programs.operators import log, logic
from watchlearn.programs.printer import written_parts
from watchlearn.programs.signals import Signals

_MARGIN = 0.1  # the share of a number's recorded range by which it may lie outside
_TINY = 1e-300  # in place of a range that is 0 or infinite, so that any other value lies far outside


class Experience:
    """The values that training showed of each feature that a clone reads.

    Attributes:
        read: the places of those features.
    """

    def __init__(self, fitted: Fitted) -> None:
        names = fitted.model.features_read()
        self._features = fitted.schema.features
        self.read = [
            place for place, each in enumerate(self._features) if names is None or each.name in names
        ]
        self._ranges = {
            place: (float(np.fmin.reduce(column)), float(np.fmax.reduce(column)))
            for place, column in enumerate(fitted.cases.columns)
            if place in self.read and self._features[place].kind != "category"
        }
        self._gaps = list(_gaps(fitted))

    def exceeded(self, columns: Sequence[np.ndarray]) -> Iterator[tuple[str, np.ndarray]]:
        """Each feature with the steps at which it is new: a label, no value, or a number unlike any."""
        for place in self.read:
            column = columns[place]
            is_new = self._outside(place, column) > _MARGIN if place in self._ranges else column < 0
            for name, low, high in self._gaps:
                is_new |= (name == self._features[place].name) & (low < column) & (column < high)
            if not self._features[place].optional:
                is_new |= np.isnan(column)
            if is_new.any():
                yield self._features[place].name, np.flatnonzero(is_new)

    def beyond(self, columns: Sequence[np.ndarray], steps: np.ndarray) -> np.ndarray:
        """How far any number lies outside its recorded range at some steps, as a share of that range."""
        shares = [self._outside(place, columns[place][steps]) for place in self._ranges]
        return np.fmax.reduce([np.zeros(len(steps)), *shares])

    def _outside(self, place: int, column: np.ndarray) -> np.ndarray:
        low, high = self._ranges[place]
        span = high - low if 0 < high - low < np.inf else _TINY
        with np.errstate(invalid="ignore", over="ignore"):
            return np.fmax(low - column, column - high).astype(np.float64) / span


def _gaps(fitted: Fitted) -> Iterator[tuple[str, float, float]]:
    """The readings on the two sides of each bound on a feature, where those are far apart."""
    program = fitted.model.program()
    cues = [cue for each in (program.outputs if program else ()) for rule in each.rules for cue in rule.cues]
    signals = Signals.of(fitted.cases)
    for test in written_parts(cues):
        if test.operator in logic.OPPOSITES and test.inputs[0].operator is log.feature:
            signal = signals[test.inputs[0]]
            levels = np.unique(signal[np.isfinite(signal)])
            is_strict = test.operator in (logic.above, logic.at_most)
            place = int(levels.searchsorted(test.constants[0], side="right" if is_strict else "left"))
            if 0 < place < len(levels) and is_wide(levels[place - 1], levels[place], levels):
                yield test.inputs[0].constants[0], float(levels[place - 1]), float(levels[place])
