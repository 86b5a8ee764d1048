"""How well one threshold on a cue separates a contrast."""

import numpy as np

from watchlearn.induction.contrast import Contrast
from watchlearn.induction.objective import errors_length
from watchlearn.induction.registers.fitting import tempered
from watchlearn.induction.sample import Sample
from watchlearn.induction.thresholds import best_side
from watchlearn.programs.costs import Known, cost
from watchlearn.programs.cue import Cue


def count_errors(sample: Sample, cue: Cue, contrast: Contrast) -> int:
    side = best_side(sample.signals[cue][contrast.steps], contrast.wanted)
    return int(np.count_nonzero(side != contrast.wanted))


def error_length(errors: int, rows: int) -> float:
    """The nats to say which rows are wrong."""
    return tempered(errors_length(errors, rows, 2))


def length_of(sample: Sample, cue: Cue, contrast: Contrast, known: Known = frozenset()) -> float:
    """The description length of a cue and of its best threshold's errors."""
    return cost(cue, known) + error_length(count_errors(sample, cue, contrast), len(contrast.steps))
