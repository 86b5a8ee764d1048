"""Picking the best cases from their scores. Of equal ones the earlier comes first."""

from dataclasses import dataclass

import numpy as np

from watchlearn._base.compiled import in_place, kernel
from watchlearn.retrieval.retriever import Best

_STRIDE = 256


@in_place
def insert(score: float, place: int, places: np.ndarray, top: np.ndarray) -> None:
    """Put one more among the best so far, which are in order, if it belongs there."""
    at = len(top)
    while at and (score > top[at - 1] or (score == top[at - 1] and place < places[at - 1])):
        if at < len(top):
            places[at] = places[at - 1]
            top[at] = top[at - 1]
        at -= 1
    if at < len(top):
        places[at] = place
        top[at] = score


@in_place
def offer(scores: np.ndarray, first: int, votes: np.ndarray, places: np.ndarray, top: np.ndarray) -> None:
    """`insert` the scores of the places from `first` on that have `votes`; an empty `votes` bars none."""
    # Nearly always none belongs, and these tests of them all are vectorised.
    bar = top[-1]
    better = False
    equal = False
    for i in range(len(scores)):
        better |= scores[i] > bar
    if first < places[-1]:
        for i in range(len(scores)):
            equal |= scores[i] == bar
    if not (better or equal):
        return
    # Where scores rise along a run, each would displace the one before. The last few rule those out.
    least = scores[-1]
    counted = 0
    at = len(scores)
    while at and counted < len(top):
        at -= 1
        if not len(votes) or votes[first + at] > 0:
            least = min(least, scores[at])
            counted = counted + 1
    least = least if counted == len(top) else bar
    for i in range(len(scores)):
        if scores[i] >= max(least, top[-1]) and (not len(votes) or votes[first + i] > 0):
            insert(scores[i], first + i, places, top)


@kernel
def best_of(
    scores: np.ndarray, votes: np.ndarray, count: int, all_ties: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The places and scores of the best `count` that have `votes`.

    With `all_ties`, every other that equals the last of them follows. Scores below 0 are never picked.
    """
    found = min(count, len(scores))
    places = np.zeros(found, np.int64)
    top = np.full(found, -1, scores.dtype)
    for first in range(0, len(scores), _STRIDE):
        offer(scores[first : first + _STRIDE], first, votes, places, top)
    while found and top[found - 1] < 0:
        found -= 1
    tied = np.empty(len(scores) if all_ties and found == count else 0, np.int64)
    more = 0
    bar = top[-1]
    for i in range(places[-1] + 1, len(tied)):
        if scores[i] == bar and (not len(votes) or votes[i] > 0):
            tied[more] = i
            more += 1
    chosen = np.empty(found + more, np.int64)
    values = np.empty(found + more, np.float64)
    for at in range(found + more):
        chosen[at] = places[at] if at < found else tied[at - found]
        values[at] = scores[chosen[at]]
    return chosen, values


@kernel
def _members(
    groups: np.ndarray, values: np.ndarray, offsets: np.ndarray, cases: np.ndarray, count: int, all_ties: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The best cases and their scores, from groups in order of their `values`."""
    room = 0
    for g in groups:
        room += offsets[g + 1] - offsets[g] if all_ties else min(offsets[g + 1] - offsets[g], count)
    chosen = np.empty(room, np.int64)
    scores = np.empty(room, np.float64)
    found = 0
    at = 0
    while at < len(groups) and found < count:
        # Groups of one score are merged, since their cases tie with one another.
        level = values[at]
        start = found
        while at < len(groups) and values[at] == level:
            first = offsets[groups[at]]
            stop = offsets[groups[at] + 1]
            for member in range(first, stop if all_ties else min(stop, first + count)):
                chosen[found] = cases[member]
                scores[found] = level
                found += 1
            at += 1
        _sort(chosen[start:found])
    found = found if all_ties else min(found, count)
    return chosen[:found], scores[:found]


@kernel
def _sort(values: np.ndarray) -> None:
    """Shell sort: NumPy's sort takes seconds to compile, and these are few or nearly in order."""
    stride = len(values)
    while stride > 1:
        stride = max(stride // 3, 1)
        for i in range(stride, len(values)):
            value = values[i]
            at = i
            while at >= stride and values[at - stride] > value:
                values[at] = values[at - stride]
                at -= stride
            values[at] = value


@dataclass(frozen=True, eq=False)
class Groups:
    """Cases that always score alike, such as those with equal observations. None has weight 0."""

    offsets: np.ndarray
    cases: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, groups: np.ndarray, count: int, votes: np.ndarray) -> "Groups":
        """The groups, given each case's group, the number of groups, and the cases' `votes`."""
        # NumPy sorts whole numbers many times faster than it finds their order.
        keys = groups.astype(np.int64)
        keys <<= 32
        keys |= np.arange(len(groups), dtype=np.int32)
        keys = keys[votes > 0] if len(votes) else keys
        keys.sort()
        offsets = keys.searchsorted(np.arange(count + 1) << 32)
        return cls(offsets, keys.astype(np.int32), np.diff(offsets).astype(np.float32))

    def members(self, group: int) -> np.ndarray:
        """A group's cases, in order."""
        return self.cases[self.offsets[group] : self.offsets[group + 1]]

    def expand(self, groups: np.ndarray, scores: np.ndarray, count: int, all_ties: bool) -> Best:
        """The best cases, from the best `count` groups and all that tie with those."""
        return _members(groups, scores, self.offsets, self.cases, count, all_ties)

    def best(self, scores: np.ndarray, count: int, all_ties: bool) -> Best:
        """`best_of` over the cases, from one score a group."""
        groups, best = best_of(scores, self.sizes, count, True)
        return self.expand(groups, best, count, all_ties)
