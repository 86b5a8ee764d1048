"""`k-ordered` as a recurrence: add the newest pair of elements, and take off the pair that left."""

from collections import deque

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.retrieval.best import best_of
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.diagonal import Diagonal
from watchlearn.retrieval.scan import BLOCK, add_actions, score_observations
from watchlearn.retrieval.search import Index, Search
from watchlearn.runs.arrays import Moment
from watchlearn.similarity.pasts import KOrdered

_NOTHING = np.empty(0, np.int32)


def index(base: CaseBase, similarity: KOrdered) -> Index:
    depths = np.minimum(base.arrays.positions, similarity.k).astype(np.int16)
    return lambda: _Window(base, depths, similarity.k)


class _Window(Search):
    def __init__(self, base: CaseBase, depths: np.ndarray, k: int) -> None:
        self._base, self._observations, self._actions = base, (k + 1) // 2, k // 2
        self._whole = self._observations * base.unit + self._actions * base.action_unit
        fits = self._whole + base.unit + base.action_unit < 2**31
        self._sums = Diagonal(len(base), np.int32 if fits else np.int64)
        self._cases = base.codes, base.terms, base.distinct, base.unit, base.arrays.previous, depths
        self._probes: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=self._observations + 1)

    def advance(self, moment: Moment) -> None:
        probes = self._probes
        probes.appendleft((self._base.probe(moment), self._base.action_probe(moment)))
        full = len(probes) > self._observations
        leaving = (probes[self._observations][0], probes[self._actions][1]) if full else (_NOTHING, _NOTHING)
        _slide(*self._cases, *probes[0], *leaving, self._observations, self._actions, self._sums.slide())

    def best(self, count: int, all_ties: bool) -> tuple[np.ndarray, np.ndarray]:
        cases, sums = best_of(self._sums.values, self._base.votes, count, all_ties)
        return cases, sums / self._whole


@kernel
def _slide(
    codes: np.ndarray,
    terms: np.ndarray,
    distinct: np.ndarray,
    unit: int,
    previous: np.ndarray,
    depths: np.ndarray,
    observation: np.ndarray,
    action: np.ndarray,
    old_observation: np.ndarray,
    old_action: np.ndarray,
    observations: int,
    actions: int,
    sums: np.ndarray,
) -> None:
    entering, leaving = np.empty(BLOCK, np.int32), np.zeros(BLOCK, np.int32)
    zero, reach = np.int32(0), np.int16(observations)
    for first in range(0, len(sums), BLOCK):
        block, depth = sums[first : first + BLOCK], depths[first:]
        n = len(block)
        score_observations(codes, terms, distinct, unit, observation, first, entering[:n])
        add_actions(previous, action, first, entering[:n])
        skip = max(observations - first, 0)  # the very first cases have nothing that far back
        if len(old_action) and skip < n:
            old = leaving[skip:n]
            score_observations(
                codes, terms, distinct, unit, old_observation, first + skip - observations, old
            )
            add_actions(previous, old_action, first + skip - actions, old)
        for i in range(n):
            inherited, left = block[i], leaving[i]
            block[i] = (inherited if depth[i] else zero) + entering[i] - (left if depth[i] >= reach else zero)
