"""The cases in the leaves of some trees, and their vote."""

from collections.abc import Sequence

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.induction.trees.growing import Grower, Sorted
from watchlearn.induction.trees.trees import Trees, route
from watchlearn.learners.auto.plan import Plan
from watchlearn.runs.columns import gather, offsets_of


def grow(
    plan: Plan, values: np.ndarray, nominal: Sequence[bool], labels: np.ndarray, trees: int, seed: int
) -> Trees:
    """The plan's tree, or a forest of `trees`, on filled (columns, rows)."""
    names, labels = np.unique(labels, return_inverse=True)
    grower = Grower([Sorted.of(*column) for column in zip(values, nominal, strict=True)], labels, len(names))
    return grown(plan, grower, np.ones(len(labels), bool), trees, seed)


def grown(plan: Plan, grower: Grower, rows: np.ndarray, trees: int, seed: int) -> Trees:
    if plan.least:
        return grower.forest(rows, trees, plan.least, np.random.default_rng(seed))
    return grower.grow(rows, plan.strictness)[0]


def tallies(
    trees: Trees, values: np.ndarray, labels: np.ndarray, weights: np.ndarray, names: int
) -> np.ndarray:
    """For each leaf, each name's share of the weight of its cases."""
    totals = np.zeros((len(trees.columns), names))
    _tally(trees.roots, *trees.nodes, values, labels, np.ascontiguousarray(weights, np.float32), totals)
    return (totals / np.maximum(totals.sum(axis=1, keepdims=True), 1e-300)).astype(np.float32)


def shares(trees: Trees, tallied: np.ndarray, factors: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(queries, names). Each tree has one vote, which the cases in the query's leaf divide among them."""
    return _shares(trees.roots, *trees.nodes, tallied, factors, values)


class Members:
    """Which cases lie in which leaf."""

    def __init__(self, trees: Trees, values: np.ndarray, cases: np.ndarray, weights: np.ndarray) -> None:
        """`values` and `weights` are those of the `cases`."""
        self._trees = trees
        leaves = np.concatenate([trees.leaves(values, tree) for tree in range(len(trees.roots))])
        places = np.argsort(leaves, kind="stable") % len(cases)
        self._offsets = offsets_of(np.bincount(leaves, minlength=len(trees.columns)))
        self._cases, self._weights = cases[places].astype(np.int32), weights[places]

    def sharing(
        self, query: np.ndarray, most: int | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The cases that share a leaf with a query, in order; the share of trees where they do; their votes.

        With `most`, a leaf gives only its first so many.
        """
        leaves = _leaves_of(self._trees.roots, *self._trees.nodes, query)
        firsts, stops = self._offsets[leaves], self._offsets[leaves + 1]
        stops = stops if most is None else np.minimum(stops, firsts + most)
        offsets, rows = gather(np.column_stack([firsts, stops]).ravel(), slice(None, None, 2))
        weights = self._weights[rows].astype(np.float64)
        votes = weights / np.repeat(np.add.reduceat(weights, offsets[:-1]), stops - firsts)
        cases, which, counts = np.unique(self._cases[rows], return_inverse=True, return_counts=True)
        return cases, counts / len(leaves), np.bincount(which, votes) / len(leaves)


@kernel
def _leaves_of(
    roots: np.ndarray,
    columns: np.ndarray,
    thresholds: np.ndarray,
    equals: np.ndarray,
    no: np.ndarray,
    yes: np.ndarray,
    query: np.ndarray,
) -> np.ndarray:
    out = np.empty(len(roots), np.int64)
    for tree in range(len(roots)):
        out[tree] = route(roots[tree], columns, thresholds, equals, no, yes, query, np.int64(0))
    return out


@kernel
def _tally(
    roots: np.ndarray,
    columns: np.ndarray,
    thresholds: np.ndarray,
    equals: np.ndarray,
    no: np.ndarray,
    yes: np.ndarray,
    values: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
) -> None:
    for root in roots:
        for case in range(len(labels)):
            totals[route(root, columns, thresholds, equals, no, yes, values, case), labels[case]] += weights[
                case
            ]


@kernel
def _shares(
    roots: np.ndarray,
    columns: np.ndarray,
    thresholds: np.ndarray,
    equals: np.ndarray,
    no: np.ndarray,
    yes: np.ndarray,
    tallied: np.ndarray,
    factors: np.ndarray,
    values: np.ndarray,
) -> np.ndarray:
    out = np.zeros((values.shape[1], len(factors)))
    for query in range(len(out)):
        total = 0.0
        for root in roots:
            leaf = route(root, columns, thresholds, equals, no, yes, values, query)
            for name in range(len(factors)):
                out[query, name] += tallied[leaf, name] * factors[name]
                total += tallied[leaf, name] * factors[name]
        for name in range(len(factors)):
            out[query, name] /= total
    return out
