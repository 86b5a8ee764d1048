"""Whether a machine is plainly the expert, so that nothing else need be searched for."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain

import numpy as np

from watchlearn.induction.automata.hypothesis import Hypothesis
from watchlearn.models.likelihood import code_length

_MOST_SLIPS = 0.06  # of the steps
_MOST_EXCESS = 0.04  # of the held-out error rate over that of the slips
_MOST_RARE = 0.06  # of the transitions, that only one run took
_MARGIN = 10.0  # nats by which groups must tell the errors better than chance does
_BINS = 16  # of a number


def generalises(hypothesis: Hypothesis, held_out_error: float) -> bool:
    """Whether held-out errors are few, and more runs would add few transitions.

    A machine that stands in for a counter grows with the log, and has many that one run alone took.
    """
    traces = hypothesis.traces
    stretches = np.repeat(np.arange(traces.n_runs), np.diff(traces.starts))
    if traces.n_runs < _BINS:
        stretches = np.arange(len(traces)) * _BINS**2 // len(traces)
    size = hypothesis.targets.size
    takers = np.bincount(np.unique(stretches * size + hypothesis.taken) % size)
    is_settled = np.count_nonzero(takers == 1) <= _MOST_RARE * np.count_nonzero(takers)
    return bool(is_settled and held_out_error <= hypothesis.error_rate + _MOST_EXCESS)


def has_only_slips(hypothesis: Hypothesis, signals: Iterable[np.ndarray]) -> bool:
    """Whether errors are few, and no likelier at some transitions, after an error or at a signal's values."""
    if not hypothesis.n_errors or hypothesis.error_rate > _MOST_SLIPS:
        return not hypothesis.n_errors
    traces = hypothesis.traces
    is_wrong = hypothesis.is_wrong(traces)

    def length(groups: np.ndarray) -> float:
        return code_length(groups[traces.is_scored].astype(np.intp), is_wrong[traces.is_scored], 2)

    by_chance = length(np.zeros(len(traces), np.int64))
    groupings = chain([hypothesis.taken, np.roll(is_wrong, 1)], map(_bins, signals))
    return all(length(groups) > by_chance - _MARGIN for groups in groupings)


def _bins(signal: np.ndarray) -> np.ndarray:
    """Each step's group, among about equally large ones by value."""
    edges = np.sort(signal)[np.arange(1, _BINS) * len(signal) // _BINS]
    return np.searchsorted(edges, signal) + np.searchsorted(edges, signal, side="right")
