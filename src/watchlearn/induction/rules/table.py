"""The rows that rules are learned on. A set of rows is an int, with a bit for each row."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from watchlearn.induction.budget import Budget
from watchlearn.induction.contrast import Contrast
from watchlearn.induction.formulas.terms import is_formula
from watchlearn.induction.objective import errors_length
from watchlearn.induction.rows import Rows
from watchlearn.programs.costs import joint_cost, own_cost
from watchlearn.programs.cue import Cue, Operator
from watchlearn.programs.operators import history, logic
from watchlearn.validation.significance import SIGNIFICANT

RowSet = int
Result = int | Cue  # a label, or a cue that gives one

_CACHED = 1 << 14
_MOST_CHOICES = 16  # of a bound; its digits pay for the rest


class Test(NamedTuple):
    """An event as a part of a rule's condition."""

    holds: RowSet
    value: Cue  # that it compares
    cost: float  # without that value's own
    digits_cost: float  # the part of that which is for the digits of its bound


@dataclass(frozen=True, eq=False, slots=True)
class Clause:
    """A rule whose condition is that all of some tests hold. `Table.clause` makes one."""

    table: Table
    result: Result
    tests: tuple[Cue, ...]
    values: frozenset[Cue]  # that it tests or gives
    cost: float  # without its tests' and values' own
    applies: RowSet
    wrong: RowSet  # where it applies

    def without(self, test: Cue) -> Clause:
        return self.table.clause(self.result, tuple(each for each in self.tests if each is not test))

    def with_test(self, old: Cue, new: Cue) -> Clause:
        tests = (new if each is old else each for each in self.tests)
        return self.table.clause(self.result, tuple(dict.fromkeys(tests)))


