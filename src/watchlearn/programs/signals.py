"""Cues' values over whole runs. A signal has a float for each step, with NaN for a missing value."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from watchlearn.programs.cue import Cue, Operator
from watchlearn.programs.forms import Member
from watchlearn.programs.kernels import kernel_of
from watchlearn.programs.kinds import HEADER, KEY_CELLS, NO_KEY, Input
from watchlearn.programs.meanings import Meanings
from watchlearn.programs.operators import expanded, history
from watchlearn.programs.tape import Tape
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.columns import offsets_of

_KEPT_VALUES = 20_000_000  # in the cache, which drops the signals that were used longest ago


class Signals:
    """The signal of any cue over some runs, computed when it is asked for, and cached.

    Args:
        starts: where each run begins, and where the last ends.
        given: gives a cue's signal where that is not to be computed from its inputs', and else None.
    """

    def __init__(
        self, meanings: Meanings, starts: np.ndarray, given: Callable[[Cue], np.ndarray | None]
    ) -> None:
        self.meanings = meanings
        self.starts = np.array(starts, np.int64)
        self._given = given
        self._longest = int(np.diff(starts).max())
        self._room = max(_KEPT_VALUES // len(self), 4)
        self._cache: OrderedDict[tuple[Cue, bool], np.ndarray] = OrderedDict()

    @classmethod
    def of(cls, cases: Arrays, meanings: Meanings | None = None) -> Signals:
        known = meanings or Meanings(cases.schema)

        def from_the_log(cue: Cue) -> np.ndarray | None:
            return known.source(cue).column(cases) if cue.operator.source else None

        return cls(known, cases.starts, from_the_log)

    def __len__(self) -> int:
        return int(self.starts[-1])

    def __getitem__(self, cue: Cue) -> np.ndarray:
        return self.argument(Input.VALUE, cue)

    def stacked(self, cues: Sequence[Cue]) -> np.ndarray:
        """Some signals as an array of (cues, steps)."""
        out = np.empty((len(cues), len(self)))
        for row, cue in zip(out, cues, strict=True):
            row[:] = self[cue]
        return out

    def argument(self, kind: Input, cue: Cue) -> np.ndarray:
        """A cue's signal as a kernel takes it for an input of some kind."""
        entry = cue, kind is Input.KEY
        signal = self._cache.get(entry)
        if signal is None:
            signal = self._cache[entry] = self._places(self[cue]) if entry[1] else self._computed(cue)
            if len(self._cache) > self._room:
                self._cache.popitem(last=False)
        else:
            self._cache.move_to_end(entry)
        return signal

    def compute(self, cue: Cue, out: np.ndarray, starts: np.ndarray | None = None) -> None:
        """Write a cue's signal into an array, from its inputs' signals. It is not cached itself.

        Args:
            starts: those of the only runs whose steps are needed.
        """
        if cue.operator.source:
            out[:] = self[cue]
        elif isinstance(cue.form, Member):
            out[:] = Tape([cue], self, lambda part: part is cue).values()[0, :, 0]
        elif cue.form:
            out[:] = self[cue.form.expansion]
        elif cue.operator is expanded.per_key:
            self._compute_per_key(cue.inputs[0], cue.inputs[1], out)
        elif cue.operator is expanded.fed_back:  # outside any loop, it is a plain lag
            self.compute(history.lag(*cue.inputs, 1), out)
        else:
            inputs = [self.argument(*each) for each in self.meanings.inputs(cue)]
            self.bound(cue.operator, self.meanings.constants(cue), starts)(inputs, out)

    def groups(self, key: Cue) -> np.ndarray:
        """A number for each step, from 0, which those share that have the same run and value of a key."""
        return (self.argument(Input.KEY, key) - HEADER) // KEY_CELLS

    def bound(
        self, operator: Operator, constants: Sequence[Any], starts: np.ndarray | None = None
    ) -> Callable[[Sequence[np.ndarray], np.ndarray], None]:
        """An operator's kernel with encoded constants. It takes its inputs, and an array to fill."""
        kernel = kernel_of(operator)
        first = operator.start(*constants)
        runs = self.starts if starts is None else starts
        kinds = list(operator.operands.values())
        if Input.KEY not in kinds:
            cells = np.empty(HEADER + operator.cells(self._longest, *constants))
            return lambda inputs, out: kernel(runs, out, cells, first, *inputs, *constants)

        def with_keys(inputs: Sequence[np.ndarray], out: np.ndarray) -> None:
            last_place = max(int(inputs[kinds.index(Input.KEY)].max()), HEADER)
            kernel(runs, out, np.full(last_place + KEY_CELLS, np.nan), first, *inputs, *constants)

        return with_keys

    def _compute_per_key(self, cue: Cue, key: Cue, out: np.ndarray) -> None:
        """The steps of each key are laid end to end, as if they were runs."""
        groups = self.groups(key)
        order = np.argsort(groups, kind="stable")
        starts = offsets_of(np.bincount(groups))
        by_key = Signals(
            self.meanings, starts, lambda part: self[part][order] if part in cue.inputs else None
        )
        out[order] = by_key[cue]

    def _computed(self, cue: Cue) -> np.ndarray:
        given = self._given(cue)
        if given is not None:
            # One type of array, so that each kernel is compiled once.
            return np.require(given, np.float64, ["C_CONTIGUOUS", "WRITEABLE"])
        out = np.empty(len(self))
        self.compute(cue, out)
        return out

    def _places(self, key: np.ndarray) -> np.ndarray:
        """The place of each step's key in a state's cells. No two runs share a place."""
        values = np.unique(key, return_inverse=True)[1]
        runs = np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))
        numbers = np.unique(runs * len(key) + values, return_inverse=True)[1]
        return np.where(np.isnan(key), NO_KEY, HEADER + KEY_CELLS * numbers)
