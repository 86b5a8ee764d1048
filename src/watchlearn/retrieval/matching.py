"""Kernels that match the objects of two sets.

`points` has a row of codes an object. Observation i's objects of type t are the rows `bounds[i * types + t]`
up to the next bound. `kinds[t]` says how each column of that type is compared.
"""

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.retrieval.codes import code_of, gap
from watchlearn.similarity.scale import CATEGORY, ONE, UNUSED

GREEDY, OPTIMAL, SORTED = range(3)
PLANE = 4  # a kind of column: x, with y in the next one
ABANDONED = -1
_HUGE = NO_LIMIT = 1 << 60

# Columns of `types`: the weight, and how many terms from 0 to ONE an object's distance adds up.
WEIGHT, TERMS = range(2)


@kernel
def place_objects(
    offsets: np.ndarray,
    rows: np.ndarray,
    scales: np.ndarray,
    format_1: bool,
    firsts: np.ndarray,
    points: np.ndarray,
    sources: np.ndarray,
) -> None:
    """Write step i's objects as codes, in order, from row `firsts[i]`. `sources` says where each was."""
    point = np.zeros(points.shape[1], np.int32)
    for i in range(len(firsts)):
        for count in range(offsets[i + 1] - offsets[i]):
            for j in range(rows.shape[1]):
                value = rows[offsets[i] + count, j]
                point[j] = code_of(value, scales[j, 0], scales[j, 1], scales[j, 2], format_1)
            place = firsts[i] + count
            while place > firsts[i] and _precedes(point, points, place - 1):
                for j in range(len(point)):
                    points[place, j] = points[place - 1, j]
                sources[place] = sources[place - 1]
                place -= 1
            for j in range(len(point)):
                points[place, j] = point[j]
            sources[place] = count


@kernel
def _precedes(point: np.ndarray, points: np.ndarray, row: int) -> bool:
    """Whether a point comes before a row of `points`, by the first column in which they differ."""
    for j in range(len(point)):
        if point[j] != points[row, j]:
            return point[j] < points[row, j]
    return False


@kernel
def _distance(
    kinds: np.ndarray, t: int, whole: int, ours: np.ndarray, a: int, theirs: np.ndarray, b: int
) -> int:
    """The distance between two objects of type `t`; `whole` if their labels differ."""
    total = 0
    for j in range(kinds.shape[1]):
        kind = kinds[t, j]
        if kind == CATEGORY:
            if ours[a, j] != theirs[b, j]:
                return whole
        elif kind == PLANE:
            x = float(ours[a, j] - theirs[b, j])
            y = float(ours[a, j + 1] - theirs[b, j + 1])
            total += int(min(np.sqrt(x * x + y * y), ONE))
        elif kind != UNUSED:
            total += gap(kind, ours[a, j], theirs[b, j])
    return total


@kernel
def assign(costs: np.ndarray, rows: int, columns: int, work: np.ndarray) -> int:
    """The least sum that gives each row its own column, for rows <= columns, by shortest augmenting paths.

    It leaves in `work[0, j + 1]` the row of column j, counted from 1, or 0.
    """
    owner, row_price, price, slack, via, seen = 0, 1, 2, 3, 4, 5  # rows of `work`
    work[:3, : columns + 1] = 0
    for row in range(1, rows + 1):
        work[owner, 0] = row
        j = 0
        work[slack, : columns + 1] = _HUGE
        work[seen, : columns + 1] = 0
        while work[owner, j]:
            work[seen, j] = 1
            i = work[owner, j]
            step = _HUGE
            nearest = 0
            for c in range(1, columns + 1):
                if not work[seen, c]:
                    reduced = costs[i - 1, c - 1] - work[row_price, i] - work[price, c]
                    if reduced < work[slack, c]:
                        work[slack, c] = reduced
                        work[via, c] = j
                    if work[slack, c] < step:
                        step = work[slack, c]
                        nearest = c
            for c in range(columns + 1):
                if work[seen, c]:
                    work[row_price, work[owner, c]] += step
                    work[price, c] -= step
                else:
                    work[slack, c] -= step
            j = nearest
        while j:
            work[owner, j] = work[owner, work[via, j]]
            j = work[via, j]
    return -work[price, 0]


