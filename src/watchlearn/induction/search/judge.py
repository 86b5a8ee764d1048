"""Judging a set of cues: how well a tree on them predicts runs that it was not grown on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from watchlearn.induction.search import loops
from watchlearn.induction.search.sample import FOLDS, Sample, keeping_rare
from watchlearn.induction.trees.evidence import code_length, tables
from watchlearn.induction.trees.growing import Grower, Sorted
from watchlearn.induction.trees.trees import Trees
from watchlearn.programs import inputs
from watchlearn.programs.costs import cost, joint_cost
from watchlearn.programs.cue import NEVER, Cue

SURE = 2.5  # standard errors by which memory must help to be believed
_SURPRISE = 0.002  # the chance left for any action, so that one slip costs a bounded loss
_MAX_CELLS = 240_000  # rows times columns
_MAX_PRESENT = 40
_BLOCK = 10
_MARGIN = 2.0  # nats by which a verdict must win, and as many again if it brings in earlier actions
_MAX_SLIPS = 0.06
_VERDICT_WORK = 12  # for each column, in screened cues


@dataclass(frozen=True, eq=False)
class Verdict:
    """How some cues did, beside the present observation."""

    judge: Judge
    cues: tuple[Cue, ...]
    losses: np.ndarray  # each row's log loss while it was held out
    wrong: np.ndarray  # whether each row was mistaken then

    @cached_property
    def mistakes(self) -> int:
        return int(self.wrong.sum())

    @cached_property
    def cost(self) -> float:
        """Of naming the cues, and of a threshold on each. Of two that fit, fewer values carry further."""
        values = np.clip([self.judge.column(cue).distinct for cue in self.cues], 2, 32)
        return joint_cost(self.cues) + float(np.log(values / 2).sum())

    @cached_property
    def uses_actions(self) -> bool:
        return any(cue.uses_actions for cue in self.cues)

    @cached_property
    def excess(self) -> float:
        """The loss without its worst part at each row, so that slips do not hide progress."""
        return float(np.minimum(self.losses, 1.5).sum())

    @cached_property
    def loss(self) -> float:
        return float(self.losses.sum())

    @cached_property
    def price(self) -> float:
        """The loss, and the nats that it takes to state the cues."""
        return self.loss + self.cost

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

    @cached_property
    def settled(self) -> bool:
        """Whether nothing is left to explain but where exactly a threshold lies."""
        if self.mistakes > 0.004 * len(self.wrong):
            return False
        return not self.mistakes or bool((self.answers[self.fitted[1]] == self.judge.labels).all())

    @cached_property
    def only_slips(self) -> bool:
        """Whether its mistakes are few, and spread evenly over the leaves. A missing cue's would gather, or
        lie in small leaves.
        """
        if self.mistakes > _MAX_SLIPS * len(self.wrong):
            return False
        leaves, table = self.fitted[1], tables(len(self.wrong), 2)
        sizes = np.log(np.bincount(leaves)[leaves])
        if (sizes.mean() - sizes[self.wrong]).sum() > 2.5 * sizes.std() * np.sqrt(self.mistakes):
            return False
        counts = np.bincount(2 * leaves + self.wrong, minlength=2 * (leaves.max() + 1)).astype(np.int32)
        together = counts.reshape(-1, 2).sum(axis=0, dtype=np.int32)
        return code_length(together, 1, 2, table) < code_length(counts, len(counts) // 2, 2, table) + _MARGIN

    @cached_property
    def confused(self) -> list[tuple[int, int]]:
        """Pairs of labels by how much loss lies in the leaves that they share, or in leaves side by side."""
        judge, (tree, leaves) = self.judge, self.fitted
        twins = (leaves + 1) // 2
        loss, held = np.zeros((2, len(tree.columns) // 2 + 1, judge.names))
        np.add.at(loss, (twins, judge.labels), self.losses)
        np.add.at(held, (twins, judge.labels), 1)
        shared = loss.T @ (held / np.maximum(held.sum(axis=1, keepdims=True), 1))
        shared = np.triu(shared + shared.T, 1)
        order = np.argsort(-shared, axis=None, kind="stable")[:8]
        return [divmod(int(at), judge.names) for at in order if shared.flat[at] > 0]

    def beats(self, other: Verdict) -> bool:
        """Whether it is better by more than its cues cost, and by more than noise."""
        margin = _MARGIN * (1 + (self.uses_actions > other.uses_actions))
        return self.price + margin < other.price and (
            self.settled or sureness(other.losses - self.losses) > SURE
        )


def sureness(gains: np.ndarray) -> float:
    """A sum of paired gains in standard errors. Neighbouring steps go together, so blocks are summed."""
    blocks = np.add.reduceat(gains, np.arange(0, len(gains), np.clip(len(gains) // 30, 1, _BLOCK)))
    # The spread is taken about 0, since a few blocks can agree with one another by luck.
    return float(blocks.sum() / (np.sqrt((blocks**2).sum()) + 1e-9))


def _differing(sample: Sample, cues: list[Cue]) -> list[Cue]:
    """Without the extremes that repeat another signal, as they do in a set that holds one object at most."""
    firsts: dict[object, Cue] = {}
    for cue in cues:
        key = hash(sample.signal(cue).tobytes())
        firsts.setdefault(cue if key in firsts and cue.operator not in ("least", "most") else key, cue)
    return list(firsts.values()) or [NEVER]


class Judge:
    """Gives verdicts on the rows of a sample, and keeps count of the search's `work`."""

    def __init__(self, sample: Sample, random: np.random.Generator) -> None:
        self.sample, self.present = sample, _differing(sample, inputs.present(sample.schema))
        most = _MAX_CELLS // (min(len(self.present), _MAX_PRESENT) + 4)
        eligible = sample.counted
        if sample.by_run:
            signals = [sample.signal(cue) for cue in self.present[:_MAX_PRESENT]]
            fresh = eligible & ~loops.repeats(signals, sample.labels, sample.starts)
            eligible = np.where(np.isin(sample.labels, sample.labels[fresh]), fresh, eligible)
        self.rows = keeping_rare(sample.labels, eligible, most, random)
        distinct, self.labels = np.unique(sample.labels[self.rows], return_inverse=True)
        self.names, self.work = len(distinct), 0.0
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
            self.work += _VERDICT_WORK * (len(self.present) + len(cues) + 4)
            self._verdicts[cues] = self._validate(cues)
        return self._verdicts[cues]

    def grower(self, columns: Sequence[Cue]) -> Grower:
        return Grower([self.column(cue) for cue in columns], self.labels, self.names, self._table)

    def _column(self, cue: Cue) -> Sorted:
        return Sorted.of(self.sample.signal(cue)[self.rows], self.sample.circuit.is_nominal(cue))

    def _validate(self, cues: tuple[Cue, ...]) -> Verdict:
        grower = self.grower((*self.present, *cues))
        right, wrong = np.empty(len(self.rows)), np.empty(len(self.rows), bool)
        for held in self.held:
            tree, chances = grower.grow(~held)
            leaves, labels = tree.leaves(grower.values)[held], self.labels[held]
            right[held] = chances[leaves, labels]
            wrong[held] = chances.argmax(axis=1)[leaves] != labels
        losses = -np.log(right + (1 - right) * _SURPRISE)
        return Verdict(self, cues, losses.astype(np.float32), wrong)

    def _most_telling(self, cues: list[Cue]) -> list[Cue]:
        """Of very many features, those that a tree uses, then those that the next tree uses instead."""
        kept: list[Cue] = []
        while len(kept) < _MAX_PRESENT and cues:
            tree, _ = self.grower(cues).grow(np.ones(len(self.rows), bool))
            taken = [cues[f] for f in tree.used()] or cues[:_MAX_PRESENT]
            kept, cues = kept + taken, [cue for cue in cues if cue not in taken]
        return kept[:_MAX_PRESENT]
