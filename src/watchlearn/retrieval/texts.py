"""`edit` and `compression`: the latest symbols as a text, compared with each distinct stored text once."""

import zlib
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from watchlearn.retrieval import edits
from watchlearn.retrieval.repeats import Windows
from watchlearn.retrieval.retriever import Index, Retriever
from watchlearn.retrieval.symbols import NO_SYMBOL, Alphabet, Unseen
from watchlearn.runs.arrays import Moment
from watchlearn.similarity.pasts import Compression, Edit

Text = tuple[int, ...]  # oldest symbol first
Scorer = Callable[[Text, int], np.ndarray]  # each window's similarity; past the best so many, -1 will do
_REMEMBERED_SCORES = 4_000_000
_LOOKAHEAD = 262  # bytes of its window in which deflate finds no match


def index(alphabet: Alphabet, similarity: Edit | Compression) -> Index:
    """The distinct windows, with a cache of the scores of the latest queries."""
    k = similarity.k
    windows = Windows(alphabet, similarity.k, len(alphabet.base))
    edit = isinstance(similarity, Edit)
    scorer = partial(edits.similarities, alphabet, windows) if edit else _compression(alphabet, windows)
    remembering = lru_cache(_REMEMBERED_SCORES // len(windows))(scorer)
    return lambda: _Texts(alphabet, windows, remembering, k, edit)


def _text(symbols: Iterable[int]) -> Text:
    return tuple(symbol for symbol in symbols if symbol != NO_SYMBOL)


def _compression(alphabet: Alphabet, windows: Windows) -> Scorer:
    """A function that gives 1 - the normalised compression distance from a query to each window."""

    # Three bytes a symbol is the shortest match that deflate can find, so one repeated symbol already pays.
    def packed(text: Text) -> bytes:
        return b"".join((symbol * 0x9E3779 % 2**24).to_bytes(3) for symbol in text)

    def size(data: bytes) -> int:
        # A small window and hash table: setting up the default ones costs more than compressing.
        window_bits = min(max((len(data) + _LOOKAHEAD).bit_length(), 9), 15)
        deflate = zlib.compressobj(level=9, wbits=-window_bits, memLevel=2)
        return len(deflate.compress(data) + deflate.flush())

    spans = zip(windows.begins.tolist(), windows.ends.tolist(), strict=True)
    stored = [packed(_text(alphabet.stream[begin:end].tolist())) for begin, end in spans]
    sizes = np.array([size(data) for data in stored])

    def score(query: Text, count: int) -> np.ndarray:
        data = packed(query)
        alone = size(data)
        together = np.array([size(other + data) for other in stored])
        return np.clip(1 - (together - np.minimum(sizes, alone)) / np.maximum(sizes, alone), 0, 1)

    return score


class _Texts(Retriever):
    """Keeps the query's latest symbols."""

    def __init__(
        self, alphabet: Alphabet, windows: Windows, score: Scorer, k: int, equal_is_best: bool
    ) -> None:
        self._alphabet = alphabet
        self._windows = windows
        self._score = score
        self._equal_is_best = equal_is_best
        self._window: deque[int] = deque(maxlen=k)
        self._unseen: Unseen = {}

    def advance(self, moment: Moment) -> None:
        self._window.extend(self._alphabet.spell(moment, self._unseen))

    def state(self) -> dict[str, Any]:
        # An edit distance asks only which symbols are equal, but a compressor sees their numbers.
        return {"unseen": [] if self._equal_is_best else list(self._unseen)}

    def resume(self, state: dict[str, Any], latest: Sequence[Moment]) -> None:
        self._unseen = self._alphabet.unseen(state["unseen"])
        super().resume(state, latest)

    def best(self, count: int, all_ties: bool) -> tuple[np.ndarray, np.ndarray]:
        equal = self._windows.equal(self._window, count, all_ties) if self._equal_is_best else None
        return equal or self._windows.groups.best(self._score(_text(self._window), count), count, all_ties)
