"""How well one threshold on a cue separates a contrast."""

import math

import numpy as np

from watchlearn.induction.contrast import Contrast
from watchlearn.induction.registers.fitting import tempered
from watchlearn.induction.sample import Sample
from watchlearn.programs.costs import Known, cost
from watchlearn.programs.cue import Cue

_PLACES = 9  # decimals of a sum that are more than rounding error


def best_side(values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The rows on the wanted side of the threshold with the fewest errors. A missing value is the largest."""
    places = np.unique(values.round(_PLACES), return_inverse=True)[1]
    errors = np.count_nonzero(~wanted) + np.append(0, np.cumsum(np.bincount(places, np.where(wanted, 1, -1))))
    if errors.min() <= len(values) - errors.max():
        return places >= errors.argmin()
    return places < errors.argmax()


def count_errors(sample: Sample, cue: Cue, contrast: Contrast) -> int:
    side = best_side(sample.signals[cue][contrast.steps], contrast.wanted)
    return int(np.count_nonzero(side != contrast.wanted))


def error_length(errors: int, rows: int) -> float:
    """The nats to say which rows are wrong."""
    return tempered(math.lgamma(rows + 1) - math.lgamma(errors + 1) - math.lgamma(rows - errors + 1))


def length_of(sample: Sample, cue: Cue, contrast: Contrast, known: Known = frozenset()) -> float:
    """The description length of a cue and of its best threshold's errors."""
    return cost(cue, known) + error_length(count_errors(sample, cue, contrast), len(contrast.steps))
