"""Picking the best cases from their scores. Of equal ones the earlier comes first."""

from dataclasses import dataclass

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.runs.columns import offsets_of

_STRIDE = 128


@kernel
def best_of(
    scores: np.ndarray, votes: np.ndarray, count: int, all_ties: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The places and scores of the best `count` that have `votes`; an empty `votes` bars none.

    With `all_ties`, every other that equals the last of them follows. Scores below 0 are never picked.
    """
    count = min(count, len(scores))
    places, top, found = np.empty(count, np.int64), np.full(count, -1, scores.dtype), 0
    for first in range(0, len(scores), _STRIDE):
        # Most strides hold nothing better, and this test of a whole stride is vectorised.
        stride, bar, better = scores[first : first + _STRIDE], top[-1], False
        for i in range(len(stride)):
            better |= stride[i] > bar
        if better:
            for i in range(len(stride)):
                if stride[i] > top[-1] and (not len(votes) or votes[first + i] > 0):
                    at = min(found, count - 1)
                    while at and top[at - 1] < stride[i]:
                        places[at], top[at] = places[at - 1], top[at - 1]
                        at -= 1
                    places[at], top[at] = first + i, stride[i]
                    found = min(found + 1, count)
    tied = np.empty(len(scores) if all_ties and found == count else 0, np.int64)
    more = 0
    for i in range(places[-1] + 1 if len(tied) else 0, len(tied)):
        if scores[i] == top[-1] and (not len(votes) or votes[i] > 0):
            tied[more] = i
            more += 1
    chosen, values = np.empty(found + more, np.int64), np.empty(found + more, np.float64)
    for at in range(found + more):
        chosen[at] = places[at] if at < found else tied[at - found]
        values[at] = scores[chosen[at]]
    return chosen, values


@kernel
def _members(
    groups: np.ndarray, values: np.ndarray, offsets: np.ndarray, cases: np.ndarray, count: int, all_ties: bool
) -> tuple[np.ndarray, np.ndarray]:
    room = 0
    for g in groups:
        room += offsets[g + 1] - offsets[g] if all_ties else min(offsets[g + 1] - offsets[g], count)
    chosen, scores, found, at = np.empty(room, np.int64), np.empty(room, np.float64), 0, 0
    while at < len(groups) and found < count:
        # Groups of one score are merged, since their cases tie with one another.
        level, start = values[at], found
        while at < len(groups) and values[at] == level:
            first, stop = offsets[groups[at]], offsets[groups[at] + 1]
            for member in range(first, stop if all_ties else min(stop, first + count)):
                chosen[found], scores[found] = cases[member], level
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
            value, at = values[i], i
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
        cases = np.argsort(groups, kind="stable").astype(np.int32)
        cases = cases[votes[cases] > 0] if len(votes) else cases
        sizes = np.bincount(groups[cases], minlength=count)
        return cls(offsets_of(sizes), cases, sizes.astype(np.float32))

    def best(self, scores: np.ndarray, count: int, all_ties: bool) -> tuple[np.ndarray, np.ndarray]:
        """`best_of` over the cases, from one score a group."""
        return _members(*best_of(scores, self.sizes, count, True), self.offsets, self.cases, count, all_ties)
