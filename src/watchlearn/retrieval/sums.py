"""`ordered` and `weighted` as recurrences over whole pasts: a plain sum, and a decayed one beside it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from watchlearn._base.compiled import in_place, kernel
from watchlearn.retrieval.best import offer
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.recurrence import Diagonal, Recurrence, on_tile, run_holding, sum_type
from watchlearn.retrieval.retriever import Best, Index
from watchlearn.retrieval.scan import BLOCK, action_worth, score_observations
from watchlearn.retrieval.threads import in_parts
from watchlearn.runs.arrays import Moment
from watchlearn.similarity.pasts import Ordered, Weighted

DECAY = round(2**20 / math.e) << 12  # 1/e to 20 bits, out of 2^32
BOOST = 20
PADDING = BOOST / (1 - 1 / math.e) + 10
_NEARLY = 1 - 1e-5  # far more than 32-bit floats can be out by
_SHORT = 256
_RAMP = np.arange(BLOCK, dtype=np.int32)


def index(base: CaseBase, similarity: Ordered | Weighted) -> Index:
    """The recurrence, in the narrowest type that holds the longest run's sum."""
    dtype = sum_type(base.whole(2 * base.longest_run))
    return lambda: _Sums(base, dtype, isinstance(similarity, Weighted))


class _Sums(Recurrence):
    """Keeps each case's sum over its whole past and, for `weighted`, its decayed sum."""

    def __init__(self, base: CaseBase, dtype: type, weighted: bool) -> None:
        super().__init__(base)
        self._plain = Diagonal(len(base), dtype)
        self._decayed = Diagonal(len(base) if weighted else 0, np.int32)
        padding = round(PADDING * max(base.unit, base.action_unit)) if weighted else 0
        self._divisor = weighted, float(base.unit + padding), float(base.whole(2))

    def resume(self, state: dict[str, Any], latest: Sequence[Moment]) -> None:
        self._steps = latest[0].step  # the sums are divided by the length of the whole episode
        super().resume(state, latest)

    def _take(self, first: int, steps: int, count: int) -> Best:
        # Alone, a step waits for memory. In short tiles, each array is fetched while the others are used.
        size = BLOCK if steps > 1 else _SHORT
        sums = self._plain.slide(steps), self._decayed.slide(steps)
        query = self._seen, self._done, first

        def scan(begin: int, end: int) -> Best:
            best = np.zeros((steps, count), np.int64), np.full((steps, count), -1.0)
            work = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size)
            _add(*self._cases, *query, *self._divisor, *sums, begin, end, work, *best)
            return best

        return in_parts(scan, len(sums[0]), steps)

    def _similarities(self, count: int) -> tuple[np.ndarray, int]:
        scores = np.empty(len(self._base))
        state = (self._plain.values, self._decayed.values)
        _divide(*state, self._base.arrays.positions, self._steps - 1, *self._divisor, scores)
        return scores, 1


@in_place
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
    weighted: bool,
    least: float,
    per_step: float,
    plain: np.ndarray,
    decayed: np.ndarray,
    begin: int,
    end: int,
    work: tuple,
    places: np.ndarray,
    top: np.ndarray,
) -> None:
    """Take the diagonals `begin` to `end` through some steps, with each step's best in `places` and `top`."""
    observation, counted, scores = work
    steps = len(top)
    size = len(observation)
    for tile in range(begin, end, size):
        for j in range(steps):
            step = first_step + j
            shift, low, high = on_tile(tile, size, end, steps - 1 - j, len(previous))
            if low >= high:
                continue
            n = high - low
            at = tile + low - shift
            row = step % len(seen)
            sums = plain[at : at + n]
            recent = decayed[at : at + n]
            positions = counted[:n]
            score_observations(codes, terms, distinct, unit, seen[row], low, observation[:n])
            _restart(starts, low, sums, recent, positions)
            state = (sums, recent, positions, step, weighted)
            bar = top[j, -1] * _NEARLY
            reach = np.float32(least * bar), np.float32(per_step * bar)
            if _extend(observation, previous[low:], done[row], *state, *reach):
                _divide(*state, least, per_step, scores[:n])
                offer(scores[:n], low, votes, places[j], top[j])


@kernel
def _decayed(value: int) -> np.uint32:
    """A value divided by e."""
    return np.uint32(np.uint64(np.uint32(value)) * np.uint64(DECAY) >> np.uint64(32))


@in_place
def _restart(
    starts: np.ndarray, low: int, sums: np.ndarray, recent: np.ndarray, positions: np.ndarray
) -> None:
    """Clear what runs' first cases would inherit, and count the steps, which is faster than reading them."""
    for run in range(run_holding(starts, low), len(starts) - 1):
        start = starts[run] - low
        if start >= len(sums):
            break
        part = positions[max(start, 0) : starts[run + 1] - low]
        first = np.int32(max(-start, 0))
        for i in range(len(part)):
            part[i] = first + _RAMP[i]
        if start >= 0:
            sums[start] = 0
            recent[start : start + 1] = 0


@in_place
def _extend(
    observation: np.ndarray,
    actions: np.ndarray,
    probe: np.ndarray,
    sums: np.ndarray,
    recent: np.ndarray,
    positions: np.ndarray,
    step: int,
    weighted: bool,
    least: np.float32,
    per_step: np.float32,
) -> bool:
    """Add a step, and say whether a sum reaches `least` + `per_step` * its steps. If not, none is divided."""
    now = np.int32(step)
    reached = np.int32(0)
    code = np.int16(probe[0])
    equal = probe[1]
    if weighted:
        for i in range(len(sums)):
            worth = action_worth(actions[i], probe, code, equal)
            plain = np.int64(sums[i]) + observation[i] + worth
            decayed = np.int32(observation[i] + _decayed(worth + _decayed(recent[i])))
            sums[i] = plain
            recent[i] = decayed
            total = np.float32(sums.dtype.type(plain)) + np.float32(BOOST) * np.float32(decayed)
            reached = np.int32(reached + (total >= least + per_step * np.float32(min(positions[i], now))))
    else:
        for i in range(len(sums)):
            sums[i] += observation[i] + action_worth(actions[i], probe, code, equal)
            total = np.float32(sums[i])
            reached = np.int32(reached + (total >= least + per_step * np.float32(max(positions[i], now))))
    return bool(reached > 0)


@in_place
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
    """Write each case's similarity to `out`: its sums over a divisor that grows with the steps."""
    now = np.int32(step)
    for i in range(len(out)):
        if weighted:
            out[i] = (sums[i] + BOOST * float(recent[i])) / (least + per_step * min(positions[i], now))
        else:
            out[i] = sums[i] / (least + per_step * max(positions[i], now))
