"""`k-ordered` as a recurrence: add the newest pair of elements, and take off the pair that left."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.retrieval import repeats
from watchlearn.retrieval.best import offer
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.recurrence import (
    BATCH,
    Diagonal,
    Recurrence,
    first_leaving,
    on_tile,
    run_holding,
    sum_type,
)
from watchlearn.retrieval.retriever import Best, Index, Retriever
from watchlearn.retrieval.scan import BLOCK, add_actions, score_observations
from watchlearn.retrieval.sketch import Sketch, Sketched
from watchlearn.retrieval.threads import in_parts
from watchlearn.runs.arrays import Moment
from watchlearn.similarity.pasts import KOrdered

_SLOWER = 20  # scoring one element of one case on its own, against a case's whole step in the recurrence
_TRIAL = 16  # steps


def index(base: CaseBase, similarity: KOrdered) -> Index:
    """A sketch or the distinct windows where one of those is faster, and else the plain recurrence."""
    k = similarity.k
    if sketch := Sketch.if_faster(base, k):
        return lambda: _SketchFirst(base, sketch, k)
    return repeats.index(base, k) or (lambda: _Window(base, k))


class _SketchFirst(Retriever):
    """Goes over to the plain recurrence, for the rest of the episode, if the sketch rules out too little."""

    def __init__(self, base: CaseBase, sketch: Sketch, k: int) -> None:
        self._base = base
        self._k = k
        self._retriever: Retriever = Sketched(base, sketch, k)
        self._latest: deque[Moment] = deque(maxlen=k // 2 + 1)

    @property
    def method(self) -> str:
        return self._retriever.method

    def advance(self, moment: Moment) -> None:
        self._reconsider()
        self._latest.append(moment)
        self._retriever.advance(moment)

    def best(self, count: int, all_ties: bool) -> Best:
        return self._retriever.best(count, all_ties)

    def stream(self, moments: Iterable[Moment], count: int) -> Iterator[Best]:
        moments = iter(moments)
        size = _TRIAL
        while batch := list(islice(moments, size)):
            self._reconsider()
            self._latest.extend(batch)
            yield from self._retriever.stream(batch, count)
            size = min(2 * size, BATCH)

    def _reconsider(self) -> None:
        """Give the sketch up if the plain recurrence would have been faster so far."""
        retriever = self._retriever
        if not isinstance(retriever, Sketched) or not self._latest:
            return
        if retriever.scored * self._k * _SLOWER > len(self._base) * (self._latest[-1].step + _TRIAL):
            self._retriever = _Window(self._base, self._k)
            self._retriever.resume({}, list(self._latest))


class _Window(Recurrence):
    """Keeps each case's sum over its window."""

    def __init__(self, base: CaseBase, k: int) -> None:
        super().__init__(base, reach=(k + 1) // 2)
        self._k = k
        self._whole = base.whole(k)
        self._sums = Diagonal(len(base), sum_type(base.whole(k + 2)))

    def _take(self, first: int, steps: int, count: int) -> Best:
        state = self._sums.slide(steps)
        scan = partial(_slide, *self._cases, self._seen, self._done, first, steps, count, self._k, state)
        cases, sums = in_parts(scan, len(state), steps)
        return cases, sums / self._whole

    def _similarities(self, count: int) -> tuple[np.ndarray, int]:
        return self._sums.values, self._whole


@kernel
def _slide(
    codes: np.ndarray,
    terms: np.ndarray,
    distinct: np.ndarray,
    unit: int,
    previous: np.ndarray,
    starts: np.ndarray,
    votes: np.ndarray,
    seen: np.ndarray,
    done: np.ndarray,
    first_step: int,
    steps: int,
    count: int,
    k: int,
    sums: np.ndarray,
    begin: int,
    end: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Take the diagonals `begin` to `end` through some steps, and give each step's best cases and sums."""
    observations = (k + 1) // 2
    actions = k // 2
    rows = len(seen)
    places = np.zeros((steps, count), np.int64)
    top = np.full((steps, count), -1, sums.dtype)
    # The observations' scores at the latest steps, so that one is not computed again when it leaves.
    ring = np.empty((min(observations, steps) + 1, BLOCK), np.int32)
    for tile in range(begin, end, BLOCK):
        for j in range(steps):
            step = first_step + j
            shift, low, high = on_tile(tile, BLOCK, end, steps - 1 - j, len(previous))
            if low >= high:
                continue
            block = sums[tile + low - shift : tile + high - shift]
            entering = ring[j % len(ring), low - shift : high - shift]
            leaving = ring[(j + 1) % len(ring), low - shift : high - shift]
            score_observations(codes, terms, distinct, unit, seen[step % rows], low, entering)
            old = first_leaving(step, observations, low, high)
            leaving[: old - low] = 0
            if old < high:
                if j < observations:  # it entered in an earlier batch
                    probe = seen[(step - observations) % rows]
                    score_observations(
                        codes, terms, distinct, unit, probe, old - observations, leaving[old - low :]
                    )
                add_actions(previous, done[(step - actions) % rows], old - actions, leaving[old - low :])
            for start in starts[run_holding(starts, low) :]:
                if start >= high:
                    break
                leaving[max(start - low, 0) : max(start + observations - low, 0)] = 0
                if start >= low:
                    block[start - low] = 0
            add_actions(previous, done[step % rows], low, block)
            for i in range(len(block)):
                block[i] += entering[i] - leaving[i]
            offer(block, low, votes, places[j], top[j])
    return places, top
