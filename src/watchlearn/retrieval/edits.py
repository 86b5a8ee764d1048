"""`edit`: the Levenshtein distance to each distinct window, unless a bound shows that it cannot win.

A symbol that the query lacks costs an edit, and a count of those slides from one window to the next.
"""

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.retrieval.best import insert
from watchlearn.retrieval.repeats import Windows
from watchlearn.retrieval.symbols import NO_SYMBOL, Alphabet

_BITS = 64
_NONE = np.uint64(0)
_ONE = np.uint64(1)


def similarities(alphabet: Alphabet, windows: Windows, query: tuple[int, ...], count: int) -> np.ndarray:
    """Each window's similarity to the query. Those that are worse than the best `count` may be -1."""
    rows, masks = _pattern(np.array(query, np.int64), alphabet.size)
    spans = alphabet.stream, windows.begins, windows.ends, windows.groups.sizes
    return _score(*spans, rows, masks, len(query), min(count, len(windows)))


@kernel
def _pattern(query: np.ndarray, symbols: int) -> tuple[np.ndarray, np.ndarray]:
    """Bit i of `masks[rows[symbol]]` says whether the query has the symbol at i. Row 0 is for the rest."""
    rows = np.zeros(symbols + 1, np.int32)  # the last is NO_SYMBOL's
    masks = np.zeros((len(query) + 1, -(-len(query) // _BITS)), np.uint64)
    for i, symbol in enumerate(query):
        if symbol < symbols:
            rows[symbol] = rows[symbol] or i + 1
            masks[rows[symbol], i // _BITS] |= _ONE << np.uint64(i % _BITS)
    return rows, masks


@kernel
def _score(
    stream: np.ndarray,
    begins: np.ndarray,
    ends: np.ndarray,
    sizes: np.ndarray,
    rows: np.ndarray,
    masks: np.ndarray,
    length: int,
    count: int,
) -> np.ndarray:
    """`similarities` for the windows `begins` to `ends` of the stream, of which `sizes` cases vote."""
    scores = np.full(len(ends), -1.0)
    column = np.empty((2, masks.shape[1]), np.uint64)
    places = np.zeros(count, np.int64)
    top = np.full(count, -1.0)
    begin = end = held = shared = 0
    for window in range(len(ends)):
        if begins[window] >= end:
            begin = end = begins[window]
            held = shared = 0
        while end < ends[window]:
            held = held + (stream[end] != NO_SYMBOL)
            shared = shared + (rows[stream[end]] > 0)
            end = end + 1
        while begin < begins[window]:
            held = held - (stream[begin] != NO_SYMBOL)
            shared = shared - (rows[stream[begin]] > 0)
            begin += 1
        longer = max(held, length)
        if 1 - (longer - shared) / longer >= top[-1] and sizes[window]:
            scores[window] = 1 - _distance(stream, begin, end, rows, masks, length, column) / longer
            if scores[window] > top[-1]:
                insert(scores[window], window, places, top)
    return scores


@kernel
def _distance(
    stream: np.ndarray,
    begin: int,
    end: int,
    rows: np.ndarray,
    masks: np.ndarray,
    length: int,
    column: np.ndarray,
) -> int:
    """The edit distance to the query, by Myers (1999): a column of the table is two bits a cell."""
    distance = np.int64(length)
    words = masks.shape[1]
    for word in range(words):
        column[0, word] = ~_NONE
        column[1, word] = _NONE
    for at in range(begin, end):
        if stream[at] == NO_SYMBOL:
            continue
        # How the cell above a word changed from the last column.
        gained = _ONE
        lost = _NONE
        for word in range(words):
            up = column[0, word]
            down = column[1, word]
            equal = masks[rows[stream[at]], word] | lost
            level = (((equal & up) + up) ^ up) | equal | down
            gains = down | ~(level | up)
            losses = level & up
            gains_above = gains << _ONE | gained
            losses_above = losses << _ONE | lost
            column[0, word] = losses_above | ~(level | gains_above)
            column[1, word] = gains_above & level
            last = np.uint64(min(length - word * _BITS, _BITS) - 1)
            gained = gains >> last & _ONE
            lost = losses >> last & _ONE
        distance += np.int64(gained) - np.int64(lost)
    return int(distance)
