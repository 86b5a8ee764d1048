"""Local search that repairs the early mistakes of greedy merging, by description length.

A move splits states on the way to an error, joins two states, or forgets some transitions and lets merging
decide them again. The transitions around the change are then re-aimed, before it is judged.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from watchlearn.induction.automata.hypothesis import Hypothesis
from watchlearn.induction.automata.merging import NO_BAN, Criteria, Merger
from watchlearn.induction.automata.reaiming import reaimed
from watchlearn.induction.automata.traces import UNKNOWN

_PATIENCE = 20  # moves in a row without progress, besides those for each state
_PATIENCE_PER_STATE = 3
_TOLERANCES = (2.0, 4.0, 6.0, 10.0, 20.0)  # nats, of which each merging draws one
_PROGRESS = 0.01  # nats
_SWEEPS = 3  # of re-aiming, in a row
_SPLIT_STEPS = 20  # the most steps before an error at which a split begins
_SPLIT_DECAY = 0.75  # of the chance that it begins there, for each step further back


class Repair:
    """The moves for one merger's traces.

    Args:
        slip_rate: that merging assumes.
        surcharge: the nats that an error costs besides its description, where the expert has no slips.
    """

    def __init__(self, merger: Merger, slip_rate: float, surcharge: float, random: np.random.Generator):
        self._merger = merger
        self._slip_rate = slip_rate
        self._surcharge = surcharge
        self._random = random

    def length(self, hypothesis: Hypothesis) -> float:
        """What the search minimises."""
        return hypothesis.description_length + self._surcharge * hypothesis.n_errors

    def improved(self, best: Hypothesis, n_moves: int) -> Hypothesis:
        """The best hypothesis after some moves, or once none has helped for a while."""
        moves = (self._split, self._split, self._join, self._join, self._forget_rare, self._ban_target)
        best = self.settled(best)
        failures = 0
        for _ in range(n_moves):
            rival = moves[self._random.integers(len(moves))](best)
            failures += 1
            if rival and self._is_better(rival, best):
                best = self.settled(rival)
                failures = 0
            if failures > _PATIENCE + _PATIENCE_PER_STATE * len(best):
                break
        return best

    def settled(self, hypothesis: Hypothesis, around: Sequence[int] | None = None) -> Hypothesis:
        """The hypothesis with transitions re-aimed: all, or those of some states in its given table."""
        traces = hypothesis.traces
        focus = np.ones(len(hypothesis), bool) if around is None else np.isin(hypothesis.origins, around)
        for _ in range(_SWEEPS):
            odds = (traces.n_labels - 1) * (traces.n_scored + 2) / (hypothesis.n_errors + 1)
            targets = reaimed(hypothesis, math.log(odds) + self._surcharge, focus)
            if targets is None:
                break
            rival = Hypothesis(traces, targets)
            if not self._is_better(rival, hypothesis):
                break
            hypothesis = rival
            focus = focus[rival.origins]
        return hypothesis

    def _is_better(self, rival: Hypothesis, other: Hypothesis) -> bool:
        return self.length(rival) < self.length(other) - _PROGRESS

    def _split(self, best: Hypothesis) -> Hypothesis | None:
        """Copy the states on the way to an error, more likely a repeated one, and lead that way to them."""
        if not best.n_errors:
            return self._join(best)
        traces = best.traces
        errors = np.flatnonzero(traces.is_scored & (best.outputs.ravel()[best.taken] != traces.labels))
        repeats = best.counts.reshape(best.targets.size, -1)[best.taken[errors], traces.labels[errors]]
        step = errors[self._draw(repeats**2 / best.visits.ravel()[best.taken[errors]])]
        first = traces.starts[np.searchsorted(traces.starts, step, side="right") - 1]
        path = best.taken[max(first, step - _SPLIT_STEPS) : step + 1]
        if len(path) < 2:
            return None
        entry = len(path) - 2 - self._draw(_SPLIT_DECAY ** np.arange(len(path) - 1))
        copied = np.unique(path[entry + 1 :] // traces.n_symbols)
        numbers = np.arange(len(best), dtype=np.int32)
        numbers[copied] = len(best) + np.arange(len(copied))
        _, targets = best.completed
        targets = np.vstack([targets, numbers[targets[copied]]])
        targets.flat[path[entry]] = numbers[targets.flat[path[entry]]]
        return self.settled(Hypothesis(traces, targets), numbers[copied].tolist())

    def _join(self, best: Hypothesis) -> Hypothesis | None:
        """Join a state, more likely a rare one, with a similar one. The commoner transitions stay."""
        if len(best) == 1:
            return None
        state = self._draw(1 / np.sqrt(1 + best.visits.sum(axis=1)))
        scores = best.likeness[state] + 2 * self._random.gumbel(size=len(best))
        scores[state] = -np.inf
        kept, dropped = sorted((state, int(scores.argmax())))
        targets = best.completed[1].copy()
        targets[kept] = np.where(best.visits[dropped] > best.visits[kept], targets[dropped], targets[kept])
        targets[targets == dropped] = kept
        return self.settled(Hypothesis(best.traces, targets), [kept])

    def _forget_rare(self, best: Hypothesis) -> Hypothesis | None:
        """Forget some of the transitions that were taken no more often than one that is drawn."""
        is_rare = best.visits <= best.visits.flat[self._draw(best.visits.ravel() > 0)]
        is_drawn = self._random.random(is_rare.shape) < 2 * self._random.random()
        return self._merged_again(np.where(is_rare & is_drawn, UNKNOWN, best.targets), NO_BAN)

    def _ban_target(self, best: Hypothesis) -> Hypothesis | None:
        """Make one transition lead elsewhere, and forget rarer ones, which may have followed from it."""
        state, symbol = divmod(self._draw(np.sqrt(best.visits.ravel())), best.traces.n_symbols)
        is_rare = best.visits <= best.visits[state, symbol] * self._random.random()
        known = np.where(is_rare, UNKNOWN, best.targets)
        known[state, symbol] = UNKNOWN
        return self._merged_again(known, (state, symbol, int(best.targets[state, symbol])))

    def _merged_again(self, known: np.ndarray, banned: tuple[int, int, int]) -> Hypothesis | None:
        tolerance = _TOLERANCES[self._random.integers(len(_TOLERANCES))]
        return self._merger.complete(known, Criteria(self._slip_rate, tolerance, banned))

    def _draw(self, weights: np.ndarray) -> int:
        totals = np.cumsum(weights)
        return int(np.searchsorted(totals, self._random.random() * totals[-1], side="right"))
