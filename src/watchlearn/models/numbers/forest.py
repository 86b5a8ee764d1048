"""A regression forest with a constant or a line in each leaf. It answers with the trees' median."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from watchlearn.models.trees.regression import regression_forest
from watchlearn.models.trees.trees import Trees, filled
from watchlearn.programs.kinds import LARGEST

_TREES = 11
_MIN_LEAF = 4
_LINE_COLUMNS = 6  # a leaf's line may read one of this many columns, those that the trees test most
_LEAST_ON_A_LINE = 4  # a leaf needs this many cases to have a line
_STRAIGHT = 0.01  # the share of a leaf's variance that its line may leave unexplained


class LineForest(NamedTuple):
    """A leaf gives `intercept + slope * values[column]`, with 0 for a value that is missing or a fault."""

    trees: Trees
    intercepts: np.ndarray  # (nodes, scores), as are the next two
    slopes: np.ndarray
    columns: np.ndarray

    @classmethod
    def grown(cls, values: np.ndarray, nominal: Sequence[bool], targets: np.ndarray, seed: int) -> LineForest:
        """A forest that is grown on values of (columns, cases) and targets of (cases, scores)."""
        ordered = filled(values)
        trees = regression_forest(ordered, nominal, targets, _TREES, _MIN_LEAF, seed)
        leaves = np.concatenate([trees.leaves(ordered, tree) for tree in range(_TREES)])
        tests = np.bincount(trees.columns[trees.columns >= 0], minlength=len(values))
        numbers = [place for place in np.argsort(-tests, kind="stable") if not nominal[place]]
        inputs = {place: np.tile(_finite(values[place]), _TREES) for place in numbers[:_LINE_COLUMNS]}
        lines = [_lines(leaves, len(trees.columns), np.tile(each, _TREES), inputs) for each in targets.T]
        return cls(trees, *(np.column_stack(each) for each in zip(*lines, strict=True)))

    @classmethod
    def restored(cls, saved: Mapping[str, Any], n_columns: int, n_scores: int) -> LineForest:
        """A forest from a file. ValueError says that it does not fit."""
        forest = cls(Trees(**saved["trees"]), *(saved[name] for name in cls._fields[1:]))
        forest.trees.check(n_columns)
        has_shapes = all(each.shape == (len(forest.trees.columns), n_scores) for each in forest[1:])
        if not (has_shapes and np.isin(forest.columns, range(n_columns)).all()):
            raise ValueError("its trees for the numbers do not fit its actions")
        return forest

    def saved(self) -> dict[str, Any]:
        return self._asdict() | {"trees": self.trees._asdict()}

    def answers(self, values: np.ndarray) -> np.ndarray:
        """Each tree's scores, as (trees, steps, scores)."""
        ordered = filled(values)
        leaves = np.array([self.trees.leaves(ordered, tree) for tree in range(len(self.trees.roots))])
        read = _finite(values)[self.columns[leaves], np.arange(values.shape[1])[:, None]]
        return self.intercepts[leaves] + self.slopes[leaves] * read

    def scores(self, values: np.ndarray) -> np.ndarray:
        """The median of the trees' scores, as (steps, scores)."""
        return np.sort(self.answers(values), axis=0)[len(self.trees.roots) // 2]


def _finite(values: np.ndarray) -> np.ndarray:
    return np.where(np.abs(values) < LARGEST, values, 0.0)


def _lines(
    leaves: np.ndarray, n_nodes: int, target: np.ndarray, inputs: Mapping[int, np.ndarray]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's intercept, slope and column. A leaf whose cases lie on no line gives their median."""
    sizes = np.bincount(leaves, minlength=n_nodes)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(leaves, values, n_nodes) / np.maximum(sizes, 1)

    middles = np.cumsum(sizes) - (sizes + 1) // 2
    intercepts = target[np.lexsort((target, leaves))].take(middles, mode="clip")
    slopes = np.zeros(n_nodes)
    columns = np.zeros(n_nodes, np.int32)
    rises = target - mean(target)[leaves]
    least = _STRAIGHT * mean(rises**2) - 1e-20
    for place, values in inputs.items():
        runs = values - mean(values)[leaves]
        slope = mean(runs * rises) / np.maximum(mean(runs**2), 1e-300)
        left = mean((rises - slope[leaves] * runs) ** 2)
        # Cases with only two distinct inputs always lie on a line, so a line needs three.
        has_three = np.abs(mean(runs**2) * mean(runs**4) - mean(runs**3) ** 2) > 1.01 * mean(runs**2) ** 3
        is_better = (left < least) & (sizes >= _LEAST_ON_A_LINE) & has_three
        least[is_better] = left[is_better]
        slopes[is_better] = slope[is_better]
        columns[is_better] = place
        intercepts[is_better] = (mean(target) - slope * mean(values))[is_better]
    return intercepts, slopes, columns