class Table:
    """Some rows, with the set at which any event holds and any result is right.

    Args:
        slip_rate: the share of labels that are known to be slips, though not which.
        burst: the mean length of the bursts that errors come in, if they are known to.
    """

    def __init__(
        self, rows: Rows, budget: Budget, slip_rate: float = 0.0, burst: float | None = None
    ) -> None:
        self.rows = rows
        self.budget = budget
        self.sample = rows.sample
        self.slip_rate = slip_rate
        self.settings = rows.settings
        self._burst = burst
        self.continued_share = 1 / burst if burst else self.settings.continued_error_share
        self.test_nats = self.settings.burst_test_nats if burst else self.settings.test_nats
        self.size = len(rows)
        self.everywhere = (1 << self.size) - 1
        self.labelled = [self.rows_of(rows.labels == label) for label in range(len(rows.classes))]
        follows = np.diff(rows.steps, prepend=-2) == 1
        self.continuing = self.rows_of(follows & ~np.isin(rows.steps, self.sample.starts))
        self.slips_length = errors_length(slip_rate * self.size, self.size, len(self.labelled))
        self.n_words = -(-self.size // 64)
        self.logs = np.log(np.maximum(np.arange(self.size + 1), 1))
        self.clause_nats = self.settings.rule_nats + math.log(len(self.labelled))
        self.most_clauses = self.settings.most_rules + len(self.labelled)
        self.test = lru_cache(_CACHED)(self._test)
        self.clause = lru_cache(_CACHED)(self._clause)
        self.levels = lru_cache(_CACHED // 32)(self._levels)
        self.values_cost = lru_cache(_CACHED)(self._values_cost)
        self._answers = lru_cache(_CACHED)(self._answers_of)

    def with_past(self, done: np.ndarray) -> Table:
        """The same rows, with another past."""
        return Table(self.rows.with_past(done), self.budget, self.slip_rate, self._burst)

    def with_bursts(self, length: float) -> Table:
        """The same rows, where errors come in bursts of some mean length.

        A burst then costs about two errors. A test costs as much as a burst, since some test fits any one.
        """
        return Table(self.rows, self.budget, self.slip_rate, length)

    def count_bursts(self, rows: RowSet) -> int:
        """The number of stretches of consecutive rows among some."""
        return (rows & ~((rows << 1) & self.continuing)).bit_count()

    def rows_of(self, flags: np.ndarray) -> RowSet:
        return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")

    def words(self, rows: RowSet) -> np.ndarray:
        """A set as the kernels take it, with 64 rows in each word."""
        return np.frombuffer(rows.to_bytes(8 * self.n_words, "little"), "<u8")

    def words_of(self, flags: np.ndarray) -> np.ndarray:
        """The same for each row of some flags."""
        packed = np.zeros((len(flags), 8 * self.n_words), np.uint8)
        packed[:, : -(-self.size // 8)] = np.packbits(flags, axis=1, bitorder="little")
        return packed.view("<u8")

    def flags(self, rows: RowSet) -> np.ndarray:
        return np.unpackbits(self.words(rows).view(np.uint8), count=self.size, bitorder="little").view(bool)

    def places(self, rows: RowSet) -> np.ndarray:
        return self.flags(rows).nonzero()[0]

    def where(self, events: Iterable[Cue], rows: RowSet) -> RowSet:
        """Those of some rows at which all the events hold."""
        for event in events:
            rows &= self.test(event).holds
        return rows

    def right(self, result: Result) -> RowSet:
        """The rows at which a result is the expert's."""
        return self._answers(result)[0] if isinstance(result, Cue) else self.labelled[result]

    def defined(self, result: Result) -> RowSet:
        """The rows at which a result is any of the output's values."""
        return self._answers(result)[1] if isinstance(result, Cue) else self.everywhere

    def codes(self, result: Result) -> np.ndarray:
        """A result at each row, as a place among the target's values."""
        if not isinstance(result, Cue):
            return np.full(self.size, self.rows.classes[result])
        return self.rows.signal(self.sample.meanings.recoded(result, self.sample.target.meaning))

    def beyond_slips(self, wrong: RowSet, rows: RowSet) -> float:
        """By how many some errors among some rows clearly exceed what slips would give."""
        expected = self.slip_rate * rows.bit_count() / max(len(self.labelled) - 1, 1)
        return max(wrong.bit_count() - expected - SIGNIFICANT * math.sqrt(expected), 0)

    def contrast(self, wanted: RowSet, unwanted: RowSet, tested: Cue | None = None) -> Contrast:
        places = self.places(wanted | unwanted)
        return Contrast(self.rows.steps[places], self.flags(wanted)[places], tested)

    def commonest(self, rows: RowSet) -> list[int]:
        """The labels that occur at some rows, the commonest first."""
        counts = [(rows & each).bit_count() for each in self.labelled]
        return sorted((label for label, n in enumerate(counts) if n), key=lambda label: -counts[label])

    def error_length(self, wrong: RowSet) -> float:
        """The nats that it takes to say at which rows a list errs, and what the expert did there."""
        # One cause often makes several errors in a row. At full price, a cue that hit one by luck would pay.
        continued = (wrong & (wrong << 1) & self.continuing).bit_count()
        errors = wrong.bit_count() - (1 - self.continued_share) * continued
        return errors_length(errors, self.size, len(self.labelled))

    def value_nats(self, value: Cue) -> float:
        """What a value costs beyond its parts.

        Experts keep few memories, and a list that imitates one needs many. A formula of cues is the best of
        very many, and often only folds several plain tests into one. A copy of the expert's own action
        from far back would repeat each slip for ever, so it costs a nat more for each step.
        """
        if not (value.remembers and value.is_derived):
            return 0.0
        echo = value.constants[0] - 1 if value.operator is history.lag and value.uses_actions else 0
        return echo + self.settings.cue_nats + self.settings.formula_nats * is_formula(value)

    def choice_cost(self, comparison: Operator, value: Cue) -> float:
        """The nats to pick a test's constant among a number's levels. A near bound serves almost as well."""
        if self.sample.meanings.is_nominal(value):
            return 0.0
        choices = max(len(self.levels(value)) / 2, 1)
        return (
            1.5 * math.log(choices) if comparison is logic.is_ else math.log(min(choices, _MOST_CHOICES)) / 2
        )

    def _values_cost(self, values: frozenset[Cue]) -> float:
        return joint_cost(values) + sum(map(self.value_nats, values))

    def _test(self, event: Cue) -> Test:
        value = compared_in(event)
        steps = _steps_to(value, event)
        comparisons = [each for each in steps if each.constants]
        own = sum(map(own_cost, steps)) + sum(self.choice_cost(each.operator, value) for each in comparisons)
        digits = sum(own_cost(each) - each.operator.cost for each in comparisons)
        return Test(self.rows_of(self.rows.signal(event) > 0), value, own, digits)

    def _clause(self, result: Result, tests: tuple[Cue, ...]) -> Clause:
        given = [result] if isinstance(result, Cue) else []
        values = frozenset([*given, *(self.test(each).value for each in tests)])
        own = self.clause_nats + self.test_nats * len(tests)
        applies = self.where(tests, self.defined(result))
        return Clause(self, result, tests, values, own, applies, applies & ~self.right(result))

    def _levels(self, cue: Cue) -> np.ndarray:
        signal = self.rows.signal(cue)
        return np.unique(signal[~np.isnan(signal)])

    def _answers_of(self, cue: Cue) -> tuple[RowSet, RowSet]:
        codes = self.codes(cue)
        return self.rows_of(codes == self.sample.labels[self.rows.steps]), self.rows_of(codes >= 0)


def compared_in(event: Cue) -> Cue:
    """The one value that an event compares with constants. Any other cue is its own."""
    if event.operator in (logic.not_, logic.is_, logic.missing, *logic.OPPOSITES):
        return compared_in(event.inputs[0]) if event.operator is logic.not_ else event.inputs[0]
    if event.operator is logic.or_ and len(values := set(map(compared_in, event.inputs))) == 1:
        return values.pop()
    return event


def _steps_to(value: Cue, event: Cue) -> list[Cue]:
    """The parts of an event that lie above the value which it compares."""
    return (
        [] if event is value else [event, *(part for each in event.inputs for part in _steps_to(value, each))]
    )
