"""`k-ordered` as a recurrence: add the newest pair of elements, and take off the pair that left."""

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.retrieval import repeats
from watchlearn.retrieval.best import offer
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.recurrence import Diagonal, Recurrence, run_of, sum_type
from watchlearn.retrieval.scan import BLOCK, add_actions, score_observations
from watchlearn.retrieval.search import Best, Index
from watchlearn.similarity.pasts import KOrdered


def index(base: CaseBase, similarity: KOrdered) -> Index:
    return repeats.index(base, similarity.k) or (lambda: _Window(base, similarity.k))


class _Window(Recurrence):
    def __init__(self, base: CaseBase, k: int) -> None:
        super().__init__(base, reach=(k + 1) // 2)
        self._k, self._whole = k, base.whole(k)
        self._sums = Diagonal(len(base), sum_type(base.whole(k + 2)))

    def _take(self, first: int, steps: int, tiles: np.ndarray, count: int) -> Best:
        cases, sums = _slide(
            *self._cases, self._seen, self._done, first, steps, tiles, count, self._k, self._sums.slide(steps)
        )
        return cases, sums / self._whole

    def _similarities(self) -> tuple[np.ndarray, int]:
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
    tiles: np.ndarray,
    count: int,
    k: int,
    sums: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    observations, actions, rows = (k + 1) // 2, k // 2, len(seen)
    places, top = np.zeros((steps, count), np.int64), np.full((steps, count), -1, sums.dtype)
    # The observations' scores at the latest steps, so that one is not computed again when it leaves.
    ring = np.empty((min(observations, steps) + 1, BLOCK), np.int32)
    for tile in tiles:
        for j in range(steps):
            step, shift = first_step + j, tile + j - steps + 1
            low, high = max(shift, 0), min(shift + BLOCK, len(previous))
            if low >= high:
                continue
            block = sums[tile + low - shift : tile + high - shift]
            entering = ring[j % len(ring), low - shift : high - shift]
            leaving = ring[(j + 1) % len(ring), low - shift : high - shift]
            score_observations(codes, terms, distinct, unit, seen[step % rows], low, entering)
            if step >= observations:
                old = max(low, observations)  # the very first cases have nothing that far back
                if j < observations:
                    probe = seen[(step - observations) % rows]
                    score_observations(
                        codes, terms, distinct, unit, probe, old - observations, leaving[old - low :]
                    )
                add_actions(previous, done[(step - actions) % rows], old - actions, leaving[old - low :])
            else:
                leaving[:] = 0
            for start in starts[run_of(starts, low) :]:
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
