"""A boundary as the cue that a person would write, with round constants.

Forms that are equal on paper differ in the last bit, which decides the rows that lie on the boundary. So
several are computed, and the one with the fewest errors is taken.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from watchlearn.induction.solvers.formulas.boundary import Boundary
from watchlearn.induction.solvers.formulas.factors import round_factors
from watchlearn.induction.solvers.formulas.rows import Rows
from watchlearn.induction.solvers.formulas.terms import powers_of, times
from watchlearn.programs.constants import digits
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic, logic
from watchlearn.programs.operators.arithmetic import ONE, linear, number
from watchlearn.programs.printer import text_of

_NEAR_ROWS = 24  # that a boundary is softened to hold, for the covariance of its factors
_WRITTEN = 3  # roundings whose forms are computed
_CHARACTER_COST = 0.01  # nats; it settles ties between forms
_WRITING_WORK = 500

Sum = dict[Cue, float]  # the factor of each term
Group = tuple[Cue, Cue]  # a category, and the term that its constants multiply


def written(boundary: Boundary, rows: Rows) -> Cue:
    """The number on which one threshold gives a boundary's region."""
    rows.spend(_WRITING_WORK)
    rates = boundary.rates(rows)
    soft = boundary.softened(rows, _NEAR_ROWS)
    gains = rates.gains(boundary.agrees(rows))
    information = rates.derivatives(soft.margins(rows), boundary.agrees(rows))[1]
    columns, factors = _by_category(soft, rows)
    candidates, costs = round_factors(factors, columns, information, gains)
    prices: dict[Cue, float] = {}
    for rounded, digit_cost in zip(candidates[:_WRITTEN], costs, strict=False):
        for form in _forms(dict(zip(boundary.terms, rounded.tolist(), strict=True)), rows):
            length = cost(form) / 4 + _CHARACTER_COST * len(text_of(form))
            prices.setdefault(form, digit_cost + length - _best_gain(rows.signal(form), gains))
    return min(prices, key=prices.__getitem__)


def _best_gain(values: np.ndarray, gains: np.ndarray) -> float:
    """The most that the rows on one side of a threshold save."""
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    below = np.cumsum(gains[order])
    cuts = below[:-1][values[order][1:] > values[order][:-1]]
    return float(np.maximum(cuts, below[-1:] - cuts).max(initial=0))


def _groups(terms: tuple[Cue, ...]) -> dict[Group, dict[Cue, object]]:
    """The terms that hold for one value of a category, with that value; where there are several."""
    groups: dict[Group, dict[Cue, object]] = defaultdict(dict)
    for term in terms:
        tests = [base for base in powers_of(term) if base.operator is logic.is_]
        if len(tests) == 1:
            groups[tests[0].inputs[0], times(term, tests[0], -1)][term] = tests[0].constants[0]
    shared = {rest: (category, rest) for (category, rest), own in groups.items() if len(own) > 1}
    return {group: groups[group] for group in shared.values()}


def _by_category(boundary: Boundary, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """A boundary's columns and factors, with a whole constant for each category in place of an offset."""
    columns = rows.columns(boundary.terms)
    factors = boundary.factors.copy()
    for (_, rest), own in _groups(boundary.terms).items():
        if rest in boundary.terms:
            base = boundary.terms.index(rest)
            places = [boundary.terms.index(term) for term in own]
            columns[base] -= columns[places].sum(axis=0)
            factors[places] += factors[base]
    return columns, factors


def _forms(factors: Sum, rows: Rows) -> Iterator[Cue]:
    """Ways to write a sum without its constant: scaled so that some term has no factor, or as a ratio."""
    plain = [abs(factor) for term, factor in factors.items() if factor and term is not ONE]
    for unit in dict.fromkeys([*plain, 1.0]):
        for sign in (1, -1):
            scaled = {term: sign * factor / unit for term, factor in factors.items()}
            if unit != 1 and not all(map(_is_short, scaled.values())):
                continue
            terms = _with_tables(scaled)
            constant = terms.pop(ONE, 0)
            terms = {term: factor for term, factor in terms.items() if factor}
            if not any(factor > 0 for factor in terms.values()):
                continue
            yield from _sums(terms)
            if not constant:
                yield from _ratios(terms, rows)


def _with_tables(factors: Sum) -> Sum:
    terms = dict(factors)
    for (category, rest), own in _groups(tuple(factors)).items():
        entries = [(label, terms.pop(term)) for term, label in own.items()] + [(..., terms.pop(rest, 0.0))]
        sign = 1 if sum(value for _, value in entries) > 0 else -1
        scores = tuple((label, _tidy(sign * value)) for label, value in entries)
        terms[times(rest, arithmetic.table(category, scores))] = sign
    return terms


def _sums(terms: Sum) -> Iterator[Cue]:
    """A sum with factors, and with divisors where those are whole. Terms with one factor may share it."""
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
    """A sign and a term with its factor, which goes in the numerator of a ratio."""
    if abs(factor) != 1 and term.operator is arithmetic.ratio:
        above, below = term.inputs
        return np.sign(factor), arithmetic.ratio(linear([(abs(factor), above)]), below)
    return factor, term


def _divided(factor: float, term: Cue) -> tuple[float, Cue]:
    divisor = _tidy(1 / abs(factor))
    if divisor > 1 and digits(divisor) <= min(digits(factor), 3):
        return np.sign(factor), arithmetic.ratio(term, number(divisor))
    return _multiplied(factor, term)


def _ratios(terms: Sum, rows: Rows) -> Iterator[Cue]:
    """A sum that is compared with 0, as its other terms over one that is never negative."""
    for divisor, factor in terms.items():
        others = {term: own for term, own in terms.items() if term is not divisor}
        if factor < 0 and rows.column(divisor).min() > 0 and max(others.values()) > 0:
            yield from (arithmetic.ratio(each, divisor) for each in _sums(others))


def _is_short(value: float) -> bool:
    return not value or min(digits(_tidy(value)), digits(_tidy(1 / value))) <= 5


def _tidy(value: float) -> float:
    """A number without the noise of floating-point arithmetic."""
    return float(f"{value:.9g}") + 0.0
