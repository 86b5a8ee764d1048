"""The tests that the kernel finds in a column: the rows at which each holds, and how it is written."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from watchlearn.induction.rounding import roundest_between
from watchlearn.induction.rules import splits
from watchlearn.induction.rules.columns import Column
from watchlearn.induction.rules.table import Table
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import logic, timers
from watchlearn.programs.operators.logic import negation


class Split(NamedTuple):
    """A test of one column, as one of the kinds in `splits`.

    Attributes:
        rank: the first above a threshold, or the one that is tested for. A set has a bit for each rank.
    """

    kind: int
    rank: int
    with_missing: bool

    def holds(self, column: Column) -> np.ndarray:
        """Whether it holds at each row."""
        ranks = column.ranks
        match self.kind:
            case splits.ABOVE:
                return (ranks >= self.rank) | (ranks == 0) if self.with_missing else ranks >= self.rank
            case splits.BELOW:
                return ranks < self.rank if self.with_missing else (ranks < self.rank) & (ranks > 0)
            case splits.AMONG:
                return (self.rank >> np.arange(len(column.levels) + 1) & 1 > 0)[ranks]
        return ranks == self.rank if self.kind == splits.EQUAL else ranks != self.rank

    def cost(self, column: Column) -> float:
        """Its nats, without those of its value and of its bound's digits."""
        bound, equal = column.test_costs
        if self.kind in (splits.ABOVE, splits.BELOW):
            return bound + self.with_missing * splits.NEGATION_COST
        listed, is_denied = self._listed(column)
        return (
            len(listed) * (equal + splits.JOINING_COST)
            - splits.JOINING_COST
            + is_denied * splits.NEGATION_COST
        )

    def event(self, table: Table, column: Column) -> Cue:
        if self.kind in (splits.ABOVE, splits.BELOW):
            low, high = column.levels[self.rank - 2 : self.rank].tolist()
            inside = bounded(column.cue, low, high, self.kind == splits.ABOVE)
            return logic.not_(negation(inside)) if self.with_missing else inside
        listed, is_denied = self._listed(column)
        event = logic.any_of(_equal(table, column, rank) for rank in listed)
        return negation(event) if is_denied else event

    def _listed(self, column: Column) -> tuple[list[int], bool]:
        """The ranks that it names, and whether it holds for all others instead."""
        if self.kind == splits.EQUAL:
            return [self.rank], False
        if self.kind == splits.UNEQUAL:
            is_flag = self.rank and len(column.levels) == 2 and not column.bins[0].any()
            return ([3 - self.rank], False) if is_flag else ([self.rank], True)
        seen = range(int(column.ranks.min() > 0), len(column.levels) + 1)
        inside = [rank for rank in seen if self.rank >> rank & 1]
        outside = [rank for rank in seen if rank not in inside]
        return (inside, False) if len(inside) <= len(outside) else (outside, True)


def bounded(cue: Cue, low: float, high: float, is_above: bool) -> Cue:
    """That a cue is at least `high`, or else at most `low`, with the roundest bound between the two."""
    # People count the steps after an event up to the last, and all else up to the first that is too many.
    leaning = -0.5 if cue.operator is timers.since else 0.5 * cue.remembers
    bound = roundest_between(low, high, leaning)
    # Where no row lies on the bound: a rule fires past a reading, and at a count or a time.
    is_strict = bound == low or (bound < high and is_above and not cue.remembers)
    above = logic.above(cue, bound) if is_strict else logic.at_least(cue, bound)
    return above if is_above else negation(above)


def _equal(table: Table, column: Column, rank: int) -> Cue:
    cue = column.cue
    if rank == 0:
        return logic.missing(cue)
    code = column.levels[rank - 1]
    if cue.is_event:
        return cue if code else logic.not_(cue)
    return logic.is_(cue, table.sample.meanings.feature(cue).decode(code))
