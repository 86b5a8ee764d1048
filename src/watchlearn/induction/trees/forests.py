"""scikit-learn's regression forests as `Trees`, so that a clone answers the same under any version of it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from watchlearn.induction.trees.trees import LEAF, Trees

_MAX_VALUES = 32  # of a category, each of which becomes a column


def forest(
    values: np.ndarray, nominal: Sequence[bool], targets: np.ndarray, trees: int, least: int, seed: int
) -> Trees:
    """A forest on filled (columns, rows), with leaves of `least` rows or more, for rows of numbers."""
    from sklearn.ensemble import RandomForestRegressor

    # The forest sees ranks: it would take tiny differences for none, and a missing value for a huge one.
    levels, ranks = zip(*(np.unique(column, return_inverse=True) for column in values), strict=True)
    sources: list[tuple[int, int | None]] = []
    for f, column in enumerate(ranks):
        common = np.argsort(-np.bincount(column), kind="stable")[:_MAX_VALUES].tolist()
        sources += [(f, rank) for rank in common] if nominal[f] and len(common) > 2 else [(f, None)]
    table = np.array([ranks[f] if rank is None else ranks[f] == rank for f, rank in sources], np.float32).T
    model = RandomForestRegressor(trees, min_samples_leaf=least, max_features=0.7, random_state=seed)
    model.fit(table, targets[:, 0] if targets.shape[1:] == (1,) else targets)
    return Trees.join([_converted(each.tree_, sources, levels) for each in model.estimators_])


def _converted(tree: Any, sources: Sequence[tuple[int, int | None]], levels: Sequence[np.ndarray]) -> Trees:
    columns, thresholds = np.full(tree.node_count, LEAF, np.int32), np.zeros(tree.node_count, np.float32)
    equals, tested = np.zeros(tree.node_count, np.uint8), tree.feature
    for source in np.unique(tested[tested >= 0]):
        nodes, (f, rank) = tested == source, sources[source]
        columns[nodes], equals[nodes] = f, rank is not None
        if rank is None:
            below = tree.threshold[nodes].astype(int)
            low, high = levels[f][below], levels[f][below + 1]
            thresholds[nodes] = np.where(low / 2 + high / 2 < high, low / 2 + high / 2, low)
        else:
            thresholds[nodes] = levels[f][rank]
    children = tree.children_left.astype(np.int32), tree.children_right.astype(np.int32)
    return Trees(np.zeros(1, np.int32), columns, thresholds, equals, *children)
