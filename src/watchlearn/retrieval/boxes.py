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
_LEAF, _FAN = 128, 16
_KEY_BITS = 32  # the other half of a key is the observation's place


class Boxes:
    def __init__(self, base: CaseBase, votes: np.ndarray) -> None:
        """Over the distinct observations that have `votes`."""
        self._base = base
        keys = _keys(base.codes, _spreads(base.codes))
        keys = keys[votes > 0] if len(votes) else keys
        keys.sort()
        self._places = keys.astype(np.uint32)
        del keys
        self._codes = _gathered(base.codes, self._places)
        lows, highs = [_reduced(np.minimum, self._codes, _LEAF)], [_reduced(np.maximum, self._codes, _LEAF)]
        while lows[-1].shape[1] > 1:
            lows.append(_reduced(np.minimum, lows[-1], _FAN))
            highs.append(_reduced(np.maximum, highs[-1], _FAN))
        self._levels = offsets_of([each.shape[1] for each in lows])
        self._lows, self._highs = np.hstack(lows), np.hstack(highs)

    @staticmethod
    def suit(base: CaseBase) -> bool:
        features, observations = base.codes.shape
        return base.plain and 0 < features <= _MOST_FEATURES and observations >= retriever.INDEX_FROM

    def best(self, values: np.ndarray, count: int) -> Best:
        """The best observations and their scores. Of equal ones the earlier comes first."""
        base, count = self._base, min(count, len(self._places))
        tree = self._codes, self._places, self._lows, self._highs, self._levels
        return _descend(*tree, base.terms, base.unit, base.query(values), count)


def _reduced(how: np.ufunc, values: np.ndarray, each: int) -> np.ndarray:
    return how.reduceat(values, np.arange(0, values.shape[1], each), axis=1)


def _spreads(codes: np.ndarray) -> np.ndarray:
    """For each feature and code, its bits of the key. They spell its quantile, so that splits are even."""
    features, bits = len(codes), min(_KEY_BITS // len(codes), 16)
    spreads = np.zeros((features, 1 << 16), np.uint32)
    for f, row in enumerate(codes):
        counts = np.bincount(row[:: max(len(row) >> 16, 1)], minlength=1 << 16)
        quantiles = ((2 * counts.cumsum() - counts) << bits) // (2 * counts.sum() + 1)
        for bit in range(bits):
            spreads[f] |= ((quantiles >> bit & 1) << (bit * features + f)).astype(np.uint32)
    return spreads


@kernel
def _keys(codes: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    keys = np.empty(codes.shape[1], np.int64)
    for i in range(len(keys)):
        key = 0
        for f in range(len(codes)):
            key |= spreads[f, codes[f, i]]
        keys[i] = key << 32 | i
    return keys


def _gathered(codes: np.ndarray, places: np.ndarray) -> np.ndarray:
    """`codes[:, places]`. Each place is a wait for memory, so four features are fetched as one word."""
    out, words = np.empty((len(codes), len(places)), np.uint16), np.empty(codes.shape[1], np.uint64)
    for f in range(0, len(codes), 4):
        _gather(codes[f : f + 4], places, words, out[f : f + 4])
    return out


@kernel
def _gather(codes: np.ndarray, places: np.ndarray, words: np.ndarray, out: np.ndarray) -> None:
    for first in range(0, len(words), BLOCK):
        block = words[first : first + BLOCK]
        block[:] = 0
        for f in range(len(codes)):
            row, shift = codes[f, first:], np.uint64(16 * f)
            for i in range(len(block)):
                block[i] |= np.uint64(row[i]) << shift
    fetched = np.empty(BLOCK, np.uint64)
    for first in range(0, len(places), BLOCK):
        wanted = places[first : first + BLOCK]
        for i in range(len(wanted)):
            fetched[i] = words[wanted[i]]
        for f in range(len(codes)):
            row, shift = out[f, first:], np.uint64(16 * f)
            for i in range(len(wanted)):
                row[i] = fetched[i] >> shift


@kernel
def _bound(
    lows: np.ndarray, highs: np.ndarray, terms: np.ndarray, query: np.ndarray, first: int, out: np.ndarray
) -> None:
    """Take from `out` the least distance between the query and each box from `first` on."""
    for f in range(len(terms)):
        kind, weight, code = terms[f, KIND], terms[f, WEIGHT], query[f]
        for i in range(len(out)):
            low, high = widen(lows[f, first + i]), widen(highs[f, first + i])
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
    best, top, scores = np.zeros(count, np.int64), np.full(count, -1, np.int32), np.empty(_LEAF, np.int32)
    # On the way down, each level has the bounds of one box's children, from box `firsts[level]` on.
    root = level = len(levels) - 2
    bounds, firsts = np.full((root + 1, _FAN), -2, np.int32), np.zeros(root + 1, np.int64)
    bounds[root, 0] = unit
    while level <= root:
        child = 0
        for i in range(_FAN):
            child = i if bounds[level, i] > bounds[level, child] else child
        if bounds[level, child] < top[-1]:
            level += 1
            continue
        box, bounds[level, child] = firsts[level] + child, -2
        if level:
            level -= 1
            first = firsts[level] = box * _FAN
            children = bounds[level, : levels[level + 1] - levels[level] - first]
            bounds[level], children[:] = -2, unit
            _bound(lows, highs, terms, query, levels[level] + first, children)
        else:
            leaf = scores[: len(places) - box * _LEAF]
            leaf[:] = unit
            subtract_features(codes, terms, query, box * _LEAF, leaf)
            for i in range(len(leaf)):
                if leaf[i] >= top[-1]:
                    insert(leaf[i], np.int64(places[box * _LEAF + i]), best, top)
    return best, top
