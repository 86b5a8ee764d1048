"""`ordered` and `weighted` as recurrences over whole pasts: a plain sum, and a decayed one beside it."""

import math
from functools import partial

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.retrieval.best import offer
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.recurrence import Diagonal, Recurrence, run_of, sum_type
from watchlearn.retrieval.scan import BLOCK, add_actions, score_observations
from watchlearn.retrieval.search import Best, Index
from watchlearn.retrieval.threads import in_parts
from watchlearn.similarity.pasts import Ordered, Weighted

DECAY = round(2**20 / math.e) << 12  # 1/e to 20 bits, out of 2^32
BOOST = 20
PADDING = BOOST / (1 - 1 / math.e) + 10
_NEARLY = 1 - 1e-5  # far more than 32-bit floats can be out by
_LONG_READ = 8 * BLOCK
_RAMP = np.arange(BLOCK, dtype=np.int32)


def index(base: CaseBase, similarity: Ordered | Weighted) -> Index:
    dtype = sum_type(base.whole(2 * base.longest_run))
    return lambda: _Sums(base, dtype, isinstance(similarity, Weighted))


class _Sums(Recurrence):
    def __init__(self, base: CaseBase, dtype: type, weighted: bool) -> None:
        super().__init__(base)
        self._plain = Diagonal(len(base), dtype)
        self._decayed = Diagonal(len(base) if weighted else 0, np.int32)
        padding = round(PADDING * max(base.unit, base.action_unit)) if weighted else 0
        self._divisor = weighted, float(base.unit + padding), float(base.whole(2))

    def _take(self, first: int, steps: int, count: int) -> Best:
        # Alone, a step waits for memory, which long reads hide; a batch must keep its tile in the cache.
        size = BLOCK if steps > 1 else _LONG_READ
        sums = self._plain.slide(steps), self._decayed.slide(steps)
        query = self._seen, self._done, first, steps
        scan = partial(_add, *self._cases, *query, size, count, *self._divisor, *sums)
        return in_parts(scan, len(sums[0]), steps)

    def _similarities(self, count: int) -> tuple[np.ndarray, int]:
        scores, state = np.empty(len(self._base)), (self._plain.values, self._decayed.values)
        _divide(*state, self._base.arrays.positions, self._steps - 1, *self._divisor, scores)
        return scores, 1


@kernel
def _add(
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
    size: int,
    count: int,
    weighted: bool,
    least: float,
    per_step: float,
    plain: np.ndarray,
    decayed: np.ndarray,
    begin: int,
    end: int,
) -> tuple[np.ndarray, np.ndarray]:
    places, top = np.zeros((steps, count), np.int64), np.full((steps, count), -1.0)
    scored, work, scores = (
        np.empty(min(size, len(previous)), np.int32),
        np.empty((2, BLOCK), np.int32),
        np.empty(BLOCK),
    )
    for tile in range(begin, end, size):
        for j in range(steps):
            step, shift = first_step + j, tile + j - steps + 1
            first, stop = max(shift, 0), min(shift + min(size, end - tile), len(previous))
            if first < stop:
                probe = seen[step % len(seen)]
                score_observations(codes, terms, distinct, unit, probe, first, scored[: stop - first])
            for low in range(first, stop, BLOCK):
                n, at = min(BLOCK, stop - low), tile + low - shift
                sums, recent = plain[at : at + n], decayed[at : at + n]
                observation, action, positions = scored[low - first :], work[0, :n], work[1, :n]
                action[:] = 0
                add_actions(previous, done[step % len(seen)], low, action)
                _restart(starts, low, sums, recent, positions)
                bar = top[j, -1] * _NEARLY
                state = sums, recent, positions, step, weighted
                if _extend(observation, action, *state, np.float32(least * bar), np.float32(per_step * bar)):
                    _divide(*state, least, per_step, scores[:n])
                    offer(scores[:n], low, votes, places[j], top[j])
    return places, top


@kernel
def _decayed(value: int) -> np.uint32:
    return np.uint32(np.uint64(np.uint32(value)) * np.uint64(DECAY) >> np.uint64(32))


@kernel
def _restart(
    starts: np.ndarray, low: int, sums: np.ndarray, recent: np.ndarray, positions: np.ndarray
) -> None:
    """Clear what runs' first cases would inherit, and count the steps, which is faster than reading them."""
    for run in range(run_of(starts, low), len(starts) - 1):
        start = starts[run] - low
        if start >= len(sums):
            break
        part, first = positions[max(start, 0) : starts[run + 1] - low], np.int32(max(-start, 0))
        for i in range(len(part)):
            part[i] = first + _RAMP[i]
        if start >= 0:
            sums[start] = 0
            recent[start : start + 1] = 0


@kernel
def _extend(
    observation: np.ndarray,
    action: np.ndarray,
    sums: np.ndarray,
    recent: np.ndarray,
    positions: np.ndarray,
    step: int,
    weighted: bool,
    least: np.float32,
    per_step: np.float32,
) -> bool:
    """Add a step, and say whether a sum reaches `least` + `per_step` * its steps. If not, none is divided."""
    now, reached = np.int32(step), np.int32(0)
    if weighted:
        for i in range(len(sums)):
            plain = np.int64(sums[i]) + observation[i] + action[i]
            decayed = np.int32(observation[i] + _decayed(action[i] + _decayed(recent[i])))
            sums[i], recent[i] = plain, decayed
            total = np.float32(sums.dtype.type(plain)) + np.float32(BOOST) * np.float32(decayed)
            reached = np.int32(reached + (total >= least + per_step * np.float32(min(positions[i], now))))
    else:
        for i in range(len(sums)):
            sums[i] += observation[i] + action[i]
            total = np.float32(sums[i])
            reached = np.int32(reached + (total >= least + per_step * np.float32(max(positions[i], now))))
    return bool(reached > 0)


@kernel
def _divide(
    sums: np.ndarray,
    recent: np.ndarray,
    positions: np.ndarray,
    step: int,
    weighted: bool,
    least: float,
    per_step: float,
    out: np.ndarray,
) -> None:
    now = np.int32(step)
    for i in range(len(out)):
        if weighted:
            out[i] = (sums[i] + BOOST * float(recent[i])) / (least + per_step * min(positions[i], now))
        else:
            out[i] = sums[i] / (least + per_step * max(positions[i], now))
