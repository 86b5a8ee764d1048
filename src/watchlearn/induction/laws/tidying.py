"""A formula in the form that a person would write, with no constant that another could make up for."""

from __future__ import annotations

import math
from collections import defaultdict
from functools import lru_cache, reduce

from watchlearn.programs.cue import Cue
from watchlearn.programs.editing import parts, with_parts
from watchlearn.programs.operators import arithmetic, logic
from watchlearn.programs.operators.arithmetic import ONE, linear, number

_SUMS = (arithmetic.plus, arithmetic.minus)
_PRODUCTS = (arithmetic.product, arithmetic.ratio, arithmetic.sqrt, arithmetic.power)
_LARGEST = 1e100  # of a factor

Factors = dict[Cue, float]  # of a sum's terms, or the exponents of a product's


@lru_cache(1 << 14)
def tidy(cue: Cue) -> Cue:
    if cue.is_event or not parts(cue):
        return cue
    cue = with_parts(cue, [tidy(each) for each in parts(cue)])
    if cue.operator in _SUMS or cue.operator in _PRODUCTS:
        return sum_of(terms_of(cue))
    match cue:
        case Cue(arithmetic.clip, (Cue(arithmetic.clip, (inner,), (a, b)),), (low, high)):
            return arithmetic.clip(inner, max(a, low), min(b, high))
        case Cue(arithmetic.clip, (inner,), (low, high)) if low == -math.inf and high == math.inf:
            return inner
        case Cue(arithmetic.clip, (Cue(arithmetic.number, _, (value,)),), (low, high)):
            return number(min(max(value, low), high))
        case Cue(arithmetic.min_, (inner, Cue(arithmetic.number, _, (high,)))) if high:
            return tidy(arithmetic.clip(inner, high=high))
        case Cue(arithmetic.max_, (inner, Cue(arithmetic.number, _, (low,)))) if low:
            return tidy(arithmetic.clip(inner, low=low))
        case Cue(arithmetic.choice, (Cue(logic.not_, (event,)), value, other)):
            return arithmetic.choice(event, other, value)
    return cue


def is_number(cue: Cue) -> bool:
    return cue.operator is arithmetic.number


def is_sum(cue: Cue) -> bool:
    return cue.operator in _SUMS


def terms_of(cue: Cue) -> Factors:
    """The factor of each term of a sum. That of `ONE` is its constant.

    A sum in brackets stays one term if the factor before it is needed, as in `4 * (wanted - actual)`.
    """
    if is_sum(cue):
        left, right = map(terms_of, cue.inputs)
        sign = 1 if cue.operator is arithmetic.plus else -1
        terms = {term: left.get(term, 0) + sign * right.get(term, 0) for term in left | right}
        table = next((each for each, own in terms.items() if _is_table(each) and own == 1), None)
        if table and ONE in terms:
            del terms[table]
            terms[_changed(table, 1.0, terms.pop(ONE))] = 1.0
        return terms
    factor, powers = _powers_of(cue)
    if table := next((each for each, own in powers.items() if _is_table(each) and own == 1), None):
        del powers[table]
        factor, powers = math.copysign(1, factor), {_changed(table, abs(factor), 0.0): 1.0} | powers
    term = _product_of(powers)
    if is_sum(term):
        inner = terms_of(term)
        if abs(factor) == 1 or all(abs(own) != 1 for each, own in inner.items() if each is not ONE):
            return {each: factor * own for each, own in inner.items()}
        if (
            factor < 0
            and all(abs(own) == 1 or each is ONE for each, own in inner.items())
            and min(inner.values()) < 0
        ):
            return {sum_of({each: -own for each, own in inner.items()}): -factor}
    return {term: factor}


def sum_of(terms: Factors) -> Cue:
    """The reverse of `terms_of`. A constant comes last, unless it is the only term that is added."""
    ordered = sorted(terms, key=lambda term: term is ONE)
    return linear(_with_factor(terms[term], term) for term in ordered)


