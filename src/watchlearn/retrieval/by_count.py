"""Greedy and sorted matching against all cases at once.

Sets with the same number of objects take the same steps, so they are matched side by side, in vector
instructions. The answers are those of `matching.match`, which takes one case at a time.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from watchlearn._base.compiled import in_place
from watchlearn.retrieval.matching import PLANE, TERMS, WEIGHT
from watchlearn.runs.schema import MAX_OBJECTS
from watchlearn.similarity.scale import ANGLE, CATEGORY, NUMBER, ONE

_LANES = 256  # sets in one block, which stays in the cache
_VECTOR = 32  # a block is filled up to a multiple of this, since a loop's remainder runs one set at a time
_PLACE_BITS = MAX_OBJECTS.bit_length()
_TAKEN = 1 << 30  # above every distance with its place
MOST_TERMS = (_TAKEN >> _PLACE_BITS) // ONE  # of one object's distance


class Blocks(NamedTuple):
    """The stored sets, in blocks of one type and one number of objects.

    Attributes:
        table: for each block its type, its number of objects, its number of sets, and where it begins in
            the other two arrays.
        owners: the observation of each set.
        codes: a block's codes, by object, then by column, then by set.
    """

    table: np.ndarray
    owners: np.ndarray
    codes: np.ndarray

    @classmethod
    def of(cls, points: np.ndarray, bounds: np.ndarray, types: int) -> Blocks:
        """From objects that are laid out as `matching` describes."""
        table = []
        owners = []
        codes = []
        n_owners = n_codes = 0
        for kind, counts in enumerate(np.diff(bounds).reshape(-1, types).T):
            order = np.argsort(counts, kind="stable")
            for alike in np.split(order, np.flatnonzero(np.diff(counts[order])) + 1):
                for own in np.split(alike, range(_LANES, len(alike), _LANES)):
                    count = counts[own[0]]
                    table.append((kind, count, len(own), n_owners, n_codes))
                    owners.append(own)
                    padded = np.resize(own, _padded(len(own)))
                    rows = bounds[padded * types + kind] + np.arange(count)[:, None]
                    codes.append(points[rows].transpose(0, 2, 1).ravel())
                    n_owners += len(own)
                    n_codes += len(codes[-1])
        return cls(np.array(table, np.int64), np.concatenate(owners).astype(np.uint32), np.concatenate(codes))


@in_place
def _padded(sets: int) -> int:
    return (sets + _VECTOR - 1) // _VECTOR * _VECTOR


def scratch(most: int) -> tuple[np.ndarray, np.ndarray]:
    """The arrays that `subtract_blocks` works in, for sets of at most so many objects."""
    return np.empty((2 + most, _LANES), np.int32), np.empty(_LANES)


@in_place
def _distances(kinds: np.ndarray, whole: int, point: np.ndarray, codes: np.ndarray, out: np.ndarray) -> None:
    """From one of the query's objects to one object of each set, whose codes go by column and then by set."""
    lanes = len(out)
    for lane in range(lanes):
        out[lane] = 0
    for column in range(len(kinds)):
        theirs = codes[column * lanes : (column + 1) * lanes]
        ours = point[column]
        if kinds[column] == NUMBER:
            for lane in range(lanes):
                out[lane] += min(np.int32(max(ours, theirs[lane]) - min(ours, theirs[lane])), np.int32(ONE))
        elif kinds[column] == ANGLE:
            for lane in range(lanes):
                apart = np.int32(max(ours, theirs[lane]) - min(ours, theirs[lane]))
                around = np.int32(2 * min(apart, np.int32(ONE - apart)))
                out[lane] += around if apart <= ONE else np.int32(ONE)
        elif kinds[column] == PLANE:
            seconds = codes[(column + 1) * lanes : (column + 2) * lanes]
            second = np.float64(point[column + 1])
            for lane in range(lanes):
                x = np.float64(ours) - np.float64(theirs[lane])
                y = second - np.float64(seconds[lane])
                out[lane] += np.int32(min(np.sqrt(x * x + y * y), np.float64(ONE)))
    for column in range(len(kinds)):
        if kinds[column] == CATEGORY:
            theirs = codes[column * lanes : (column + 1) * lanes]
            ours = point[column]
            for lane in range(lanes):
                out[lane] = out[lane] if theirs[lane] == ours else np.int32(whole)


@in_place
def _offer(costs: np.ndarray, place: int, taken: np.ndarray, best: np.ndarray) -> None:
    """Keep each set's least cost, with the partner's place in its lowest bits, so the first wins a tie."""
    for lane in range(len(costs)):
        best[lane] = min(best[lane], np.int32(costs[lane] << _PLACE_BITS | place | taken[lane]))


@in_place
def subtract_blocks(
    is_sorted: bool,
    penalty: int,
    types: np.ndarray,
    kinds: np.ndarray,
    query: np.ndarray,
    query_bounds: np.ndarray,
    table: np.ndarray,
    owners: np.ndarray,
    codes: np.ndarray,
    work: np.ndarray,
    totals: np.ndarray,
    out: np.ndarray,
) -> None:
    """Take the object sets' weighted distances from each observation's similarity in `out`."""
    width = kinds.shape[1]
    taken = work[2:]
    for block in range(len(table)):
        kind, stored, sets = table[block, 0], table[block, 1], table[block, 2]
        lanes = _padded(sets)
        first_owner, first_code = table[block, 3], table[block, 4]
        asked = query_bounds[kind + 1] - query_bounds[kind]
        many = max(asked, stored)
        terms = types[kind, TERMS]
        costs, best = work[0, :lanes], work[1, :lanes]
        for lane in range(lanes):
            totals[lane] = terms * penalty * abs(asked - stored)
        for j in range(many if asked and stored else 0):
            for lane in range(lanes):
                taken[j, lane] = 0
        for i in range(min(asked, stored)):
            for lane in range(lanes):
                best[lane] = _TAKEN
            for j in range(i if is_sorted else 0, i + 1 if is_sorted else many):
                ours, theirs = (i, j) if asked <= stored else (j, i)
                own = codes[first_code + theirs * width * lanes :]
                _distances(kinds[kind], terms * ONE, query[query_bounds[kind] + ours], own, costs)
                _offer(costs, np.int32(j), taken[j], best)
            for lane in range(lanes):
                totals[lane] += best[lane] >> _PLACE_BITS
                taken[np.uint32(best[lane] & (1 << _PLACE_BITS) - 1), lane] = _TAKEN
        members = owners[first_owner : first_owner + sets]
        for lane in range(lanes):
            costs[lane] = np.int32(totals[lane] / (terms * max(many, 1)))
        weight = types[kind, WEIGHT]
        for lane in range(sets):
            out[members[lane]] -= weight * costs[lane]
