"""Temporal backtracking as a recurrence.

A case's key is (elements matched) * _PLACE + 1 + (the similarity at the first mismatch), or without the last
two terms where a past ran out. While its newest two elements match, a case inherits its predecessor's key.
"""

import math
from collections import deque

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.retrieval import suffixes
from watchlearn.retrieval.best import best_of
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.recurrence import Diagonal
from watchlearn.retrieval.retriever import Index, Retriever
from watchlearn.retrieval.scan import BLOCK, add_actions, score_observations
from watchlearn.runs.arrays import Moment
from watchlearn.similarity.pasts import Backtracking

_PLACE = 1 << 32
_FIRST_TRY = 8  # steps
_GROWTH = 3  # from one try to the next


def index(base: CaseBase, similarity: Backtracking) -> Index:
    """A suffix automaton where that is exact and faster, and else the recurrence."""
    least = (
        min(math.floor(similarity.threshold * base.unit) + 1, base.unit),
        min(math.floor(similarity.action_threshold * base.action_unit) + 1, base.action_unit),
    )
    return suffixes.index(base, least[0]) or (lambda: _Backtracking(base, least))


class _Backtracking(Retriever):
    """Keeps each case's key. Steps wait until an answer is asked for, since most then need not be taken."""

    def __init__(self, base: CaseBase, least: tuple[int, int]) -> None:
        self._base = base
        self._keys = Diagonal(len(base), np.int64)
        self._cases = base.codes, base.terms, base.distinct, base.unit, base.arrays.previous, *least
        # No match is longer than a stored run, so older steps than these leave no trace in the keys.
        self._waiting: deque[Moment] = deque(maxlen=base.longest_run + 1)

    def advance(self, moment: Moment) -> None:
        self._step = moment.step
        self._waiting.append(moment)

    def best(self, count: int, all_ties: bool) -> tuple[np.ndarray, np.ndarray]:
        """The best cases, each with the share of the query's past that it matched."""
        self._catch_up()
        base = self._base
        cases, _ = best_of(self._keys.values, base.votes, count, all_ties)
        matched, rest = np.divmod(self._keys.values[cases], _PLACE)
        part = np.maximum(rest - 1, 0) / np.where(matched % 2, max(base.action_unit, 1), base.unit)
        return cases, (matched + part) / (2 * self._step + 1)

    def _catch_up(self) -> None:
        """Bring the keys up to date, from only the latest steps if no match spans all of those."""
        waiting = list(self._waiting)
        self._waiting.clear()
        tried = _FIRST_TRY
        while _GROWTH * tried < len(waiting):
            keys = Diagonal(len(self._base), np.int64)
            self._take(waiting[-tried:], keys)
            if keys.values.max() // _PLACE < 2 * tried:
                self._keys = keys
                return
            tried *= _GROWTH
        self._take(waiting, self._keys)

    def _take(self, moments: list[Moment], keys: Diagonal) -> None:
        for moment in moments:
            probes = self._base.probe(moment), self._base.action_probe(moment)
            _extend(*self._cases, *probes, moment.step, keys.slide())


@kernel
def _extend(
    codes: np.ndarray,
    terms: np.ndarray,
    distinct: np.ndarray,
    unit: int,
    previous: np.ndarray,
    least_seen: int,
    least_done: int,
    observation: np.ndarray,
    action: np.ndarray,
    step: int,
    keys: np.ndarray,
) -> None:
    """Turn each case's predecessor's key, which is in its place in `keys`, into its own."""
    seen = np.empty(BLOCK, np.int32)
    done = np.empty(BLOCK, np.int32)
    for first in range(0, len(keys), BLOCK):
        block = keys[first : first + BLOCK]
        before = previous[first:]
        n = len(block)
        score_observations(codes, terms, distinct, unit, observation, first, seen[:n])
        done[:n] = 0
        add_actions(previous, action, first, done[:n])
        for i in range(n):
            inherited = block[i] + 2 * _PLACE
            key = inherited if done[i] >= least_done else _PLACE + 1 + done[i]
            key = key if step > 0 and before[i] >= 0 else _PLACE
            block[i] = key if seen[i] >= least_seen else 1 + seen[i]
