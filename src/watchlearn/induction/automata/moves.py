"""Random changes to a machine: splitting states, joining them, and forgetting transitions."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from watchlearn.induction.automata.hypothesis import Hypothesis
from watchlearn.induction.automata.merging import NO_BAN
from watchlearn.induction.automata.traces import UNKNOWN

_SPLIT_STEPS = 20  # the most steps before an error at which a split begins
_SPLIT_DECAY = 0.75  # of the chance that it begins there, for each step further back
_LIKENESS_NOISE = 2.0  # in choosing the state that another is joined with


class Change(NamedTuple):
    targets: np.ndarray
    states: list[int]  # that are new


class Gaps(NamedTuple):
    """A table for merging to complete."""

    known: np.ndarray
    banned: tuple[int, int, int] = NO_BAN


def split(hypothesis: Hypothesis, random: np.random.Generator) -> Change:
    """Copy the states on the way to an error, more likely a repeated one, and lead that way to the copies."""
    traces = hypothesis.traces
    errors = hypothesis.errors
    transitions = hypothesis.taken[errors]
    repeats = hypothesis.counts.reshape(-1, traces.n_labels)[transitions, traces.labels[errors]]
    step = errors[_draw(repeats**2.0 / hypothesis.visits.flat[transitions], random)]
    first = traces.starts[np.searchsorted(traces.starts, step, side="right") - 1]
    path = hypothesis.taken[max(first, step - _SPLIT_STEPS) : step + 1]
    _, targets = hypothesis.completed
    if len(path) < 2:
        # The first state is copied instead, and every way back to it leads to the copy.
        targets = np.vstack([targets, targets[0]])
        return Change(np.where(targets == 0, len(hypothesis), targets), [0, len(hypothesis)])
    entry = len(path) - 2 - _draw(_SPLIT_DECAY ** np.arange(len(path) - 1), random)
    copied = np.unique(path[entry + 1 :] // traces.n_symbols)
    numbers = np.arange(len(hypothesis), dtype=np.int32)
    numbers[copied] = len(hypothesis) + np.arange(len(copied))
    targets = np.vstack([targets, numbers[targets[copied]]])
    targets.flat[path[entry]] = numbers[targets.flat[path[entry]]]
    return Change(targets, numbers[copied].tolist())


def join(hypothesis: Hypothesis, random: np.random.Generator) -> Change:
    """Join a state, more likely a rare one, with a similar one. The commoner transitions stay."""
    visits = hypothesis.visits
    state = _draw(1 / np.sqrt(1 + visits.sum(axis=1)), random)
    scores = hypothesis.likeness[state] + _LIKENESS_NOISE * random.gumbel(size=len(hypothesis))
    scores[state] = -np.inf
    kept, dropped = sorted((state, int(scores.argmax())))
    targets = hypothesis.completed[1].copy()
    targets[kept] = np.where(visits[dropped] > visits[kept], targets[dropped], targets[kept])
    targets[targets == dropped] = kept
    return Change(targets, [kept])


def forget_rare(hypothesis: Hypothesis, random: np.random.Generator) -> Gaps:
    """Forget some of the transitions that were taken no more often than one that is drawn."""
    visits = hypothesis.visits
    is_rare = visits <= visits.flat[_draw(visits.ravel() > 0, random)]
    is_drawn = random.random(is_rare.shape) < 2 * random.random()
    return Gaps(np.where(is_rare & is_drawn, UNKNOWN, hypothesis.targets))


def ban_target(hypothesis: Hypothesis, random: np.random.Generator) -> Gaps:
    """Make one transition lead elsewhere, and forget rarer ones, which may have followed from it."""
    visits = hypothesis.visits
    state, symbol = divmod(_draw(np.sqrt(visits.ravel()), random), hypothesis.traces.n_symbols)
    known = np.where(visits <= visits[state, symbol] * random.random(), UNKNOWN, hypothesis.targets)
    known[state, symbol] = UNKNOWN
    return Gaps(known, (state, symbol, int(hypothesis.targets[state, symbol])))


def _draw(weights: np.ndarray, random: np.random.Generator) -> int:
    totals = np.cumsum(weights)
    return int(np.searchsorted(totals, random.random() * totals[-1], side="right"))
