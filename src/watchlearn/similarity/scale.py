"""The 16-bit scale on which values are compared, so that rounding never decides."""

from typing import Any

import numpy as np

from watchlearn.runs.schema import PERIODS, Feature

# The distance across a whole range. It divides by 1 to 10, so equal steps in small whole numbers stay equal.
ONE = 65_520

# How codes are compared. UNUSED ones only tell observations apart, or order objects.
NUMBER, ANGLE, CATEGORY, UNUSED = 0, 1, 2, 3

LARGEST = 1e38  # a number of this size stands for infinity, as the largest 32-bit float often does
_WILD_GAP = 10  # in ranges of the other values
_WILD_SHARE = 0.01  # of the values, at each end


Range = tuple[float, float]


def scale_of(feature: Feature, values: np.ndarray, known: Range | None = None) -> tuple[int, float, float]:
    """A feature's kind of comparison, the value of its code 0, and the span of ONE codes."""
    if feature.kind == "category":
        return CATEGORY, 0.0, 0.0
    if feature.kind in PERIODS:
        return ANGLE, 0.0, PERIODS[feature.kind]
    low, high = known or training_range(values)
    return NUMBER, low, high - low


def training_range(values: np.ndarray) -> Range:
    """The least and the greatest value, leaving out a few wild ones that would flatten all the others."""
    return range_of(in_order(values))


def in_order(values: np.ndarray) -> np.ndarray:
    return np.sort(values[np.abs(values) < LARGEST]).astype(np.float64, copy=False)


def range_of(ordered: Any) -> Range:
    """It needs only a length, indexing and `searchsorted`, so the values may lie on several machines."""
    count = len(ordered)
    if not count:
        return 0.0, 0.0
    tail = max(int(count * _WILD_SHARE), 1) if count >= 8 else 0
    low, high = float(ordered[tail]), float(ordered[count - 1 - tail])
    if low == high:
        # The middle has no range of its own to judge gaps by; the nearest other value gives it one.
        beside = ordered.searchsorted(low) - 1, ordered.searchsorted(low, "right")
        others = [float(ordered[place]) for place in beside if 0 <= place < count]
        nearest = min(others, key=lambda other: abs(other - low), default=low)
        low, high = min(low, nearest), max(high, nearest)
    while True:
        reach = _WILD_GAP * (high - low)
        first, stop = ordered.searchsorted(low - reach), ordered.searchsorted(high + reach, "right")
        near = float(ordered[first]), float(ordered[stop - 1])
        if near == (low, high):
            return near
        low, high = near