def _is_table(cue: Cue) -> bool:
    return cue.operator is arithmetic.table


def _changed(table: Cue, factor: float, offset: float) -> Cue:
    entries = ((label, float(f"{factor * value + offset:.12g}")) for label, value in table.constants[0])
    return table.with_constant(0, tuple(entries))


def _with_factor(factor: float, term: Cue) -> tuple[float, Cue]:
    """A term with its factor as the first of a product, which then needs no brackets."""
    if term.operator not in (arithmetic.product, arithmetic.ratio) or abs(factor) in (0, 1):
        return factor, term
    left, right = term.inputs
    size, first = _with_factor(abs(factor), left)
    return math.copysign(1, factor), term.operator(linear([(size, first)]), right)


def _powers_of(cue: Cue) -> tuple[float, Factors]:
    """A product's constant factor, and the exponent of each of its bases."""
    match cue:
        case Cue(arithmetic.number, _, (value,)):
            return value, {}
        case Cue(arithmetic.product, (left, right)):
            raised = [(left, 1.0), (right, 1.0)]
        case Cue(arithmetic.ratio, (left, right)):
            raised = [(left, 1.0), (right, -1.0)]
        case Cue(arithmetic.sqrt, (base,)):
            raised = [(base, 0.5)]
        case Cue(arithmetic.power, (base, Cue(arithmetic.number, _, (exponent,)))):
            raised = [(base, exponent)]
        case _:
            return 1.0, {cue: 1.0}
    factor = 1.0
    powers: Factors = defaultdict(float)
    for base, exponent in raised:
        own, inner = _monic(base) if is_sum(base) and exponent != 1 else _powers_of(base)
        if exponent != 1 and not _can_raise(own, exponent):
            own, inner = 1.0, {base: 1.0}
        factor *= own**exponent
        for each, power in inner.items():
            powers[each] += power * exponent
    return factor, {base: exponent for base, exponent in powers.items() if exponent}


def _can_raise(factor: float, exponent: float) -> bool:
    if factor == 0 or (factor < 0 and exponent % 1):
        return False
    return abs(exponent * math.log(abs(factor))) < math.log(_LARGEST)


def _monic(cue: Cue) -> tuple[float, Factors]:
    """A sum of one term and a constant, with the term's factor taken out: 2 and `x + 3` for `2 * x + 6`."""
    terms = terms_of(cue)
    sizes = [abs(own) for term, own in terms.items() if term is not ONE]
    if len(sizes) != 1 or not sizes[0]:
        return 1.0, {cue: 1.0}
    return sizes[0], {sum_of({term: own / sizes[0] for term, own in terms.items()}): 1.0}


def _product_of(powers: Factors) -> Cue:
    """The reverse of `_powers_of`. Square roots share one sign, and an event comes last."""
    roots = {base: 2 * exponent for base, exponent in powers.items() if abs(exponent) == 0.5}
    others = {base: exponent for base, exponent in powers.items() if base not in roots}
    if roots and max(roots.values()) < 0:
        others[arithmetic.sqrt(_product_of(dict.fromkeys(roots, 1)))] = -1
    elif roots:
        others[arithmetic.sqrt(_product_of(roots))] = 1
    ordered = sorted(
        others.items(), key=lambda pair: (pair[0].is_event, not _is_table(pair[0]), bool(parts(pair[0])))
    )
    above = [_raised(base, exponent) for base, exponent in ordered if exponent > 0]
    below = [_raised(base, -exponent) for base, exponent in ordered if exponent < 0]
    numerator = reduce(arithmetic.product, above) if above else ONE
    return arithmetic.ratio(numerator, reduce(arithmetic.product, below)) if below else numerator


def _raised(base: Cue, exponent: float) -> Cue:
    return base if exponent == 1 or base.is_event else arithmetic.power(base, number(float(exponent)))
