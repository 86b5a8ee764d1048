"""`k-ordered` on a sketch of the cases: a byte a feature bounds each score, and few cases are scored in full.

A value's sketch is its distance from code 0, in coarse steps. By the triangle inequality two sketches are no
farther apart than their values, up to one step of rounding.
"""

from dataclasses import dataclass

import numpy as np

from watchlearn._base.compiled import in_place, kernel
from watchlearn.retrieval import retriever
from watchlearn.retrieval.best import best_of, insert
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.codes import gap, widen
from watchlearn.retrieval.recurrence import Diagonal, Recurrence, on_tile, run_of
from watchlearn.retrieval.retriever import Best
from watchlearn.retrieval.scan import KIND, WEIGHT
from watchlearn.retrieval.threads import in_parts
from watchlearn.similarity.scale import NUMBER, ONE

_FINEST, _COARSEST = 63, 24  # steps across a range; four distances must fit a byte, and a window's 15 bits
_ROOM = 2**15 - 1
_TILE, _LEAST_TILE = 4096, 512  # cases; a tile has fewer where they have over eight features
_STRIDE = 64


@dataclass(frozen=True, eq=False)
class Sketch:
    codes: np.ndarray  # (features, cases)
    step: int  # the part of a score that 1 stands for
    observation: int  # what an equal observation is worth at most, in steps
    action: int

    @classmethod
    def if_faster(cls, base: CaseBase, k: int) -> "Sketch | None":
        features = len(base.terms)
        if len(base) < retriever.INDEX_FROM or len(base.distinct) or base.probe_widths[1] > 2:
            return None
        widest, room = int(base.terms[:, WEIGHT].max()) * ONE, _ROOM - k * (features + 1)
        step = max(-(-widest // _FINEST), -(-base.whole(k) // max(room, 1)))
        if step > widest // _COARSEST:
            return None
        codes = np.empty(base.codes.shape, np.uint8)
        _sketch_cases(base.codes, base.terms, step, codes)
        return cls(codes, step, -(-base.unit // step) + features, -(-base.action_unit // step))


class Sketched(Recurrence):
    def __init__(self, base: CaseBase, sketch: Sketch, k: int) -> None:
        super().__init__(base, reach=(k + 1) // 2)
        self._k, self._step = k, sketch.step
        self.scored = 0  # cases scored in full, over all steps so far
        # Numba widens a whole loop to 64 bits if one operand has them.
        self._sketch = sketch.codes, sketch.step, np.int16(sketch.observation), np.int16(sketch.action)
        self._bounds = Diagonal(len(base), np.int16)
        self._queries, eights = np.empty(self._seen.shape, np.uint8), -(-len(base.terms) // 8)
        self._tile = 2 * eights, max(_TILE // eights, _LEAST_TILE)
        arrays = base.arrays
        probes = self._seen, self._done
        self._exact = base.codes, base.terms, base.unit, arrays.previous, arrays.starts, *probes

    def _take(self, first: int, steps: int, count: int) -> Best:
        base, bounds, scored = self._base, self._bounds.slide(steps), []
        _sketch_queries(self._seen, base.terms, self._step, first, steps, self._queries)
        given = self._exact, *self._sketch, self._queries, base.votes, first, self._k, bounds

        def scan(begin: int, end: int) -> Best:
            # The distances at the latest steps, so that one is not measured again when it leaves.
            ring = np.empty((min((self._k + 1) // 2, steps) + 1, *self._tile), np.uint8)
            cases, sums = np.zeros((steps, count), np.int64), np.full((steps, count), -1, np.int32)
            scored.append(_slide(*given, begin, end, ring, cases, sums))
            return cases, sums

        cases, sums = in_parts(scan, len(bounds), steps)
        self.scored += sum(scored)
        return cases, sums / base.whole(self._k)

    def _similarities(self, count: int) -> tuple[np.ndarray, int]:
        bounds, scores = self._bounds.values, np.full(len(self._base), -1, np.int32)
        likely, _ = best_of(bounds, self._base.votes, count, False)
        _score_some(self._exact, self._steps - 1, self._k, likely, scores)
        possible = np.flatnonzero(bounds >= scores[likely].min() // self._step)
        _score_some(self._exact, self._steps - 1, self._k, possible, scores)
        return scores, self._base.whole(self._k)


@kernel
def _sketched(terms: np.ndarray, f: int, code: int, step: int) -> np.uint8:
    inside = max(code, 0) if terms[f, KIND] == NUMBER else code
    return np.uint8(terms[f, WEIGHT] * gap(terms[f, KIND], np.int64(inside), 0) // step)


@kernel
def _sketch_cases(codes: np.ndarray, terms: np.ndarray, step: int, out: np.ndarray) -> None:
    table = np.empty(1 << 16, np.uint8)
    for f in range(len(codes)):
        for stored in range(len(table)):
            table[stored] = _sketched(terms, f, widen(stored), step)
        for i in range(codes.shape[1]):
            out[f, i] = table[codes[f, i]]


@kernel
def _sketch_queries(
    seen: np.ndarray, terms: np.ndarray, size: int, first: int, steps: int, out: np.ndarray
) -> None:
    for step in range(first, first + steps):
        for f in range(len(terms)):
            out[step % len(seen), f] = _sketched(terms, f, seen[step % len(seen), f], size)


@in_place
def _score(exact: tuple, step: int, k: int, case: int) -> int:
    codes, terms, unit, previous, starts, seen, done = exact
    steps, total = min(case - starts[run_of(starts, case)], step) + 1, 0
    for back in range(min((k + 1) // 2, steps)):
        row = (step - back) % len(seen)
        total += unit + (done[row, 1] if back < k // 2 and previous[case - back] == done[row, 0] else 0)
        for f in range(len(terms)):
            total -= terms[f, WEIGHT] * gap(terms[f, KIND], widen(codes[f, case - back]), seen[row, f])
    return total


@kernel
def _score_some(exact: tuple, step: int, k: int, cases: np.ndarray, scores: np.ndarray) -> None:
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
            a, p = codes[g, first:], query[g]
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
    actions, code, worth = probe
    return worth if actions[i] == code else np.int16(0)


@in_place
def _slide(
    exact: tuple,
    codes: np.ndarray,
    size: int,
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
    observations, actions, rows, scored = (k + 1) // 2, k // 2, len(seen), 0
    steps, width, nothing = len(top), ring.shape[2], np.int16(0)
    for tile in range(begin, end, width):
        for j in range(steps):
            step = first_step + j
            shift, low, high = on_tile(tile, width, end, steps - 1 - j, len(previous))
            if low >= high:
                continue
            # From the cases before `old`, nothing leaves.
            old = min(max(low, observations), high) if step >= observations else high
            block = bounds[tile + low - shift : tile + high - shift]
            entering, leaving = ring[j % len(ring)], ring[(j + 1) % len(ring)]
            _measure(codes, queries[step % rows], low, entering, low - shift, high - low)
            if low == 0:
                block[0] = 0
            code, most = np.int16(done[step % rows, 0]), nothing
            if low < old:
                leaving[:, low - shift : old - shift] = 0
                new, none = (previous[low:], code, worth), (previous[low:], code, nothing)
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
            if most * size >= top[j, -1]:
                scored += _offer(exact, step, k, size, block, low, votes, places[j], top[j])
    return scored


@in_place
def _offer(
    exact: tuple,
    step: int,
    k: int,
    size: int,
    bounds: np.ndarray,
    first: int,
    votes: np.ndarray,
    places: np.ndarray,
    top: np.ndarray,
) -> int:
    scored, bar = 0, np.int16(top[-1] // size)
    for start in range(0, len(bounds), _STRIDE):
        stop, most = min(start + _STRIDE, len(bounds)), np.int16(0)
        for at in range(np.uint64(start), np.uint64(stop)):  # unsigned, or it would not be vectorised
            most = max(most, bounds[at])
        for i in range(start, stop if most >= bar else 0):
            if bounds[i] >= bar and (not len(votes) or votes[first + i] > 0):
                insert(np.int32(_score(exact, step, k, first + i)), first + i, places, top)
                scored, bar = scored + 1, np.int16(top[-1] // size)
    return scored
