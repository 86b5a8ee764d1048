"""Tests of whether a machine is clearly the expert, in which case no other search is needed."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain

import numpy as np

from watchlearn.induction.automata.hypothesis import Hypothesis
from watchlearn.models.likelihood import code_length

_MOST_SLIPS = 0.06  # the greatest share of the steps that may be slips
_MOST_EXCESS = 0.04  # the held-out error rate may exceed the machine's own error rate by this much
_MOST_RARE = 0.06  # the greatest share of the transitions that only one run may have taken
_MARGIN = 10.0  # errors are not random if some grouping of the steps saves this many nats on them
_BINS = 16  # the quantiles into which a signal is cut


def generalises(hypothesis: Hypothesis, held_out_error: float) -> bool:
    """Whether held-out errors are few, and more runs would add few transitions.

    A machine that imitates a counter grows with the log, and has many transitions that only one run took.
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
    """Whether errors are few, and independent of the transition, the last error and each of the signals."""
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
    """Each step's quantile of a signal. A value on the edge between two quantiles gets its own group."""
    edges = np.sort(signal)[np.arange(1, _BINS) * len(signal) // _BINS]
    return np.searchsorted(edges, signal) + np.searchsorted(edges, signal, side="right")
