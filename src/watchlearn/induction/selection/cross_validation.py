"""Scoring a set of cues: how well a tree on them predicts rows that it was not grown on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from watchlearn.induction.budget import Budget
from watchlearn.induction.rows import SPARE_COLUMNS, Rows
from watchlearn.induction.slips import errors_look_random
from watchlearn.models.likelihood import log_tables
from watchlearn.models.trees.growing import Grower
from watchlearn.models.trees.trees import Trees
from watchlearn.programs.costs import cost, joint_cost
from watchlearn.programs.cue import Cue
from watchlearn.validation.significance import SIGNIFICANT, paired_z

_MOST_THRESHOLDS = 32  # a cue is charged for choosing among at most this many thresholds
_VALUE_WORK = 0.15  # the work of growing all folds' trees, for one value of one column
_CACHED = 256  # how many columns are cached, and how many trees


@dataclass(frozen=True, eq=False)
class CVResult:
    """How a tree did on some cues beside the present observation.

    Attributes:
        columns: what the tree may test: the observation, then the cues.
        losses, answers: each row's log loss and likeliest label, while the row was held out.
        is_wrong: whether each of those answers was wrong.
        description_length: the nats to encode the cues and a threshold on each.
        clipped_loss: the total loss, with each row's loss capped at `Settings.clipped_loss`.
        is_exact: whether any errors come only from the exact places of thresholds.
    """

    cues: tuple[Cue, ...]
    columns: tuple[Cue, ...]
    losses: np.ndarray
    answers: np.ndarray
    is_wrong: np.ndarray
    description_length: float
    clipped_loss: float
    is_exact: bool

    @cached_property
    def loss(self) -> float:
        return float(self.losses.sum())

    @property
    def penalised_loss(self) -> float:
        """What the search minimises."""
        return self.loss + self.description_length

    @property
    def error_rate(self) -> float:
        return float(self.is_wrong.mean())

    @property
    def uses_actions(self) -> bool:
        return any(cue.uses_actions for cue in self.cues)


@dataclass(frozen=True, eq=False)
class FittedTree:
    """A tree that is grown on all the validator's rows."""

    tree: Trees
    columns: tuple[Cue, ...]
    leaves: np.ndarray  # the leaf of each row
    answers: np.ndarray  # the commonest label in each node

    @property
    def used(self) -> list[Cue]:
        """The columns that it tests, those nearest the root first."""
        return [self.columns[place] for place in self.tree.used()]


class CrossValidator:
    """Cross-validates trees on sets of cues, and remembers the results.

    Attributes:
        rows: the steps of the sample that are scored.
        labels, classes, held_out, present: the same as in `scored`.
    """

    def __init__(self, scored: Rows, budget: Budget) -> None:
        self.scored = scored
        self.budget = budget
        self.sample = scored.sample
        self.settings = scored.settings
        self.rows = scored.steps
        self.labels = scored.labels
        self.classes = scored.classes
        self.held_out = scored.held_out
        self.present = scored.present
        self.column = lru_cache(_CACHED)(scored.column)
        self.fit = lru_cache(_CACHED)(self._fit)
        self._tables = log_tables(len(self.rows), self.n_classes)
        self._results: dict[tuple[Cue, ...], CVResult] = {}

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    def validate(self, cues: Iterable[Cue]) -> CVResult:
        # A tree takes the first of two columns that split equally well, so cues on actions go last.
        ordered = tuple(sorted(dict.fromkeys(cues), key=lambda cue: (cue.uses_actions, cost(cue))))
        if ordered not in self._results:
            n_columns = len(self.present) + len(ordered) + SPARE_COLUMNS
            self.budget.spend(_VALUE_WORK * n_columns * len(self.rows))
            self._results[ordered] = self._cross_validate(ordered)
        return self._results[ordered]

    def grower(self, columns: Sequence[Cue]) -> Grower:
        return Grower([self.column(cue) for cue in columns], self.labels, self.n_classes, self._tables)

    def beats(self, result: CVResult, other: CVResult) -> bool:
        """Whether a result is better than another by more than its cues cost, and by more than noise."""
        margin = self.settings.margin
        if result.uses_actions and not other.uses_actions:
            margin += self.settings.action_margin
        if result.penalised_loss + margin >= other.penalised_loss:
            return False
        return result.is_exact or paired_z(other.losses - result.losses) > SIGNIFICANT

    def errors_look_random(self, result: CVResult) -> bool:
        return errors_look_random(self.fit(result.columns).leaves, result.is_wrong, self.settings)

    def confusions(self, result: CVResult) -> list[tuple[int, int]]:
        """Pairs of labels that the result confuses, the most often confused first."""
        taken = np.zeros((self.n_classes, self.n_classes))
        np.add.at(taken, (self.labels, result.answers), 1)
        shared = np.triu(taken + taken.T, 1)
        order = np.argsort(-shared, axis=None, kind="stable")[: np.count_nonzero(shared)]
        return [divmod(int(place), self.n_classes) for place in order]

    def _cross_validate(self, cues: tuple[Cue, ...]) -> CVResult:
        columns = (*self.present, *cues)
        grower = self.grower(columns)
        right = np.empty(len(self.rows))
        answers = np.empty(len(self.rows), np.int16)
        for held in self.held_out:
            tree, probabilities = grower.tree(~held)
            leaves = tree.leaves(grower.values)[held]
            right[held] = probabilities[leaves, self.labels[held]]
            answers[held] = probabilities.argmax(axis=1)[leaves]
        is_wrong = answers != self.labels
        losses = -np.log(right + (1 - right) * self.settings.least_probability)
        thresholds = np.clip([self.column(cue).n_distinct for cue in cues], 2, _MOST_THRESHOLDS) / 2
        return CVResult(
            cues,
            columns,
            losses.astype(np.float32),
            answers,
            is_wrong,
            description_length=joint_cost(cues) + float(np.log(thresholds).sum()),
            clipped_loss=float(np.minimum(losses, self.settings.clipped_loss).sum()),
            is_exact=self._is_exact(columns, is_wrong),
        )

    def _is_exact(self, columns: tuple[Cue, ...], is_wrong: np.ndarray) -> bool:
        if not is_wrong.any():
            return True
        if is_wrong.mean() > self.settings.exact_share:
            return False
        fitted = self.fit(columns)
        return bool((fitted.answers[fitted.leaves] == self.labels).all())

    def _fit(self, columns: tuple[Cue, ...]) -> FittedTree:
        grower = self.grower(columns)
        tree, probabilities = grower.tree(np.ones(len(self.rows), bool))
        return FittedTree(tree, columns, tree.leaves(grower.values), probabilities.argmax(axis=1))
