"""Random changes to a machine: splitting states, joining them, and forgetting transitions."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from watchlearn.induction.automata.hypothesis import Hypothesis
from watchlearn.induction.automata.merging import NO_BAN
from watchlearn.induction.automata.traces import UNKNOWN

_SPLIT_STEPS = 20  # a split begins at most this many steps before an error
_SPLIT_DECAY = 0.75  # each step further back multiplies the chance that the split begins there by this
_SIMILARITY_NOISE = 2.0  # the scale of the noise on similarities, when a state's partner in a join is chosen


class Change(NamedTuple):
    targets: np.ndarray
    states: list[int]  # the states that the change made or altered


class Gaps(NamedTuple):
    """A table for merging to complete."""

    known: np.ndarray
    banned: tuple[int, int, int] = NO_BAN


def split(hypothesis: Hypothesis, random: np.random.Generator) -> Change:
    """Copy the states on the path to a random error, and send that path through the copies."""
    traces = hypothesis.traces
    errors = hypothesis.errors
    transitions = hypothesis.taken[errors]
    repeats = hypothesis.counts.reshape(-1, traces.n_labels)[transitions, traces.labels[errors]]
    step = errors[_draw(repeats**2.0 / hypothesis.visits.flat[transitions], random)]
    first = traces.starts[np.searchsorted(traces.starts, step, side="right") - 1]
    path = hypothesis.taken[max(first, step - _SPLIT_STEPS) : step + 1]
    _, targets = hypothesis.completed
    if len(path) < 2:
        # The error is at a run's first step. Copy the first state, and send every return to the copy.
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
    """Join a random state, more likely a rare one, with a similar one. The commoner transitions stay."""
    visits = hypothesis.visits
    state = _draw(1 / np.sqrt(1 + visits.sum(axis=1)), random)
    scores = hypothesis.similarity[state] + _SIMILARITY_NOISE * random.gumbel(size=len(hypothesis))
    scores[state] = -np.inf
    kept, dropped = sorted((state, int(scores.argmax())))
    targets = hypothesis.completed[1].copy()
    targets[kept] = np.where(visits[dropped] > visits[kept], targets[dropped], targets[kept])
    targets[targets == dropped] = kept
    return Change(targets, [kept])


def forget_rare(hypothesis: Hypothesis, random: np.random.Generator) -> Gaps:
    """Draw a transition, and forget a random part of those that were taken no more often than it."""
    visits = hypothesis.visits
    is_rare = visits <= visits.flat[_draw(visits.ravel() > 0, random)]
    is_drawn = random.random(is_rare.shape) < 2 * random.random()
    return Gaps(np.where(is_rare & is_drawn, UNKNOWN, hypothesis.targets))


def ban_target(hypothesis: Hypothesis, random: np.random.Generator) -> Gaps:
    """Forbid one transition's target, and forget some rarer transitions, which may depend on it."""
    visits = hypothesis.visits
    state, symbol = divmod(_draw(np.sqrt(visits.ravel()), random), hypothesis.traces.n_symbols)
    known = np.where(visits <= visits[state, symbol] * random.random(), UNKNOWN, hypothesis.targets)
    known[state, symbol] = UNKNOWN
    return Gaps(known, (state, symbol, int(hypothesis.targets[state, symbol])))


def _draw(weights: np.ndarray, random: np.random.Generator) -> int:
    totals = np.cumsum(weights)
    return int(np.searchsorted(totals, random.random() * totals[-1], side="right"))
