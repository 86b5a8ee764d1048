"""A boundary as the cue that a person would write, with round constants.

Forms that are equal on paper can differ in the last bit, which decides the side of a row that lies exactly on
the boundary. So several forms are computed, and each is scored by its length and its errors.
"""

import math
from collections.abc import Sequence

import numpy as np

from watchlearn.induction.formulas.boundary import Boundary
from watchlearn.induction.formulas.examples import Examples
from watchlearn.induction.formulas.forms import category_groups, forms
from watchlearn.induction.formulas.terms import is_formula, powers_of
from watchlearn.induction.regression.decimals import number_cost, round_factors
from watchlearn.induction.rounding import roundest
from watchlearn.programs.constants import literal_text
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic
from watchlearn.programs.operators.arithmetic import number
from watchlearn.programs.printer import text_of

_NEAR_ROWS = 24  # a boundary's margin is widened to hold this many rows, to estimate its factors' covariance
_WRITTEN = 3  # the forms of this many roundings are computed
_CHARACTER_COST = 0.01  # nats; it settles ties between forms
_OPERATOR_COST = 1.2
_VARIABLE_COST = 2.5
_NEGATIVE_COST = 1.0  # nats for a threshold below 0
_NO_UNIT_COST = 3.0  # nats for a formula in which every term has a factor
_CUTS = 3  # this many of the best thresholds are scored by their digits
_WRITING_WORK = 12_000


def written(finalists: Sequence[Boundary], rows: Examples, known: Sequence[Cue]) -> Cue | None:
    """The best written form of any finalist, after rounding. One threshold on it gives the region."""
    rates = finalists[0].rates(rows)
    gains = rates.gains(finalists[0].agrees(rows))
    prices: dict[Cue, float] = {}
    for boundary in finalists:
        rows.spend(_WRITING_WORK)
        wide = boundary.widened(rows, _NEAR_ROWS)
        information = wide.likelihood(rows, rates).by_row()[1]
        columns, factors = _by_category(wide, rows)
        for rounded in round_factors(factors, columns, information, gains)[:_WRITTEN]:
            for form in forms(dict(zip(boundary.terms, rounded.tolist(), strict=True)), rows):
                if form not in prices:
                    length = 0 if form in known else _length(form)
                    prices[form] = length + _threshold_price(rows.signal(form), gains)
    return min(prices, key=prices.__getitem__, default=None)


def _length(form: Cue) -> float:
    """A formula's description length, in which every digit of its constants is counted."""
    total = _CHARACTER_COST * len(text_of(form))
    if not any(abs(factor) == 1 and _is_bare(term) for factor, term in arithmetic.terms_of(form)):
        total += _NO_UNIT_COST
    for part in form.parts():
        total += _OPERATOR_COST if is_formula(part) else _VARIABLE_COST
        if part.operator is number:
            total += number_cost(part.constants[0])
        if part.operator is arithmetic.table:
            total += sum(number_cost(score) for _, score in part.constants[0])
    return total


def _is_bare(term: Cue) -> bool:
    """Whether a term is a quantity without a factor, which gives a formula its unit."""
    return not any(base.is_event or base.operator in (number, arithmetic.table) for base in powers_of(term))


def _threshold_price(values: np.ndarray, gains: np.ndarray) -> float:
    """The nats to write the best threshold on some values, minus the nats that its region saves."""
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


def _by_category(boundary: Boundary, rows: Examples) -> tuple[np.ndarray, np.ndarray]:
    """A boundary's columns and factors, in which each category has its own constant, not an offset."""
    columns = rows.columns(boundary.terms)
    factors = boundary.factors.copy()
    for (_, rest), own in category_groups(boundary.terms).items():
        if rest in boundary.terms:
            base = boundary.terms.index(rest)
            places = [boundary.terms.index(term) for term in own]
            columns[base] -= columns[places].sum(axis=0)
            factors[places] += factors[base]
    return columns, factors
