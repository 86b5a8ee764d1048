"""The shortest decimal that the data allow."""

import math
from decimal import Decimal
from functools import lru_cache

_DIGITS = 17  # that a float holds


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
    """A round number in a range with one infinite end, which does not hold 0."""
    if math.isinf(low) and math.isinf(high):
        return math.copysign(1e300, low)
    return roundest(low, 2 * low + 1) if math.isinf(high) else roundest(2 * high - 1, high)


@lru_cache(1 << 12)
def roundest_between(low: float, high: float, leaning: float = 0.0) -> float:
    """The same, except that `high` itself may be taken. It is, unless `low` is rounder by over `leaning`.

    Roundness is counted in digits, of which a last 5 is half.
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
