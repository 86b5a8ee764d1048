"""Ordered rules while they are being learned, and their description length."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from watchlearn.induction.rules.table import Result, Rows, Table
from watchlearn.programs.cue import Cue

_WORK_PER_RULE = 0.15


class Clause(NamedTuple):
    """A rule whose condition is that all of some tests hold."""

    result: Result
    tests: tuple[Cue, ...]

    def without(self, test: Cue) -> Clause:
        return Clause(self.result, tuple(each for each in self.tests if each is not test))

    def with_test(self, test: Cue, in_place_of: Cue | None = None) -> Clause:
        tests = [test if each is in_place_of else each for each in self.tests]
        return Clause(self.result, tuple(dict.fromkeys([*tests, test])))


class DecisionList:
    """Clauses, of which the first that applies decides, and a label for where none does. It is immutable.

    Args:
        error_weight: multiplies the errors' part of the length. Below 1, it favours shorter lists.

    Attributes:
        reaching: the rows to which no earlier clause applies: for each clause, and then for the default.
        wrong: the rows at which the list differs from the expert.
    """

    def __init__(
        self, table: Table, clauses: Iterable[Clause], default: int, error_weight: float = 1.0
    ) -> None:
        self.table = table
        self.clauses = tuple(clauses)
        self.default = default
        self.error_weight = error_weight
        left = table.everywhere
        right = 0
        self.reaching = [left]
        for result, tests in self.clauses:
            covered = table.where(tests, left & table.defined(result))
            right |= covered & table.right(result)
            left ^= covered
            self.reaching.append(left)
        self.wrong = table.everywhere ^ (right | (left & table.labelled[default]))
        table.budget.spend(_WORK_PER_RULE * (len(self.clauses) + 1))

    @property
    def errors(self) -> int:
        return self.wrong.bit_count()

    @cached_property
    def tests(self) -> tuple[Cue, ...]:
        """Its distinct tests, in order."""
        return tuple(dict.fromkeys(test for clause in self.clauses for test in clause.tests))

    @cached_property
    def values(self) -> frozenset[Cue]:
        """The features and cues that it tests or gives."""
        given = (clause.result for clause in self.clauses if isinstance(clause.result, Cue))
        return frozenset(given).union(*(self.table.test(each).values for each in self.tests))

    @cached_property
    def own_length(self) -> float:
        """The nats that it takes to state the list. A test or a cue that recurs is spelled out once."""
        table = self.table
        settings = table.settings
        per_clause = settings.rule_nats + math.log(len(table.labelled))
        length = sum(per_clause + settings.test_nats * len(clause.tests) for clause in self.clauses)
        return length + sum(table.test(each).cost for each in self.tests) + table.values_cost(self.values)

    @cached_property
    def error_length(self) -> float:
        """The nats that it takes to say where the list errs, and what the expert did there."""
        if not self.wrong:
            return 0.0
        table = self.table
        # One cause often makes several errors in a row. At full price, a cue that hit one by luck would pay.
        continued = (self.wrong & (self.wrong << 1) & table.continuing).bit_count()
        errors = self.errors - (1 - table.settings.continued_error_share) * continued
        # Past the errors of a random guess, more of them must not look like a pattern.
        others = max(len(table.labelled) - 1, 1)
        errors = min(errors, table.size * others / (others + 1))
        places = math.lgamma(table.size + 1) - math.lgamma(errors + 1) - math.lgamma(table.size - errors + 1)
        return table.settings.inexact_nats + places + errors * math.log(others)

    @cached_property
    def length(self) -> float:
        """What the search minimises. It is rounded, so that the order of a sum decides no tie."""
        return round(self.own_length + self.error_weight * self.error_length, 6)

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
        result, tests = self.clauses[place]
        rows = table.where(set(tests).difference(ignored), self.reaching[place] & table.defined(result))
        right = table.right(result)
        right_later = self._right_from[place + 1]
        return rows & right & ~right_later, rows & right_later & ~right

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
        return DecisionList(
            self.table, clauses, self.default if default is None else default, self.error_weight
        )

    def replacing(self, place: int, *clauses: Clause) -> DecisionList:
        """The list with one clause replaced by none, one or several."""
        return self.with_clauses((*self.clauses[:place], *clauses, *self.clauses[place + 1 :]))

    def inserting(self, place: int, clause: Clause) -> DecisionList:
        return self.with_clauses((*self.clauses[:place], clause, *self.clauses[place:]))

    def weighing_errors(self, weight: float) -> DecisionList:
        return DecisionList(self.table, self.clauses, self.default, weight)

    @cached_property
    def _right_from(self) -> list[Rows]:
        """For each place, the rows at which the list would be right if it began there."""
        table = self.table
        right = [table.labelled[self.default]]
        for result, tests in reversed(self.clauses):
            applies = table.where(tests, table.defined(result))
            right.append((applies & table.right(result)) | (right[-1] & ~applies))
        return right[::-1]


def shortest(lists: Iterable[DecisionList]) -> DecisionList:
    return min(lists, key=lambda each: each.length)
