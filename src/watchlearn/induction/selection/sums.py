"""A weighted sum of plain numbers, by logistic regression.

It takes a few milliseconds, and suits a vague boundary of many numbers, for which no exact formula exists.
"""

from collections.abc import Sequence

import numpy as np

from watchlearn.induction.contrast import Contrast
from watchlearn.induction.sample import Sample
from watchlearn.induction.selection.logistic import logistic_fit
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import LARGEST
from watchlearn.programs.operators import arithmetic
from watchlearn.validation.significance import SIGNIFICANT


def solve_sum(sample: Sample, contrast: Contrast, numbers: Sequence[Cue]) -> Cue | None:
    """The direction that best separates a contrast, if it has more than one term."""
    if len(numbers) < 2:
        return None
    stride = 1 + len(contrast.steps) // sample.settings.solved_rows
    signals = sample.signals.stacked(numbers)
    values = signals[:, contrast.steps[::stride]].T
    factors = _significant_factors(np.where(np.abs(values) < LARGEST, values, 0), contrast.wanted[::stride])
    if np.count_nonzero(factors) < 2:
        return None
    factors /= factors[np.abs(factors).argmax()]
    has_gaps = np.isnan(signals[:, sample.counted]).any(axis=1)
    return arithmetic.linear(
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
