"""Retrieval by the present observation alone."""

import numpy as np

from watchlearn.retrieval.best import Groups, best_of
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.search import Index, Search
from watchlearn.runs.arrays import Moment
from watchlearn.similarity.pasts import Reactive


def index(base: CaseBase, _: Reactive, prune: bool = True) -> Index:
    groups = Groups.of(base.distinct, len(base.firsts), base.votes) if base.repeats else None
    return lambda: _Reactive(base, groups, prune)


class _Reactive(Search):
    def __init__(self, base: CaseBase, groups: Groups | None, prune: bool) -> None:
        self._base, self._groups, self._prune = base, groups, prune

    def advance(self, moment: Moment) -> None:
        self._moment = moment

    def best(self, count: int, all_ties: bool) -> tuple[np.ndarray, np.ndarray]:
        base, groups, moment = self._base, self._groups, self._moment
        votes = groups.sizes if groups else base.votes
        scores = base.scores(moment.values, moment.objects, moment, count if self._prune else 0, votes)
        cases, values = (
            groups.best(scores, count, all_ties) if groups else best_of(scores, votes, count, all_ties)
        )
        return cases, values / base.unit
