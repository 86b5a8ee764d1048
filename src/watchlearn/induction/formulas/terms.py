"""The terms of a formula: products of powers, each in one canonical form."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache, reduce

from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic
from watchlearn.programs.operators.arithmetic import ONE, number

_ARITHMETIC = {
    arithmetic.number,
    arithmetic.plus,
    arithmetic.minus,
    arithmetic.product,
    arithmetic.ratio,
    arithmetic.power,
    arithmetic.abs_,
    arithmetic.min_,
    arithmetic.max_,
    arithmetic.default,
    arithmetic.table,
}


def is_formula(cue: Cue) -> bool:
    return cue.operator in _ARITHMETIC


def variables_of(cue: Cue) -> Iterator[Cue]:
    """The features and cues that a formula is made of. A cue that is no formula gives itself."""
    if not is_formula(cue):
        yield cue
        return
    for operand in cue.operands:
        yield from variables_of(operand)


def powers_of(term: Cue) -> dict[Cue, float]:
    """The exponent of each base in a product, such as 1 and -2 in `weight / height ** 2`."""
    match term:
        case Cue(arithmetic.product | arithmetic.ratio, (left, right)):
            sign = 1 if term.operator is arithmetic.product else -1
            powers = Counter(powers_of(left))
            powers.update({base: sign * exponent for base, exponent in powers_of(right).items()})
            return {base: exponent for base, exponent in powers.items() if exponent}
        case Cue(arithmetic.power, (base, Cue(arithmetic.number, _, (exponent,)))):
            return {base: exponent}
    return {} if term is ONE else {term: 1}


@lru_cache(1 << 12)
def times(left: Cue, right: Cue, exponent: float = 1) -> Cue:
    """The term `left * right ** exponent`."""
    powers = Counter(powers_of(left))
    powers.update({base: exponent * own for base, own in powers_of(right).items()})
    ordered = sorted(powers.items(), key=lambda pair: (bool(pair[0].inputs), repr(pair[0])))
    above = [_raised(base, own) for base, own in ordered if own > 0]
    below = [_raised(base, -own) for base, own in ordered if own < 0]
    numerator = reduce(arithmetic.product, above) if above else ONE
    return arithmetic.ratio(numerator, reduce(arithmetic.product, below)) if below else numerator


def shifted(value: Cue, origin: float) -> Cue:
    """The cue `value - origin`."""
    return arithmetic.linear([(1, value), (-origin, ONE)])


def origin_of(cue: Cue) -> tuple[Cue, float]:
    """The value and the origin of a cue: the reverse of `shifted`."""
    match cue:
        case Cue(arithmetic.minus, (value, Cue(arithmetic.number, _, (origin,)))):
            return value, origin
        case Cue(arithmetic.plus, (value, Cue(arithmetic.number, _, (offset,)))):
            return value, -offset
    return cue, 0.0


def _raised(base: Cue, exponent: float) -> Cue:
    return base if exponent == 1 or base.is_event else arithmetic.power(base, number(float(exponent)))
