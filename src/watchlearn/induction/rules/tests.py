"""Tests of some columns, found by the rows that they are to tell apart, and written with round bounds."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from copy import copy
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from watchlearn.induction.rounding import roundest_between
from watchlearn.induction.rules import splits
from watchlearn.induction.rules.table import Rows, Table
from watchlearn.programs.costs import cost, parts_of
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import logic, machines, timers
from watchlearn.programs.operators.history import START
from watchlearn.programs.operators.logic import negation
from watchlearn.runs.columns import offsets_of

_KIND_COSTS = np.array([2.4, 2.4, 1.0, 1.5, 4.0])  # roughly, by the kinds in `splits`
_MOST_AMONG = 12  # values in a set
_VALUES_PER_WORK = 25_000  # that the kernel counts
_CALL_WORK = 3


class Price(NamedTuple):
    """What a test's cost is weighed against."""

    known: frozenset[Cue]  # values that are paid for already
    error: float  # the nats of one error

    def with_values(self, values: frozenset[Cue]) -> Price:
        return Price(self.known | values, self.error)


class Columns:
    """The features and cues that rules may test, and the results that they may give besides labels."""

    def __init__(self, table: Table, cues: Iterable[Cue]) -> None:
        self.table = table
        self.cues = tuple(dict.fromkeys(cues))
        self.results = [cue for cue in self.cues if self._gives_labels(cue)]
        ranked = [table.ranked(cue) for cue in self.cues]
        sizes = np.array([len(each.levels) for each in ranked])
        is_nominal = np.array([table.sample.meanings.is_nominal(cue) for cue in self.cues])
        self._ranks = np.array([each.ranks for each in ranked])
        self._offsets = offsets_of(sizes + 1)
        self._is_ordered = ~is_nominal & (sizes > 2)
        self._is_key = is_nominal | (sizes <= 2 * table.settings.few_values)
        self._logs = np.log(np.maximum(np.arange(table.size + 1), 1))
        self._counts = np.empty((2, self._offsets[-1]), np.int64)
        self._is_barred = np.zeros(len(self.cues), bool)
        self._costs = lru_cache(64)(self._costs_beside)
        # Most of a list stays as it is from one change to the next, and so do the rows that its tests decide.
        self._splits = lru_cache(1 << 11)(self._splits_of)

    def without(self, cues: Collection[Cue]) -> Columns:
        fewer = copy(self)
        fewer._is_barred = self._is_barred | np.array([cue in cues for cue in self.cues])
        fewer.results = [cue for cue in self.results if cue not in cues]
        return fewer

    def best_tests(
        self, wanted: Rows, unwanted: Rows, penalty: float, price: Price, count: int = 1
    ) -> list[Cue]:
        """The events with the most merit for their cost, as `splits.best_splits` measures it."""
        if not wanted or not unwanted:
            return []
        found = self._splits(wanted, unwanted, float(penalty))
        nats = price.error / (self.table.settings.error_nats if penalty == splits.INFORMATION else 1)
        merits = nats * found[:, :, splits.MERIT] - self._costs(price.known)
        merits[self._is_barred] = -np.inf
        events = []
        for _ in range(count):
            column, kind = divmod(int(merits.argmax()), len(splits.KINDS))
            if merits[column, kind] == -np.inf:
                break
            merits[column, kind] = -np.inf
            if kind == splits.AMONG:
                events.append(self._among(self.cues[column], wanted, unwanted, penalty))
            else:
                events.append(self._event(self.cues[column], kind, *map(int, found[column, kind, 1:])))
        return events

    def _splits_of(self, wanted: Rows, unwanted: Rows, penalty: float) -> np.ndarray:
        places = self.table.places(wanted), self.table.places(unwanted)
        counted = len(self.cues) * sum(map(len, places)) + 2 * self._offsets[-1]
        self.table.budget.spend(_CALL_WORK + counted / _VALUES_PER_WORK)
        found = np.empty((len(self.cues), len(splits.KINDS), len(splits.FIELDS)), np.float32)
        arrays = self._ranks, self._offsets, self._is_ordered, self._is_key
        splits.best_splits(*arrays, *places, penalty, self._logs, self._counts, found)
        return found

    def _costs_beside(self, known: frozenset[Cue]) -> np.ndarray:
        parts = parts_of(known)
        costs = [0.0 if cue in known else cost(cue, parts) for cue in self.cues]
        return np.add.outer(costs, _KIND_COSTS)

    def _event(self, cue: Cue, kind: int, low: int, high: int, with_missing: int) -> Cue:
        if kind == splits.EQUAL:
            return self._equal(cue, low)
        if kind == splits.UNEQUAL:
            return self._unequal(cue, low)
        levels = self.table.ranked(cue).levels
        above = _above(cue, float(levels[low - 1]), float(levels[high - 1]), kind == splits.ABOVE)
        inside, outside = (above, negation(above)) if kind == splits.ABOVE else (negation(above), above)
        return logic.not_(outside) if with_missing else inside

    def _equal(self, cue: Cue, rank: int) -> Cue:
        if rank == 0:
            return START if cue is self.table.sample.target.previous else logic.missing(cue)
        code = self.table.ranked(cue).levels[rank - 1]
        if cue.is_event:
            return cue if code else logic.not_(cue)
        return logic.is_(cue, self.table.sample.meanings.feature(cue).decode(code))

    def _unequal(self, cue: Cue, rank: int) -> Cue:
        levels, ranks = self.table.ranked(cue)
        if rank and len(levels) == 2 and ranks.all():
            return self._equal(cue, 3 - rank)
        return negation(self._equal(cue, rank))

    def _among(self, cue: Cue, wanted: Rows, unwanted: Rows, penalty: float) -> Cue:
        """That a cue has one of the values with merit, or none of those without, whichever is shorter."""
        levels, ranks = self.table.ranked(cue)
        good, bad = (
            np.bincount(ranks[self.table.flags(rows)], minlength=len(levels) + 1)
            for rows in (wanted, unwanted)
        )
        has_merit = good > (penalty or good.sum() / bad.sum()) * bad
        inside = np.flatnonzero(has_merit)
        outside = np.flatnonzero(~has_merit & (bad > 0))
        listed = min(inside, outside, key=len)[:_MOST_AMONG]
        event = logic.any_of(self._equal(cue, rank) for rank in listed.tolist())
        return event if len(inside) <= len(outside) else negation(event)

    def _gives_labels(self, cue: Cue) -> bool:
        """Whether a cue's values are the output's own, as those of the previous action are."""
        target = self.table.sample.target
        meaning = self.table.sample.meanings.feature(cue)
        if not target.previous or cue.is_event or cue.operator is machines.pair:
            return False
        levels = self.table.ranked(cue).levels
        if meaning.kind != "category" and len(levels) > 2 * len(target.values):
            return False
        return sum(meaning.decode(level) in target.values for level in levels) > 1


def _above(cue: Cue, low: float, high: float, is_wanted: bool) -> Cue:
    """The event that a cue is above `low`, and so at least `high`, with the roundest bound between them."""
    # People count the steps after an event up to the last, and all else up to the first that is too many.
    leaning = -0.5 if cue.operator is timers.since else 0.5 * cue.remembers
    bound = roundest_between(low, high, leaning)
    # Where no row lies on the bound: a rule fires past a reading, and at a count or a time.
    is_strict = bound == low or (bound < high and is_wanted and not cue.remembers)
    return logic.above(cue, bound) if is_strict else logic.at_least(cue, bound)
