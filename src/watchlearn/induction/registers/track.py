"""The order in which a register reads the steps: as they were logged, or grouped by the value of a key."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from watchlearn.induction.registers.model import Term
from watchlearn.induction.registers.terms import Terms
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import keyed, logic
from watchlearn.programs.operators.history import START
from watchlearn.programs.operators.log import CLOCK
from watchlearn.programs.operators.timers import ELAPSED


class Track:
    """The signals of terms, in a register's order of steps.

    With a key, "the step before" means the last step that had the same value of the key.

    Attributes:
        order: the sample's step at each place.
        is_first: whether a register starts afresh at each place.
    """

    def __init__(self, terms: Terms, key: Cue | None = None) -> None:
        self.terms = terms
        self.key = key
        sample = terms.sample
        groups = sample.stretches
        if key:
            groups = groups * len(sample) + np.unique(sample.signals[key], return_inverse=True)[1]
        self.order = np.argsort(groups, kind="stable")
        self.is_first = np.diff(groups[self.order], prepend=-1) != 0
        self._signals: dict[Cue, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.order)

    def cue(self, cue: Cue) -> Cue:
        """The cue to write in a program for a cue on this track. With a key, it recalls that key's past."""
        if not self.key or not cue.remembers:
            return cue
        if cue == START:
            return logic.is_(keyed.times(self.key, logic.NEVER), 1)
        return keyed.seconds_ago(self.key) if cue == ELAPSED else keyed.recall(cue, self.key)

    def signal(self, term: Term) -> np.ndarray:
        if len(term) != 1:
            return np.prod([self.signal((cue,)) for cue in term], axis=0) if term else self._ones
        if term[0] not in self._signals:
            self._signals[term[0]] = self.terms.signal(self.cue(term[0]))[self.order]
        return self._signals[term[0]]

    def stacked(self, terms: Sequence[Term]) -> np.ndarray:
        """Some signals as an array of (steps, terms)."""
        out = np.empty((len(terms), len(self)), np.float32)
        for row, term in zip(out, terms, strict=True):
            row[:] = self.signal(term)
        return np.ascontiguousarray(out.T)

    @cached_property
    def inputs(self) -> np.ndarray:
        return self.stacked(self.terms.inputs)

    @cached_property
    def events(self) -> np.ndarray:
        return self.stacked([(event,) for event in self.terms.events])

    @cached_property
    def clock(self) -> np.ndarray:
        """The time at each place in microseconds, counted on through all runs so that it never falls."""
        gaps = np.diff(self.terms.sample.signals[CLOCK][self.order], prepend=0)
        gaps[self.is_first] = 0
        return np.cumsum(gaps)

    @cached_property
    def _ones(self) -> np.ndarray:
        return np.ones(len(self), np.float32)
