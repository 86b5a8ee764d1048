"""`k-ordered` on a sketch of the cases: a byte a feature bounds each score, and few cases are scored in full.

A value's sketch is its distance from code 0, in coarse steps. By the triangle inequality two sketches are no
farther apart than their values, up to one step of rounding.
"""

from dataclasses import dataclass

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.retrieval import search
from watchlearn.retrieval.best import best_of, insert
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.codes import gap, widen
from watchlearn.retrieval.recurrence import Diagonal, Recurrence, run_of
from watchlearn.retrieval.scan import KIND, WEIGHT
from watchlearn.retrieval.search import Best
from watchlearn.retrieval.threads import in_parts
from watchlearn.similarity.scale import NUMBER, ONE

_FINEST, _COARSEST = 63, 24  # steps across a range; four distances must fit a byte, and a window's 15 bits
_ROOM = 2**15 - 1
_TILE, _STRIDE = 12_288, 64  # cases; bytes go so fast that setting up a tile of BLOCK would show


@dataclass(frozen=True, eq=False)
class Sketch:
    codes: np.ndarray  # (features, cases)
    step: int  # the part of a score that 1 stands for
    observation: int  # what an equal observation is worth at most, in steps
    action: int

    @classmethod
    def if_faster(cls, base: CaseBase, k: int) -> "Sketch | None":
        features = len(base.terms)
        if len(base) < search.INDEX_FROM or len(base.distinct) or base.probe_widths[1] > 2:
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
        arrays = base.arrays
        probes = self._seen, self._done
        self._exact = base.codes, base.terms, base.unit, arrays.previous, arrays.starts, *probes

    def _take(self, first: int, steps: int, count: int) -> Best:
        base, bounds = self._base, self._bounds.slide(steps)
        given, scored = (self._exact, *self._sketch, base.votes, first, steps, count, self._k, bounds), []

        def scan(begin: int, end: int) -> Best:
            cases, sums, in_full = _slide(*given, begin, end)
            scored.append(in_full)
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


@kernel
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


@kernel
def _bound(
    codes: np.ndarray, query: np.ndarray, first: int, whole: np.int16, parts: np.ndarray, out: np.ndarray
) -> None:
    """The most that the observations from `first` on can score."""
    one, other = parts[0, : len(out)], parts[1, : len(out)]
    for f in range(0, len(codes), 8):
        _four(codes, query, f, first, one)
        _four(codes, query, f + 4, first, other)
        if f:
            for i in range(len(out)):
                out[i] -= one[i] + other[i]
        else:
            for i in range(len(out)):
                out[i] = whole - one[i] - other[i]


@kernel
def _slide(
    exact: tuple,
    codes: np.ndarray,
    size: int,
    whole: np.int16,
    worth: np.int16,
    votes: np.ndarray,
    first_step: int,
    steps: int,
    count: int,
    k: int,
    bounds: np.ndarray,
    begin: int,
    end: int,
) -> tuple[np.ndarray, np.ndarray, int]:
    """`window._slide` on the sketches. A case is scored only if its bound reaches the best so far."""
    _, terms, _, previous, starts, seen, done = exact
    observations, actions, rows, scored = (k + 1) // 2, k // 2, len(seen), 0
    places, top = np.zeros((steps, count), np.int64), np.full((steps, count), -1, np.int32)
    ring, parts = np.empty((min(observations, steps) + 1, _TILE), np.int16), np.empty((2, _TILE), np.uint8)
    queries = np.empty(seen.shape, np.uint8)
    for step in range(max(first_step - observations, 0), first_step + steps):
        for f in range(len(terms)):
            queries[step % rows, f] = _sketched(terms, f, seen[step % rows, f], size)
    for tile in range(begin, end, _TILE):
        run = run_of(starts, max(tile - steps + 1, 0))
        for j in range(steps):
            step, shift = first_step + j, tile + j - steps + 1
            low, high = max(shift, 0), min(shift + min(_TILE, end - tile), len(previous))
            if low >= high:
                continue
            block = bounds[tile + low - shift : tile + high - shift]
            entering = ring[j % len(ring), low - shift : high - shift]
            leaving = ring[(j + 1) % len(ring), low - shift : high - shift]
            _bound(codes, queries[step % rows], low, whole, parts, entering)
            if step >= observations:
                old = max(low, observations)
                since, then = leaving[old - low :], previous[old - actions :]
                if j < observations:
                    _bound(
                        codes, queries[(step - observations) % rows], old - observations, whole, parts, since
                    )
                code = np.int16(done[(step - actions) % rows, 0])
                for i in range(len(since)):
                    since[i] += worth if then[i] == code else np.int16(0)
            else:
                leaving[:] = 0
            for start in starts[run:]:
                if start >= high:
                    break
                leaving[max(start - low, 0) : max(start + observations - low, 0)] = 0
                if start >= low:
                    block[start - low] = 0
            code, now, most = np.int16(done[step % rows, 0]), previous[low:], np.int16(0)
            for i in range(len(block)):
                block[i] += entering[i] - leaving[i] + (worth if now[i] == code else np.int16(0))
                most = max(most, block[i])
            if most * size >= top[j, -1]:
                scored += _offer(exact, step, k, size, block, low, votes, places[j], top[j])
    return places, top, scored


@kernel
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
