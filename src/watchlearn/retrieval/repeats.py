"""Windows that repeat: each distinct one is scored once, and one that was seen is simply looked up."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.retrieval import retriever
from watchlearn.retrieval.best import Groups
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.grouping import group, mix
from watchlearn.retrieval.retriever import Best, Index, Retriever
from watchlearn.retrieval.symbols import NO_SYMBOL, Alphabet
from watchlearn.runs.arrays import Moment

_LONGEST = 64  # longer windows seldom repeat
_TILE = 2_048  # windows, whose sums stay in the cache


class Windows:
    """The distinct sequences among the latest `k` symbols of the cases.

    Attributes:
        begins, ends: where each one first stands in the alphabet's stream.
    """

    def __init__(self, alphabet: Alphabet, k: int, most: int) -> None:
        """Past `most` distinct windows it gives up, and has none."""
        self._stream = alphabet.stream
        self._k = k
        starts = alphabet.base.arrays.starts
        digests = _digests(self._stream, starts, k)
        windows, firsts = group(digests, most)
        self.ends = 2 * firsts.astype(np.int64) + 2
        self.begins = np.maximum(self.ends - k, 2 * starts[starts.searchsorted(firsts, "right") - 1] + 1)
        if len(firsts):
            self.groups = Groups.of(windows, len(firsts), alphabet.base.votes)
            self._order = digests[firsts].argsort()
            self._digests = digests[firsts[self._order]]

    @classmethod
    def if_few(cls, alphabet: Alphabet, k: int) -> "Windows | None":
        """The windows, if scoring each from scratch costs less than a recurrence over the cases."""
        if len(alphabet.base) < retriever.INDEX_FROM or k > _LONGEST or len(alphabet.codebook):
            return None
        return cls(alphabet, k, max(len(alphabet.base) // k, 1)) or None

    def __len__(self) -> int:
        return len(self.ends)

    def table(self) -> np.ndarray:
        """(depths, windows): the symbols, newest first, with NO_SYMBOL before a run's start."""
        places = self.ends - 1 - np.arange(self._k)[:, None]
        symbols = self._stream[np.maximum(places, 0)]
        return np.where(places >= self.begins, symbols, NO_SYMBOL).astype(np.int32)

    def equal(self, symbols: Iterable[int], count: int, all_ties: bool) -> Best | None:
        """The cases whose window is these symbols, oldest first, if there are `count` of them."""
        place = _find(self._digests, np.array(symbols, np.int32))
        cases = self.groups.members(self._order[place]) if place >= 0 else ()
        if len(cases) < count:
            return None
        cases = np.array(cases if all_ties else cases[:count], np.int64)
        return cases, np.ones(len(cases))


def index(base: CaseBase, k: int) -> Index | None:
    """`k-ordered` over the distinct windows, where that is faster."""
    if len(base) < retriever.INDEX_FROM or not base.discrete:
        return None
    alphabet = Alphabet(base, seed=0)
    windows = Windows(alphabet, k, len(base) // 2) if k <= _LONGEST and not len(alphabet.codebook) else None
    # Only a new window needs a scan. Their share is about that of the cases whose window is unique.
    if not windows or np.mean(windows.groups.sizes <= 1) * len(windows) ** 2 * k > len(base) ** 2:
        return None
    table = windows.table().astype(np.uint32)
    table[table > alphabet.size] = alphabet.size + 1
    return lambda: _Repeats(alphabet, windows, table)


class _Repeats(Retriever):
    """Looks the query's window up, and scores the distinct windows only if too few cases have it."""

    def __init__(self, alphabet: Alphabet, windows: Windows, table: np.ndarray) -> None:
        self._base = alphabet.base
        self._windows = windows
        self._table = table
        self._first = alphabet.first_observation
        self._size = alphabet.size
        self._symbols: deque[int] = deque(maxlen=len(table))
        self._probes: deque[np.ndarray] = deque(maxlen=(len(table) + 1) // 2)

    @property
    def method(self) -> str:
        return "distinct windows"

    def advance(self, moment: Moment) -> None:
        probe = self._base.probe(moment)
        nearest = int(probe.argmax())
        if moment.step:
            self._symbols.append(moment.previous if moment.previous >= 0 else self._size)
        self._symbols.append(self._first + nearest if probe[nearest] == self._base.unit else self._size)
        self._probes.appendleft(probe)

    def best(self, count: int, all_ties: bool) -> Best:
        # A query that is shorter than k ties with every window that merely ends as it does.
        full = len(self._symbols) == len(self._table)
        equal = self._windows.equal(self._symbols, count, all_ties) if full else None
        return equal or self._scan(count, all_ties)

    def _scan(self, count: int, all_ties: bool) -> Best:
        """The best cases, from a score for each distinct window."""
        # Two more columns: the query's unseen symbol, and NO_SYMBOL.
        worth = np.zeros((len(self._symbols), self._size + 2), np.int32)
        worth[0::2, self._first : self._size] = self._probes
        for depth in range(1, len(worth), 2):
            worth[depth, self._symbols[-1 - depth]] = self._base.action_unit
        cases, sums = self._windows.groups.best(_score(self._table, worth), count, all_ties)
        return cases, sums / self._base.whole(len(self._table))


@kernel
def _digest(symbols: np.ndarray, first: int, stop: int) -> np.uint64:
    """A hash of some symbols."""
    digest = np.uint64(1)
    for at in range(first, stop):
        if symbols[at] != NO_SYMBOL:
            digest = mix(digest, symbols[at] + 2)
    return digest


@kernel
def _digests(stream: np.ndarray, starts: np.ndarray, k: int) -> np.ndarray:
    """A hash of each case's window."""
    digests = np.empty(starts[-1], np.uint64)
    for run in range(len(starts) - 1):
        for case in range(starts[run], starts[run + 1]):
            digests[case] = _digest(stream, max(2 * case + 2 - k, 2 * starts[run]), 2 * case + 2)
    return digests


@kernel
def _find(digests: np.ndarray, symbols: np.ndarray) -> int:
    """The place of some symbols' hash among sorted ones, or -1."""
    wanted = _digest(symbols, np.int64(0), len(symbols))
    low = 0
    high = len(digests)
    while high - low > 1:
        middle = (low + high) // 2
        if digests[middle] <= wanted:
            low = middle
        else:
            high = middle
    return low if digests[low] == wanted else -1


@kernel
def _score(table: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """Each window's sum, given what each symbol is `worth` at each depth."""
    sums = np.zeros(table.shape[1], np.int64)
    for first in range(0, len(sums), _TILE):
        tile = sums[first : first + _TILE]
        for depth in range(len(worth)):
            symbols = table[depth, first : first + _TILE]
            row = worth[depth]
            for window in range(len(tile)):
                tile[window] += row[symbols[window]]
    return sums
