"""The steps of a sample that are scored."""

from __future__ import annotations

from copy import copy

import numpy as np

from watchlearn.induction import laps
from watchlearn.induction.sample import Sample
from watchlearn.induction.settings import Settings
from watchlearn.induction.target import Target
from watchlearn.models.trees.growing import Grower, SortedColumn
from watchlearn.programs import inputs
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import log
from watchlearn.programs.operators.logic import NEVER
from watchlearn.runs.arrays import Arrays
from watchlearn.validation.sampling import keeping_rare

SPARE_COLUMNS = 4  # what a model costs besides its features, in features


class Rows:
    """Some counted steps of a sample, with rare labels kept in preference.

    Attributes:
        steps: each row's place in the sample.
        labels: each row's, numbered from 0. `classes` has the sample's label for each number.
        held_out: for each fold, which rows it holds out.
        observed: the observation's single values, in order of name.
        present: those of them that rules and trees may test.
    """

    def __init__(self, sample: Sample, random: np.random.Generator) -> None:
        self.sample = sample
        self.settings = sample.settings
        self._reads_actions = self.settings.reads_actions
        self.observed = _observed(sample)
        self.steps = self._chosen_steps(random)
        self.classes, self.labels = np.unique(sample.labels[self.steps], return_inverse=True)
        folds = sample.folds[self.steps]
        self.held_out = [folds == fold for fold in np.unique(folds)]
        self.present = self._most_useful(self.observed)

    @classmethod
    def of(cls, cases: Arrays, target: Target, settings: Settings, seed: int) -> Rows:
        random = np.random.default_rng(seed)
        return cls(Sample(cases, target, settings, random), random)

    def __len__(self) -> int:
        return len(self.steps)

    @property
    def earlier_actions(self) -> list[Cue]:
        """The cues of the previous action, with the target's own output first; none if it may not be read."""
        cues = inputs.earlier_action(self.sample.cases.schema) if self._reads_actions else []
        return sorted(cues, key=lambda cue: cue != self.sample.target.previous)

    def with_past(self, done: np.ndarray) -> Rows:
        """The same rows, where cues on the target's earlier values read other labels than the logged."""
        other = copy(self)
        other.sample = self.sample.with_past(done)
        return other

    def without_actions(self) -> Rows:
        """The same rows, for a search that reads no earlier action."""
        other = copy(self)
        other._reads_actions = False
        return other

    def where(self, is_kept: np.ndarray) -> Rows:
        """Some of the rows. Their labels are numbered afresh."""
        other = copy(self)
        other.steps = self.steps[is_kept]
        other.classes, other.labels = np.unique(self.sample.labels[other.steps], return_inverse=True)
        other.held_out = [held[is_kept] for held in self.held_out]
        return other

    def signal(self, cue: Cue) -> np.ndarray:
        return self.sample.signals[cue][self.steps]

    def column(self, cue: Cue) -> SortedColumn:
        return SortedColumn.of(self.signal(cue), self.sample.meanings.is_nominal(cue))

    def _chosen_steps(self, random: np.random.Generator) -> np.ndarray:
        sample = self.sample
        features = self.observed[: self.settings.most_features]
        eligible = sample.counted
        # Where folds are blocks of one run, its laps are all that can be held out.
        if len(sample.starts) > self.settings.folds:
            signals = [sample.signals[cue] for cue in features]
            fresh = eligible & ~laps.repeats(signals, sample.labels, sample.starts)
            eligible = np.where(np.isin(sample.labels, sample.labels[fresh]), fresh, eligible)
        most = self.settings.scored_values // (len(features) + SPARE_COLUMNS)
        return keeping_rare(sample.labels, eligible, most, random)

    def _most_useful(self, cues: list[Cue]) -> list[Cue]:
        """Of very many features, those that a tree uses, then those that the next tree uses instead."""
        most = self.settings.most_features
        if len(cues) <= most:
            return cues
        left = {cue: self.column(cue) for cue in cues}
        kept: list[Cue] = []
        while len(kept) < most:
            cues = list(left)
            tree, _ = Grower(list(left.values()), self.labels, len(self.classes)).tree(
                np.ones(len(self), bool)
            )
            for place in tree.used() or range(min(most, len(cues))):
                kept.append(cues[place])
                del left[cues[place]]
        return kept[:most]


def _observed(sample: Sample) -> list[Cue]:
    """The observation's single values, in an order that is not the log's.

    A summary of an object set is left out where it repeats another, as in a set of one object at most.
    """
    features = sample.settings.features or inputs.present(sample.cases.schema)
    cues = sorted(features, key=lambda cue: (cost(cue), cue.constants[0]))
    firsts: dict[object, Cue] = {}
    for cue in cues:
        content = hash(sample.signals[cue].tobytes())
        firsts.setdefault(cue if cue.operator is log.feature else content, cue)
    return list(firsts.values()) or [NEVER]
