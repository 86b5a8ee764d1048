"""A tree of bounding boxes over observations of few features, so that a query scans only those near it.

Observations are put in Z-order, and each box bounds a stretch of them, or of smaller boxes. Any order would
give exact answers; this one takes a single sort, so the tree is built again on loading and not stored.
"""

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.retrieval import retriever
from watchlearn.retrieval.best import insert
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.codes import gap, widen
from watchlearn.retrieval.retriever import Best
from watchlearn.retrieval.scan import BLOCK, KIND, WEIGHT, subtract_features
from watchlearn.runs.columns import offsets_of
from watchlearn.similarity.scale import ANGLE, ONE

_MOST_FEATURES = 12  # with more, nearly every box is within reach of a query
_LEAF = 128  # observations in a smallest box
_FAN = 16  # boxes in a larger one
_KEY_BITS = 32  # the other half of a key is the observation's place


class Boxes:
    """The tree, with each level's least and greatest codes side by side in one array."""

    def __init__(self, base: CaseBase, votes: np.ndarray) -> None:
        """Over the distinct observations that have `votes`."""
        self._base = base
        keys = _keys(base.codes, _spreads(base.codes))
        keys = keys[votes > 0] if len(votes) else keys
        keys.sort()
        self._places = keys.astype(np.uint32)
        del keys
        self._codes = _gathered(base.codes, self._places)
        lows = [_reduced(np.minimum, self._codes, _LEAF)]
        highs = [_reduced(np.maximum, self._codes, _LEAF)]
        while lows[-1].shape[1] > 1:
            lows.append(_reduced(np.minimum, lows[-1], _FAN))
            highs.append(_reduced(np.maximum, highs[-1], _FAN))
        self._levels = offsets_of([each.shape[1] for each in lows])
        self._lows = np.hstack(lows)
        self._highs = np.hstack(highs)

    @staticmethod
    def suit(base: CaseBase) -> bool:
        """Whether a tree is faster than a scan for these cases."""
        features, observations = base.codes.shape
        return base.plain and 0 < features <= _MOST_FEATURES and observations >= retriever.INDEX_FROM

    def best(self, values: np.ndarray, count: int) -> Best:
        """The best observations and their scores. Of equal ones the earlier comes first."""
        base = self._base
        count = min(count, len(self._places))
        tree = self._codes, self._places, self._lows, self._highs, self._levels
        return _descend(*tree, base.terms, base.unit, base.query(values), count)


def _reduced(how: np.ufunc, values: np.ndarray, each: int) -> np.ndarray:
    """The least or the greatest of `each` columns at a time."""
    return how.reduceat(values, np.arange(0, values.shape[1], each), axis=1)


def _spreads(codes: np.ndarray) -> np.ndarray:
    """For each feature and code, its bits of the key. They spell its quantile, so that splits are even."""
    features = len(codes)
    bits = min(_KEY_BITS // len(codes), 16)
    spreads = np.zeros((features, 1 << 16), np.uint32)
    for f, row in enumerate(codes):
        counts = np.bincount(row[:: max(len(row) >> 16, 1)], minlength=1 << 16)
        quantiles = ((2 * counts.cumsum() - counts) << bits) // (2 * counts.sum() + 1)
        for bit in range(bits):
            spreads[f] |= ((quantiles >> bit & 1) << (bit * features + f)).astype(np.uint32)
    return spreads


@kernel
def _keys(codes: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """Each observation's place in Z-order, above its own place."""
    keys = np.empty(codes.shape[1], np.int64)
    for i in range(len(keys)):
        key = 0
        for f in range(len(codes)):
            key |= spreads[f, codes[f, i]]
        keys[i] = key << 32 | i
    return keys


def _gathered(codes: np.ndarray, places: np.ndarray) -> np.ndarray:
    """`codes[:, places]`. Each place is a wait for memory, so four features are fetched as one word."""
    out = np.empty((len(codes), len(places)), np.uint16)
    words = np.empty(codes.shape[1], np.uint64)
    for f in range(0, len(codes), 4):
        _gather(codes[f : f + 4], places, words, out[f : f + 4])
    return out


@kernel
def _gather(codes: np.ndarray, places: np.ndarray, words: np.ndarray, out: np.ndarray) -> None:
    """`_gathered` for up to four features, with `words` to work in."""
    for first in range(0, len(words), BLOCK):
        block = words[first : first + BLOCK]
        block[:] = 0
        for f in range(len(codes)):
            row = codes[f, first:]
            shift = np.uint64(16 * f)
            for i in range(len(block)):
                block[i] |= np.uint64(row[i]) << shift
    fetched = np.empty(BLOCK, np.uint64)
    for first in range(0, len(places), BLOCK):
        wanted = places[first : first + BLOCK]
        for i in range(len(wanted)):
            fetched[i] = words[wanted[i]]
        for f in range(len(codes)):
            row = out[f, first:]
            shift = np.uint64(16 * f)
            for i in range(len(wanted)):
                row[i] = fetched[i] >> shift


@kernel
def _bound(
    lows: np.ndarray, highs: np.ndarray, terms: np.ndarray, query: np.ndarray, first: int, out: np.ndarray
) -> None:
    """Take from `out` the least distance between the query and each box from `first` on."""
    for f in range(len(terms)):
        kind = terms[f, KIND]
        weight = terms[f, WEIGHT]
        code = query[f]
        for i in range(len(out)):
            low = widen(lows[f, first + i])
            high = widen(highs[f, first + i])
            apart = gap(kind, min(max(code, low), high), code)
            if kind == ANGLE:
                apart = min(apart, gap(kind, low, code), gap(kind, min(high, np.int32(ONE)), code))
            out[i] -= weight * apart


@kernel
def _descend(
    codes: np.ndarray,
    places: np.ndarray,
    lows: np.ndarray,
    highs: np.ndarray,
    levels: np.ndarray,
    terms: np.ndarray,
    unit: int,
    query: np.ndarray,
    count: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The best `count` observations and their scores, by branch and bound with the nearest box first."""
    best = np.zeros(count, np.int64)
    top = np.full(count, -1, np.int32)
    scores = np.empty(_LEAF, np.int32)
    # On the way down, each level has the bounds of one box's children, from box `firsts[level]` on.
    root = level = len(levels) - 2
    bounds = np.full((root + 1, _FAN), -2, np.int32)
    firsts = np.zeros(root + 1, np.int64)
    bounds[root, 0] = unit
    while level <= root:
        child = 0
        for i in range(_FAN):
            if bounds[level, i] > bounds[level, child]:
                child = i
        if bounds[level, child] < top[-1]:
            level += 1
            continue
        box = firsts[level] + child
        bounds[level, child] = -2
        if level:
            level -= 1
            first = firsts[level] = box * _FAN
            children = bounds[level, : levels[level + 1] - levels[level] - first]
            bounds[level] = -2
            children[:] = unit
            _bound(lows, highs, terms, query, levels[level] + first, children)
        else:
            leaf = scores[: len(places) - box * _LEAF]
            leaf[:] = unit
            subtract_features(codes, terms, query, box * _LEAF, leaf)
            for i in range(len(leaf)):
                if leaf[i] >= top[-1]:
                    insert(leaf[i], np.int64(places[box * _LEAF + i]), best, top)
    return best, top
