"""Scoring a set of cues: how well a tree on them predicts rows that it was not grown on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from watchlearn.induction import laps
from watchlearn.induction.budget import Budget
from watchlearn.induction.sample import Sample
from watchlearn.induction.settings import Settings
from watchlearn.models.likelihood import code_length, log_tables
from watchlearn.models.trees.growing import Grower, SortedColumn
from watchlearn.models.trees.trees import Trees
from watchlearn.programs import inputs
from watchlearn.programs.costs import cost, joint_cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import log
from watchlearn.programs.operators.logic import NEVER
from watchlearn.validation.sampling import keeping_rare
from watchlearn.validation.significance import SIGNIFICANT, paired_z

_OVERHEAD = 4  # what a tree costs besides its columns, in columns
_MOST_THRESHOLDS = 32  # that a cue is charged for
_CACHED = 256  # columns, and trees


@dataclass(frozen=True, eq=False)
class CVResult:
    """How a tree did on some cues beside the present observation.

    Attributes:
        columns: what the tree may test: the observation, then the cues.
        losses, answers, is_wrong: each row's log loss while it was held out, its likeliest label then, and
            whether that was mistaken.
        description_length: the nats to encode the cues and a threshold on each.
        clipped_loss: the loss without its worst part at each row.
        is_exact: whether nothing is left to explain but where exactly a threshold lies.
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
    """A tree of all the validator's rows."""

    tree: Trees
    columns: tuple[Cue, ...]
    leaves: np.ndarray  # of each row
    answers: np.ndarray  # the commonest label in each node

    @property
    def used(self) -> list[Cue]:
        """The columns that it tests, those nearest the root first."""
        return [self.columns[place] for place in self.tree.used()]


class CrossValidator:
    """Cross-validates sets of cues on some rows of a sample, and remembers the results.

    Attributes:
        rows: the steps of the sample that are scored, with rare labels kept in preference.
        labels: theirs, numbered from 0; `classes` has the sample's label for each number.
        held_out: for each fold, which rows it holds out.
        observed: the observation's single values, in order of name.
        present: those of them that the trees see.
    """

    def __init__(self, sample: Sample, budget: Budget, random: np.random.Generator) -> None:
        self.sample = sample
        self.settings = sample.settings
        self.budget = budget
        self.observed = _observed(sample)
        self.rows = self._scored_rows(random)
        self.classes, self.labels = np.unique(sample.labels[self.rows], return_inverse=True)
        folds = sample.folds[self.rows]
        self.held_out = [folds == fold for fold in np.unique(folds)]
        self.column = lru_cache(_CACHED)(self._column)
        self.fit = lru_cache(_CACHED)(self._fit)
        self._tables = log_tables(len(self.rows), self.n_classes)
        self._results: dict[tuple[Cue, ...], CVResult] = {}
        self.present = self._most_telling(self.observed)

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    def validate(self, cues: Iterable[Cue]) -> CVResult:
        # Of columns that split equally well a tree takes the first, so those on actions go last.
        ordered = tuple(sorted(dict.fromkeys(cues), key=lambda cue: (cue.uses_actions, cost(cue))))
        if ordered not in self._results:
            self.budget.spend(self.settings.column_work * (len(self.present) + len(ordered) + _OVERHEAD))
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
        """Pairs of labels, by how often one was taken for the other."""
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

    def _column(self, cue: Cue) -> SortedColumn:
        return SortedColumn.of(self.sample.signals[cue][self.rows], self.sample.meanings.is_nominal(cue))

    def _fit(self, columns: tuple[Cue, ...]) -> FittedTree:
        grower = self.grower(columns)
        tree, probabilities = grower.tree(np.ones(len(self.rows), bool))
        return FittedTree(tree, columns, tree.leaves(grower.values), probabilities.argmax(axis=1))

    def _scored_rows(self, random: np.random.Generator) -> np.ndarray:
        sample = self.sample
        features = self.observed[: self.settings.most_features]
        eligible = sample.counted
        # Where folds are blocks of one run, its laps are all that can be held out.
        if self.settings.skips_laps and len(sample.starts) > self.settings.folds:
            signals = [sample.signals[cue] for cue in features]
            fresh = eligible & ~laps.repeats(signals, sample.labels, sample.starts)
            eligible = np.where(np.isin(sample.labels, sample.labels[fresh]), fresh, eligible)
        most = self.settings.validated_values // (len(features) + _OVERHEAD)
        return keeping_rare(sample.labels, eligible, most, random)

    def _most_telling(self, cues: list[Cue]) -> list[Cue]:
        """Of very many features, those that a tree uses, then those that the next tree uses instead."""
        most = self.settings.most_features
        if len(cues) <= most:
            return cues
        kept: list[Cue] = []
        while len(kept) < most:
            taken = self._fit(tuple(cues)).used or cues[:most]
            kept += taken
            cues = [cue for cue in cues if cue not in taken]
        return kept[:most]


def errors_look_random(cells: np.ndarray, is_wrong: np.ndarray, settings: Settings) -> bool:
    """Whether errors are few, and spread evenly over some cells of rows, as slips are.

    Those of a missing cue would gather in some cells, or lie in small ones.
    """
    if is_wrong.mean() > settings.slip_share:
        return False
    sizes = np.log(np.bincount(cells)[cells])
    shortfalls = sizes.mean() - sizes[is_wrong]
    if shortfalls.sum() > SIGNIFICANT * sizes.std() * np.sqrt(len(shortfalls)):
        return False
    n_cells = int(cells.max()) + 1
    by_cell = np.bincount(2 * cells + is_wrong, minlength=2 * n_cells).astype(np.int32)
    pooled = by_cell.reshape(-1, 2).sum(axis=0, dtype=np.int32)
    tables = log_tables(len(cells), 2)
    return code_length(pooled, 1, 2, tables) < code_length(by_cell, n_cells, 2, tables) + settings.margin


def _observed(sample: Sample) -> list[Cue]:
    """The observation's single values, in an order that is not the log's.

    A summary of an object set is left out where it repeats another, as in a set of one object at most.
    """
    cues = sorted(inputs.present(sample.cases.schema), key=lambda cue: (cost(cue), cue.constants[0]))
    firsts: dict[object, Cue] = {}
    for cue in cues:
        content = hash(sample.signals[cue].tobytes())
        firsts.setdefault(cue if cue.operator is log.feature else content, cue)
    return list(firsts.values()) or [NEVER]
