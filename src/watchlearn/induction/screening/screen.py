"""A cheap score for thousands of cues: how well each tells apart the steps that the model so far confuses."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from watchlearn.induction.budget import Budget
from watchlearn.induction.sample import Sample
from watchlearn.induction.screening.families import Family, Listed
from watchlearn.induction.screening.gains import MOST_LABELS, Partitions, gains_of
from watchlearn.models.likelihood import log_tables
from watchlearn.programs.cue import Cue
from watchlearn.programs.signals import compute_stateless
from watchlearn.runs.columns import offsets_of

_BLOCK = 128  # cues that are scored in one call of the kernel
# The work of one cue, in shares of a screened cue.
_SIGNAL_WORK, _BINNING_WORK, _PARTITION_WORK, _LISTED_WORK = 0.3, 0.3, 0.2, 2.0


class Residual(NamedTuple):
    """What a model leaves unexplained: steps of a sample, in cells within which it cannot tell them apart."""

    steps: np.ndarray
    cells: np.ndarray
    labels: np.ndarray


class Screen:
    """Scores cues by the nats that they save within the cells of a residual.

    A cue that matters only together with another column saves nothing there. So each list of `dividers`, cues
    with few values, gives one more partition, in which those divide the cells further.

    Attributes:
        steps: the steps that it looks at. It is false if there are none.
        companions: for each partition, the cues that divide its cells.
    """

    def __init__(
        self,
        sample: Sample,
        residual: Residual,
        dividers: Sequence[Sequence[Cue]],
        budget: Budget,
        random: np.random.Generator,
    ) -> None:
        self._sample = sample
        self._budget = budget
        rows = _contested(residual, sample.settings.screened_rows, random)
        self.steps = residual.steps[rows]
        self.companions: list[list[Cue]] = [[]]
        if not len(rows):
            return
        # A candidate starts afresh in a stretch from mid-run, so its values compare only within that stretch.
        stretches = sample.stretches[self.steps]
        cells = _crossed(residual.cells[rows], np.where(sample.is_resumed[stretches], stretches, -1))
        partitions = [cells]
        for cues in dividers:
            finer, used = self._divided(cells, cues)
            if used:
                partitions.append(finer)
                self.companions.append(used)
        self._partitions = _packed(partitions, residual.labels[rows])
        self._looked_at = np.concatenate([self.steps, self.steps - 1])
        self._before_starts = len(rows) + np.flatnonzero(np.isin(self.steps, sample.starts))

    def __bool__(self) -> bool:
        return len(self.steps) > 0

    def gains(self, family: Family, n_partitions: int | None = None) -> np.ndarray:
        """The nats saved, as (cues, a delay of 0 or 1 steps, the first so many partitions)."""
        n_partitions = len(self.companions[:n_partitions])
        self._budget.spend(len(family) * self._work(family, n_partitions))
        block = np.empty((min(_BLOCK, len(family)), len(self._looked_at)))
        gains = []
        for place, signal in enumerate(family.signals(self._sample.signals)):
            row = place % _BLOCK
            signal.take(self._looked_at, out=block[row], mode="clip")
            if row + 1 == _BLOCK or place + 1 == len(family):
                gains.append(self._block_gains(family, block[: row + 1], n_partitions))
        return np.concatenate(gains).reshape(len(family), 2, n_partitions)

    def _block_gains(self, family: Family, block: np.ndarray, n_partitions: int) -> np.ndarray:
        block[:, self._before_starts] = np.nan
        values = block.reshape(-1, len(self.steps))
        if family.comparison:
            present = np.tile(self._sample.signals[family.comparison.present][self.steps], len(values))
            values = compute_stateless(family.comparison.operator, present, values.ravel()).reshape(
                values.shape
            )
        return gains_of(values, self._partitions, n_partitions)

    def _work(self, family: Family, n_partitions: int) -> float:
        share = len(self.steps) / self._sample.settings.screened_rows
        work = _SIGNAL_WORK + share * (_BINNING_WORK + _PARTITION_WORK * n_partitions)
        return work + _LISTED_WORK if isinstance(family, Listed) else work

    def _divided(self, cells: np.ndarray, cues: Sequence[Cue]) -> tuple[np.ndarray, list[Cue]]:
        """The cells divided by each cue that leaves them large enough, and those cues."""
        used = []
        for cue in cues:
            finer = _crossed(cells, self._sample.signals[cue][self.steps])
            if cells.max() < finer.max() < len(cells) / self._sample.settings.least_cell:
                cells = finer
                used.append(cue)
        return cells, used


def _numbered(keys: np.ndarray) -> np.ndarray:
    return np.unique(keys, return_inverse=True)[1]


def _crossed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number from 0 for each combination of two keys."""
    return _numbered(_numbered(first) * len(first) + _numbered(second))


def _contested(residual: Residual, most: int, random: np.random.Generator) -> np.ndarray:
    """Rows whose cell holds other labels too. If there are many, the more surprising are likelier."""
    cells = _numbered(residual.cells)
    alike = _crossed(cells, residual.labels)
    surprise = 1 - np.bincount(alike)[alike] / np.bincount(cells)[cells]
    rows = np.flatnonzero(surprise)
    return np.sort(rows[np.argsort(random.random(len(rows)) / surprise[rows])[:most]])


def _packed(partitions: Sequence[np.ndarray], labels: np.ndarray) -> Partitions:
    """Partitions, each given as a cell for each row, as the kernel takes them."""
    labels = _numbered(labels)
    n_cells, sizes, members, ranks = [], [], [], []
    for cells in partitions:
        rank = _ranks_within(cells, labels)
        is_mixed = np.bincount(cells, rank) > 0
        order = np.argsort(cells, kind="stable")
        order = order[is_mixed[cells[order]]]
        n_cells.append(is_mixed.sum())
        sizes.append(np.bincount(cells)[is_mixed])
        members.append(order)
        ranks.append(rank[order])
    return Partitions(
        offsets_of(n_cells).astype(np.uint32),
        offsets_of(np.concatenate(sizes)).astype(np.uint32),
        np.concatenate(members).astype(np.uint32),
        np.concatenate(ranks).astype(np.uint32),
        log_tables(len(labels), min(labels.max() + 1, MOST_LABELS)),
    )


def _ranks_within(cells: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Labels numbered within each cell, the commonest first."""
    counts = np.zeros((cells.max() + 1, labels.max() + 1), np.int64)
    np.add.at(counts, (cells, labels), 1)
    ranks = np.argsort(np.argsort(-counts, axis=1, kind="stable"), axis=1)
    return np.minimum(ranks[cells, labels], MOST_LABELS - 1)
