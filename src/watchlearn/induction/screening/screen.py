"""A cheap score for thousands of cues: how well each tells apart the steps that the model so far confuses."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from watchlearn.induction.budget import Budget
from watchlearn.induction.sample import Sample
from watchlearn.induction.screening import gains
from watchlearn.induction.screening.families import Family
from watchlearn.models.likelihood import code_length, log_tables
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import logic
from watchlearn.programs.signals import Signals

_BLOCK = 32  # cues that are scored in one call of the kernel
_SPLITS = 3  # of one cell's labels into the commonest that is left and the rest
_FIRST_SHARE = 0.3  # of the steps and of the rows, on which all cues are tried first
_LARGER = 6  # times the usual rows
_LEAST_ERRORS = 12  # among those rows
_SHORTLIST = 12  # cues of a family that are then tried on all, or one in so many if that is more
_CUE_WORK = 4
_STEP_WORK = 0.002
_MEMBER_WORK = 0.012


class Residual(NamedTuple):
    """What a model leaves unexplained: steps of a sample, in cells within which it cannot tell them apart."""

    steps: np.ndarray
    cells: np.ndarray
    labels: np.ndarray

    def where(self, places: np.ndarray) -> Residual:
        return Residual(*(each[places] for each in self))

    def surprises(self) -> np.ndarray:
        """For each step, the share of its cell that has another label."""
        cells = _numbered(self.cells)
        alike = _crossed(cells, self.labels)
        return 1 - np.bincount(alike)[alike] / np.bincount(cells)[cells]


class Screen:
    """Scores cues by the nats that they save within the cells of a residual.

    A cue that matters only together with another column saves nothing there. So each list of `dividers`, cues
    with few values, gives one more partition, in which those divide the cells further.

    Args:
        starts: those of the stretches that hold the residual's steps, if they are not all.
        size: multiplies the usual number of rows.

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
        starts: np.ndarray | None = None,
        size: float = 1,
    ) -> None:
        self._sample = sample
        self._residual = residual
        self._dividers = dividers
        self._budget = budget
        self._random = random
        self._starts = sample.starts if starts is None else starts
        seen = residual.where(_contested(residual, int(size * sample.settings.screened_rows), random))
        self.steps = seen.steps
        self.companions: list[list[Cue]] = [[]]
        if not self:
            return
        # A candidate starts afresh in a stretch from mid-run, so its values compare only within that stretch.
        stretches = sample.stretches[self.steps]
        cells = _crossed(seen.cells, np.where(sample.is_resumed[stretches], stretches, -1))
        partitions = [cells]
        for cues in dividers:
            finer, used = self._divided(cells, cues)
            if used:
                partitions.append(finer)
                self.companions.append(used)
        self._cells, self._members = _in_two_labels(partitions, _numbered(seen.labels))
        self._tables = log_tables(len(self.steps), 2).astype(np.float32)
        # Before a run's first step, a signal is read in a spare place at its end, which is missing.
        earlier = np.where(np.isin(self.steps, sample.starts), len(sample), self.steps - 1)
        self._places = np.array([self.steps, earlier], np.uint32)
        self._block = np.empty((_BLOCK, len(sample) + 1))
        self._block[:, -1] = np.nan
        self._outs = list(self._block[:, :-1])
        self._scratch = (
            np.empty(len(self.steps), np.float32),
            np.zeros((2, len(self.steps) + gains.BINS), np.uint32),
        )

    def __bool__(self) -> bool:
        return len(self.steps) > 0

    def best_gains(self, family: Family, costs: np.ndarray, n_partitions: int | None = None) -> np.ndarray:
        """The same as `gains`, with 0 for the cues that a part of the steps shows to be hopeless.

        Args:
            costs: of the cues. One that is infinite is not tried.
        """
        picks = np.flatnonzero(costs < np.inf)
        if len(picks) > _SHORTLIST and (first := self.first):
            hopes = (
                first.gains(family, n_partitions, picks)[picks].max(axis=(1, 2)) / _FIRST_SHARE - costs[picks]
            )
            picks = np.sort(
                picks[np.argsort(-hopes, kind="stable")[: max(_SHORTLIST, len(picks) // _SHORTLIST)]]
            )
        return self.gains(family, n_partitions, picks)

    def gains(
        self, family: Family, n_partitions: int | None = None, picks: np.ndarray | None = None
    ) -> np.ndarray:
        """The nats saved, as (cues, a delay of 0 or 1 steps, the first so many partitions)."""
        picks = np.arange(len(family)) if picks is None else picks
        n_partitions = len(self.companions[:n_partitions])
        cells = self._cells[self._cells[:, 0] < n_partitions]
        steps_work = _STEP_WORK * (self._starts[-1] - self._starts[0])
        members_work = _MEMBER_WORK * (len(self.steps) + cells[:, 1].max(initial=0))
        self._budget.spend(len(picks) * (_CUE_WORK + family.work + steps_work + members_work))
        how, present = gains.AS_IS, self._tables[0].astype(np.float64)
        if family.comparison:
            how = gains.EQUAL if family.comparison.operator is logic.same else gains.SUBTRACTED
            present = self._sample.signals[family.comparison.present][self.steps]
        found = np.zeros((len(picks), 2, n_partitions))
        writing = family.write(self._sample.signals, picks, self._starts, cycle(self._outs))
        arguments = (
            self._block,
            self._places,
            how,
            present,
            cells,
            self._members,
            self._tables,
            *self._scratch,
        )
        for first in range(0, len(picks), _BLOCK):
            list(islice(writing, _BLOCK))
            gains.add_gains(*arguments, found[first : first + _BLOCK])
        of_all = np.zeros((len(family), 2, n_partitions))
        of_all[picks] = found
        return of_all

    def gains_at(self, values: np.ndarray, present: Cue | None = None) -> np.ndarray:
        """The same for some values of (steps, cues), whose steps are those of its own `signals`.

        With a present value, the delays are followed by the same two for that value less each cue.
        """
        places = self._places.ravel().astype(np.intp) - self._starts[0]
        seen = np.ascontiguousarray(values.take(places, axis=0, mode="clip").T)
        seen[:, self._places.ravel() == len(self._sample)] = np.nan
        ways = [(gains.AS_IS, seen[0])]
        ways += [(gains.SUBTRACTED, self._sample.signals[present][self.steps])] if present else []
        self._budget.spend(len(ways) * len(seen) * _MEMBER_WORK * (len(self.steps) + len(self._members)))
        found = np.zeros((len(ways), len(seen), 2, len(self.companions)))
        own = np.arange(len(places), dtype=np.uint32).reshape(2, -1)
        for way, out in zip(ways, found, strict=True):
            gains.add_gains(seen, own, *way, self._cells, self._members, self._tables, *self._scratch, out)
        return np.hstack(list(found))

    def own_part(self, signal: np.ndarray) -> np.ndarray:
        """A signal of the whole sample, at the steps of its own `signals`."""
        return signal[self._starts[0] : self._starts[-1]]

    @cached_property
    def signals(self) -> Signals:
        """Any cue's signal over the stretches that it looks at, which are numbered from their first step."""
        whole = self._sample.signals
        if self._starts[-1] - self._starts[0] == len(whole):
            return whole
        return Signals(
            whole.meanings,
            self._starts - self._starts[0],
            lambda cue: self.own_part(whole[cue]) if cue.operator.source else None,
        )

    @cached_property
    def larger(self) -> Screen:
        """A screen with enough rows to tell constants apart that differ at only a few."""
        return Screen(self._sample, self._residual, [], self._budget, self._random, size=_LARGER)

    @cached_property
    def most_gain(self) -> float:
        """What a cue would save in the first partition if it told every label."""
        cells = self._cells[self._cells[:, 0] == 0]
        own = np.repeat(np.arange(len(cells)), np.diff(cells[:, 1], prepend=0))
        return code_length(own, (self._members[: len(own), 1] > 1).astype(np.intp), 2)

    @cached_property
    def first(self) -> Screen | None:
        """A screen on the consecutive stretches with the most errors; None if those have too few."""
        starts = self._sample.starts
        residual = self._residual
        errors = np.sort(residual.steps[residual.surprises() >= 0.5])
        stops = np.minimum(starts[:-1] + int(_FIRST_SHARE * starts[-1]), starts[-1])
        counts = errors.searchsorted(stops) - errors.searchsorted(starts[:-1])
        if counts.max() < _LEAST_ERRORS:
            return None
        first, stop = starts[counts.argmax()], stops[counts.argmax()]
        part = residual.where((residual.steps >= first) & (residual.steps < stop))
        own = np.append(starts[(starts >= first) & (starts < stop)], stop)
        return Screen(self._sample, part, self._dividers, self._budget, self._random, own, _FIRST_SHARE)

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
    surprises = residual.surprises()
    rows = np.flatnonzero(surprises)
    return np.sort(rows[np.argsort(random.random(len(rows)) / surprises[rows])[:most]])


def _in_two_labels(partitions: Sequence[np.ndarray], labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells and the members that the kernel takes, from a cell for each row in each partition.

    A cell is taken as its commonest label against the rest, then as the next against what is left, and so on.
    """
    cells, members = [], []
    for place, own in enumerate(partitions):
        ranks = _ranks_within(own, labels)
        order = np.argsort(own, kind="stable")
        for rank in range(_SPLITS):
            rows = order[(ranks[order] >= rank) & (np.bincount(own, ranks > rank) > min(rank, 1))[own[order]]]
            sizes = np.bincount(own[rows])
            cells += [(place, size) for size in sizes[sizes > 0].tolist()]
            members.append(np.column_stack([rows, np.where(ranks[rows] == rank, gains.FIRST_LABEL, 1)]))
    table = np.array(cells, np.uint32).reshape(-1, 2)
    table[:, 1] = table[:, 1].cumsum()
    return table, np.concatenate(members).astype(np.uint32)


def _ranks_within(cells: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Labels numbered within each cell, the commonest first."""
    width = labels.max() + 1
    counts = np.bincount(cells * width + labels, minlength=(cells.max() + 1) * width).reshape(-1, width)
    return np.argsort(np.argsort(-counts, axis=1, kind="stable"), axis=1)[cells, labels]
