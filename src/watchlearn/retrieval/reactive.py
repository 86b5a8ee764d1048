"""Retrieval by the present observation alone."""

from watchlearn.retrieval.best import Groups, best_of
from watchlearn.retrieval.boxes import Boxes
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.retriever import Best, Index, Retriever
from watchlearn.runs.arrays import Moment
from watchlearn.similarity.pasts import Reactive

_ROOM_FOR_TIES = 8  # if more observations than this tie with the last, a scan finds them


def index(base: CaseBase, _: Reactive, prune: bool = True) -> Index:
    groups = Groups.of(base.distinct, len(base.firsts), base.votes) if base.repeats else None
    boxes = Boxes(base, groups.sizes if groups else base.votes) if prune and Boxes.suit(base) else None
    return lambda: _Reactive(base, groups, boxes, prune)


class _Reactive(Retriever):
    def __init__(self, base: CaseBase, groups: Groups | None, boxes: Boxes | None, prune: bool) -> None:
        self._base, self._groups, self._boxes, self._prune = base, groups, boxes, prune

    def advance(self, moment: Moment) -> None:
        self._moment = moment

    def best(self, count: int, all_ties: bool) -> Best:
        groups = self._groups
        places, scores = self._observations(count, all_ties or groups is not None)
        cases, scores = groups.expand(places, scores, count, all_ties) if groups else (places, scores)
        return cases, scores / self._base.unit

    def _observations(self, count: int, all_ties: bool) -> Best:
        base, moment = self._base, self._moment
        if self._boxes:
            places, scores = self._boxes.best(moment.values, count + _ROOM_FOR_TIES * all_ties)
            ranked = min(count, len(scores))
            if not all_ties or scores[-1] < scores[ranked - 1]:
                kept = scores >= scores[ranked - 1]
                return places[kept], scores[kept].astype(float)
        votes = self._groups.sizes if self._groups else base.votes
        scores = base.scores(moment.values, moment.objects, moment, count if self._prune else 0, votes)
        return best_of(scores, votes, count, all_ties)
