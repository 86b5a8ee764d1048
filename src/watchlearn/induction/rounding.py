"""Choosing the number with the fewest digits in a range, such as 2.5 between 2.41 and 2.58."""

import math
from decimal import Decimal
from functools import lru_cache

_DIGITS = 17  # the significant digits that a float holds


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is at least `low` and below `high`, nearest their middle."""
    if low <= 0 < high:
        return 0.0
    if math.isinf(low) or math.isinf(high):
        return _beside(low, high)
    middle = low / 2 + high / 2
    top = math.ceil(math.log10(max(abs(low), abs(high), 1e-300)))
    for places in range(-top, _DIGITS - top):
        # A last digit of 5 is rounder than the others.
        fives = round(round(2 * middle, places) / 2, places + 1)
        for number in (round(middle, places), round(low, places), fives):
            if low <= number < high:
                return number
    return low


def _beside(low: float, high: float) -> float:
    """A round number in a range that has an infinite end and does not contain 0."""
    if math.isinf(low) and math.isinf(high):
        return math.copysign(1e300, low)
    return roundest(low, 2 * low + 1) if math.isinf(high) else roundest(2 * high - 1, high)


@lru_cache(1 << 12)
def roundest_between(low: float, high: float, leaning: float = 0.0) -> float:
    """Like `roundest`, but returns `high` itself if that is rounder than every number below it.

    Roundness is counted in digits, and a last 5 is half a digit. If `low` is the roundest number below
    `high`, it is returned only if it is rounder than `high` by more than `leaning`.
    """
    below = roundest(low, high)
    if math.isinf(high):
        return below
    lead = _roundness(below) - _roundness(high)
    return below if (lead >= 0 if below > low else lead > leaning) else high


def _roundness(number: float) -> float:
    """The power of ten of a number's last digit, and a half more if that is a 5."""
    if not number:
        return math.inf
    _, digits, exponent = Decimal(repr(number)).normalize().as_tuple()
    return int(exponent) + (digits[-1] == 5) / 2
