"""Names by the vote of the cases in the leaves of a tree or a forest."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from watchlearn.induction.target import Target
from watchlearn.learners.auto.heads.base import Head
from watchlearn.learners.auto.plan import TreePlan, cues_of, texts_of
from watchlearn.learners.decisions import Prediction
from watchlearn.learners.model import Learned
from watchlearn.models.trees.growing import Grower, SortedColumn
from watchlearn.models.trees.leaves import LeafIndex, Neighbours, leaf_shares, votes
from watchlearn.models.trees.trees import LEAF, Trees, filled
from watchlearn.programs.signals import Signals
from watchlearn.runs.arrays import Arrays
from watchlearn.validation.calibration import Calibration
from watchlearn.validation.sampling import keeping_rare

_MOST_TREES, _LEAST_TREES = 64, 8  # of a forest
_MOST_MEMBERS = 16_000_000  # cases times trees
_TREE_ROWS, _FOREST_ROWS = 100_000, 30_000  # to grow on; every case votes


class TreeHead(Head):
    """Lets the cases vote that share the query's leaves, in one tree or a forest.

    Attributes:
        shares: each label's share of each leaf.
        factors: by which each label's share of the vote is multiplied, to pick one.
    """

    def __init__(
        self,
        plan: TreePlan,
        target: Target,
        cases: Arrays,
        seed: int,
        learned: Learned | None = None,
    ) -> None:
        n_classes = len(target.values)
        weights = cases.weights
        if learned is None:
            signals = Signals.of(cases)
            values = filled(signals.stacked(plan.columns))
            nominal = [signals.meanings.is_nominal(cue) for cue in plan.columns]
            trees = _grown(plan, values, nominal, target.labels, weights, seed)
            self.shares = leaf_shares(trees, values, target.labels, weights, n_classes)
            columns = plan.columns
        else:
            trees = Trees(**learned["trees"])
            self.shares = learned["shares"]
            columns = cues_of(learned["columns"])
            trees.check(len(columns))
            if self.shares.shape != (len(trees.columns), n_classes):
                raise ValueError("its votes do not fit its trees")
        # A player then computes only the cues that some node tests.
        used = sorted(trees.used())
        places = np.where(trees.columns == LEAF, LEAF, np.searchsorted(used, trees.columns))
        self.trees = trees._replace(columns=places.astype(np.int32))
        self.inputs = self.tested = tuple(columns[place] for place in used)
        self.has_noise = bool((np.count_nonzero(self.shares, axis=1) > 1).any())
        totals = np.bincount(target.labels, weights, n_classes)
        self.factors = np.where(totals > 0, totals, 1) ** -plan.balance
        self._calibration = Calibration(*plan.calibration)
        self._cases = cases

    def predict(self, values: np.ndarray) -> Prediction:
        shares = votes(self.trees, self.shares, filled(values))
        return Prediction((shares * self.factors).argmax(axis=1), self._calibration(shares))

    def neighbours(self, values: np.ndarray) -> Neighbours:
        return self._index.neighbours(filled(values)[:, None])

    def learned(self) -> Learned:
        return {"columns": texts_of(self.inputs), "trees": self.trees._asdict(), "shares": self.shares}

    @cached_property
    def _index(self) -> LeafIndex:
        voting = np.flatnonzero(self._cases.weights)
        values = filled(Signals.of(self._cases).stacked(self.inputs).take(voting, axis=1))
        return LeafIndex(self.trees, values, voting, self._cases.weights[voting])


def trees_of(plan: TreePlan, grower: Grower, rows: np.ndarray, n_trees: int, seed: int) -> Trees:
    """A plan's tree, or its forest of `n_trees`, on the rows where `rows` is true."""
    if plan.min_leaf:
        return grower.forest(rows, n_trees, plan.min_leaf, np.random.default_rng(seed))
    return grower.tree(rows, plan.pruning)[0]


def _grown(
    plan: TreePlan,
    values: np.ndarray,
    nominal: list[bool],
    labels: np.ndarray,
    weights: np.ndarray,
    seed: int,
) -> Trees:
    """A plan's trees on a sample of all the cases."""
    most = _FOREST_ROWS if plan.min_leaf else _TREE_ROWS
    rows = keeping_rare(labels, weights > 0, most, np.random.default_rng(seed))
    classes, numbered = np.unique(labels[rows], return_inverse=True)
    columns = [SortedColumn.of(column[rows], each) for column, each in zip(values, nominal, strict=True)]
    n_trees = min(max(_MOST_MEMBERS // len(labels), _LEAST_TREES), _MOST_TREES)
    return trees_of(plan, Grower(columns, numbered, len(classes)), np.ones(len(rows), bool), n_trees, seed)
