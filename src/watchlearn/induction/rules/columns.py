"""The values that rules may test, as the kernels take them."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from watchlearn.induction.rules.table import Table, compared_in
from watchlearn.programs.costs import cost, own_cost
from watchlearn.programs.cue import NUMBER, Cue
from watchlearn.programs.operators import logic, machines, timers
from watchlearn.runs.columns import offsets_of

_BINS = 12  # of a column with many values
_RANKING_WORK = 0.06  # for each row
_CALENDAR = (timers.time_of_day(), timers.weekday())


class Column(NamedTuple):
    """One value at the rows of a table.

    Attributes:
        levels: its distinct values, in order.
        ranks: each row's place among those, counted from 1; 0 where it is missing.
        bins: sets of rows that lie in the order of their ranks, as words. The first is for the rank 0.
        test_costs: the nats of a bound on it and of a test for one value, without the value's own.
    """

    cue: Cue
    levels: np.ndarray
    ranks: np.ndarray
    bins: np.ndarray
    is_ordered: bool
    is_key: bool
    is_count: bool
    test_costs: tuple[float, float]
    gives_labels: bool  # whether its values are the output's own, as those of the previous action are

    @classmethod
    def of(cls, table: Table, cue: Cue) -> Column:
        table.budget.spend(_RANKING_WORK * table.size)
        signal = table.rows.signal(cue)
        levels = table.levels(cue)
        ranks = np.where(np.isnan(signal), 0, levels.searchsorted(signal) + 1).astype(np.uint16)
        is_nominal = table.sample.meanings.is_nominal(cue)
        is_few = len(levels) <= 2 * table.settings.few_values
        firsts = np.arange(len(levels) + 1 if is_few else 0)
        if not (is_few or is_nominal):
            quantiles = np.bincount(ranks).cumsum().searchsorted(np.arange(1, _BINS) * table.size / _BINS)
            firsts = np.unique([0, 1, *quantiles + 1])
            firsts = firsts[firsts <= len(levels)]
        from_each = table.words_of(ranks >= firsts.astype(np.uint16)[:, None])
        bins = from_each ^ np.vstack([from_each[1:], 0 * from_each[:1]])
        costs = tuple(each.cost + table.choice_cost(each, cue) for each in (logic.above, logic.is_))
        return cls(
            cue,
            levels,
            ranks,
            bins,
            is_ordered=not is_nominal and len(levels) > 2,
            is_key=is_nominal or is_few,
            is_count=cue.remembers and not (is_nominal or is_few or (levels != np.floor(levels)).any()),
            test_costs=(0.0, 0.0) if cue.is_event else (costs[0], costs[1]),
            gives_labels=_gives_labels(table, cue, levels),
        )


class Stacked(NamedTuple):
    """Some columns as arrays. `splits.best_splits` and `lengths.Coded` say what each is."""

    ranks: np.ndarray
    bins: np.ndarray
    columns: np.ndarray
    test_costs: np.ndarray
    parts: np.ndarray
    first_parts: np.ndarray


class Columns:
    """The features and cues that rules may test, and that they may give as results.

    Attributes:
        columns: one for each, in the order of their arrival. Of two equal tests, the first is taken.
        barred: those that may stay in a list, but that no new test may read.
    """

    def __init__(self, table: Table, columns: Iterable[Column] = (), barred: Collection[Cue] = ()) -> None:
        self.table = table
        self.columns = {each.cue: each for each in columns}
        self.barred = frozenset(barred)

    @classmethod
    def of(cls, table: Table, cues: Iterable[Cue]) -> Columns:
        return cls(table).with_cues(cues)

    @property
    def cues(self) -> list[Cue]:
        return [cue for cue in self.columns if cue not in self.barred]

    def with_cues(self, cues: Iterable[Cue]) -> Columns:
        """The same with some more. In place of a comparison, its value is added."""
        new = [cue for cue in dict.fromkeys(map(compared_in, cues)) if cue not in self.columns]
        new = [cue for cue in new if self.table.settings.remembers or not cue.remembers]
        added = (Column.of(self.table, cue) for cue in new)
        return Columns(self.table, [*self.columns.values(), *added], self.barred) if new else self

    def only(self, cues: Collection[Cue]) -> Columns:
        return Columns(self.table, (each for each in self.columns.values() if each.cue in cues), self.barred)

    def without(self, cues: Collection[Cue]) -> Columns:
        """The same, with some barred."""
        return Columns(self.table, self.columns.values(), self.barred.union(cues)) if cues else self

    def on_table(self, table: Table) -> Columns:
        """The same cues at the same rows, which may have another past."""
        if table is self.table:
            return self
        own = (Column.of(table, cue) if cue.uses_actions else each for cue, each in self.columns.items())
        return Columns(table, own, self.barred)

    @cached_property
    def stacked(self) -> Stacked:
        columns = self.columns.values()
        first_bins = offsets_of([len(each.bins) for each in columns])
        facts = [
            (first, len(each.bins), len(each.levels) + 1, each.is_ordered, each.is_key, each.is_count)
            for first, each in zip(first_bins, columns, strict=False)
        ]
        numbers: dict[Cue, int] = {}
        parts = [_parts(cue, self.table.value_nats(cue)) for cue in self.columns]
        return Stacked(
            np.array([each.ranks for each in columns]),
            np.concatenate([each.bins for each in columns]),
            np.array(facts, np.int64),
            np.array([each.test_costs for each in columns]),
            np.array(
                [(numbers.setdefault(part, len(numbers)), *rest) for own in parts for part, *rest in own],
                float,
            ),
            offsets_of([len(own) for own in parts]),
        )


@lru_cache(1 << 12)
def _parts(cue: Cue, surcharge: float) -> list[tuple[Cue, int, float, float]]:
    """A cue's parts, outermost first, each with its size, its own cost and that of naming it again."""
    inner = [part for each in cue.operands for part in _parts(each, 0.0)]
    return [(cue, 1 + len(inner), own_cost(cue) + surcharge, cost(cue, frozenset([cue])) + surcharge), *inner]


def _gives_labels(table: Table, cue: Cue, levels: np.ndarray) -> bool:
    """Whether a cue has the output's type. A count or a date does not, though some numbers agree."""
    target = table.sample.target
    meaning = table.sample.meanings.feature(cue)
    if not target.previous or cue.is_event or cue.operator is machines.pair:
        return False
    if meaning.kind != "category":
        if cue.origin in _CALENDAR or len(levels) > 2 * len(target.values):
            return False
        if meaning is NUMBER and not all(meaning.decode(level) in target.values for level in levels):
            return False
    return sum(meaning.decode(level) in target.values for level in levels) > 1
