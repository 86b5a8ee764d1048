"""Retrieval by the present observation alone."""

from watchlearn.retrieval.best import Groups, best_of
from watchlearn.retrieval.boxes import Boxes
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.retriever import Best, Index, Retriever
from watchlearn.runs.arrays import Moment
from watchlearn.similarity.pasts import Reactive

_ROOM_FOR_TIES = 8  # if more observations than this tie with the last, a scan finds them


def index(base: CaseBase, _: Reactive) -> Index:
    """A tree of boxes where that is faster, and else a scan of the distinct observations."""
    groups = Groups.of(base.distinct, len(base.firsts), base.votes) if base.repeats else None
    votes = groups.sizes if groups else base.votes
    boxes = Boxes(base, votes) if Boxes.suit(base) else None
    return lambda: _Reactive(base, groups, boxes)


class _Reactive(Retriever):
    """Finds the best distinct observations, and then their cases."""

    def __init__(self, base: CaseBase, groups: Groups | None, boxes: Boxes | None) -> None:
        self._base = base
        self._groups = groups
        self._boxes = boxes

    @property
    def method(self) -> str:
        return "boxes" if self._boxes else "scan"

    def advance(self, moment: Moment) -> None:
        self._moment = moment

    def best(self, count: int, all_ties: bool) -> Best:
        groups = self._groups
        places, scores = self._observations(count, all_ties or groups is not None)
        cases, scores = groups.expand(places, scores, count, all_ties) if groups else (places, scores)
        return cases, scores / self._base.unit

    def _observations(self, count: int, all_ties: bool) -> Best:
        """The best distinct observations, and their scores."""
        base = self._base
        moment = self._moment
        if self._boxes:
            wanted = count + _ROOM_FOR_TIES if all_ties else count
            places, scores = self._boxes.best(moment.values, wanted)
            ranked = min(count, len(scores))
            if not all_ties or scores[-1] < scores[ranked - 1]:
                kept = scores >= scores[ranked - 1]
                return places[kept], scores[kept].astype(float)
        votes = self._groups.sizes if self._groups else base.votes
        scores = base.scores(moment.values, moment.objects, moment, count, votes)
        return best_of(scores, votes, count, all_ties)
