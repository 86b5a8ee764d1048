"""The 16-bit scale on which values are compared, so that rounding never decides."""

import numpy as np

from watchlearn.runs.schema import PERIODS, Feature

# The distance across a whole range. It divides by 1 to 10, so equal steps in small whole numbers stay equal.
ONE = 65_520

# How codes are compared. UNUSED ones only tell observations apart, or order objects.
NUMBER, ANGLE, CATEGORY, UNUSED = 0, 1, 2, 3

_WILD_GAP = 10  # in ranges of the other values
_WILD_SHARE = 0.01  # of the values, at each end


def scale_of(feature: Feature, values: np.ndarray) -> tuple[int, float, float]:
    """A feature's kind of comparison, the value of its code 0, and the span of ONE codes."""
    if feature.kind == "category":
        return CATEGORY, 0.0, 0.0
    if feature.kind in PERIODS:
        return ANGLE, 0.0, PERIODS[feature.kind]
    low, high = training_range(values)
    return NUMBER, low, high - low


def training_range(values: np.ndarray) -> tuple[float, float]:
    """The least and the greatest value, leaving out a few wild ones that would flatten all the others."""
    ordered = np.sort(values[np.abs(values) < 1e38])
    if not len(ordered):
        return 0.0, 0.0
    tail = max(int(len(ordered) * _WILD_SHARE), 1) if len(ordered) >= 8 else 0
    low, high = float(ordered[tail]), float(ordered[-1 - tail])
    if low == high:
        # The middle has no range of its own to judge gaps by; the nearest other value gives it one.
        others = ordered[ordered != low]
        nearest = float(others[np.abs(others - low).argmin()]) if len(others) else low
        low, high = min(low, nearest), max(high, nearest)
    while True:
        reach = _WILD_GAP * (high - low)
        near = ordered[(ordered >= np.float64(low - reach)) & (ordered <= np.float64(high + reach))]
        if (near[0], near[-1]) == (low, high):
            return low, high
        low, high = float(near[0]), float(near[-1])
