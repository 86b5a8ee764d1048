"""A boundary as the cue that a person would write, with round constants.

Forms that are equal on paper differ in the last bit, which decides the rows that lie on the boundary. So
several are computed, and the one with the fewest errors is taken.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from watchlearn.induction.rounding import roundest
from watchlearn.induction.solvers.formulas.boundary import Boundary
from watchlearn.induction.solvers.formulas.factors import number_cost, round_factors
from watchlearn.induction.solvers.formulas.rows import Rows
from watchlearn.induction.solvers.formulas.terms import is_formula, origin_of, powers_of, shifted, times
from watchlearn.programs.constants import digits, literal_text
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic, logic
from watchlearn.programs.operators.arithmetic import ONE, linear, number
from watchlearn.programs.printer import text_of

_NEAR_ROWS = 24  # that a boundary is softened to hold, for the covariance of its factors
_WRITTEN = 2  # roundings whose forms are computed
_CHARACTER_COST = 0.01  # nats; it settles ties between forms
_OPERATOR_COST = 1.2
_VARIABLE_COST = 2.5
_NEGATIVE_COST = 1.0  # of a threshold below 0
_CUTS = 3  # thresholds whose digits are counted
_WRITING_WORK = 400

Sum = dict[Cue, float]  # the factor of each term
Group = tuple[Cue, Cue]  # a category, and the term that its constants multiply


def written(finalists: Sequence[Boundary], rows: Rows) -> Cue | None:
    """The number on which one threshold gives a region, from the boundary that is best once it is rounded."""
    rates = finalists[0].rates(rows)
    gains = rates.gains(finalists[0].agrees(rows))
    prices: dict[Cue, float] = {}
    for boundary in finalists:
        rows.spend(_WRITING_WORK)
        soft = boundary.softened(rows, _NEAR_ROWS)
        information = rates.derivatives(soft.margins(rows), soft.agrees(rows))[1]
        columns, factors = _by_category(soft, rows)
        for rounded in round_factors(factors, columns, information, gains)[:_WRITTEN]:
            for form in forms(dict(zip(boundary.terms, rounded.tolist(), strict=True)), rows):
                if form not in prices:
                    prices[form] = _length(form) + _threshold_price(rows.signal(form), gains)
    return min(prices, key=prices.__getitem__, default=None)


def _length(form: Cue) -> float:
    """A formula's description length, with its digits at their full price."""
    total = _CHARACTER_COST * len(text_of(form))
    for part in form.parts():
        total += _OPERATOR_COST if is_formula(part) else _VARIABLE_COST
        if part.operator is number:
            total += number_cost(part.constants[0])
        if part.operator is arithmetic.table:
            total += sum(number_cost(score) for _, score in part.constants[0])
    return total


def _threshold_price(values: np.ndarray, gains: np.ndarray) -> float:
    """The cost of the best threshold on some values, less what the rows on one side of it save."""
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    ordered = values[order]
    below = np.cumsum(gains[order])
    cuts = np.flatnonzero(ordered[1:] > ordered[:-1])
    saved = np.maximum(below[cuts], below[-1:] - below[cuts])
    prices = [0.0]
    for best in np.argsort(-saved)[:_CUTS]:
        low, high = ordered[cuts[best] :][:2].tolist()
        threshold = roundest(low, math.nextafter(high, math.inf))
        length = _CHARACTER_COST * len(literal_text(threshold)) + _NEGATIVE_COST * (threshold < 0)
        prices.append(number_cost(threshold) + length - saved[best])
    return min(prices)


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


def forms(factors: Sum, rows: Rows) -> Iterator[Cue]:
    """Ways to write a sum without its constant: scaled so that some term has no factor, or as a ratio."""
    kept = [term for term, factor in factors.items() if factor and term is not ONE]
    if len(kept) == 1:
        yield from _turned(kept[0], rows)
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


def _turned(term: Cue, rows: Rows) -> Iterator[Cue]:
    """Terms that fall where a given one rises: its inverse, and a cosine from the opposite side."""
    if term.operator is arithmetic.ratio and rows.column(term).min() > 0:
        yield times(ONE, term, -1)
    for base in powers_of(term):
        if base.operator is arithmetic.cos:
            angle, phase = origin_of(base.inputs[0])
            yield term.replaced(base, arithmetic.cos(shifted(angle, (phase + 180) % 360)))


def _with_tables(factors: Sum) -> Sum:
    terms: Sum = defaultdict(float)
    for term, factor in factors.items():
        for own, part in arithmetic.terms_of(term, factor):
            terms[part] += own
    for (category, rest), own in _groups(tuple(factors)).items():
        entries = [(label, terms.pop(term)) for term, label in own.items()] + [(..., terms.pop(rest, 0.0))]
        sign = 1 if sum(value for _, value in entries) > 0 else -1
        scores = tuple((label, _tidy(sign * value)) for label, value in entries)
        terms[times(rest, arithmetic.table(category, scores))] = sign
    return dict(terms)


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
