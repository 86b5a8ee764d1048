"""Terms with a constant inside, such as `(x - 50) ** 2`.

Such a term is a weighted sum of two plain ones, so its constant is read from their factors.
"""

from collections.abc import Iterator

from watchlearn.induction.formulas.boundary import Boundary
from watchlearn.induction.formulas.terms import origin_of, powers_of, shifted, times
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic
from watchlearn.programs.operators.arithmetic import ONE

_PHASE_STEPS = (10, 5, 1)  # degrees, to which a phase is rounded
_DIGITS = (1, 2, 3)  # to which any other origin is


def shifted_terms(boundary: Boundary) -> list[Cue]:
    """Terms that may take the place of two of a boundary's, or that let a constant inside one move."""
    factors = dict(zip(boundary.terms, boundary.factors.tolist(), strict=True))
    found: list[Cue] = []
    for term in boundary.terms:
        for base, exponent in powers_of(term).items():
            rest = times(term, base, -exponent)
            if exponent in (1, 2) and not base.is_event:
                found += (times(rest, each) for each in _centred(base, exponent, rest, factors))
    return [term for term in dict.fromkeys(found) if term not in factors]


def _centred(base: Cue, exponent: float, rest: Cue, factors: dict[Cue, float]) -> Iterator[Cue]:
    """Powers of a base about the origin at which its next lower power needs no term of its own."""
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
