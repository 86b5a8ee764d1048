"""Local search that repairs the early mistakes of greedy merging, by description length.

Where states answer alike, many transitions must change together before anything is gained. So each round
first splits and joins some states at random, and anneals the targets. Then it keeps single moves that help.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from watchlearn.induction.automata import moves
from watchlearn.induction.automata.hypothesis import Hypothesis
from watchlearn.induction.automata.merging import Criteria, Merger
from watchlearn.induction.automata.redirecting import redirected, resampled

_PROGRESS = 0.01  # nats that a rival must gain
_SWEEPS = 3  # the most sweeps of redirecting in a row
_ERROR_COSTS = 2 + 5 * np.linspace(0, 1, 30) ** 2  # nats, in each sweep of an annealing
_PERTURBED = 0.12  # the share of the states that are split before an annealing; as many are joined
_TOLERANCES = (2.0, 4.0, 6.0, 10.0, 20.0)  # nats; each merging draws its tolerance from these


class Repair:
    """The steps of the local search. Each takes a hypothesis and returns one.

    Args:
        error_penalty: further nats for each error, for an expert that has no slips.
    """

    def __init__(self, random: np.random.Generator, error_penalty: float = 0.0) -> None:
        self._error_penalty = error_penalty
        self._random = random

    def length(self, hypothesis: Hypothesis) -> float:
        """What the search minimises."""
        return hypothesis.description_length + self._error_penalty * hypothesis.n_errors

    def is_better(self, rival: Hypothesis, other: Hypothesis) -> bool:
        return self.length(rival) < self.length(other) - _PROGRESS

    def settled(self, hypothesis: Hypothesis, around: Sequence[int] | None = None) -> Hypothesis:
        """The hypothesis after redirecting its transitions, or only those that touch the states `around`."""
        traces = hypothesis.traces
        focus = np.full(hypothesis.origins.max() + 1, around is None)
        focus[[state for state in around or () if state < len(focus)]] = True
        for _ in range(_SWEEPS):
            focus = focus[hypothesis.origins]
            odds = (traces.n_labels - 1) * (traces.n_scored + 2) / (hypothesis.n_errors + 1)
            rival = redirected(hypothesis, math.log(odds) + self._error_penalty, focus)
            if not self.is_better(rival, hypothesis):
                break
            hypothesis = rival
        return hypothesis

    def perturbed(self, hypothesis: Hypothesis) -> Hypothesis:
        """The hypothesis with some random states joined and some split, whether or not that helps."""
        n_moves = math.ceil(_PERTURBED * len(hypothesis))
        for move in [moves.split] * n_moves + [moves.join] * n_moves:
            if hypothesis.n_errors or move is moves.join:
                hypothesis = self._changed(hypothesis, move(hypothesis, self._random))
        return hypothesis

    def annealed(self, hypothesis: Hypothesis) -> Hypothesis:
        """The hypothesis after Gibbs sampling of its targets, while errors cost more and more."""
        for error_cost in _ERROR_COSTS.tolist():
            hypothesis = resampled(hypothesis, error_cost, self._random)
        return self.settled(hypothesis)

    def split_and_joined(self, best: Hypothesis, n_moves: int) -> Hypothesis:
        """The hypothesis after trying random splits and joins, and keeping those that help."""
        for turn in range(n_moves):
            move = moves.split if turn % 3 and best.n_errors else moves.join
            rival = self._changed(best, move(best, self._random))
            if self.is_better(rival, best):
                best = self.settled(rival)
        return best

    def merged_again(self, best: Hypothesis, n_moves: int, merger: Merger, slip_rate: float) -> Hypothesis:
        """The hypothesis after merging has decided some transitions again, with the rest as evidence."""
        for turn in range(n_moves):
            known, banned = (moves.ban_target if turn % 2 else moves.forget_rare)(best, self._random)
            tolerance = _TOLERANCES[self._random.integers(len(_TOLERANCES))]
            rival = merger.complete(known, Criteria(slip_rate, tolerance, banned))
            if rival and self.is_better(rival, best):
                best = self.settled(rival)
        return best

    def _changed(self, hypothesis: Hypothesis, change: moves.Change) -> Hypothesis:
        return self.settled(Hypothesis(hypothesis.traces, change.targets), change.states)
