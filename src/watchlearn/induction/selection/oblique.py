"""Oblique splits: formulas of numbers, for experts whose boundaries are slanted or curved.

A tree follows such a boundary only in steps. Without formulas, its errors there would pass for memory.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from weakref import WeakKeyDictionary

import numpy as np

from watchlearn.induction.formulas import solve_formulas
from watchlearn.induction.formulas.factors import number_cost
from watchlearn.induction.formulas.terms import is_formula, times, variables_of
from watchlearn.induction.rounding import roundest
from watchlearn.induction.selection.confusions import (
    confused_rows,
    contrast_of,
    excess_confusions,
    is_quantity,
)
from watchlearn.induction.selection.cross_validation import CrossValidator, CVResult
from watchlearn.induction.selection.sums import solve_sum
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic

_SUMMED_CONFUSIONS = 3  # pairs of actions for which a weighted sum is sought
_MOST_FAILURES = 2  # contrasts in a row without a formula that helps
# The share of the budget that failures may take: so much at first, and so much of all that has been spent.
_FIRST_WASTE = 0.02
_WASTE_SHARE = 0.08
_LEEWAY = 2  # values on each side of a threshold, by which a slip or a tie may have moved it


@dataclass
class _Attempts:
    """The formulas of each contrast that a search has solved, and the share of its budget spent in vain."""

    formulas: dict[tuple[object, ...], list[Cue]] = field(default_factory=dict)
    waste: float = 0.0


_ATTEMPTS: WeakKeyDictionary[CrossValidator, _Attempts] = WeakKeyDictionary()


def with_sums(validator: CrossValidator, result: CVResult, further: Sequence[Cue] = ()) -> CVResult:
    """A result with formulas of its features and cues, where they help.

    Args:
        further: candidates that may help only as terms. They are many, so they get only a quick weighted sum.
    """
    if result.is_exact or not validator.settings.most_terms:
        return result
    if further:
        return _with_weighted_sums(validator, result, further, 1)
    result = _with_formulas(validator, result)
    return result if result.is_exact else _with_weighted_sums(validator, result, (), _SUMMED_CONFUSIONS)


def _with_formulas(validator: CrossValidator, result: CVResult) -> CVResult:
    """A result with formulas for the pairs of actions that it confuses most, for as long as they help."""
    attempts = _ATTEMPTS.setdefault(validator, _Attempts())
    budget = validator.budget
    values = tuple(dict.fromkeys(each for cue in result.columns for each in variables_of(cue)))
    if not any(is_quantity(validator, cue) for cue in values):
        return result
    posed: set[tuple[int, int]] = set()
    offered: list[Cue] = []
    failures = 0
    while failures < _MOST_FAILURES and attempts.waste <= _FIRST_WASTE + _WASTE_SHARE * budget.spent:
        pair = next((each for each in excess_confusions(validator, result) if each not in posed), None)
        if pair is None:
            break
        posed.add(pair)
        spent = budget.spent
        contrast = contrast_of(validator, pair, confused_rows(validator, result, pair))
        key = values, hash(contrast.steps.tobytes()), pair
        if key not in attempts.formulas:
            attempts.formulas[key] = solve_formulas(validator.sample, contrast, result.columns, budget)
        # A tree may have no use for one formula until it has the others.
        offered += attempts.formulas[key]
        better = _with_best(validator, result, offered) if attempts.formulas[key] else result
        if better is result:
            failures += 1
            attempts.waste += budget.spent - spent
        else:
            failures = 0
        result = better
    for formula in [cue for cue in result.cues if cue in offered]:
        result = _with_rounder_thresholds(validator, result, formula)
    return result


def _with_rounder_thresholds(validator: CrossValidator, result: CVResult, formula: Cue) -> CVResult:
    """A result with a ratio turned upside down, if the tree's thresholds on it are then rounder."""
    values = validator.sample.signals[formula][validator.rows]
    if formula.operator is not arithmetic.ratio or not 0 < values.min() <= values.max() < math.inf:
        return result
    tree = validator.fit(result.columns).tree
    thresholds = tree.thresholds[tree.columns == result.columns.index(formula)]
    levels = np.unique(values)
    places = np.searchsorted(levels, thresholds, side="right")
    lows = levels.take(places - _LEEWAY, mode="clip")
    highs = levels.take(places + _LEEWAY - 1, mode="clip")
    if _digits_cost(lows, highs) <= _digits_cost(1 / highs, 1 / lows):
        return result
    inverse = times(arithmetic.ONE, formula, -1)
    return validator.validate(inverse if cue is formula else cue for cue in result.cues)


def _digits_cost(lows: np.ndarray, highs: np.ndarray) -> float:
    """The nats for the roundest number in each of some ranges."""
    ranges = zip(lows.tolist(), highs.tolist(), strict=True)
    return sum(number_cost(roundest(low, high)) for low, high in ranges)


def _with_weighted_sums(
    validator: CrossValidator, result: CVResult, further: Sequence[Cue], n_confusions: int
) -> CVResult:
    columns = [*further, *validator.fit(result.columns).used, *result.columns]
    terms = dict.fromkeys(term for cue in columns for term in _terms(cue))
    numbers = [cue for cue in terms if is_quantity(validator, cue)][: validator.settings.most_terms]
    for pair in validator.confusions(result)[:n_confusions]:
        if weighted := solve_sum(validator.sample, contrast_of(validator, pair), numbers):
            better = validator.validate([*result.cues, weighted])
            if validator.beats(better, result):
                result = better
    return result


def _with_best(validator: CrossValidator, result: CVResult, formulas: Sequence[Cue]) -> CVResult:
    """A result with those of some formulas that help, and without earlier ones that they make needless."""
    if set(formulas) <= set(result.cues):
        return result
    joined = validator.validate([*result.cues, *formulas])
    while shorter := [
        each for each in _without_one(validator, joined) if each.penalised_loss <= joined.penalised_loss
    ]:
        joined = min(shorter, key=attrgetter("penalised_loss"))
    is_simpler = joined.description_length < result.description_length
    is_better = is_simpler and joined.penalised_loss < result.penalised_loss
    return joined if is_better or validator.beats(joined, result) else result


def _without_one(validator: CrossValidator, result: CVResult) -> Iterator[CVResult]:
    for formula in filter(is_formula, result.cues):
        yield validator.validate(cue for cue in result.cues if cue is not formula)


def _terms(cue: Cue) -> list[Cue]:
    """The terms of a weighted sum; any other cue is its own."""
    terms = arithmetic.terms_of(cue)
    if all(abs(factor) == 1 for factor, _ in terms):
        return [cue]
    return [term.inputs[0] if term.operator is arithmetic.default else term for _, term in terms]
