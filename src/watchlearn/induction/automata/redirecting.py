"""Redirecting each transition in turn, with fixed outputs: to its best target, or by Gibbs sampling."""

from __future__ import annotations

import math

import numpy as np

from watchlearn._base.compiled import in_place
from watchlearn.induction.automata.hypothesis import Hypothesis

_HOPELESS = 3  # a target is given up once it adds this many errors
_UNSEEN = 0.5  # a wrong output of a transition that was never seen counts as this share of an error
_PSEUDO_COUNT = 1.0  # for staying in a state; all targets share as much again, by their in-degree
_UNREACHED = 0.3  # added to each target's in-degree
_LIGHT = 30  # a transition with more visits is sampled less often, as it is slow and seldom changes
_END = -1  # marks the end of a linked list of steps


def redirected(hypothesis: Hypothesis, error_cost: float, focus: np.ndarray) -> Hypothesis:
    """The hypothesis after one sweep over its transitions, or the same object if nothing changed.

    Args:
        error_cost: the nats that one error costs.
        focus: a flag for each state. Only transitions from or to a flagged state may change.
    """
    is_near = focus[:, None] | focus[hypothesis.completed[1]]
    return _swept(hypothesis, error_cost, np.where(is_near.reshape(-1, 1) | focus, 0.0, -np.inf))


def resampled(hypothesis: Hypothesis, error_cost: float, random: np.random.Generator) -> Hypothesis:
    """The hypothesis after one sweep that draws each target by its posterior, with the Gumbel-max trick."""
    visits = hypothesis.visits.ravel()
    is_drawn = random.random(len(visits)) * visits < _LIGHT
    bonuses = np.full((len(visits), len(hypothesis)), -np.inf)
    bonuses[is_drawn] = -np.log(random.standard_exponential((is_drawn.sum(), len(hypothesis))))
    return _swept(hypothesis, error_cost, bonuses)


def _swept(hypothesis: Hypothesis, error_cost: float, bonuses: np.ndarray) -> Hypothesis:
    traces = hypothesis.traces
    outputs, before = hypothesis.completed
    targets = before.copy()
    moves = targets[targets != np.arange(len(targets))[:, None]]
    shares = np.bincount(moves, minlength=len(targets)) + _UNREACHED
    _sweep(
        outputs,
        targets,
        hypothesis.visits,
        error_cost,
        bonuses,
        _PSEUDO_COUNT * shares / shares.sum(),
        traces.symbols,
        traces.labels,
        traces.is_last,
        hypothesis.taken.copy(),
        np.full(targets.size + len(traces), _END, np.int32),
        np.zeros(targets.size, np.int32),
        np.empty(len(targets)),
    )
    return hypothesis if np.array_equal(targets, before) else Hypothesis(traces, targets)


@in_place
def _sweep(
    outputs: np.ndarray,
    targets: np.ndarray,
    visits: np.ndarray,
    error_cost: float,
    bonuses: np.ndarray,
    pseudo_counts: np.ndarray,
    symbols: np.ndarray,
    labels: np.ndarray,
    is_last: np.ndarray,
    taken: np.ndarray,
    links: np.ndarray,
    arrivals: np.ndarray,
    priors: np.ndarray,
) -> None:
    """Change `targets`, and keep `taken` up to date. `bonuses[transition, target]` are in nats.

    `links` holds a linked list of each transition's steps: first each step's successor, then each list's
    head. To try a target, the run is replayed from each of those steps until it rejoins its old path.
    `arrivals` counts the steps that changes sent to a transition. They are not in its list, so a transition
    with many is skipped.
    """
    n_states, n_symbols = targets.shape
    n_steps = len(taken)
    for step in range(n_steps - 1, -1, -1):
        links[step] = links[n_steps + taken[step]]
        links[n_steps + taken[step]] = step
    for transition in range(len(bonuses)):
        source = transition // n_symbols
        symbol = transition % n_symbols
        if 2 * arrivals[transition] >= visits[source, symbol]:
            continue
        # A transition tends to lead where others with its symbol and output do.
        for state in range(n_states):
            priors[state] = _PSEUDO_COUNT if state == source else pseudo_counts[state]
        for state in range(n_states):
            is_alike = visits[state, symbol] > 0 and outputs[state, symbol] == outputs[source, symbol]
            if is_alike and state != source:
                priors[source if targets[state, symbol] == state else targets[state, symbol]] += 1

        present = targets[source, symbol]
        best = np.int64(present)
        bonus = bonuses[transition, present]
        most = math.log(priors[present]) + (0.0 if bonus == -math.inf else bonus) + 1e-6
        # The last turn repeats the best change, and keeps it.
        for turn in range(n_states + 1):
            is_trial = turn < n_states
            target = turn if is_trial else best
            targets[source, symbol] = target
            if target == present or bonuses[transition, target] == -math.inf:
                continue
            added = 0.0
            step = links[n_steps + transition]
            later = 0
            while step != _END and added < _HOPELESS:
                if step >= later and taken[step] == transition:
                    later = step + 1
                    state = int(target)
                    while not is_last[later - 1] and added < _HOPELESS:
                        each = symbols[later]
                        if state * n_symbols + each == taken[later]:
                            break
                        if not is_trial:
                            taken[later] = state * n_symbols + each
                            arrivals[taken[later]] += 1
                        elif labels[later] >= 0:
                            if outputs[state, each] != labels[later]:
                                added += 1.0 if visits[state, each] else _UNSEEN
                            added -= (
                                outputs[taken[later] // n_symbols, taken[later] % n_symbols] != labels[later]
                            )
                        state = int(targets[state, each])
                        later += 1
                step = links[step]
            if is_trial and added < _HOPELESS:
                score = math.log(priors[target]) + bonuses[transition, target] - added * error_cost
                if score > most:
                    most = score
                    best = np.int64(target)
