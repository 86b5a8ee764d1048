"""`k-ordered` on a sketch of the cases: a byte a feature bounds each score, and few cases are scored in full.

A value's sketch is its distance from code 0, in coarse levels. By the triangle inequality two sketches are no
farther apart than their values, up to one level of rounding.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np

from watchlearn._base.compiled import in_place, kernel
from watchlearn.retrieval import retriever
from watchlearn.retrieval.best import best_of, insert
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.codes import gap, widen
from watchlearn.retrieval.recurrence import Diagonal, Recurrence, first_leaving, on_tile, run_holding
from watchlearn.retrieval.retriever import Best
from watchlearn.retrieval.scan import KIND, WEIGHT
from watchlearn.retrieval.threads import in_parts
from watchlearn.similarity.scale import NUMBER, ONE

_FINEST = 63  # levels across a range, so that four distances fit a byte
_COARSEST = 24  # with fewer levels, the bounds rule out too little
_ROOM = 2**15 - 1  # for a window's bound
_TILE = 4096  # cases, if they have up to eight features
_LEAST_TILE = 512
_STRIDE = 64


@dataclass(frozen=True, eq=False)
class Sketch:
    """The cases' observations at a byte a feature."""

    codes: np.ndarray  # (features, cases)
    level: int  # the part of a score that 1 stands for
    observation: int  # what an equal observation is worth at most, in levels
    action: int

    @classmethod
    def if_faster(cls, base: CaseBase, k: int) -> "Sketch | None":
        """The sketch for windows of `k` elements, or None where the plain recurrence is as fast."""
        features = len(base.terms)
        if len(base) < retriever.INDEX_FROM or len(base.distinct) or base.probe_widths[1] > 2:
            return None
        widest = int(base.terms[:, WEIGHT].max()) * ONE
        room = _ROOM - k * (features + 1)
        level = max(ceil(widest / _FINEST), ceil(base.whole(k) / max(room, 1)))
        if level > widest // _COARSEST:
            return None
        codes = np.empty(base.codes.shape, np.uint8)
        _sketch_cases(base.codes, base.terms, level, codes)
        return cls(codes, level, ceil(base.unit / level) + features, ceil(base.action_unit / level))


