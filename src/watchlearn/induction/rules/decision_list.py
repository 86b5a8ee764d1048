"""Ordered rules while they are being learned, and their description length."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from watchlearn.induction.rules.table import Clause, Rows, Table
from watchlearn.induction.selection.cross_validation import errors_look_random
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators.logic import OPPOSITES

_NEAR = 0.03  # the share of the rows that count as near a bound
_WORK_PER_CLAUSE = 0.1
_WORK_PER_CHANGE = 0.25


class DecisionList:
    """Clauses, of which the first that applies decides, and a label for where none does. It is immutable.

    Args:
        scale: the nats of errors, besides slips, past which they count by their logarithm. A list is then
            worth lengthening only to mend a share of its errors. At infinity, every error counts in full.

    Attributes:
        reaching: the rows to which no earlier clause applies: for each clause, and then for the default.
        wrong: the rows at which the list differs from the expert.
        values: the features and cues that it tests or gives.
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
        self._test_uses = Counter([test for clause in self.clauses for test in clause.tests])
        self._value_uses = Counter([value for clause in self.clauses for value in clause.values])
        self.values = frozenset(self._value_uses)
        self._rules_length = sum([clause.cost for clause in self.clauses])
        self._rules_length += sum([table.test(test).cost for test in self._test_uses])
        self.own_length = self._rules_length + table.values_cost(self.values)
        self.length = self._with_errors(self.own_length, self.wrong)
        table.budget.spend(_WORK_PER_CLAUSE * (len(self.clauses) + 4))

    @property
    def errors(self) -> int:
        return self.wrong.bit_count()

    @property
    def has_bursts(self) -> bool:
        """Whether its errors mostly come several in a row, as an operator's overrides do."""
        return self.table.burst_length(self.wrong) >= self.table.settings.least_burst

    @cached_property
    def error_nats(self) -> float:
        """About how much one more error would add to its length."""
        excess = max(self.table.error_length(self.wrong) - self.table.slips_length, 0)
        return self.table.settings.error_nats / (1 + excess / self.scale)

    @cached_property
    def is_solved(self) -> bool:
        """Whether it leaves nothing to explain but slips."""
        if not self.wrong:
            return True
        table = self.table
        groupings = (each() for each in (self.cells, self._is_near_a_bound))
        return all(errors_look_random(each, table.flags(self.wrong), table.settings) for each in groupings)

    @property
    def tests(self) -> list[Cue]:
        """Its distinct tests, in order."""
        return list(self._test_uses)

    def length_with(self, place: int, clause: Clause | None, is_new: bool = False) -> float:
        """The length that it would have with one clause replaced, taken out or, if `is_new`, put in.

        It takes constant time, and the search spends most of its own here.
        """
        table = self.table
        table.budget.spend(_WORK_PER_CHANGE)
        old = table.no_clause if is_new else self.clauses[place]
        new = clause or table.no_clause
        length = self._rules_length + new.cost - old.cost
        for test in old.tests:
            if self._test_uses[test] == 1 and test not in new.tests:
                length -= table.test(test).cost
        for test in new.tests:
            if test not in self._test_uses:
                length += table.test(test).cost
        values = self.values
        if new.values != old.values:
            values = (
                values.difference([each for each in old.values if self._value_uses[each] == 1]) | new.values
            )
        rows = self.reaching[place]
        wrong_later = self._wrong_from[place if is_new else place + 1]
        wrong = (self.wrong & ~rows) | (rows & (new.wrong | (wrong_later & ~new.applies)))
        return self._with_errors(length + table.values_cost(values), wrong)

    def covered(self, place: int) -> Rows:
        """The rows that one clause decides, or the default at the place after the last."""
        if place == len(self.clauses):
            return self.reaching[place]
        return self.reaching[place] ^ self.reaching[place + 1]

    def contested(self, place: int, ignored: Iterable[Cue] = ()) -> tuple[Rows, Rows]:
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

    def held_out_shares(self) -> np.ndarray:
        """At each row, each label's share of the other folds' rows in its cell, and of its own answer."""
        validator = self.table.validator
        distinct, cells = np.unique(self.cells(), return_inverse=True)
        prior = validator.classes == distinct[:, None] % len(validator.sample.target.values)
        shares = np.empty((len(cells), validator.n_classes))
        for held in validator.held_out:
            counts = prior + np.float64(1e-9)
            np.add.at(counts, (cells[~held], validator.labels[~held]), 1)
            shares[held] = (counts / counts.sum(axis=1, keepdims=True))[cells[held]]
        return shares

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

    def on_scale(self, scale: float) -> DecisionList:
        return DecisionList(self.table, self.clauses, self.default, scale)

    def on_table(self, table: Table) -> DecisionList:
        clauses = (table.clause(each.result, each.tests) for each in self.clauses)
        return DecisionList(table, clauses, self.default, self.scale)

    def _is_near_a_bound(self) -> np.ndarray:
        """1 at the rows nearest to some bound on a quantity, where a nearly right formula errs."""
        is_near = np.zeros(self.table.size, np.int64)
        for test in self.tests:
            if test.operator in OPPOSITES and len(self.table.ranked(test.inputs[0]).levels) > 1 / _NEAR:
                apart = np.abs(self.table.signal(test.inputs[0]) - test.constants[0])
                is_near[np.argsort(apart)[: int(_NEAR * self.table.size)]] = 1
        return is_near

    def _with_errors(self, length: float, wrong: Rows) -> float:
        errors = self.table.error_length(wrong)
        excess = errors - self.table.slips_length
        if excess > 0 and self.scale < math.inf:
            errors += self.scale * math.log1p(excess / self.scale) - excess
        return round(length + errors, 6)  # so that the order of a sum decides no tie

    @cached_property
    def _wrong_from(self) -> list[Rows]:
        """For each place, the rows at which the list would be wrong if it began there."""
        wrong = [self.table.everywhere ^ self.table.labelled[self.default]]
        for clause in reversed(self.clauses):
            wrong.append(clause.wrong | (wrong[-1] & ~clause.applies))
        return wrong[::-1]


def shortest(lists: Iterable[DecisionList]) -> DecisionList:
    return min(lists, key=lambda each: each.length)