@kernel
def match(
    matcher: int,
    kinds: np.ndarray,
    t: int,
    whole: int,
    query: np.ndarray,
    a: int,
    n: int,
    points: np.ndarray,
    b: int,
    m: int,
    costs: np.ndarray,
    work: np.ndarray,
    limit: int,
) -> int:
    """The summed distance of the pairs among the query's n objects from row a, and a case's m from row b.

    It stops once the sum is sure to pass `limit`, and then gives a lower bound that does too.

    It leaves in `work[0, j + 1]` the partner, counted from 1, of object j of the larger set, or 0. Of equal
    sets the case's counts as the larger.
    """
    few = min(n, m)
    many = max(n, m)
    total = 0
    for j in range(many):
        work[0, j + 1] = 0
    for i in range(few):
        best = _HUGE
        partner = i
        first, stop = (i, i + 1) if matcher == SORTED else (0, many)
        for j in range(first, stop):
            if not work[0, j + 1]:
                ours, theirs = (i, j) if n <= m else (j, i)
                costs[i, j] = cost = _distance(kinds, t, whole, query, a + ours, points, b + theirs)
                if cost < best:
                    best = cost
                    partner = j
        if matcher != OPTIMAL:
            work[0, partner + 1] = i + 1
        total += best  # no assignment does better than each object's nearest
        if total > limit:
            return total
    return assign(costs, few, many, work) if matcher == OPTIMAL else total


@kernel
def subtract_sets(
    matcher: int,
    first: int,
    penalty: int,
    types: np.ndarray,
    kinds: np.ndarray,
    query: np.ndarray,
    query_bounds: np.ndarray,
    points: np.ndarray,
    bounds: np.ndarray,
    most: int,
    votes: np.ndarray,
    keep: int,
    out: np.ndarray,
) -> None:
    """Take the weighted distances of the types from `first` on from each observation's score in `out`.

    With `keep` above 0, an observation is ABANDONED once it cannot reach the best `keep` of those that have
    `votes`. The penalties follow from the counts alone, and bound the distance from below.
    """
    count = len(types)
    most = max(most, len(query))
    costs = np.empty((len(query), most), np.int64)
    work = np.empty((6, most + 1), np.int64)
    floors = np.zeros((count, most + 1), np.int64)
    for t in range(first, count):
        n = query_bounds[t + 1] - query_bounds[t]
        for m in range(most + 1):
            floors[t, m] = types[t, WEIGHT] * (penalty * abs(n - m) // max(n, m, 1))
    best = np.full(max(keep, 1), ABANDONED, np.int64)
    for i in range(len(out)):
        score = np.int64(out[i])
        at = i * count
        for t in range(first, count):
            score -= floors[t, bounds[at + t + 1] - bounds[at + t]]
        for t in range(first, count):
            if score < best[-1]:
                break
            a = query_bounds[t]
            b = bounds[at + t]
            n = query_bounds[t + 1] - a
            m = bounds[at + t + 1] - b
            if n and m:
                terms = types[t, TERMS]
                unmatched = terms * penalty * abs(n - m)
                allowed = (score + floors[t, m] - best[-1]) // max(types[t, WEIGHT], 1)
                limit = (min(allowed, ONE) + 1) * terms * max(n, m) - unmatched if keep else NO_LIMIT
                matched = match(matcher, kinds, t, terms * ONE, query, a, n, points, b, m, costs, work, limit)
                distance = (matched + unmatched) // (terms * max(n, m))
                score -= types[t, WEIGHT] * distance - floors[t, m]
        out[i] = ABANDONED if score < best[-1] else score
        if keep and score > best[-1] and (not len(votes) or votes[i] > 0):
            place = keep - 1
            while place and best[place - 1] < score:
                best[place] = best[place - 1]
                place -= 1
            best[place] = score
