"""A decision list as an array that the kernels can score, and the way back."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from watchlearn.induction.rules import lengths, splits
from watchlearn.induction.rules.columns import Columns
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.lengths import DROPPED, NO_TEST, NO_VALUE, RESULT, Coded
from watchlearn.induction.rules.table import Result, RowSet
from watchlearn.induction.rules.tests import Split
from watchlearn.programs.cue import Cue

MOST_TESTS = 8  # in one clause
_ROOM = 256  # for tests at first
_CALL_WORK = 14
_WORD_WORK = 0.0015  # for one word of one set


class Draft(NamedTuple):
    """A list as `lengths` takes it, with its description length."""

    clauses: np.ndarray
    length: float
    own_length: float
    unexplained: float


class Editor:
    """Scores the lists that are made from one by changes to its array.

    Attributes:
        start: that list.
        results: what each place of a result stands for. The labels come first.
        holds, values: the rows at which each test holds, and the place of the value that it reads.
    """

    def __init__(self, columns: Columns, rules: DecisionList) -> None:
        self.table = table = rules.table
        self._rules = rules
        columns = columns.on_table(table).with_cues(sorted(rules.values, key=repr))
        self._columns = list(columns.columns.values())
        self._places = {cue: place for place, cue in enumerate(columns.columns)}
        self._stacked = stacked = columns.stacked
        self.barred = np.array([math.inf if cue in columns.barred else 0.0 for cue in self._places])
        given = [each.cue for each in self._columns if each.gives_labels or each.cue in rules.results]
        self.results: list[Result] = [*range(len(table.labelled)), *given]
        self.holds: list[RowSet] = [table.everywhere]
        self.values = [NO_VALUE]
        self._written: list[Cue | Split | None] = [None]
        self._known: dict[tuple[int, RowSet | Split], int] = {}
        sets = np.zeros((len(lengths.SETS), table.n_words), np.uint64)
        sets[lengths.CONTINUING] = table.words(table.continuing)
        prices = table.clause_nats, table.test_nats, table.continued_share, table.slips_length, rules.scale
        self._coded = Coded(
            np.array(
                [[table.words(table.right(each)), table.words(table.defined(each))] for each in self.results]
            ),
            np.array([self._places[each] if isinstance(each, Cue) else NO_VALUE for each in self.results]),
            np.empty((_ROOM, table.n_words), np.uint64),
            np.empty((_ROOM, 2)),
            stacked.parts,
            stacked.first_parts,
            sets,
            np.empty((len(lengths.SEEN), _ROOM + len(stacked.parts)), bool),
            np.array([table.size, len(table.labelled), *prices, 0, 0], np.float64),
        )
        self._costs = np.empty(len(self._columns))
        self._found = np.empty((len(self._columns), len(splits.FOUND)))
        scratch = np.zeros((len(splits.SCRATCH), table.size + 2), np.uint32)
        self._for_splits = *stacked[:4], table.logs, scratch, sets[lengths.WANTED :], self._costs, self._found
        self.start = self._encoded(rules)

    @property
    def cue_results(self) -> list[int]:
        """The places of the results that are cues, and that a clause may take."""
        values = self._coded.result_values.tolist()
        return [place for place, value in enumerate(values) if value != NO_VALUE and not self.barred[value]]

    def clause(self, result: int) -> np.ndarray:
        """A clause without tests."""
        return np.array([result, *[NO_TEST] * MOST_TESTS], np.int32)

    def value_of(self, result: int) -> int:
        return int(self._coded.result_values[result])

    def scored(self, clauses: np.ndarray) -> Draft:
        return self.pruned(clauses, range(0))

    def pruned(self, clauses: np.ndarray, places: range | None = None) -> Draft:
        """Drop the clauses and tests that do not pay, among all or at some places, in place."""
        places = range(len(clauses) - 1) if places is None else places
        self.table.budget.spend(
            _CALL_WORK + _WORD_WORK * len(clauses) * self.table.n_words * (1 + 8 * len(places))
        )
        length = lengths.prune(clauses, places.start, places.stop, self._coded)
        if places and DROPPED in clauses[:, RESULT].tolist():
            clauses = clauses[clauses[:, RESULT] != DROPPED]
        return Draft(clauses, length, *self._coded.figures[lengths.OWN_LENGTH :].tolist())

    def best_tests(
        self,
        clauses: np.ndarray,
        place: int,
        penalty: float,
        nats: float,
        count: int = 1,
        is_last_word: bool = False,
    ) -> list[int]:
        """The tests that are worth most as one more of a clause, each of another value.

        `splits.best_splits` explains the penalty and the nats, and `lengths.contest` the last argument.
        """
        lengths.contest(clauses, place, is_last_word, self.barred, self._costs, self._coded)
        best = np.empty(count, np.int64)
        n_found = splits.best_splits(*self._for_splits, best, penalty, nats, -math.inf)
        self.table.budget.spend(2 * _CALL_WORK + _WORD_WORK * self._stacked.bins.size * bool(n_found))
        return [self._found_test(value) for value in best[:n_found].tolist()]

    def covered(self, clauses: np.ndarray) -> list[RowSet]:
        """The rows that each clause decides, and then the default."""
        left = self.table.everywhere
        covered = []
        for clause in clauses.tolist():
            covered.append(self.applying(clause, left))
            left ^= covered[-1]
        return covered

    def applying(self, clause: list[int], rows: RowSet) -> RowSet:
        """Those of some rows at which a clause applies."""
        rows &= self.table.defined(self.results[clause[RESULT]])
        for test in filter(None, clause[1:]):
            rows &= self.holds[test]
        return rows

    def narrows(self, test: int) -> bool:
        """Whether a test from the last `best_tests` keeps some wanted rows, and drops some others."""
        wanted, unwanted = (int.from_bytes(each, "little") for each in self._coded.sets[lengths.WANTED :])
        return bool(wanted & self.holds[test]) and unwanted & self.holds[test] != unwanted

    def decoded(self, clauses: np.ndarray) -> DecisionList:
        if np.array_equal(clauses, self.start):
            return self._rules
        *own, (default, *_) = clauses.tolist()
        made = (
            self.table.clause(
                self.results[result], tuple(dict.fromkeys(map(self._event, filter(None, tests))))
            )
            for result, *tests in own
        )
        return self._rules.with_clauses(made, default)

    def _encoded(self, rules: DecisionList) -> np.ndarray:
        clauses = np.full((len(rules.clauses) + 1, 1 + MOST_TESTS), NO_TEST, np.int32)
        clauses[:, RESULT] = [*(self.results.index(each.result) for each in rules.clauses), rules.default]
        for row, clause in zip(clauses, rules.clauses, strict=False):
            for entry, event in enumerate(clause.tests[-MOST_TESTS:], 1):
                test = self.table.test(event)
                row[entry] = self._test(
                    self._places[test.value], test.holds, test.cost - test.digits_cost, event
                )
        return clauses

    def _found_test(self, value: int) -> int:
        _, kind, low, high, with_missing, _ = self._found[value].tolist()
        rank = low if kind == splits.AMONG else (low + high + 1) // 2
        split = Split(int(kind), int(rank), bool(with_missing))
        if (value, split) not in self._known:
            column = self._columns[value]
            holds = self.table.rows_of(split.holds(column))
            self._known[value, split] = self._test(value, holds, split.cost(column), split)
        return self._known[value, split]

    def _test(self, value: int, holds: RowSet, cost: float, written: Cue | Split) -> int:
        """The place of a test. Two of one value that hold at the same rows are one."""
        place = self._known.setdefault((value, holds), len(self.holds))
        if place == len(self._coded.holds):
            own, tests, seen = self._coded.holds, self._coded.tests, self._coded.seen
            self._coded = self._coded._replace(
                holds=np.vstack([own, own]), tests=np.vstack([tests, tests]), seen=np.hstack([seen, seen])
            )
        if place == len(self.holds):
            self.holds.append(holds)
            self.values.append(value)
            self._written.append(written)
            self._coded.holds[place] = self.table.words(holds)
            self._coded.tests[place] = value, cost
        return place

    def _event(self, test: int) -> Cue:
        written = self._written[test]
        assert written
        return (
            written
            if isinstance(written, Cue)
            else written.event(self.table, self._columns[self.values[test]])
        )
