"""Oblique splits: formulas of numbers, for experts whose boundaries are slanted or curved.

A tree follows such a boundary only in steps. Without formulas, its errors there would pass for memory.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from weakref import WeakKeyDictionary

import numpy as np

from watchlearn.induction.contrast import Contrast
from watchlearn.induction.search.cross_validation import CrossValidator, CVResult
from watchlearn.induction.solvers.formulas import solve_formulas
from watchlearn.induction.solvers.formulas.terms import is_formula, variables_of
from watchlearn.induction.solvers.sums import solve_sum
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic

_LEAST_DISTINCT = 5  # values of a quantity
_SUMMED_CONFUSIONS = 3  # pairs of actions for which a weighted sum is sought
_LEAST_CONFUSED = 3  # errors between two actions, beyond slips, for which a formula is sought
_ERROR_SHARE = 0.9  # of those errors, that their contrast must hold
_MOST_FAILURES = 2  # contrasts in a row without a formula that helps
# The share of the budget that failures may take: so much at first, and so much of all that has been spent.
_FIRST_WASTE = 0.02
_WASTE_SHARE = 0.08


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
    if not any(_is_quantity(validator, cue) for cue in values):
        return result
    posed: set[tuple[int, int]] = set()
    offered: list[Cue] = []
    failures = 0
    while failures < _MOST_FAILURES and attempts.waste <= _FIRST_WASTE + _WASTE_SHARE * budget.spent:
        pair = next((each for each in _confusions(validator, result) if each not in posed), None)
        if pair is None:
            break
        posed.add(pair)
        spent = budget.spent
        contrast = _contrast(validator, pair, _confused_rows(validator, result, pair))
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
    return result


def _with_weighted_sums(
    validator: CrossValidator, result: CVResult, further: Sequence[Cue], n_confusions: int
) -> CVResult:
    columns = [*further, *validator.fit(result.columns).used, *result.columns]
    terms = dict.fromkeys(term for cue in columns for term in _terms(cue))
    numbers = [cue for cue in terms if _is_quantity(validator, cue)][: validator.settings.most_terms]
    for pair in validator.confusions(result)[:n_confusions]:
        if weighted := solve_sum(validator.sample, _contrast(validator, pair), numbers):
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


def _confusions(validator: CrossValidator, result: CVResult) -> Iterable[tuple[int, int]]:
    """Pairs of labels, by how much more often one was taken for the other than slips would explain."""
    taken = np.zeros((validator.n_classes,) * 2)
    np.add.at(taken, (validator.labels, result.answers), 1)
    answered = taken.sum(axis=0)
    rates = (taken / np.maximum(answered, 1))[~np.eye(len(taken), dtype=bool) & (answered > 0)]
    excess = taken - answered * (np.quantile(rates, 0.25) if validator.n_classes > 2 else 0)
    excesses = {pair: excess[pair] + excess[pair[::-1]] for pair in validator.confusions(result)}
    return sorted(
        (pair for pair in excesses if excesses[pair] >= _LEAST_CONFUSED), key=lambda pair: -excesses[pair]
    )


def _confused_rows(validator: CrossValidator, result: CVResult, pair: tuple[int, int]) -> np.ndarray:
    """Whether each row is in the part of the tree that has most errors between two labels.

    Only tests of categories and events narrow it, since a threshold may be one step of the boundary itself.
    """
    fitted = validator.fit(result.columns)
    is_error = result.is_wrong & np.isin(validator.labels, pair) & np.isin(result.answers, pair)
    errors = np.bincount(fitted.leaves[is_error], minlength=len(fitted.answers))
    paths = dict(fitted.tree.paths())
    totals: Counter[tuple[int, bool]] = Counter()
    for leaf, path in paths.items():
        totals.update(dict.fromkeys(path, errors[leaf]))
    narrowing = {
        (node, not answer)
        for (node, answer), total in totals.items()
        if total >= _ERROR_SHARE * errors.sum()
        and not _is_quantity(validator, fitted.columns[fitted.tree.columns[node]])
    }
    return np.isin(fitted.leaves, [leaf for leaf, path in paths.items() if narrowing.isdisjoint(path)])


def _contrast(validator: CrossValidator, pair: tuple[int, int], among: np.ndarray | bool = True) -> Contrast:
    rows = np.isin(validator.labels, pair) & among
    return Contrast(validator.rows[rows], validator.labels[rows] == pair[0])


def _terms(cue: Cue) -> list[Cue]:
    """The terms of a weighted sum; any other cue is its own."""
    terms = arithmetic.terms_of(cue)
    if all(abs(factor) == 1 for factor, _ in terms):
        return [cue]
    return [term.inputs[0] if term.operator is arithmetic.default else term for _, term in terms]


def _is_quantity(validator: CrossValidator, cue: Cue) -> bool:
    column = validator.column(cue)
    return column.n_distinct >= _LEAST_DISTINCT and not column.nominal