class Sketched(Recurrence):
    """Slides an upper bound of each case's score, and scores in full only the cases that may win."""

    def __init__(self, base: CaseBase, sketch: Sketch, k: int) -> None:
        super().__init__(base, reach=(k + 1) // 2)
        self._k = k
        self._level = sketch.level
        self.scored = 0  # cases scored in full, over all steps so far
        # Numba widens a whole loop to 64 bits if one operand has them.
        self._sketch = sketch.codes, sketch.level, np.int16(sketch.observation), np.int16(sketch.action)
        self._bounds = Diagonal(len(base), np.int16)
        self._queries = np.empty(self._seen.shape, np.uint8)
        eights = ceil(len(base.terms) / 8)
        self._tile = 2 * eights, max(_TILE // eights, _LEAST_TILE)
        arrays = base.arrays
        probes = self._seen, self._done
        self._exact = base.codes, base.terms, base.unit, arrays.previous, arrays.starts, *probes

    @property
    def method(self) -> str:
        return "sketch"

    def _take(self, first: int, steps: int, count: int) -> Best:
        base = self._base
        bounds = self._bounds.slide(steps)
        scored = []
        _sketch_queries(self._seen, base.terms, self._level, first, steps, self._queries)
        given = self._exact, *self._sketch, self._queries, base.votes, first, self._k, bounds

        def scan(begin: int, end: int) -> Best:
            # The distances at the latest steps, so that one is not measured again when it leaves.
            ring = np.empty((min((self._k + 1) // 2, steps) + 1, *self._tile), np.uint8)
            cases = np.zeros((steps, count), np.int64)
            sums = np.full((steps, count), -1, np.int32)
            scored.append(_slide(*given, begin, end, ring, cases, sums))
            return cases, sums

        cases, sums = in_parts(scan, len(bounds), steps)
        self.scored += sum(scored)
        return cases, sums / base.whole(self._k)

    def _similarities(self, count: int) -> tuple[np.ndarray, int]:
        bounds = self._bounds.values
        scores = np.full(len(self._base), -1, np.int32)
        likely, _ = best_of(bounds, self._base.votes, count, False)
        _score_some(self._exact, self._steps - 1, self._k, likely, scores)
        possible = np.flatnonzero(bounds >= scores[likely].min() // self._level)
        _score_some(self._exact, self._steps - 1, self._k, possible, scores)
        return scores, self._base.whole(self._k)


@kernel
def _sketched(terms: np.ndarray, f: int, code: int, level: int) -> np.uint8:
    """A code's weighted distance from code 0, in levels."""
    inside = max(code, 0) if terms[f, KIND] == NUMBER else code
    return np.uint8(terms[f, WEIGHT] * gap(terms[f, KIND], np.int64(inside), 0) // level)


@kernel
def _sketch_cases(codes: np.ndarray, terms: np.ndarray, level: int, out: np.ndarray) -> None:
    """Write the sketch of every stored code to `out`."""
    table = np.empty(1 << 16, np.uint8)
    for f in range(len(codes)):
        for stored in range(len(table)):
            table[stored] = _sketched(terms, f, widen(stored), level)
        for i in range(codes.shape[1]):
            out[f, i] = table[codes[f, i]]


@kernel
def _sketch_queries(
    seen: np.ndarray, terms: np.ndarray, level: int, first: int, steps: int, out: np.ndarray
) -> None:
    """Write the sketches of the query's steps from `first` on to their rows of `out`."""
    for step in range(first, first + steps):
        for f in range(len(terms)):
            out[step % len(seen), f] = _sketched(terms, f, seen[step % len(seen), f], level)


@in_place
def _score(exact: tuple, step: int, k: int, case: int) -> int:
    """One case's exact score at a step of the query."""
    codes, terms, unit, previous, starts, seen, done = exact
    steps = min(case - starts[run_holding(starts, case)], step) + 1
    total = 0
    for back in range(min((k + 1) // 2, steps)):
        row = (step - back) % len(seen)
        total += unit
        if back < k // 2 and previous[case - back] == done[row, 0]:
            total += done[row, 1]
        for f in range(len(terms)):
            total -= terms[f, WEIGHT] * gap(terms[f, KIND], widen(codes[f, case - back]), seen[row, f])
    return total


@kernel
def _score_some(exact: tuple, step: int, k: int, cases: np.ndarray, scores: np.ndarray) -> None:
    """Write the exact scores of some cases to their places in `scores`."""
    for case in cases:
        scores[case] = _score(exact, step, k, case)


@kernel
def _apart(a: np.uint8, b: np.uint8) -> np.uint8:
    return np.uint8(max(a, b) - min(a, b))


@in_place
def _four(codes: np.ndarray, query: np.ndarray, f: int, first: int, out: np.ndarray) -> None:
    """The distance over up to four features from `f` on. A loop of bytes alone takes 32 cases at a time."""
    if f + 4 <= len(codes):
        a, b, c, d = codes[f, first:], codes[f + 1, first:], codes[f + 2, first:], codes[f + 3, first:]
        p, q, r, s = query[f], query[f + 1], query[f + 2], query[f + 3]
        for i in range(len(out)):
            out[i] = _apart(a[i], p) + _apart(b[i], q) + _apart(c[i], r) + _apart(d[i], s)
    else:
        out[:] = 0
        for g in range(f, len(codes)):
            a = codes[g, first:]
            p = query[g]
            for i in range(len(out)):
                out[i] += _apart(a[i], p)


@in_place
def _measure(codes: np.ndarray, query: np.ndarray, first: int, out: np.ndarray, at: int, n: int) -> None:
    """The distances of `n` observations from `first` on, a row of `out` for each four features."""
    for row in range(len(out)):
        _four(codes, query, 4 * row, first, out[row, at : at + n])


@in_place
def _move(
    entering: np.ndarray,
    leaving: np.ndarray,
    at: int,
    gain: np.int16,
    new: tuple,
    old: tuple,
    out: np.ndarray,
) -> np.int16:
    """Move bounds on by a step, and give the highest. `new` and `old` are actions, a code and its worth."""
    for row in range(2, len(entering), 2):
        a, b, c, d = entering[row, at:], entering[row + 1, at:], leaving[row, at:], leaving[row + 1, at:]
        for i in range(len(out)):
            out[i] += c[i] + d[i] - a[i] - b[i]
    a, b, c, d = entering[0, at:], entering[1, at:], leaving[0, at:], leaving[1, at:]
    most = np.int16(0)
    for i in range(len(out)):
        out[i] += gain + c[i] + d[i] - a[i] - b[i] + _worth(new, i) - _worth(old, i)
        most = max(most, out[i])
    return most


@in_place
def _worth(probe: tuple, i: int) -> np.int16:
    """What the action before case `i` adds to its bound."""
    actions, code, worth = probe
    return worth if actions[i] == code else np.int16(0)


@in_place
def _slide(
    exact: tuple,
    codes: np.ndarray,
    level: int,
    whole: np.int16,
    worth: np.int16,
    queries: np.ndarray,
    votes: np.ndarray,
    first_step: int,
    k: int,
    bounds: np.ndarray,
    begin: int,
    end: int,
    ring: np.ndarray,
    places: np.ndarray,
    top: np.ndarray,
) -> int:
    """`window._slide` on the sketches. A case is scored only if its bound reaches the best so far.

    A bound takes in the end of the run before, which can only raise it.
    """
    _, _, _, previous, _, seen, done = exact
    observations = (k + 1) // 2
    actions = k // 2
    rows = len(seen)
    scored = 0
    steps = len(top)
    width = ring.shape[2]
    nothing = np.int16(0)
    for tile in range(begin, end, width):
        for j in range(steps):
            step = first_step + j
            shift, low, high = on_tile(tile, width, end, steps - 1 - j, len(previous))
            if low >= high:
                continue
            old = first_leaving(step, observations, low, high)
            block = bounds[tile + low - shift : tile + high - shift]
            entering = ring[j % len(ring)]
            leaving = ring[(j + 1) % len(ring)]
            _measure(codes, queries[step % rows], low, entering, low - shift, high - low)
            if low == 0:
                block[0] = 0
            code = np.int16(done[step % rows, 0])
            most = nothing
            if low < old:
                leaving[:, low - shift : old - shift] = 0
                new = (previous[low:], code, worth)
                none = (previous[low:], code, nothing)
                most = _move(entering, leaving, low - shift, whole, new, none, block[: old - low])
            if old < high:
                if j < observations:
                    query = queries[(step - observations) % rows]
                    _measure(codes, query, old - observations, leaving, old - shift, high - old)
                new = previous[old:], code, worth
                gone = previous[old - actions :], np.int16(done[(step - actions) % rows, 0]), worth
                most = max(
                    most, _move(entering, leaving, old - shift, nothing, new, gone, block[old - low :])
                )
            if most * level >= top[j, -1]:
                scored += _offer(exact, step, k, level, block, low, votes, places[j], top[j])
    return scored


@in_place
def _offer(
    exact: tuple,
    step: int,
    k: int,
    level: int,
    bounds: np.ndarray,
    first: int,
    votes: np.ndarray,
    places: np.ndarray,
    top: np.ndarray,
) -> int:
    """Score the cases from `first` on whose bounds reach the best so far, and give their number."""
    scored = 0
    bar = np.int16(top[-1] // level)
    for start in range(0, len(bounds), _STRIDE):
        stop = min(start + _STRIDE, len(bounds))
        most = np.int16(0)
        for at in range(np.uint64(start), np.uint64(stop)):  # unsigned, or it would not be vectorised
            most = max(most, bounds[at])
        if most < bar:
            continue
        for i in range(start, stop):
            if bounds[i] >= bar and (not len(votes) or votes[first + i] > 0):
                insert(np.int32(_score(exact, step, k, first + i)), first + i, places, top)
                scored = scored + 1
                bar = np.int16(top[-1] // level)
    return scored
