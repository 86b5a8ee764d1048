"""What the recurrences share: case i's state at step t follows from case i - 1's at step t - 1.

State is kept by diagonal, so inheriting copies nothing. Kernels take a tile of diagonals through all the
steps that are waiting, so that a batch of steps reads the cases from memory once.
"""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.retrieval.best import best_of
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.retriever import Best, Retriever
from watchlearn.runs.arrays import Moment

_SLACK = 4096
BATCH = 128  # steps
_BATCH_SCORES = 1 << 18  # where a probe holds a score for each distinct observation, batches are shorter


class Diagonal:
    """A value a case, in a view that slides over a longer buffer."""

    def __init__(self, cases: int, dtype: type) -> None:
        self._buffer: np.ndarray = np.zeros(cases + _SLACK, dtype)
        self._cases = cases
        self._start = _SLACK

    @property
    def values(self) -> np.ndarray:
        """Each case's value at the latest step."""
        return self._buffer[self._start : self._start + self._cases]

    def slide(self, steps: int = 1) -> np.ndarray:
        """The values over the next `steps` steps. At the j-th, case i's is at i - j + `steps` - 1."""
        if self._start < steps:
            self._buffer[_SLACK:] = self.values
            self._start = _SLACK
        self._start -= steps
        return self._buffer[self._start : self._start + self._cases + steps - 1]


def sum_type(most: int) -> type:
    """The narrowest type that holds sums up to `most`."""
    return np.int32 if most < 2**31 else np.int64


class Recurrence(Retriever):
    """A retriever that holds steps back until an answer is asked for, and then takes them in one pass.

    It keeps the probes of the latest steps in rings: row `step % rows` belongs to a step.
    """

    def __init__(self, base: CaseBase, reach: int = 0) -> None:
        self._base = base
        self._steps = 0
        self._waiting = 0
        widths = base.probe_widths
        self._batch = min(max(_BATCH_SCORES // sum(widths), 1), BATCH)
        self._seen, self._done = (np.empty((reach + self._batch, width), np.int32) for width in widths)
        arrays = base.arrays
        self._cases = (
            base.codes,
            base.terms,
            base.distinct,
            base.unit,
            arrays.previous,
            arrays.starts,
            base.votes,
        )

    @abstractmethod
    def _take(self, first: int, steps: int, count: int) -> Best:
        """Take some steps, and give the best cases and their similarities, a row a step."""

    @abstractmethod
    def _similarities(self, count: int) -> tuple[np.ndarray, int]:
        """Each case's score at the latest step, and its divisor. Past the best `count`, -1 will do."""

    def advance(self, moment: Moment) -> None:
        if self._waiting == self._batch:
            self._catch_up(1)
        row = self._steps % len(self._seen)
        self._seen[row] = self._base.probe(moment)
        self._done[row] = self._base.action_probe(moment)
        self._steps += 1
        self._waiting += 1

    def best(self, count: int, all_ties: bool) -> Best:
        if self._waiting:
            cases, similarities = self._catch_up(count)
            if not all_ties:
                return cases[-1], similarities[-1]
        scores, whole = self._similarities(count)
        cases, values = best_of(scores, self._base.votes, count, all_ties)
        return cases, values / whole

    def stream(self, moments: Iterable[Moment], count: int) -> Iterator[Best]:
        if self._waiting:
            self._catch_up(1)
        moments = iter(moments)
        while batch := list(islice(moments, self._batch)):
            for moment in batch:
                self.advance(moment)
            yield from zip(*self._catch_up(count), strict=True)

    def _catch_up(self, count: int) -> Best:
        """Take the steps that are waiting, and give the best cases at each."""
        steps = self._waiting
        self._waiting = 0
        return self._take(self._steps - steps, steps, min(count, self._base.voters))


@kernel
def on_tile(tile: int, width: int, end: int, later: int, cases: int) -> tuple[int, int, int]:
    """The case on a tile's first diagonal with `later` steps to come, and the cases that its diagonals hold.

    The first may be below 0, and the others are a range that may be empty. No tile goes past `end`.
    """
    shift = tile - later
    return shift, max(shift, 0), min(shift + min(width, end - tile), cases)


@kernel
def first_leaving(step: int, span: int, low: int, high: int) -> int:
    """The first of the cases `low` to `high` from whose window of `span` observations one leaves, or `high`.

    None leaves while the query is shorter than that, nor from the very first cases.
    """
    return min(max(low, span), high) if step >= span else high


@kernel
def run_holding(starts: np.ndarray, case: int) -> int:
    """The run that a case lies in, by bisection."""
    low = 0
    high = len(starts) - 1
    while high - low > 1:
        middle = (low + high) // 2
        if starts[middle] <= case:
            low = middle
        else:
            high = middle
    return low
