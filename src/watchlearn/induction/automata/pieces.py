"""Cutting a few long runs into many pieces that begin in one state. Merging needs many beginnings."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from watchlearn.induction.automata.hypothesis import Hypothesis, breadth_first, renumbered
from watchlearn.induction.automata.merging import Merger
from watchlearn.induction.automata.traces import Traces

_LONG = 150  # runs are cut if their mean length is at least this many steps
_PIECE = 30  # cuts are about this many steps apart, or more
_ENOUGH = 3  # cutting must give this many times as many pieces as there were runs
_LONGEST_CONTEXT = 5  # a context is the symbols and labels of up to this many steps before a cut
_CONTEXTS = 3  # how many contexts of each length are tried
_OPENING = 100  # the first state is chosen by its errors on this many steps of each run


def in_pieces(traces: Traces) -> Traces:
    """Long runs, cut after the context that best determines the state. Short runs are unchanged.

    If a context determines the state, then all pieces after it give the same labels to the same symbols.
    """
    if len(traces) < _LONG * traces.n_runs:
        return traces
    rivals = [each for each in _cuttings(traces) if each.n_runs >= max(_ENOUGH * traces.n_runs, _PIECE)]
    return min(rivals, key=lambda each: Merger(each, 1).slip_rate() + 1 / each.n_runs, default=traces)


def on_whole_runs(hypothesis: Hypothesis, traces: Traces) -> Hypothesis:
    """A machine that was learned from pieces, starting in the state that fits the runs' first steps best."""
    outputs, targets = hypothesis.completed
    openings = traces.stretches(
        traces.starts[:-1], np.minimum(traces.starts[:-1] + _OPENING, traces.starts[1:])
    )

    def n_errors(order: list[int]) -> int:
        answers = outputs[order].ravel()[openings.transitions(renumbered(targets, order))]
        return int(np.count_nonzero(answers != openings.labels))

    order = min((breadth_first(targets, start) for start in range(len(targets))), key=n_errors)
    return Hypothesis(traces, renumbered(targets, order))


def _cuttings(traces: Traces) -> Iterator[Traces]:
    events = traces.symbols.astype(np.int64) * (traces.n_labels + 1) + traces.labels + 1
    contexts = np.zeros(len(traces), np.int64)
    for _ in range(_LONGEST_CONTEXT):
        longer = np.roll(contexts, 1) * (events.max() + 1) + events
        _, contexts, counts = np.unique(longer, return_inverse=True, return_counts=True)
        # A context that recurs all over the runs gives more pieces than one that repeats in place.
        blocks = np.arange(len(traces)) // _PIECE
        spread = np.bincount(np.unique(contexts * len(traces) + blocks) // len(traces), minlength=len(counts))
        for context in np.argsort(-spread, kind="stable")[:_CONTEXTS]:
            places = np.flatnonzero((contexts == context) & ~traces.is_last) + 1
            firsts = places[np.diff(places // _PIECE, prepend=-1) > 0]
            ends = traces.starts[np.searchsorted(traces.starts, firsts, side="right")]
            yield traces.stretches(firsts, np.minimum(np.append(firsts[1:], len(traces)), ends))
