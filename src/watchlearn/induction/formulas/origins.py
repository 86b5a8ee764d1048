"""Terms with a constant inside, such as `(x - 50) ** 2`.

Multiplied out, that is `x ** 2 - 100 * x` plus a constant. So the factors of two plain terms give the 50.
"""

from collections.abc import Iterator

from watchlearn.induction.formulas.boundary import Boundary
from watchlearn.induction.formulas.terms import origin_of, powers_of, shifted, times
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic
from watchlearn.programs.operators.arithmetic import ONE

_DIGITS = (1, 2, 3)  # an origin is rounded to each of these numbers of digits


def shifted_terms(boundary: Boundary) -> list[Cue]:
    """Terms with an origin that can replace two of a boundary's terms, or that move a present origin."""
    factors = dict(zip(boundary.terms, boundary.factors.tolist(), strict=True))
    found: list[Cue] = []
    for term in boundary.terms:
        for base, exponent in powers_of(term).items():
            rest = times(term, base, -exponent)
            if exponent in (1, 2) and not base.is_event:
                found += (times(rest, each) for each in _centred(base, exponent, rest, factors))
    return [term for term in dict.fromkeys(found) if term not in factors]


def _centred(base: Cue, exponent: float, rest: Cue, factors: dict[Cue, float]) -> Iterator[Cue]:
    """Powers of `x - origin`, with the origin at which the next lower power of `x` gets a factor of 0."""
    value, origin = origin_of(base)
    leading = factors.get(times(rest, base, exponent))
    lower = factors.get(times(rest, value, exponent - 1))
    if not leading or lower is None or (exponent == 1 and rest is ONE):
        return
    centre = origin - lower / (exponent * leading)
    for digits in _DIGITS:
        moved = shifted(value, float(f"{centre:.{digits}g}"))
        yield times(ONE, moved, exponent)
        if exponent == 2:
            yield arithmetic.abs_(moved)
