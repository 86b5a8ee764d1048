"""Kernels that score one element of the query against a block of cases."""

import numpy as np

from watchlearn._base.compiled import in_place, kernel
from watchlearn.retrieval.codes import gap, query_codes, widen
from watchlearn.similarity.scale import ANGLE, CATEGORY, NUMBER, ONE

BLOCK = 2048  # cases at a time, so that the running sums stay in the first-level cache

# Columns of a case base's `terms`. PLAIN marks a number that is never missing or wild in any case.
KIND, WEIGHT, PLAIN = range(3)


@kernel
def _apart(stored: np.uint16, code: np.int32) -> np.int32:
    """The distance between two codes that both lie in the training range."""
    # Without the casts Numba works in 64 bits, which halves the cases in a vector instruction.
    return abs(np.int32(np.int32(stored) - code))


@in_place
def _four_are_plain(terms: np.ndarray, query: np.ndarray, f: int) -> bool:
    """Whether the four features from `f` on can be compared in one loop."""
    if f + 4 > len(terms):
        return False
    plain = True
    for g in range(f, f + 4):
        plain &= terms[g, PLAIN] == 1 and terms[g, WEIGHT] == 1 and 0 <= query[g] <= ONE
    return plain


@in_place
def subtract_features(
    codes: np.ndarray, terms: np.ndarray, query: np.ndarray, first: int, out: np.ndarray
) -> None:
    """Take from `out` the weighted distances between the query and the observations from `first` on."""
    n = len(out)
    f = 0
    while f < len(terms):
        a = codes[f, first : first + n]
        weight = terms[f, WEIGHT]
        code = query[f]
        if _four_are_plain(terms, query, f):
            b, c, d = codes[f + 1, first:], codes[f + 2, first:], codes[f + 3, first:]
            p, q, r, s = code, query[f + 1], query[f + 2], query[f + 3]
            for i in range(n):
                out[i] -= _apart(a[i], p) + _apart(b[i], q) + _apart(c[i], r) + _apart(d[i], s)
            f += 3
        elif terms[f, PLAIN] and 0 <= code <= ONE:
            for i in range(n):
                out[i] -= weight * _apart(a[i], code)
        # Each kind has its own loop, so that the compiler vectorises it without the others' branches.
        elif terms[f, KIND] == NUMBER:
            for i in range(n):
                out[i] -= weight * gap(NUMBER, widen(a[i]), code)
        elif terms[f, KIND] == CATEGORY:
            for i in range(n):
                out[i] -= weight * gap(CATEGORY, widen(a[i]), code)
        elif terms[f, KIND] == ANGLE:
            for i in range(n):
                out[i] -= weight * gap(ANGLE, widen(a[i]), code)
        f += 1


@kernel
def score_features(
    codes: np.ndarray,
    terms: np.ndarray,
    unit: int,
    values: np.ndarray,
    places: np.ndarray,
    scales: np.ndarray,
    format_1: bool,
) -> np.ndarray:
    """Each distinct observation's similarity to a query's `values`, by plain features, out of `unit`."""
    query = query_codes(values, places, scales, format_1)
    out = np.empty(codes.shape[1], np.int32)
    for first in range(0, len(out), BLOCK):
        block = out[first : first + BLOCK]
        block[:] = unit
        subtract_features(codes, terms, query, first, block)
    return out


@in_place
def score_observations(
    codes: np.ndarray,
    terms: np.ndarray,
    distinct: np.ndarray,
    unit: int,
    probe: np.ndarray,
    first: int,
    out: np.ndarray,
) -> None:
    """Fill `out` with the similarities of the cases from `first` on.

    Where cases point to `distinct` observations, the probe holds those observations' similarities. Otherwise
    it holds the query's codes, and the cases are compared here, while their block is in the cache.
    """
    if len(distinct):
        pointers = distinct[first:]
        for i in range(len(out)):
            out[i] = probe[np.uint32(pointers[i])]
    else:
        out[:] = unit
        subtract_features(codes, terms, probe, first, out)


@in_place
def action_worth(action: np.int16, probe: np.ndarray, code: np.int16, equal: np.int32) -> np.int32:
    """What a stored action scores against the query's.

    A probe holds the query's `code` and what an `equal` action scores. The caller reads those before its
    loop, which is then vectorised. A longer probe holds each stored code's score, at that code + 2.
    """
    if len(probe) > 2:
        return probe[np.uint32(action + 2)]
    return equal if action == code else np.int32(0)


@in_place
def add_actions(previous: np.ndarray, probe: np.ndarray, first: int, out: np.ndarray) -> None:
    """Add the similarities of the actions before the cases from `first` on; a run's first step gets 0."""
    actions = previous[first:]
    code = np.int16(probe[0])
    equal = probe[1]
    for i in range(len(out)):
        out[i] += action_worth(actions[i], probe, code, equal)
