"""What the guards of transitions may test."""

from __future__ import annotations

import math
from collections.abc import Sequence
from enum import Enum, auto
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np

from watchlearn.induction.conditions import Conditions
from watchlearn.induction.modes.chart import Test
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators.log import CLOCK
from watchlearn.programs.operators.logic import ALWAYS, LOWER_BOUNDS, OPPOSITES, negation

_MOST_COUNTED = 32  # events
_MOST_LATCHED = 3  # values
_BOUND_NATS = 4.0
_COUNT_NATS = 2.0
_LATCH_NATS = 7.0


class Kind(Enum):
    NAME = auto()
    NUMBER = auto()
    COUNT = auto()  # of an event since the mode was entered; that of `ALWAYS` is the steps in the mode
    SECONDS = auto()  # in the mode
    CHANGE = auto()  # of a number, from the value that was latched when the mode was entered
    MATCH = auto()  # of a name with such a value; it is a change of 0


class Column(NamedTuple):
    kind: Kind
    cue: Cue

    @property
    def is_since_entry(self) -> bool:
        return self.kind not in (Kind.NAME, Kind.NUMBER)

    @property
    def is_ordered(self) -> bool:
        return self.kind not in (Kind.NAME, Kind.MATCH)


def columns_of(conditions: Conditions, values: Sequence[Cue], events: Sequence[Cue]) -> list[Column]:
    """Some values, their changes in the mode, the counts of some events in it, and the time in it."""
    latched = [cue for cue in values if len(conditions.levels(cue)) > 2][:_MOST_LATCHED]
    return [
        *(Column(Kind.NUMBER if conditions.is_number(cue) else Kind.NAME, cue) for cue in values),
        *(Column(Kind.CHANGE if conditions.is_number(cue) else Kind.MATCH, cue) for cue in latched),
        *(Column(Kind.COUNT, event) for event in (ALWAYS, *events[:_MOST_COUNTED])),
        *[Column(Kind.SECONDS, CLOCK)] * conditions.is_uneven,
    ]


class Guards:
    """Some columns at the steps of a sample.

    Attributes:
        values: of (steps, columns). One that counts from a mode's entry holds the total since the first step.
    """

    def __init__(self, conditions: Conditions, columns: Sequence[Column]) -> None:
        self.conditions = conditions
        self.columns = columns
        signals = conditions.sample.signals
        self.values = np.column_stack(
            [signals[cue].cumsum() if kind is Kind.COUNT else signals[cue] for kind, cue in self.columns]
        )
        self.is_since_entry = np.array([each.is_since_entry for each in self.columns])
        self._odds = np.column_stack([self._odds_of(each) for each in columns])
        self._nats = list(map(_nats, self.columns))
        self.levels = cache(lambda column: conditions.levels(self.columns[column].cue))
        bounds = [cue for _, cue in columns if cue.operator in OPPOSITES]
        self._sides = [[self._beside(each) for each in bounds if each.inputs == (cue,)] for _, cue in columns]

    def cost(self, test: Test) -> float:
        return self._nats[test.column] + 0.5 * (not test.is_wanted)

    def value(self, column: int, step: int, entered: int) -> float:
        """A column's value at a step, in a mode that was entered at an earlier one or as its run began."""
        value = self.values.item(step, column)
        if not self.is_since_entry[column]:
            return value
        return value - self.values.item(entered, column) if entered != step else math.nan

    def at_all_steps(self, column: int, entered: np.ndarray) -> np.ndarray:
        """The same at each of the first steps."""
        values = self.values[: len(entered), column]
        if not self.is_since_entry[column]:
            return values
        with np.errstate(invalid="ignore"):  # a reading may be infinite at both steps
            return np.where(entered != np.arange(len(entered)), values - values[entered], np.nan)

    def drawn(self, step: int, entered: int, random: Random, is_since_entry: bool = False) -> Test:
        """A random test that holds at a step. One that seldom holds is likelier."""
        odds = self._odds[step] * self.is_since_entry if is_since_entry else self._odds[step]
        totals = odds.cumsum()
        column = int(totals.searchsorted(random.random() * totals[-1], side="right"))
        value = self.value(column, step, entered)
        value = 0.0 if math.isnan(value) else value  # nothing has changed yet at a run's first step
        kind, _ = self.columns[column]
        if kind is Kind.COUNT and value < 2:  # the event itself says as much
            is_drawn_again = not is_since_entry and random.random() < 0.9
            return self.drawn(step, entered, random) if is_drawn_again else Test(column, 2, math.inf)
        if kind is Kind.SECONDS and step > entered:  # the time ran out somewhere between two steps
            value -= random.random() * self.value(column, step, step - 1)
        if kind is Kind.MATCH:
            return Test(column, 0, 0, value == 0)
        if kind is Kind.CHANGE and value < 0:
            return Test(column, -math.inf, value)
        if kind is Kind.NAME:
            if len(self.levels(column)) > 2 and random.random() < 0.1:
                other = float(random.choice(self.levels(column)))
                return Test(column, other, other, other == value)
            return Test(column, value, value)
        if kind is Kind.NUMBER and self._sides[column] and random.random() < 0.5:
            low, high = random.choice(self._sides[column])
            return Test(column, high, math.inf) if value >= high else Test(column, -math.inf, low)
        if kind is Kind.NUMBER and (value < self.values.item(step - 1, column)) != (random.random() < 0.2):
            return Test(column, -math.inf, value)
        return Test(column, value, math.inf)

    def _beside(self, bound: Cue) -> tuple[float, float]:
        """The nearest values on the two sides of a bound that the rules have found."""
        signals = self.conditions.sample.signals
        signal = signals[bound.inputs[0]]
        is_above = bound if bound.operator in LOWER_BOUNDS else negation(bound)
        lower = signal[signals[negation(is_above)] > 0]
        upper = signal[signals[is_above] > 0]
        return lower.max(initial=-math.inf), upper.min(initial=math.inf)

    def _odds_of(self, column: Column) -> np.ndarray:
        """How likely a column is to be drawn at each step."""
        signal = self.conditions.sample.signals[column.cue]
        if column.kind is Kind.SECONDS or column.cue is ALWAYS:
            return np.full(len(signal), 2.0)
        if column.kind is Kind.COUNT:
            return 0.5 * signal
        if column.is_since_entry:
            return 0.5 * np.isfinite(signal)
        _, places, counts = np.unique(signal, return_inverse=True, return_counts=True)
        rarity = np.sqrt(len(signal) / counts[places]) if column.kind is Kind.NAME else 1.0
        return rarity * np.isfinite(signal)


def _nats(column: Column) -> float:
    own = {
        Kind.NAME: 1.0,
        Kind.COUNT: _BOUND_NATS + _COUNT_NATS * (column.cue is not ALWAYS),
        Kind.CHANGE: _BOUND_NATS + _LATCH_NATS,
        Kind.MATCH: _LATCH_NATS,
    }
    return own.get(column.kind, _BOUND_NATS) + cost(column.cue)
