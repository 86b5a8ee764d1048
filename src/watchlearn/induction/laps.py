"""Finding the steps that only repeat an earlier stretch of their run.

An expert that circles one room fifty times gives the evidence of one lap. If all fifty laps were counted, any
cue that happens to fit that lap would look certain.
"""

from collections.abc import Sequence

import numpy as np

from watchlearn.validation.hashing import mixed, stretch_hashes

_WINDOW = 32  # a step repeats an earlier one if the stretches of this many steps up to them are equal


def repeats(signals: Sequence[np.ndarray], labels: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Whether each step's recent past occurred earlier in its run, and always led to the same action."""
    runs = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    hashes = mixed(runs.astype(np.uint64) + np.uint64(1))
    for column in (np.roll(labels, 1).astype(np.uint64), *(each.view(np.uint64) for each in signals)):
        hashes = mixed(mixed(hashes) + column)
    steps = np.arange(len(labels))
    windows = stretch_hashes(hashes, np.maximum(steps - _WINDOW + 1, starts[runs]))
    _, firsts, which = np.unique(windows, return_index=True, return_inverse=True)
    is_ambiguous = np.bincount(which, labels != labels[firsts[which]]) > 0
    return (firsts[which] != steps) & ~is_ambiguous[which]
