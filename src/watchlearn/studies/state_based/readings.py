"""Two readings of the paper's similarities, written as a user would write their own.

`printed` follows the pseudocode. `tables` follows the authors' code, which gave the published figures.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import exp
from operator import mul
from statistics import fmean
from typing import Any

import watchlearn as wl

K = 11
TB_THRESHOLD = 0.99


@dataclass(frozen=True, eq=False)
class Symbol:
    """An observation's values, or an action. Equal ones are one object, which makes them quick to count."""

    values: tuple[Any, ...]
    is_action: bool


_symbol = cache(Symbol)


@dataclass(frozen=True)
class Elements:
    """A past as symbols, newest first."""

    symbols: list[Symbol]

    @classmethod
    def of(cls, past: Sequence[Any]) -> Elements:
        return cls(
            [
                _symbol((each,), True) if depth % 2 else _symbol(tuple(each.values()), False)
                for depth, each in enumerate(past[:])
            ]
        )

    def __len__(self) -> int:
        return len(self.symbols)

    @cached_property
    def counts(self) -> Callable[[int], Counter[Symbol]]:
        """How often each symbol occurs among so many of the newest elements."""
        symbols = self.symbols
        return cache(lambda newest: Counter(symbols[:newest]))


Similarity = Callable[[Elements, Elements], float]


@cache
def alike(a: Symbol, b: Symbol) -> float:
    if a.is_action:
        return float(a is b)
    pairs = zip(a.values, b.values, strict=True)
    return fmean(x == y if isinstance(x, str) else 1 / (1 + abs(x - y)) for x, y in pairs)


def tb(a: Elements, b: Elements) -> float:
    """Temporal backtracking picks the longest match, and of those the nearest miss, over a run that ended."""
    for depth, similarity in enumerate(map(alike, a.symbols, b.symbols)):
        if similarity <= TB_THRESHOLD:
            return depth + (1 + similarity) / 2
    return min(len(a), len(b))


def k_ordered(a: Elements, b: Elements, k: int = K) -> float:
    return sum(map(alike, a.symbols[:k], b.symbols)) / k


def printed_k_unordered(a: Elements, b: Elements, k: int = K) -> float:
    ours = a.counts(k)
    theirs = b.counts(k)
    shared = ours.keys() & theirs.keys()
    ratios = sum(min(ours[each], theirs[each]) / max(ours[each], theirs[each]) for each in shared)
    return ratios / (len(ours) + len(theirs) - len(shared))


def printed_ordered(a: Elements, b: Elements) -> float:
    return k_ordered(a, b, min(len(a), len(b)))


def printed_unordered(a: Elements, b: Elements) -> float:
    return printed_k_unordered(a, b, min(len(a), len(b)))


def printed_weighted(a: Elements, b: Elements) -> float:
    shorter = min(len(a), len(b))
    return sum(map(mul, _printed_weights(shorter), map(alike, a.symbols, b.symbols))) / shorter


@cache
def _printed_weights(length: int) -> list[float]:
    return [1 + 20 * exp(-depth) for depth in range(length)]


def tables_k_unordered(a: Elements, b: Elements) -> float:
    """The window is whole steps, and the ratio of two counts is an integer division: 1 if equal, else 0."""
    ours = a.counts(K + 1)
    theirs = b.counts(K + 1)
    return len(ours.items() & theirs.items()) / len(ours.keys() | theirs.keys())


def tables_ordered(a: Elements, b: Elements) -> float:
    return k_ordered(a, b, max(len(a), len(b)))


def tables_unordered(a: Elements, b: Elements) -> float:
    """Neither run is cut, and the size of the union is reckoned from the smaller set alone."""
    ours = a.counts(len(a))
    theirs = b.counts(len(b))
    union = 2 * min(len(ours), len(theirs)) - len(ours.keys() & theirs.keys())
    return len(ours.items() & theirs.items()) / union


def tables_weighted(a: Elements, b: Elements) -> float:
    """`weighted` with only the observations' weights in the divisor, so that values reach almost 2."""
    weights = [10, 10, 3, 3, 2, 2, *[1] * len(a)][: min(len(a), len(b))]
    return sum(map(mul, weights, map(alike, a.symbols, b.symbols))) / sum(weights[::2])


READINGS: dict[str, dict[str, Similarity]] = {
    "tables": {
        "tb": tb,
        "k-ordered": k_ordered,
        "k-unordered": tables_k_unordered,
        "ordered": tables_ordered,
        "unordered": tables_unordered,
        "weighted": tables_weighted,
    },
    "printed": {
        "tb": tb,
        "k-ordered": k_ordered,
        "k-unordered": printed_k_unordered,
        "ordered": printed_ordered,
        "unordered": printed_unordered,
        "weighted": printed_weighted,
    },
}


def learner_of(similarity: Similarity) -> Any:
    elements = cache(Elements.of)

    def between(query: Sequence[Any], case: Sequence[Any]) -> float:
        # Rounded, so that the order of a sum cannot break a tie.
        return round(similarity(elements(query), elements(case)), 12)

    return wl.learner(between, neighbours=1 if similarity is tb else 5)
