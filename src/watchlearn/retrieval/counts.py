"""`k-unordered` and `unordered` from running counts: only symbols whose count changed are scored again."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.retrieval.best import Groups, best_of
from watchlearn.retrieval.repeats import Windows
from watchlearn.retrieval.retriever import Index, Retriever
from watchlearn.retrieval.symbols import NO_SYMBOL, Alphabet, Unseen
from watchlearn.runs.arrays import Moment
from watchlearn.similarity.pasts import KUnordered, Unordered

RATIO = 720_720  # a whole ratio of counts; it divides by 1 to 16, so small ratios are exact
_WHOLE_PAST = 1 << 40


def index(alphabet: Alphabet, similarity: KUnordered | Unordered) -> Index:
    """Counts over the distinct windows where those are few, and else over every case."""
    k = similarity.k if isinstance(similarity, KUnordered) else _WHOLE_PAST
    stream = alphabet.stream
    starts = alphabet.base.arrays.starts
    variety = _variety(stream, starts, k, alphabet.size)
    if windows := Windows.if_few(alphabet, k):
        recount = partial(_recount_windows, windows.table())
        variety = variety[windows.ends // 2 - 1]
        return lambda: _Counts(alphabet, variety, k, recount, windows.groups)
    return lambda: _Counts(alphabet, variety, k, partial(_recount, stream, starts, k), None)


class _Counts(Retriever):
    """Keeps a score for each case or, given their `groups`, for each distinct window."""

    def __init__(
        self,
        alphabet: Alphabet,
        variety: np.ndarray,
        k: int,
        recount: Callable[..., None],
        groups: Groups | None,
    ) -> None:
        self._alphabet = alphabet
        self._k = k
        self._recount = recount
        self._groups = groups
        self._window: deque[int] = deque()
        self._counts: Counter[int] = Counter()
        self._unseen: Unseen = {}
        self._ratios = np.zeros(len(variety), np.int64)
        self._union = variety.copy()  # the different symbols in the query's window and each case's together

    @property
    def method(self) -> str:
        return "distinct windows" if self._groups else "scan"

    def advance(self, moment: Moment) -> None:
        changes: Counter[int] = Counter()
        for symbol in self._alphabet.spell(moment, self._unseen):
            changes[symbol] += 1
            if self._k != _WHOLE_PAST:
                self._window.append(symbol)
                if len(self._window) > self._k:
                    changes[self._window.popleft()] -= 1
        self._count(changes)

    def state(self) -> dict[str, Any]:
        if self._k != _WHOLE_PAST:
            return {}
        return {"unseen": list(self._unseen), "counts": [list(pair) for pair in self._counts.items()]}

    def resume(self, state: dict[str, Any], latest: Sequence[Moment]) -> None:
        if self._k != _WHOLE_PAST:
            super().resume(state, latest)
            return
        self._unseen = self._alphabet.unseen(state["unseen"])
        counts = Counter({int(symbol): int(count) for symbol, count in state["counts"]})
        if min(counts.values()) < 1 or min(counts) < 0 or counts.total() > 2 * latest[-1].step + 1:
            raise ValueError("its counts do not fit its steps")
        self._count(counts)

    def _count(self, changes: Counter[int]) -> None:
        """Change the query's counts, and with them every score."""
        for symbol, change in changes.items():
            if change and symbol != NO_SYMBOL:
                old = self._counts[symbol]
                self._counts[symbol] = old + change
                self._recount(symbol, old, old + change, self._ratios, self._union)

    def best(self, count: int, all_ties: bool) -> tuple[np.ndarray, np.ndarray]:
        scores = self._ratios / self._union
        groups = self._groups
        if groups:
            cases, scores = groups.best(scores, count, all_ties)
        else:
            cases, scores = best_of(scores, self._alphabet.base.votes, count, all_ties)
        return cases, scores / RATIO


@kernel
def _variety(stream: np.ndarray, starts: np.ndarray, k: int, symbols: int) -> np.ndarray:
    """How many different symbols each case's window holds."""
    out = np.empty(len(stream) // 2, np.int32)
    counts = np.zeros(symbols, np.int64)
    for run in range(len(starts) - 1):
        first = 2 * starts[run]
        stop = 2 * starts[run + 1]
        different = 0
        for at in range(first, stop):
            if stream[at] != NO_SYMBOL:
                different += counts[stream[at]] == 0
                counts[stream[at]] += 1
            if at - k >= first and stream[at - k] != NO_SYMBOL:
                counts[stream[at - k]] -= 1
                different -= counts[stream[at - k]] == 0
            out[at // 2] = different
        for at in range(max(first, stop - k), stop):
            counts[stream[at]] = 0
    return out


@kernel
def _ratio(a: int, b: int) -> int:
    """The lesser of two counts over the greater, out of RATIO."""
    return RATIO * min(a, b) // max(a, b, 1)


@kernel
def _recount_windows(
    table: np.ndarray, symbol: int, old: int, new: int, ratios: np.ndarray, union: np.ndarray
) -> None:
    """`_recount` over the distinct windows."""
    counts = np.zeros(len(ratios), np.int32)
    changes = np.empty(len(table) + 1, np.int64)
    for count in range(len(changes)):
        changes[count] = _ratio(count, new) - _ratio(count, old)
    wanted = np.int32(symbol)
    appeared = int(new > 0) - int(old > 0)
    for symbols in table:
        for window in range(len(counts)):
            counts[window] += symbols[window] == wanted
    for window in range(len(counts)):
        ratios[window] += changes[counts[window]]
        union[window] += appeared if counts[window] == 0 else 0


@kernel
def _recount(
    stream: np.ndarray,
    starts: np.ndarray,
    k: int,
    symbol: int,
    old: int,
    new: int,
    ratios: np.ndarray,
    union: np.ndarray,
) -> None:
    """Bring every case up to date after the query's count of one symbol went from `old` to `new`."""
    appeared = int(new > 0) - int(old > 0)
    for run in range(len(starts) - 1):
        first = 2 * starts[run]
        count = 0
        known = 0
        change = 0
        for case in range(starts[run], starts[run + 1]):
            for at in range(2 * case, 2 * case + 2):
                count += stream[at] == symbol
                if at - k >= first:
                    count -= stream[at - k] == symbol
            if count != known:
                known = count
                change = _ratio(count, new) - _ratio(count, old)
            ratios[case] += change
            union[case] += appeared if count == 0 else 0
