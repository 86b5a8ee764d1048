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
from watchlearn.induction.sample import Sample
from watchlearn.induction.selection.cross_validation import CrossValidator
from watchlearn.programs.costs import cost, joint_cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import logic
from watchlearn.programs.program import tested_in
from watchlearn.validation.significance import SIGNIFICANT

Rows = int
Result = int | Cue  # a label, or a cue that gives one

_CACHED = 1 << 14
_MOST_CHOICES = 16  # of a constant; its digits pay for the rest


class Ranked(NamedTuple):
    """A signal at the rows."""

    levels: np.ndarray  # its distinct values, in order
    ranks: np.ndarray  # each row's place among those, counted from 1; 0 where it is missing


class Test(NamedTuple):
    """An event as a part of a rule's condition."""

    holds: Rows
    values: frozenset[Cue]  # that it compares
    cost: float  # without those values' own


@dataclass(frozen=True, eq=False, slots=True)
class Clause:
    """A rule whose condition is that all of some tests hold. `Table.clause` makes one."""

    table: Table
    result: Result
    tests: tuple[Cue, ...]
    values: frozenset[Cue]  # that it tests or gives
    cost: float  # without its tests' and values' own
    applies: Rows
    wrong: Rows  # where it applies

    def without(self, test: Cue) -> Clause:
        return self.table.clause(self.result, tuple(each for each in self.tests if each is not test))

    def with_test(self, test: Cue, in_place_of: Cue | None = None) -> Clause:
        tests = [test if each is in_place_of else each for each in self.tests]
        return self.table.clause(self.result, tuple(dict.fromkeys([*tests, test])))


