"""Weighted sums of numbers as cues, for slanted boundaries that are too noisy for an exact formula."""

from collections.abc import Sequence

import numpy as np

from watchlearn.induction.regression.logit import fit_logit
from watchlearn.induction.selection.cross_validation import CrossValidator, CVResult
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import LARGEST
from watchlearn.programs.operators import arithmetic
from watchlearn.validation.significance import SIGNIFICANT

_CONFUSIONS = 3  # a sum is sought for this many pairs of actions
_MOST_TERMS = 10
_LEAST_DISTINCT = 5  # a term needs this many distinct values
_MOST_ROWS = 3_000


def with_sums(validator: CrossValidator, result: CVResult, further: Sequence[Cue] = ()) -> CVResult:
    """The result with a sum added for each pair of actions that it confuses most, if the sum helps.

    Args:
        further: cues that may help only as terms of a sum. With these, only one pair is tried, to save time.
    """
    if result.is_exact:
        return result
    columns = [*further, *validator.fit(result.columns).used, *result.columns]
    terms = {term: validator.column(term) for cue in columns for term in _terms(cue)}
    numbers = [cue for cue, own in terms.items() if own.n_distinct >= _LEAST_DISTINCT and not own.nominal]
    for pair in validator.confusions(result)[: 1 if further else _CONFUSIONS]:
        if weighted := _separating(validator, pair, numbers[:_MOST_TERMS]):
            better = validator.validate([*result.cues, weighted])
            if validator.beats(better, result):
                result = better
    return result


def _separating(validator: CrossValidator, pair: tuple[int, int], numbers: Sequence[Cue]) -> Cue | None:
    """The weighted sum that best separates two labels. None if it has fewer than two terms."""
    if len(numbers) < 2:
        return None
    rows = np.flatnonzero(np.isin(validator.labels, pair))
    rows = rows[:: 1 + len(rows) // _MOST_ROWS]
    signals = validator.sample.signals.stacked(numbers)
    values = signals[:, validator.rows[rows]].T
    factors = _significant_factors(
        np.where(np.abs(values) < LARGEST, values, 0), validator.labels[rows] == pair[0]
    )
    if np.count_nonzero(factors) < 2:
        return None
    factors /= factors[np.abs(factors).argmax()]
    has_gaps = np.isnan(signals[:, validator.sample.counted]).any(axis=1)
    return arithmetic.linear(
        (float(f"{factor:.3g}"), arithmetic.default(cue, 0.0) if has_gap else cue)
        for factor, cue, has_gap in zip(factors, numbers, has_gaps, strict=True)
    )


def _significant_factors(values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Each column's factor in the log odds, or 0 if it is not significant. The others are fitted again."""
    scales = values.std(axis=0)
    factors = (scales > 0).astype(np.float64)
    for _ in range(2):
        if len(terms := np.flatnonzero(factors)) > 1:
            design = np.zeros((len(values), 2, len(terms) + 1))
            design[:, 1] = np.column_stack(
                [(values - values.mean(axis=0))[:, terms] / scales[terms], np.ones(len(values))]
            )
            fit = fit_logit(design, wanted.astype(np.intp), np.ones(len(values)))
            is_clear = np.abs(fit.factors) > SIGNIFICANT * fit.errors
            factors[terms] = (fit.factors * is_clear)[:-1] / scales[terms]
    return factors


def _terms(cue: Cue) -> list[Cue]:
    """The terms of a weighted sum. Any other cue gives itself."""
    terms = arithmetic.terms_of(cue)
    if all(abs(factor) == 1 for factor, _ in terms):
        return [cue]
    return [term.inputs[0] if term.operator is arithmetic.default else term for _, term in terms]
