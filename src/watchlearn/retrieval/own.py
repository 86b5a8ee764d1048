"""The slow path: the user's own function, called for every case at every step."""

import math
from functools import cache
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.retrieval.best import best_of
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.retriever import Index, Retriever
from watchlearn.runs.arrays import Moment
from watchlearn.runs.past import Past, Recorded
from watchlearn.similarity.pasts import Own


def index(base: CaseBase, own: Own) -> Index:
    """Every voting case's `Past`, made once."""
    record = Recorded(base.arrays.steps)
    record.observation = cache(record.observation)
    record.action = cache(record.action)
    cases = np.flatnonzero(base.arrays.weights)
    positions = base.arrays.positions.tolist()
    pasts = [Past(record, case, positions[case] + 1) for case in cases.tolist()]
    return lambda: _Own(own, cases, pasts)


class _Own(Retriever):
    """Calls the function when an answer is asked for, and not at every step."""

    def __init__(self, own: Own, cases: np.ndarray, pasts: list[Past]) -> None:
        self._similarity = own.similarity
        self._cases = cases
        self._pasts = pasts
        self._scores: np.ndarray | None = None

    def advance(self, moment: Moment) -> None:
        self._query = moment.past
        self._scores = None

    def best(self, count: int, all_ties: bool) -> tuple[np.ndarray, np.ndarray]:
        if self._scores is None:
            self._scores = np.array([_checked(self._similarity(self._query, past)) for past in self._pasts])
        places, values = best_of(self._scores, np.empty(0, np.float32), count, all_ties)
        return self._cases[places], values


def _checked(score: Any) -> float:
    """A score as a float, if it is a finite number of 0 or more."""
    try:
        if 0 <= score < math.inf:
            return float(score)
    except (TypeError, ValueError):
        pass
    raise InputError(f"Your similarity gave {score!r}. Return a number, 0 or more.")
