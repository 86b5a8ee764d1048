"""Ordered rules while they are being learned, and their description length."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import cached_property, reduce

import numpy as np

from watchlearn.induction.objective import softened
from watchlearn.induction.rules.table import Clause, Result, RowSet, Table
from watchlearn.induction.slips import errors_look_random
from watchlearn.programs.costs import cost, parts_of
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators.logic import OPPOSITES

_NEAR = 0.03  # the share of the rows that count as near a bound
_MANY_READINGS = 24  # from which a feature is taken for a rounded quantity
_MORE_THAN_SLIPS = 1.5
_USUAL_LABELS = 7
_CLAUSE_WORK = 4


class DecisionList:
    """Clauses, of which the first that applies decides, and a label for where none does. It is immutable.

    Args:
        scale: on which its errors beyond slips are `softened`. At infinity, every error counts in full.

    Attributes:
        reaching: the rows to which no earlier clause applies: for each clause, and then for the default.
        wrong: the rows at which the list differs from the expert.
        tests, values: its distinct tests in order, and the features and cues that it tests or gives.
        unexplained: the nats of its errors, beyond those of the slips.
        own_length: the nats that it takes to state it. A test or a cue that recurs is spelled out once.
        length: with the nats of its errors. This is what the search minimises.
    """

    def __init__(
        self, table: Table, clauses: Iterable[Clause], default: int, scale: float = math.inf
    ) -> None:
        self.table = table
        self.clauses = tuple(clauses)
        self.default = default
        self.scale = scale
        left = table.everywhere
        self.reaching = [left]
        self.wrong = 0
        for clause in self.clauses:
            self.wrong |= left & clause.wrong
            left &= ~clause.applies
            self.reaching.append(left)
        self.wrong |= left & ~table.labelled[default]
        self.tests = list(dict.fromkeys(test for clause in self.clauses for test in clause.tests))
        self.values = frozenset(value for clause in self.clauses for value in clause.values)
        self.own_length = sum(clause.cost for clause in self.clauses) + table.values_cost(self.values)
        self.own_length += sum(table.test(test).cost for test in self.tests)
        errors = table.error_length(self.wrong)
        self.unexplained = max(errors - table.slips_length, 0)
        errors += softened(self.unexplained, scale) - self.unexplained
        self.length = round(self.own_length + errors, 6)  # so that the order of a sum decides no tie
        table.budget.spend(_CLAUSE_WORK * (len(self.clauses) + 4))

    @property
    def errors(self) -> int:
        return self.wrong.bit_count()

    @property
    def excess(self) -> float:
        """Its errors beyond those that the known slips account for."""
        return max(self.errors - self.table.slip_rate * self.table.size, 0)

    @property
    def has_bursts(self) -> bool:
        """Whether its errors mostly come several in a row, as an operator's overrides do."""
        return self.errors >= self.table.settings.least_burst * max(self.table.count_bursts(self.wrong), 1)

    @cached_property
    def is_solved(self) -> bool:
        """Whether it leaves nothing to explain but slips, or ties."""
        if not self.wrong or self.errs_only_at_ties:
            return True
        table = self.table
        if self._misses_a_label():
            return False
        if table.slip_rate and self.errors > _MORE_THAN_SLIPS * (table.slip_rate * table.size + 10):
            return False
        groupings = (each() for each in (self.cells, self._is_near_a_bound))
        return all(errors_look_random(each, table.flags(self.wrong), table.settings) for each in groupings)

    @cached_property
    def n_weak_parts(self) -> int:
        """The number of its clauses and tests that are needed on only a few occasions.

        Such parts are the mark of a list that only imitates the expert's. By Good and Turing's estimate, more
        of them will be needed in new runs.
        """
        occasions = (self.table.count_bursts(each.wrong & ~self.wrong) for each in self.without_one_part())
        least = self.table.settings.least_support
        return sum(each < least for each in occasions) + self.errors * self.has_few_errors

    @property
    def has_few_errors(self) -> bool:
        """Whether its errors are too few to show a pattern, and are no ties."""
        return self.errors < 2 * self.table.settings.least_support and not self.errs_only_at_ties

    @property
    def expected_length(self) -> float:
        """Its length with one more error for each weak part, as it would likely make on a second such log."""
        return self.length + self.table.settings.error_nats * self.n_weak_parts

    @property
    def relative_length(self) -> float:
        """Its own length, in proportion where there are many labels, since each needs a clause."""
        return self.own_length / max(len(self.table.labelled) / _USUAL_LABELS, 1)

    @property
    def is_short(self) -> bool:
        return self.relative_length < self.table.settings.short_length

    @property
    def is_settled(self) -> bool:
        """Whether it is solved, and has no weak part."""
        return self.is_solved and not self.n_weak_parts

    @property
    def results(self) -> set[Result]:
        return {clause.result for clause in self.clauses}

    @property
    def cues(self) -> list[Cue]:
        """Its values that are no plain features, the longest first."""
        cues = (value for value in self.values if value.inputs or value.form or value.remembers)
        return sorted(cues, key=lambda cue: (-cost(cue), repr(cue)))

    @property
    def features(self) -> frozenset[Cue]:
        """The values of the observation that it reads, directly or in its cues."""
        return parts_of(self.values).intersection(self.table.rows.observed)

    def wrong_if(self, test: Cue, holds: RowSet) -> RowSet:
        """The rows at which it would be wrong if one of its tests held at some others."""
        table = self.table
        wrong = self._wrong_from[-1]
        for clause in reversed(self.clauses):
            applies = clause.without(test).applies & holds if test in clause.tests else clause.applies
            wrong = (applies & ~table.right(clause.result)) | (wrong & ~applies)
        return wrong

    def covered(self, place: int) -> RowSet:
        """The rows that one clause decides, or the default at the place after the last."""
        if place == len(self.clauses):
            return self.reaching[place]
        return self.reaching[place] ^ self.reaching[place + 1]

    def contested(self, place: int, ignored: Iterable[Cue] = ()) -> tuple[RowSet, RowSet]:
        """Where a clause ought to apply and where not, among the rows that pass all but its ignored tests.

        Rows at which the later clauses give the same answer, or another wrong one, are in neither set.
        """
        table = self.table
        clause = self.clauses[place]
        rows = table.where(
            set(clause.tests).difference(ignored), self.reaching[place] & table.defined(clause.result)
        )
        right = table.right(clause.result)
        wrong_later = self._wrong_from[place + 1]
        return rows & right & wrong_later, rows & ~(right | wrong_later)

    def cells(self) -> np.ndarray:
        """A number for each row, which those share that get the same answer from the same clause."""
        table = self.table
        cells = np.zeros(table.size, np.int64)
        for place, result in enumerate([*(clause.result for clause in self.clauses), self.default]):
            rows = table.places(self.covered(place))
            cells[rows] = place * len(table.sample.target.values) + table.codes(result)[rows]
        return cells

    def slots(self) -> Iterator[tuple[int, Cue]]:
        """Each test, with the place of its clause."""
        return ((place, test) for place, clause in enumerate(self.clauses) for test in clause.tests)

    def with_clauses(self, clauses: Iterable[Clause], default: int | None = None) -> DecisionList:
        return DecisionList(self.table, clauses, self.default if default is None else default, self.scale)

    def replacing(self, place: int, clause: Clause | None) -> DecisionList:
        """The list with one clause replaced by another, or by none."""
        return self.with_clauses(filter(None, (*self.clauses[:place], clause, *self.clauses[place + 1 :])))

    def inserting(self, place: int, clause: Clause) -> DecisionList:
        return self.with_clauses((*self.clauses[:place], clause, *self.clauses[place:]))

    def with_part(self, old: Cue, new: Cue) -> DecisionList:
        """The list with one cue in place of another, anywhere within its tests."""
        return reduce(lambda rules, test: rules.with_test(test, test.replaced(old, new)), self.tests, self)

    def with_test(self, old: Cue, new: Cue) -> DecisionList:
        """The list with one test in place of another, wherever that stands."""
        return self.with_clauses(
            each.with_test(old, new) if old in each.tests else each for each in self.clauses
        )

    def without_one_part(self) -> Iterator[DecisionList]:
        """The list without one clause, or without one test of a clause, in every way."""
        for place, clause in enumerate(self.clauses):
            yield from (self.replacing(place, each) for each in (None, *map(clause.without, clause.tests)))

    def without_value(self, value: Cue) -> DecisionList:
        """The list without the clauses that read a value."""
        return self.with_clauses(clause for clause in self.clauses if value not in clause.values)

    def without_result(self, result: Result) -> DecisionList:
        return self.with_clauses(clause for clause in self.clauses if clause.result != result)

    def emptied(self) -> DecisionList:
        """The list that always gives the commonest label."""
        return self.with_clauses([], self.table.commonest(self.table.everywhere)[0])

    def on_scale(self, scale: float) -> DecisionList:
        return DecisionList(self.table, self.clauses, self.default, scale)

    def on_table(self, table: Table) -> DecisionList:
        clauses = (table.clause(each.result, each.tests) for each in self.clauses)
        return DecisionList(table, clauses, self.default, self.scale)

    @cached_property
    def errs_only_at_ties(self) -> bool:
        """Whether it has at most one cue, and errs only at one reading beside each bound.

        The expert saw more digits than the log has, so it went both ways at that reading.
        """
        if len(self.cues) > 1:
            return False
        table = self.table
        left = table.flags(self.wrong)
        for test in self.tests:
            if test.operator in OPPOSITES and len(levels := table.levels(test.inputs[0])) > _MANY_READINGS:
                signal = table.rows.signal(test.inputs[0])
                nearest = levels[np.argsort(np.abs(levels - test.constants[0]))[:3]]
                left &= signal != max(nearest, key=lambda level: np.count_nonzero(signal[left] == level))
        return not left.any()

    def _misses_a_label(self) -> bool:
        """Whether it never foresees that the expert turns to some label, though that is no rare slip.

        A rare alarm looks random until its cause is found, and so do the changes of an action that lasts.
        """
        table = self.table
        done = table.sample.done[table.rows.steps]
        for label, rows in zip(table.rows.classes, table.labelled, strict=True):
            meant = table.rows_of(done == label)
            turns = rows & meant & table.continuing & ~(meant << 1)
            is_often = table.beyond_slips(turns, table.everywhere ^ rows) >= 2 * table.settings.least_support
            if is_often and not turns & ~self.wrong:
                return True
        return False

    def _is_near_a_bound(self) -> np.ndarray:
        """1 at the rows nearest to some bound on a quantity, where a nearly right formula errs."""
        is_near = np.zeros(self.table.size, np.int64)
        for test in self.tests:
            if test.operator in OPPOSITES and len(self.table.levels(test.inputs[0])) > 1 / _NEAR:
                apart = np.abs(self.table.rows.signal(test.inputs[0]) - test.constants[0])
                is_near[np.argsort(apart)[: int(_NEAR * self.table.size)]] = 1
        return is_near

    @cached_property
    def _wrong_from(self) -> list[RowSet]:
        """For each place, the rows at which the list would be wrong if it began there."""
        wrong = [self.table.everywhere ^ self.table.labelled[self.default]]
        for clause in reversed(self.clauses):
            wrong.append(clause.wrong | (wrong[-1] & ~clause.applies))
        return wrong[::-1]


def shortest(lists: Iterable[DecisionList]) -> DecisionList:
    return min(lists, key=lambda each: each.length)
