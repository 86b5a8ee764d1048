"""scikit-learn's regression forests as `Trees`, so that a clone answers the same under any version of it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from watchlearn.models.trees.trees import LEAF, Trees

_MOST_VALUES = 32  # at most this many values of a category become columns
_COLUMN_SHARE = 0.7  # the share of the columns that one node may split


class _Derived(NamedTuple):
    """A column that the forest sees: the ranks of an input column, or a flag for one of its ranks."""

    column: int
    rank: int | None


def regression_forest(
    values: np.ndarray, nominal: Sequence[bool], targets: np.ndarray, n_trees: int, min_leaf: int, seed: int
) -> Trees:
    """A forest for rows of numbers, on filled values of (columns, rows)."""
    from sklearn.ensemble import RandomForestRegressor

    # The forest gets ranks, because it would ignore tiny differences and read a missing value as huge.
    levels, ranks = zip(*(np.unique(column, return_inverse=True) for column in values), strict=True)
    derived: list[_Derived] = []
    for column, own in enumerate(ranks):
        common = np.argsort(-np.bincount(own), kind="stable")[:_MOST_VALUES].tolist()
        is_one_hot = nominal[column] and len(common) > 2
        derived += [_Derived(column, rank) for rank in (common if is_one_hot else [None])]
    table = np.array([ranks[c] if rank is None else ranks[c] == rank for c, rank in derived], np.float32).T
    model = RandomForestRegressor(
        n_trees, min_samples_leaf=min_leaf, max_features=_COLUMN_SHARE, random_state=seed
    )
    model.fit(table, targets[:, 0] if targets.shape[1:] == (1,) else targets)
    return Trees.join([_converted(each.tree_, derived, levels) for each in model.estimators_])


def _converted(tree: Any, derived: Sequence[_Derived], levels: Sequence[np.ndarray]) -> Trees:
    """One of scikit-learn's trees, with its thresholds turned from ranks back into values."""
    columns = np.full(tree.node_count, LEAF, np.int32)
    thresholds = np.zeros(tree.node_count)
    equals = np.zeros(tree.node_count, np.uint8)
    for tested in np.unique(tree.feature[tree.feature >= 0]):
        nodes = tree.feature == tested
        column, rank = derived[tested]
        columns[nodes] = column
        if rank is None:
            below = tree.threshold[nodes].astype(int)
            low = levels[column][below]
            high = levels[column][below + 1]
            middle = low / 2 + high / 2
            thresholds[nodes] = np.where(middle < high, middle, low)
        else:
            equals[nodes] = True
            thresholds[nodes] = levels[column][rank]
    no = tree.children_left.astype(np.int32)
    yes = tree.children_right.astype(np.int32)
    return Trees(np.zeros(1, np.int32), columns, thresholds, equals, no, yes)
