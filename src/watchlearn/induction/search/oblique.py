"""Oblique splits: weighted sums of numbers, for experts whose boundaries are slanted.

A tree follows a slanted boundary only in steps. Without these sums, its errors there would pass for memory.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from watchlearn.induction.search.cross_validation import CrossValidator, CVResult
from watchlearn.induction.solvers.logistic import logistic_fit
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import LARGEST
from watchlearn.programs.operators import arithmetic
from watchlearn.validation.significance import SIGNIFICANT

_LEAST_DISTINCT = 5  # values of a term
_CONFUSIONS = 3  # pairs of actions for which a sum is sought


def with_sums(validator: CrossValidator, result: CVResult, further: Sequence[Cue] = ()) -> CVResult:
    """A result with weighted sums of its numbers, and of some further ones, where they help."""
    if result.is_exact:
        return result
    columns = [*further, *validator.fit(result.columns).used, *result.columns]
    terms = dict.fromkeys(term for cue in columns for term in _terms(cue))
    numbers = [cue for cue in terms if _is_quantity(validator, cue)][: validator.settings.most_terms]
    confusions = validator.confusions(result)[: 1 if further else _CONFUSIONS]
    for weighted in list(_separating_sums(validator, numbers, confusions)):
        better = validator.validate([*result.cues, weighted])
        if validator.beats(better, result):
            result = better
    return result


def _terms(cue: Cue) -> list[Cue]:
    """The terms of a weighted sum; any other cue is its own."""
    terms = arithmetic.terms_of(cue)
    if all(abs(factor) == 1 for factor, _ in terms):
        return [cue]
    return [term.inputs[0] if term.operator is arithmetic.default else term for _, term in terms]


def _is_quantity(validator: CrossValidator, cue: Cue) -> bool:
    column = validator.column(cue)
    return column.n_distinct >= _LEAST_DISTINCT and not column.nominal


def _separating_sums(
    validator: CrossValidator, numbers: Sequence[Cue], confusions: Sequence[tuple[int, int]]
) -> Iterator[Cue]:
    """For each pair of labels, the direction that best parts them, by logistic regression."""
    if len(numbers) < 2:
        return
    values = validator.sample.signals.stacked(numbers)[:, validator.rows].T
    has_gaps = np.isnan(values).any(axis=0)
    values = np.where(np.abs(values) < LARGEST, values, 0)
    for first, second in confusions:
        rows = np.flatnonzero(np.isin(validator.labels, (first, second)))
        rows = rows[:: 1 + len(rows) // validator.settings.solved_rows]
        factors = _significant_factors(values[rows], validator.labels[rows] == first)
        if np.count_nonzero(factors) > 1:
            factors /= factors[np.abs(factors).argmax()]
            yield arithmetic.linear(
                (float(f"{factor:.3g}"), arithmetic.default(cue, 0.0) if has_gap else cue)
                for factor, cue, has_gap in zip(factors, numbers, has_gaps, strict=True)
            )


def _significant_factors(values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """A factor for each column; 0 for those that are noise. A second fit leaves out the first's zeros."""
    factors = (values.std(axis=0) > 0).astype(np.float64)
    for _ in range(2):
        terms = np.flatnonzero(factors)
        if len(terms) > 1:
            fit = logistic_fit(values[:, terms], wanted)
            factors[terms] = np.where(fit.z_scores > SIGNIFICANT, fit.factors, 0)
    return factors
