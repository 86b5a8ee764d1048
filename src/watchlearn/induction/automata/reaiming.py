"""Re-aiming: each transition in turn gets the target with the shortest description, the outputs staying."""

from __future__ import annotations

import math

import numpy as np

from watchlearn._base.compiled import in_place
from watchlearn.induction.automata.hypothesis import Hypothesis

_HOPELESS = 3  # more errors than now, at which a target is given up
_PSEUDO_COUNT = 1.0  # of staying in a state; all moves share as much
_END = -1  # of a list of steps


def reaimed(hypothesis: Hypothesis, error_cost: float, focus: np.ndarray) -> np.ndarray | None:
    """The targets after one sweep, or None if none changed.

    Args:
        error_cost: in nats.
        focus: whether each state is of interest. A change must begin or end at one that is.
    """
    traces = hypothesis.traces
    outputs, targets = hypothesis.completed
    targets = targets.copy()
    n_changes = _sweep(
        outputs,
        targets,
        hypothesis.visits,
        focus,
        error_cost,
        traces.symbols,
        traces.labels,
        traces.is_last,
        hypothesis.taken.copy(),
        np.full(targets.size, _END, np.int32),
        np.empty(len(traces), np.int32),
        np.empty(len(targets)),
    )
    return targets if n_changes else None


@in_place
def _sweep(
    outputs: np.ndarray,
    targets: np.ndarray,
    visits: np.ndarray,
    focus: np.ndarray,
    error_cost: float,
    symbols: np.ndarray,
    labels: np.ndarray,
    is_last: np.ndarray,
    taken: np.ndarray,
    firsts: np.ndarray,
    nexts: np.ndarray,
    precedents: np.ndarray,
) -> int:
    """Change `targets`, keep `taken` up to date, and count the changes.

    `firsts` and `nexts` link the steps that took each transition at the start. From each, the run is
    followed only until it rejoins its path.
    """
    n_states, n_symbols = targets.shape
    for step in range(len(taken) - 1, -1, -1):
        nexts[step] = firsts[taken[step]]
        firsts[taken[step]] = step
    n_changes = 0
    for transition in range(len(firsts)):
        source = transition // n_symbols
        symbol = transition % n_symbols
        if firsts[transition] == _END:
            continue
        # A transition tends to lead where others with its symbol and output do.
        for state in range(n_states):
            precedents[state] = _PSEUDO_COUNT if state == source else _PSEUDO_COUNT / n_states
        for state in range(n_states):
            if (
                state != source
                and visits[state, symbol]
                and outputs[state, symbol] == outputs[source, symbol]
            ):
                precedents[source if targets[state, symbol] == state else targets[state, symbol]] += 1

        present = targets[source, symbol]
        best = np.int64(present)
        least = -math.log(precedents[present]) - 1e-6
        # The last turn repeats the best change, and keeps it.
        for turn in range(n_states + 1):
            is_trial = turn < n_states
            target = turn if is_trial else best
            targets[source, symbol] = target
            if target == present or not (focus[source] or focus[present] or focus[target]):
                continue
            added = 0.0
            step = firsts[transition]
            later = 0
            while step != _END and added < _HOPELESS:
                if step >= later and taken[step] == transition:
                    later = step + 1
                    state = target
                    while not is_last[later - 1] and added < _HOPELESS:
                        each = symbols[later]
                        if state * n_symbols + each == taken[later]:
                            break
                        if is_trial and labels[later] >= 0:
                            if outputs[state, each] != labels[later]:
                                added += 1.0 if visits[state, each] else 0.5
                            added -= outputs[taken[later] // n_symbols, each] != labels[later]
                        elif not is_trial:
                            taken[later] = state * n_symbols + each
                        state = targets[state, each]
                        later += 1
                step = nexts[step]
            if not is_trial:
                n_changes += 1
            elif added < _HOPELESS and added * error_cost - math.log(precedents[target]) < least:
                least = added * error_cost - math.log(precedents[target])
                best = target
    return n_changes
