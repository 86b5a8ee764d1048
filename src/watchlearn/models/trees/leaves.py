"""The cases in the leaves of some trees, and their vote. All values are filled, as (columns, cases)."""

from typing import NamedTuple

import numpy as np

from watchlearn._base.compiled import in_place, kernel
from watchlearn.models.trees.trees import Trees, route
from watchlearn.runs.columns import gather, offsets_of


class Neighbours(NamedTuple):
    """The cases that vote on a query, in order."""

    cases: np.ndarray
    similarities: np.ndarray  # the share of trees in which each is in the query's leaf
    votes: np.ndarray


def leaf_shares(
    trees: Trees, values: np.ndarray, labels: np.ndarray, weights: np.ndarray, n_classes: int
) -> np.ndarray:
    """For each leaf, each label's share of the weight of its cases."""
    totals = np.zeros((len(trees.columns), n_classes))
    _tally(trees, values, labels.astype(np.int16), np.array(weights, np.float64), totals)
    return (totals / np.maximum(totals.sum(axis=1, keepdims=True), 1e-300)).astype(np.float32)


@kernel
def votes(trees: Trees, shares: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each label's share of the vote, as (queries, labels). Each tree has one vote."""
    n_classes = shares.shape[1]
    out = np.zeros((values.shape[1], n_classes))
    for query in range(len(out)):
        total = 0.0
        for root in trees.roots:
            leaf = route(trees, root, values, query)
            for label in range(n_classes):
                out[query, label] += shares[leaf, label]
                total += shares[leaf, label]
        for label in range(n_classes):
            out[query, label] /= total
    return out


class LeafIndex:
    """Which cases lie in which leaf. `values` and `weights` are those of the `cases`."""

    def __init__(self, trees: Trees, values: np.ndarray, cases: np.ndarray, weights: np.ndarray) -> None:
        leaves = np.concatenate([trees.leaves(values, tree) for tree in range(len(trees.roots))])
        places = np.argsort(leaves, kind="stable") % len(cases)
        self._trees = trees
        self._offsets = offsets_of(np.bincount(leaves, minlength=len(trees.columns)))
        self._cases = cases[places].astype(np.int32)
        self._weights = weights[places]

    def neighbours(self, query: np.ndarray, most: int | None = None) -> Neighbours:
        """The cases that share a leaf with a query. Each leaf gives at most its first `most` cases."""
        leaves = _leaves_of(self._trees, query)
        firsts = self._offsets[leaves]
        stops = self._offsets[leaves + 1]
        if most is not None:
            stops = np.minimum(stops, firsts + most)
        offsets, rows = gather(np.column_stack([firsts, stops]).ravel(), slice(None, None, 2))
        weights = self._weights[rows].astype(np.float64)
        shares = weights / np.repeat(np.add.reduceat(weights, offsets[:-1]), stops - firsts)
        cases, which, counts = np.unique(self._cases[rows], return_inverse=True, return_counts=True)
        return Neighbours(cases, counts / len(leaves), np.bincount(which, shares) / len(leaves))


@kernel
def _leaves_of(trees: Trees, query: np.ndarray) -> np.ndarray:
    leaves = np.empty(len(trees.roots), np.int64)
    for tree in range(len(leaves)):
        leaves[tree] = route(trees, trees.roots[tree], query, np.int64(0))
    return leaves


@in_place
def _tally(
    trees: Trees, values: np.ndarray, labels: np.ndarray, weights: np.ndarray, totals: np.ndarray
) -> None:
    for root in trees.roots:
        for case in range(len(labels)):
            totals[route(trees, root, values, case), labels[case]] += weights[case]
