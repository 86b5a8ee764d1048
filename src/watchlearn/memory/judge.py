"""Judging a set of cues: how well a tree on them predicts runs that it was not grown on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from watchlearn.memory import inputs
from watchlearn.memory.cue import NEVER, Cue, cost
from watchlearn.memory.evidence import tables
from watchlearn.memory.growing import Grower, Sorted
from watchlearn.memory.sample import FOLDS, Sample, keeping_rare
from watchlearn.memory.trees import Trees

_SURPRISE = 0.002  # the chance left for any action, so that one slip costs a bounded loss
_MAX_CELLS = 240_000  # rows times columns
_MAX_PRESENT = 40
_BLOCK = 10


@dataclass(frozen=True, eq=False)
class Verdict:
    """How some cues did, beside the present observation."""

    judge: Judge
    cues: tuple[Cue, ...]
    losses: np.ndarray  # each row's log loss while it was held out
    mistakes: int

    @cached_property
    def loss(self) -> float:
        return float(self.losses.sum())

    @cached_property
    def price(self) -> float:
        """The loss, and the nats that it takes to state the cues."""
        return self.loss + sum(map(cost, self.cues))

    @property
    def columns(self) -> tuple[Cue, ...]:
        return (*self.judge.present, *self.cues)

    @cached_property
    def fitted(self) -> tuple[Trees, np.ndarray]:
        """The tree of all rows, and each row's leaf."""
        grower = self.judge.grower(self.columns)
        tree, _ = grower.grow(np.ones(len(self.losses), bool))
        return tree, tree.leaves(grower.values)

    @cached_property
    def answers(self) -> np.ndarray:
        """The commonest label in each leaf of that tree."""
        counts = np.zeros((len(self.fitted[0].columns), self.judge.names), np.int64)
        np.add.at(counts, (self.fitted[1], self.judge.labels), 1)
        return counts.argmax(axis=1)

    def beats(self, other: Verdict) -> bool:
        """Whether it is better by more than its cues cost, and by more than noise."""
        return self.price < other.price and (self.mistakes == 0 or sureness(other.losses - self.losses) > 2.5)


def sureness(gains: np.ndarray) -> float:
    """A sum of paired gains in standard errors. Neighbouring steps are not independent, so blocks are summed."""
    blocks = np.add.reduceat(gains, np.arange(0, len(gains), _BLOCK))
    return float(blocks.sum() / (np.sqrt(((blocks - blocks.mean()) ** 2).sum()) + 1e-9))


class Judge:
    def __init__(self, sample: Sample, random: np.random.Generator) -> None:
        self.sample, self.present = sample, inputs.present(sample.schema) or [NEVER]
        most = _MAX_CELLS // (min(len(self.present), _MAX_PRESENT) + 4)
        self.rows = keeping_rare(sample.labels, sample.counted, most, random)
        distinct, self.labels = np.unique(sample.labels[self.rows], return_inverse=True)
        self.names, self.calls = len(distinct), 0
        self._table = tables(len(self.rows), self.names)
        folds = sample.folds[self.rows]
        self.held = [held for fold in range(FOLDS) if (held := folds == fold).any()]
        self.column = lru_cache(256)(self._column)
        self._verdicts: dict[tuple[Cue, ...], Verdict] = {}
        if len(self.present) > _MAX_PRESENT:
            self.present = self._most_telling(self.present)

    def __call__(self, cues: Sequence[Cue]) -> Verdict:
        # Of columns that split equally well a tree takes the first, so those on actions go last.
        cues = tuple(sorted(dict.fromkeys(cues), key=lambda cue: (cue.uses_actions, cost(cue))))
        if cues not in self._verdicts:
            self.calls += 1
            self._verdicts[cues] = self._validate(cues)
        return self._verdicts[cues]

    def grower(self, columns: Sequence[Cue]) -> Grower:
        return Grower([self.column(cue) for cue in columns], self.labels, self.names, self._table)

    def _column(self, cue: Cue) -> Sorted:
        return Sorted.of(self.sample.signal(cue)[self.rows], self.sample.circuit.is_nominal(cue))

    def _validate(self, cues: tuple[Cue, ...]) -> Verdict:
        grower, right, mistakes = self.grower((*self.present, *cues)), np.empty(len(self.rows)), 0
        for held in self.held:
            tree, chances = grower.grow(~held)
            leaves, labels = tree.leaves(grower.values)[held], self.labels[held]
            right[held] = chances[leaves, labels]
            mistakes += int((chances.argmax(axis=1)[leaves] != labels).sum())
        losses = -np.log(right + (1 - right) * _SURPRISE)
        return Verdict(self, cues, losses.astype(np.float32), mistakes)

    def _most_telling(self, cues: list[Cue]) -> list[Cue]:
        """Of very many features, those that a tree uses, then those that the next tree uses in their place."""
        kept: list[Cue] = []
        while len(kept) < _MAX_PRESENT and cues:
            tree, _ = self.grower(cues).grow(np.ones(len(self.rows), bool))
            taken = [cues[f] for f in tree.used()] or cues[:_MAX_PRESENT]
            kept, cues = kept + taken, [cue for cue in cues if cue not in taken]
        return kept[:_MAX_PRESENT]
