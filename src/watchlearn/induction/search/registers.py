"""Registers as candidate cues: the contrasts that a result's errors pose, for the solver."""

import numpy as np

from watchlearn.induction.search.cross_validation import CrossValidator, CVResult
from watchlearn.induction.search.vocabulary import Vocabulary
from watchlearn.programs.cue import Cue


def registers_for(
    validator: CrossValidator,
    base: CVResult,
    vocabulary: Vocabulary,
    with_actions: bool,
    random: np.random.Generator,
) -> list[tuple[Cue, ...]]:
    """Registers for what a result leaves unexplained. Those in one tuple are to be tried together."""
    return []
