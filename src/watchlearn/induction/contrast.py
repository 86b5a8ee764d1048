"""The problem that a solver of constants is given."""

from typing import NamedTuple

import numpy as np

from watchlearn.programs.cue import Cue


class Contrast(NamedTuple):
    """Steps of a sample at which one test ought to hold, and others at which it ought not to.

    Attributes:
        steps: in rising order.
        wanted: whether the test ought to hold at each. A few may be wrong, as slips or by another rule.
        tested: the value that the model so far compares there, if there is one.
    """

    steps: np.ndarray
    wanted: np.ndarray
    tested: Cue | None = None
