"""Steps that only repeat an earlier stretch of their run.

An expert that circles one room fifty times has shown one lap. Counted fifty times, any cue that happens to
fit that lap would look certain.
"""

from collections.abc import Sequence

import numpy as np

_WINDOW = 32  # a power of two
_MIX = np.uint64(0x9E3779B97F4A7C15)


def repeats(signals: Sequence[np.ndarray], labels: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Whether a step's latest observations and actions came before in its run, and never led elsewhere."""
    runs = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    windows = _mixed(runs.astype(np.uint64), np.roll(labels, 1).astype(np.uint64))
    for signal in signals:
        windows = _mixed(windows, signal.view(np.uint32))
    for half in 2 ** np.arange(_WINDOW.bit_length() - 1):
        windows = _mixed(windows, np.roll(windows, half))
    _, firsts, which = np.unique(windows, return_index=True, return_inverse=True)
    ambiguous = np.bincount(which, labels != labels[firsts[which]]) > 0
    return (firsts[which] != np.arange(len(which))) & ~ambiguous[which]


def _mixed(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    a = (a + _MIX) * _MIX
    return (a ^ (a >> np.uint64(29))) + b
