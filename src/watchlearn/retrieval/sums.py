"""`ordered` and `weighted` as recurrences over whole pasts: a plain sum, and a decayed one beside it.

The sums are whole numbers held in float64, where they are exact, because only that converts and divides in
vector instructions.
"""

import math

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.retrieval.best import best_of
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.diagonal import Diagonal
from watchlearn.retrieval.scan import BLOCK, add_actions, score_observations
from watchlearn.retrieval.search import Index, Search
from watchlearn.runs.arrays import Moment
from watchlearn.similarity.pasts import Ordered, Weighted

DECAY = round(2**20 / math.e) / 2**20  # 1/e in 20 bits, so that a product with a sum is exact
BOOST = 20
PADDING = BOOST / (1 - 1 / math.e) + 10


def index(base: CaseBase, similarity: Ordered | Weighted) -> Index:
    positions = base.arrays.positions
    return lambda: _Sums(base, positions, isinstance(similarity, Weighted))


class _Sums(Search):
    def __init__(self, base: CaseBase, positions: np.ndarray, weighted: bool) -> None:
        self._base = base
        self._cases = base.codes, base.terms, base.distinct, base.unit, base.arrays.previous, positions
        self._plain = Diagonal(len(base), np.float64)
        self._decayed = Diagonal(len(base) if weighted else 0, np.float64)
        self._scores = np.empty(len(base))
        padding = round(PADDING * max(base.unit, base.action_unit)) if weighted else 0
        self._lengths = float(base.unit + padding), float(base.unit + base.action_unit)

    def advance(self, moment: Moment) -> None:
        probes = self._base.probe(moment), self._base.action_probe(moment)
        sums = self._plain.slide(), self._decayed.slide()
        _add(*self._cases, *probes, moment.step, *self._lengths, *sums, self._scores)

    def best(self, count: int, all_ties: bool) -> tuple[np.ndarray, np.ndarray]:
        return best_of(self._scores, self._base.votes, count, all_ties)


@kernel
def _add(
    codes: np.ndarray,
    terms: np.ndarray,
    distinct: np.ndarray,
    unit: int,
    previous: np.ndarray,
    positions: np.ndarray,
    observation: np.ndarray,
    action: np.ndarray,
    step: int,
    first_length: float,
    step_length: float,
    plain: np.ndarray,
    decayed: np.ndarray,
    scores: np.ndarray,
) -> None:
    seen, done, now = np.empty(BLOCK, np.int32), np.empty(BLOCK, np.int32), np.int32(step)
    for first in range(0, len(scores), BLOCK):
        out, sums, recent = scores[first : first + BLOCK], plain[first:], decayed[first:]
        position, n = positions[first:], len(out)
        score_observations(codes, terms, distinct, unit, observation, first, seen[:n])
        done[:n] = 0
        add_actions(previous, action, first, done[:n])
        for i in range(n):
            inherited = sums[i]
            sums[i] = (inherited if position[i] else 0.0) + np.int32(seen[i] + done[i])
        if len(decayed):
            for i in range(n):
                inherited = recent[i]
                older = np.floor(DECAY * (done[i] + np.floor(DECAY * inherited)))
                recent[i] = seen[i] + (older if position[i] else 0.0)
                out[i] = (sums[i] + BOOST * recent[i]) / (first_length + step_length * min(position[i], now))
        else:
            for i in range(n):
                out[i] = sums[i] / (first_length + step_length * max(position[i], now))
