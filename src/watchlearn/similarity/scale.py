"""The 16-bit scale on which values are compared. Scores are whole numbers, so a tie is a true tie."""

from typing import Any

import numpy as np

# The distance across a whole range. It divides by 1 to 10, so equal steps in small whole numbers stay equal.
ONE = 65_520

# How codes are compared. UNUSED ones only tell observations apart, or order objects.
NUMBER, ANGLE, CATEGORY, UNUSED = range(4)

LARGEST = 1e38  # a number of this size counts as infinite, since logs write the largest 32-bit float for that
_INFINITY_GAP = 0.125  # between a stored infinity and the nearest finite value, in ranges of those
_WILD_GAP = 10  # in ranges of the other values
_WILD_SHARE = 0.01  # of the values, at each end
_LEAST_FOR_WILD = 8  # among fewer values, none is wild

Range = tuple[float, float]


def training_range(values: np.ndarray) -> Range:
    """The least and the greatest finite value, leaving out a few wild ones that would flatten the others."""
    return range_of(in_order(values[np.abs(values) < LARGEST]))


def in_order(values: np.ndarray) -> np.ndarray:
    """The values that are not missing, sorted."""
    return np.sort(values[~np.isnan(values)]).astype(np.float64, copy=False)


def range_of(ordered: Any) -> Range:
    """The `training_range` of sorted values, widened at each end that has an infinity, to give it a place.

    It needs only a length, indexing and `searchsorted`, so the values may lie on several machines.
    """
    first = int(ordered.searchsorted(-LARGEST, "right"))
    stop = int(ordered.searchsorted(LARGEST))
    low, high = _tame_range(ordered, first, stop) if first < stop else (0.0, 0.0)
    gap = _INFINITY_GAP * (high - low) or max(abs(low), 1.0)
    if first > 0:
        low -= gap
    if stop < len(ordered):
        high += gap
    return low, high


def _tame_range(ordered: Any, first: int, stop: int) -> Range:
    """The range of the values from `first` to `stop`: their middle, and all that lies near enough to it."""
    count = stop - first
    tail = max(int(count * _WILD_SHARE), 1) if count >= _LEAST_FOR_WILD else 0
    low = float(ordered[first + tail])
    high = float(ordered[stop - 1 - tail])
    if low == high:
        # The middle has no range of its own to judge gaps by; the nearest other value gives it one.
        beside = ordered.searchsorted(low) - 1, ordered.searchsorted(low, "right")
        others = [float(ordered[place]) for place in beside if first <= place < stop]
        nearest = min(others, key=lambda other: abs(other - low), default=low)
        low, high = sorted([low, nearest])
    while True:
        reach = _WILD_GAP * (high - low)
        lowest = max(ordered.searchsorted(low - reach), first)
        highest = min(ordered.searchsorted(high + reach, "right"), stop) - 1
        near = float(ordered[lowest]), float(ordered[highest])
        if near == (low, high):
            return near
        low, high = near
