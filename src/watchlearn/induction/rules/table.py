"""The rows that rules are learned on. A set of rows is an int, with a bit for each row."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from watchlearn.induction.budget import Budget
from watchlearn.induction.search.cross_validation import CrossValidator
from watchlearn.programs.costs import cost, joint_cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.program import tested_in
from watchlearn.runs.schema import Feature

Rows = int
Result = int | Cue  # a label, or a cue that gives one

_CACHED = 1 << 14


class Ranked(NamedTuple):
    """A signal at the rows."""

    levels: np.ndarray  # its distinct values, in order
    ranks: np.ndarray  # each row's place among those, counted from 1; 0 where it is missing


class Test(NamedTuple):
    """An event as a part of a rule's condition."""

    holds: Rows
    values: frozenset[Cue]  # that it compares
    cost: float  # without those values' own


class Table:
    """The validator's rows and labels, and where any event holds and any result is right."""

    def __init__(self, validator: CrossValidator, budget: Budget) -> None:
        self.validator = validator
        self.budget = budget
        self.sample = validator.sample
        self.settings = validator.settings
        self.size = len(validator.rows)
        self.everywhere = (1 << self.size) - 1
        self.labelled = [self.rows_of(validator.labels == label) for label in range(validator.n_classes)]
        follows = np.diff(validator.rows, prepend=-2) == 1
        self.continuing = self.rows_of(follows & ~np.isin(validator.rows, self.sample.starts))
        self.test = lru_cache(_CACHED)(self._test)
        self.ranked = lru_cache(_CACHED // 64)(self._ranked)
        self.values_cost = lru_cache(_CACHED)(joint_cost)
        self._answers = lru_cache(_CACHED)(self._answers_of)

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
        target = self.sample.target
        return self.signal(
            self.sample.meanings.recoded(result, Feature(target.name, "category", target.values))
        )

    def commonest(self, rows: Rows) -> list[int]:
        """The labels that occur at some rows, the commonest first."""
        counts = [(rows & each).bit_count() for each in self.labelled]
        return sorted((label for label, n in enumerate(counts) if n), key=lambda label: -counts[label])

    def _test(self, event: Cue) -> Test:
        values = tested_in(event)
        own = cost(event) - sum(map(cost, values))
        return Test(self.rows_of(self.signal(event) > 0), frozenset(values), own)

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
