"""The forms in which a person might write one weighted sum, such as `a - 0.5 * b`, `a - b / 2` or `a / b`."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from watchlearn.induction.formulas.examples import Examples
from watchlearn.induction.formulas.terms import powers_of, times
from watchlearn.programs.constants import digits
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic, logic
from watchlearn.programs.operators.arithmetic import ONE, abs_, linear, number

Sum = dict[Cue, float]  # the factor of each term
Group = tuple[Cue, Cue]  # a category, and the term that its constants multiply


def forms(factors: Sum, rows: Examples) -> Iterator[Cue]:
    """The forms of a sum without its constant: scaled so that some term has no factor, or as a ratio."""
    kept = [term for term, factor in factors.items() if factor and term is not ONE]
    if len(kept) == 1:
        yield from _root_and_inverse(kept[0], rows)
    plain = [
        abs(factor) for term, factor in factors.items() if factor and term is not ONE and not term.is_event
    ]
    for unit in dict.fromkeys([*plain, 1.0]):
        for sign in (1, -1):
            scaled = {term: sign * factor / unit for term, factor in factors.items()}
            if unit != 1 and not all(map(_is_short, scaled.values())):
                continue
            terms = _with_tables(scaled)
            constant = terms.pop(ONE, 0)
            terms = {term: factor for term, factor in terms.items() if factor}
            if not any(factor > 0 and _is_quantity(term) for term, factor in terms.items()):
                continue
            yield from _sums(terms)
            if not constant:
                yield from _ratios(terms, rows)


def category_groups(terms: tuple[Cue, ...]) -> dict[Group, dict[Cue, object]]:
    """The terms that test one category and are otherwise equal, in groups. Each has its tested value."""
    groups: dict[Group, dict[Cue, object]] = defaultdict(dict)
    for term in terms:
        tests = [base for base in powers_of(term) if base.operator is logic.is_]
        if len(tests) == 1:
            groups[tests[0].inputs[0], times(term, tests[0], -1)][term] = tests[0].constants[0]
    shared = {rest: (category, rest) for (category, rest), own in groups.items() if len(own) > 1}
    return {group: groups[group] for group in shared.values()}


def _root_and_inverse(term: Cue, rows: Examples) -> Iterator[Cue]:
    """A term's square root and its inverse, where a threshold on those cuts off the same rows."""
    powers = powers_of(term)
    if set(map(abs, powers.values())) == {2}:
        root = ONE
        for base, exponent in powers.items():
            root = times(root, abs_(base) if rows.column(base).min() < 0 else base, exponent / 2)
        yield root
    if term.operator is arithmetic.ratio and rows.column(term).min() > 0:
        yield times(ONE, term, -1)


def _with_tables(factors: Sum) -> Sum:
    terms: Sum = defaultdict(float)
    for term, factor in factors.items():
        for share, part in arithmetic.terms_of(term, factor):
            terms[part] += share
    for (category, rest), own in category_groups(tuple(factors)).items():
        entries = [(label, terms.pop(term)) for term, label in own.items()] + [(..., terms.pop(rest, 0.0))]
        sign = 1 if sum(value for _, value in entries) > 0 else -1
        scores = tuple((label, _tidy(sign * value)) for label, value in entries)
        terms[times(rest, arithmetic.table(category, scores))] = sign
    return dict(terms)


def _sums(terms: Sum) -> Iterator[Cue]:
    """A sum written with factors, and then with round divisors. Terms with equal factors are bracketed."""
    by_size: dict[float, list[tuple[float, Cue]]] = defaultdict(list)
    for term, factor in terms.items():
        by_size[_tidy(abs(factor))].append((np.sign(factor), term))
    parts = [(factor, term) for factor, term in by_size.pop(1.0, [])]
    for size, own in by_size.items():
        sign = max(each for each, _ in own)
        parts.append((sign * size, linear((sign * each, term) for each, term in own)))
    yield linear(_multiplied(*part) for part in parts)
    yield linear(_divided(*part) for part in parts)


def _multiplied(factor: float, term: Cue) -> tuple[float, Cue]:
    """A term with its factor. If the term is a ratio, the factor moves into the numerator."""
    if abs(factor) != 1 and term.operator is arithmetic.ratio:
        above, below = term.inputs
        return np.sign(factor), arithmetic.ratio(linear([(abs(factor), above)]), below)
    return factor, term


def _divided(factor: float, term: Cue) -> tuple[float, Cue]:
    divisor = _tidy(1 / abs(factor))
    if divisor > 1 and digits(divisor) <= min(digits(factor), 3):
        return np.sign(factor), arithmetic.ratio(term, number(divisor))
    return _multiplied(factor, term)


def _ratios(terms: Sum, rows: Examples) -> Iterator[Cue]:
    """A sum that is compared with 0, divided by a positive term: `a - 2 * b` becomes `a / b`."""
    for divisor, factor in terms.items():
        others = {term: own for term, own in terms.items() if term is not divisor}
        is_simple = divisor.operator is not arithmetic.ratio
        if factor < 0 and is_simple and rows.column(divisor).min() > 0 and max(others.values()) > 0:
            yield from (_over(each, divisor) for each in _sums(others))


def _over(numerator: Cue, divisor: Cue) -> Cue:
    is_product = not any(base.operator is number for base in powers_of(numerator))
    return times(numerator, divisor, -1) if is_product else arithmetic.ratio(numerator, divisor)


def _is_quantity(term: Cue) -> bool:
    return not term.is_event and term.operator is not arithmetic.table


def _is_short(value: float) -> bool:
    return not value or min(digits(_tidy(value)), digits(_tidy(1 / value))) <= 5


def _tidy(value: float) -> float:
    """A number without the noise of floating-point arithmetic."""
    return float(f"{value:.9g}") + 0.0