class Table:
    """The validator's rows and labels, and where any event holds and any result is right.

    Args:
        sample: the validator's, perhaps with another past.
        slip_rate: the share of labels that are known to be slips, though not which.
        burst: the mean length of the bursts that errors come in, if they are known to.
    """

    def __init__(
        self,
        validator: CrossValidator,
        sample: Sample,
        budget: Budget,
        slip_rate: float = 0.0,
        burst: float | None = None,
    ) -> None:
        self.validator = validator
        self.budget = budget
        self.sample = sample
        self.slip_rate = slip_rate
        self.settings = validator.settings
        self._burst = burst
        self._continued_share = 1 / burst if burst else self.settings.continued_error_share
        self._test_nats = self.settings.burst_test_nats if burst else self.settings.test_nats
        self.size = len(validator.rows)
        self.everywhere = (1 << self.size) - 1
        self.labelled = [self.rows_of(validator.labels == label) for label in range(validator.n_classes)]
        follows = np.diff(validator.rows, prepend=-2) == 1
        self.continuing = self.rows_of(follows & ~np.isin(validator.rows, self.sample.starts))
        self.slips_length = self._length_of(slip_rate * self.size)
        self.test = lru_cache(_CACHED)(self._test)
        self.clause = lru_cache(_CACHED)(self._clause)
        self.no_clause = Clause(self, 0, (), frozenset(), 0.0, 0, 0)
        self.ranked = lru_cache(_CACHED // 32)(self._ranked)
        self.values_cost = lru_cache(_CACHED)(self._values_cost)
        self._answers = lru_cache(_CACHED)(self._answers_of)

    def on_sample(self, sample: Sample) -> Table:
        """The same rows, with another past."""
        return Table(self.validator, sample, self.budget, self.slip_rate, self._burst)

    def with_bursts(self, length: float) -> Table:
        """The same rows, where errors come in bursts of some mean length.

        A burst then costs about two errors. A test costs as much as a burst, since some test fits any one.
        """
        return Table(self.validator, self.sample, self.budget, self.slip_rate, length)

    def burst_length(self, wrong: Rows) -> float:
        """The mean length of the stretches of consecutive rows among some."""
        firsts = wrong & ~((wrong << 1) & self.continuing)
        return wrong.bit_count() / max(firsts.bit_count(), 1)

    def rows_of(self, flags: np.ndarray) -> Rows:
        return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")

    def flags(self, rows: Rows) -> np.ndarray:
        packed = np.frombuffer(rows.to_bytes(self.size // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, count=self.size, bitorder="little").view(bool)

    def places(self, rows: Rows) -> np.ndarray:
        return self.flags(rows).nonzero()[0]

    def signal(self, cue: Cue) -> np.ndarray:
        return self.sample.signals[cue][self.validator.rows]

    def where(self, events: Iterable[Cue], rows: Rows) -> Rows:
        """Those of some rows at which all the events hold."""
        for event in events:
            rows &= self.test(event).holds
        return rows

    def right(self, result: Result) -> Rows:
        """The rows at which a result is the expert's."""
        return self._answers(result)[0] if isinstance(result, Cue) else self.labelled[result]

    def defined(self, result: Result) -> Rows:
        """The rows at which a result is any of the output's values."""
        return self._answers(result)[1] if isinstance(result, Cue) else self.everywhere

    def codes(self, result: Result) -> np.ndarray:
        """A result at each row, as a place among the target's values."""
        if not isinstance(result, Cue):
            return np.full(self.size, self.validator.classes[result])
        return self.signal(self.sample.meanings.recoded(result, self.sample.target.meaning))

    def beyond_slips(self, wrong: Rows, rows: Rows) -> float:
        """By how many some errors among some rows clearly exceed what slips would give."""
        expected = self.slip_rate * rows.bit_count() / max(len(self.labelled) - 1, 1)
        return max(wrong.bit_count() - expected - SIGNIFICANT * math.sqrt(expected), 0)

    def contrast(self, wanted: Rows, unwanted: Rows, tested: Cue | None = None) -> Contrast:
        places = self.places(wanted | unwanted)
        return Contrast(self.validator.rows[places], self.flags(wanted)[places], tested)

    def commonest(self, rows: Rows) -> list[int]:
        """The labels that occur at some rows, the commonest first."""
        counts = [(rows & each).bit_count() for each in self.labelled]
        return sorted((label for label, n in enumerate(counts) if n), key=lambda label: -counts[label])

    def error_length(self, wrong: Rows) -> float:
        """The nats that it takes to say at which rows a list errs, and what the expert did there."""
        # One cause often makes several errors in a row. At full price, a cue that hit one by luck would pay.
        continued = (wrong & (wrong << 1) & self.continuing).bit_count()
        return self._length_of(wrong.bit_count() - (1 - self._continued_share) * continued)

    def _length_of(self, errors: float) -> float:
        if not errors:
            return 0.0
        # Past the errors of a random guess, more of them must not look like a pattern.
        others = max(len(self.labelled) - 1, 1)
        errors = min(errors, self.size * others / (others + 1))
        places = math.lgamma(self.size + 1) - math.lgamma(errors + 1) - math.lgamma(self.size - errors + 1)
        return self.settings.inexact_nats + places + errors * math.log(others)

    def _values_cost(self, values: frozenset[Cue]) -> float:
        """A formula of cues is the best of very many, and often only folds several plain tests into one."""
        n_formulas = sum(is_formula(value) and value.remembers for value in values)
        return joint_cost(values) + self.settings.formula_nats * n_formulas

    def _test(self, event: Cue) -> Test:
        values = tested_in(event)
        own = cost(event) - sum(map(cost, values)) + sum(map(self._choice_cost, tests_in(event)))
        return Test(self.rows_of(self.signal(event) > 0), frozenset(values), own)

    def _choice_cost(self, test: Cue) -> float:
        """The nats to pick a test's constant among a number's levels. A near bound serves almost as well."""
        if not test.constants or self.sample.meanings.is_nominal(test.inputs[0]):
            return 0.0
        n_levels = len(self.ranked(test.inputs[0]).levels)
        nats = math.log(min(max(n_levels / 2, 1), _MOST_CHOICES))
        return nats * 1.5 if test.operator is logic.is_ else nats / 2

    def _clause(self, result: Result, tests: tuple[Cue, ...]) -> Clause:
        given = [result] if isinstance(result, Cue) else []
        values = frozenset(given).union(*(self.test(each).values for each in tests))
        own = self.settings.rule_nats + math.log(len(self.labelled)) + self._test_nats * len(tests)
        applies = self.where(tests, self.defined(result))
        return Clause(self, result, tests, values, own, applies, applies & ~self.right(result))

    def _ranked(self, cue: Cue) -> Ranked:
        signal = self.signal(cue)
        is_known = ~np.isnan(signal)
        levels, places = np.unique(signal[is_known], return_inverse=True)
        ranks = np.zeros(self.size, np.int32)
        ranks[is_known] = places + 1
        return Ranked(levels, ranks)

    def _answers_of(self, cue: Cue) -> tuple[Rows, Rows]:
        codes = self.codes(cue)
        return self.rows_of(codes == self.sample.labels[self.validator.rows]), self.rows_of(codes >= 0)


def tests_in(event: Cue) -> list[Cue]:
    """The comparisons that an event joins by logic."""
    if event.operator in (logic.not_, logic.and_, logic.or_):
        return [test for each in event.inputs for test in tests_in(each)]
    return [event] if event.operator in (logic.is_, *logic.OPPOSITES) else []
