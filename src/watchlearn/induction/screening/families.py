"""Candidate cues in bulk. The screen takes only their signals, and only the best few ever become `Cue`s."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from watchlearn.programs.costs import Known, cost
from watchlearn.programs.cue import Cue, Operator
from watchlearn.programs.operators.history import delayed
from watchlearn.programs.signals import Signals


class Comparison(NamedTuple):
    """An operator that sets a present value against each cue of a family, as in `x - last(x, e)`."""

    operator: Operator
    present: Cue


class Grid:
    """One operator on every combination of some choices: a list for each operand, then for each constant."""

    comparison: Comparison | None = None
    work = 0  # of making one cue

    def __init__(self, operator: Operator, *choices: Sequence[Any]) -> None:
        self._operator = operator
        self._choices = choices
        self._operands = choices[: len(operator.operands)]
        self._constants = choices[len(operator.operands) :]

    def __len__(self) -> int:
        return prod(map(len, self._choices))

    def against(self, operator: Operator, present: Cue) -> Grid:
        """The same family under a comparison. A delay applies to the cue, and not to the present value."""
        compared = copy(self)
        compared.comparison = Comparison(operator, present)
        return compared

    def cue(self, index: int, is_delayed: bool) -> Cue:
        picks = np.unravel_index(index, [len(each) for each in self._choices])
        cue = self._operator(*(each[int(pick)] for each, pick in zip(self._choices, picks, strict=True)))
        cue = delayed(cue) if is_delayed else cue
        return self.comparison.operator(self.comparison.present, cue) if self.comparison else cue

    def costs(self, known: Known) -> np.ndarray:
        """Each cue's description length."""
        total = np.array(self._operator.cost)
        if self.comparison:
            total += self.comparison.operator.cost + cost(self.comparison.present, known)
        for choices in self._operands:
            total = np.add.outer(total, [cost(each, known) for each in choices])
        for kind, choices in zip(self._operator.constants.values(), self._constants, strict=True):
            total = np.add.outer(total, [kind.cost(each) for each in choices])
        return total.ravel()

    def write(
        self, signals: Signals, picks: np.ndarray, starts: np.ndarray, outs: Iterator[np.ndarray]
    ) -> Iterator[None]:
        """Write each picked cue's signal over some stretches into the next array, and pause after each."""
        operator = self._operator
        if operator.clocks:
            every = list(product(*self._choices))
            listed = Listed(operator(*every[pick]) for pick in picks.tolist())
            yield from listed.write(signals, np.arange(len(picks)), starts, outs)
            return
        kinds = zip(operator.operands.values(), self._operands, strict=True)
        inputs = list(
            product(*([signals.argument(kind, each) for each in choices] for kind, choices in kinds))
        )
        kernels = [
            signals.bound(operator, list(map(float, each)), starts) for each in product(*self._constants)
        ]
        for pick, out in zip(picks.tolist(), outs, strict=False):
            place, constants = divmod(pick, len(kernels))
            yield kernels[constants](inputs[place], out)


class Listed:
    """Cues of any shapes."""

    comparison: Comparison | None = None
    work = 55

    def __init__(self, cues: Iterable[Cue]) -> None:
        self._cues = list(cues)

    def __len__(self) -> int:
        return len(self._cues)

    def cue(self, index: int, is_delayed: bool) -> Cue:
        return delayed(self._cues[index]) if is_delayed else self._cues[index]

    def costs(self, known: Known) -> np.ndarray:
        return np.array([cost(cue, known) for cue in self._cues])

    def write(
        self, signals: Signals, picks: np.ndarray, starts: np.ndarray, outs: Iterator[np.ndarray]
    ) -> Iterator[None]:
        for pick, out in zip(picks.tolist(), outs, strict=False):
            signals.compute(self._cues[pick], out, starts)
            yield


Family = Grid | Listed
