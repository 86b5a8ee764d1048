"""The parts of an `auto` model that each decide one name, from the values of some cues."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from watchlearn.induction.target import Target
from watchlearn.induction.trees.growing import Grower, SortedColumn
from watchlearn.induction.trees.leaves import LeafIndex, Neighbours, leaf_shares, votes
from watchlearn.induction.trees.trees import LEAF, Trees, filled
from watchlearn.learners.auto.plan import RulePlan, TreePlan, cues_of, texts_of
from watchlearn.learners.decisions import Prediction
from watchlearn.learners.model import Learned
from watchlearn.programs.cue import Cue
from watchlearn.programs.program import Rule, RuleList
from watchlearn.programs.signals import Signals
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.schema import Feature
from watchlearn.validation.sampling import keeping_rare

_MOST_TREES, _LEAST_TREES = 64, 8  # of a forest
_MOST_MEMBERS = 16_000_000  # cases times trees
_TREE_ROWS, _FOREST_ROWS = 100_000, 30_000  # to grow on; every case votes


class Head(ABC):
    """Decides one name.

    Attributes:
        inputs: the cues whose values its methods take, in this order.
        tested: the features and cues that its decisions rest on.
    """

    inputs: Sequence[Cue]
    tested: Sequence[Cue]

    @abstractmethod
    def predict(self, values: np.ndarray) -> Prediction:
        """The names at some steps, from values of (inputs, steps)."""

    def predict_one(self, values: np.ndarray) -> Prediction:
        """The name at one step."""
        codes, probabilities = self.predict(values[:, None])
        return Prediction(int(codes[0]), probabilities[0])

    @abstractmethod
    def neighbours(self, values: np.ndarray) -> Neighbours:
        """The cases that vote at one step."""

    def rules(self) -> RuleList | None:
        """Its rules with their numbers of cases; None if it has none."""
        return None

    def rule_at(self, values: np.ndarray) -> Rule | None:
        """The rule that applies at one step."""
        return None

    def learned(self) -> Learned:
        return {}


class RuleHead(Head):
    """Runs ordered rules. The cases to which the same rule gives the same result make the probabilities."""

    def __init__(self, plan: RulePlan, target: Target, cases: Arrays) -> None:
        signals = Signals.of(cases)
        output = Feature(target.name, "category", target.values)
        constants = [rule.result for rule in plan.rules.rules if not isinstance(rule.result, Cue)]
        if not all(output.encode(each) >= 0 for each in constants):
            raise ValueError("a rule gives an action that the runs never show")
        self.inputs = plan.rules.as_cues(output, signals.meanings)
        self.tested = plan.columns
        self._n_classes = len(target.values)
        self._cases = np.flatnonzero(cases.weights)
        self._weights = cases.weights[self._cases].astype(np.float64)
        places, codes = signals.stacked(self.inputs).take(self._cases, axis=1).astype(np.int64)
        labels = target.labels[self._cases]
        self._cells, self._cell_of_case = np.unique(places * self._n_classes + codes, return_inverse=True)
        totals = np.zeros((len(self._cells), self._n_classes))
        np.add.at(totals, (self._cell_of_case, labels), self._weights)
        self._shares = totals / totals.sum(axis=1, keepdims=True)
        self._rows = dict(zip(self._cells.tolist(), self._shares, strict=True))
        self._rules = _with_counts(plan.rules, places, codes != labels)
        self.errors = int(np.count_nonzero(codes != labels))

    def predict(self, values: np.ndarray) -> Prediction:
        places, codes = values.astype(np.int64)
        cells = places * self._n_classes + codes
        rows = np.minimum(np.searchsorted(self._cells, cells), len(self._cells) - 1)
        probabilities = self._shares[rows]
        without_cases = np.flatnonzero(self._cells[rows] != cells)
        probabilities[without_cases] = 0
        probabilities[without_cases, codes[without_cases]] = 1
        return Prediction(codes, probabilities)

    def predict_one(self, values: np.ndarray) -> Prediction:
        place, code = values.tolist()
        shares = self._rows.get(place * self._n_classes + code)
        return super().predict_one(values) if shares is None else Prediction(int(code), shares)

    def neighbours(self, values: np.ndarray) -> Neighbours:
        place, code = values.tolist()
        is_alike = (self._cells == place * self._n_classes + code)[self._cell_of_case]
        weights = self._weights[is_alike]
        return Neighbours(self._cases[is_alike], np.ones(len(weights)), weights / weights.sum())

    def rules(self) -> RuleList:
        return self._rules

    def rule_at(self, values: np.ndarray) -> Rule:
        return self._rules.rules[int(values[0])]


def _with_counts(rule_list: RuleList, places: np.ndarray, is_against: np.ndarray) -> RuleList:
    cases = np.bincount(places, minlength=len(rule_list.rules)).tolist()
    against = np.bincount(places[is_against], minlength=len(rule_list.rules)).tolist()
    counted = (
        replace(rule, cases=n, against=e) for rule, n, e in zip(rule_list.rules, cases, against, strict=True)
    )
    return replace(rule_list, rules=tuple(counted))


class TreeHead(Head):
    """Lets the cases vote that share the query's leaves, in one tree or a forest."""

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
            self._shares = leaf_shares(trees, values, target.labels, weights, n_classes)
            columns = plan.columns
        else:
            trees = Trees(**learned["trees"])
            self._shares = learned["shares"]
            columns = cues_of(learned["columns"])
            trees.check(len(columns))
            if self._shares.shape != (len(trees.columns), n_classes):
                raise ValueError("its votes do not fit its trees")
        # A player then computes only the cues that some node tests.
        used = sorted(trees.used())
        places = np.where(trees.columns == LEAF, LEAF, np.searchsorted(used, trees.columns))
        self._trees = trees._replace(columns=places.astype(np.int32))
        self.inputs = self.tested = tuple(columns[place] for place in used)
        self.has_noise = bool((np.count_nonzero(self._shares, axis=1) > 1).any())
        totals = np.bincount(target.labels, weights, n_classes)
        self._factors = np.where(totals > 0, totals, 1) ** -plan.balance
        self._cases = cases

    def predict(self, values: np.ndarray) -> Prediction:
        probabilities = votes(self._trees, self._shares, filled(values))
        return Prediction((probabilities * self._factors).argmax(axis=1), probabilities)

    def neighbours(self, values: np.ndarray) -> Neighbours:
        return self._index.neighbours(filled(values)[:, None])

    def learned(self) -> Learned:
        return {"columns": texts_of(self.inputs), "trees": self._trees._asdict(), "shares": self._shares}

    @cached_property
    def _index(self) -> LeafIndex:
        voting = np.flatnonzero(self._cases.weights)
        values = filled(Signals.of(self._cases).stacked(self.inputs).take(voting, axis=1))
        return LeafIndex(self._trees, values, voting, self._cases.weights[voting])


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
