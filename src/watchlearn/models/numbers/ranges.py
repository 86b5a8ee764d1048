"""The ranges of an action's numbers in the runs. A model's answers are kept within them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from watchlearn.runs.schema import PERIODS


class Ranges(NamedTuple):
    """Each parameter's range. Angles are unwrapped, so that 350 and 10 degrees become 350 and 370.

    A model answers in standard units. The number is then `clip(mean + deviation * answer, low, high)`,
    less the period if that is at least `wrap`.
    """

    low: np.ndarray  # NaN for a parameter that mostly has no value
    high: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray
    period: np.ndarray  # 0 unless it is an angle
    wrap: np.ndarray

    @classmethod
    def of(cls, numbers: np.ndarray, kinds: Sequence[str]) -> Ranges:
        """The ranges of some numbers, which have the shape (cases, parameters)."""
        rows = [_range(column, PERIODS.get(kind, 0.0)) for column, kind in zip(numbers.T, kinds, strict=True)]
        return cls(*np.array(rows).T)

    def standard(self, numbers: np.ndarray) -> np.ndarray:
        """Numbers in standard units, with a missing one at the mean."""
        unrolled = np.where(numbers < self.low, numbers + self.period, numbers)
        return np.nan_to_num((np.clip(unrolled, self.low, self.high) - self.mean) / self.deviation)

    def numbers(self, standard: np.ndarray) -> np.ndarray:
        """The reverse of `standard`."""
        unrolled = np.minimum(np.maximum(self.mean + self.deviation * standard, self.low), self.high)
        return unrolled - self.period * (unrolled >= self.wrap)


def _range(column: np.ndarray, period: float) -> tuple[float, ...]:
    known = np.sort(column[np.isfinite(column)])
    if 2 * len(known) < len(column):
        return np.nan, np.nan, 0.0, 1.0, 0.0, np.inf
    wrap = np.inf
    gaps = np.diff(known)
    if period and gaps.max(initial=0) > period - np.ptp(known) >= 0:
        wrap = max(period if known[0] >= 0 else period / 2, np.nextafter(known[-1], np.inf))
        known[: gaps.argmax() + 1] += period
    return known.min(), known.max(), known.mean(), known.std() or 1.0, period, wrap
