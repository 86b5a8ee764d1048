"""Proposals in bulk. The screen takes them as rows of numbers, and only the best few ever become cues."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from watchlearn.programs import kernels
from watchlearn.programs.circuit import Circuit
from watchlearn.programs.costs import Named, constant_cost, cost
from watchlearn.programs.cue import ALWAYS, NEVER, Cue, lag, make
from watchlearn.programs.operators import OPERATORS

# A row is a node, then the code of a comparison (or 0) and the row of the signal that it is compared with.
COMPARISON, PRESENT = 6, 7


class Family:
    """One operator on every combination of some choices: a list for each input, then for each constant."""

    def __init__(self, operator: str, *choices: Sequence[Any]) -> None:
        self._operator, self._choices = operator, choices
        self._inputs = len(OPERATORS[operator].takes)
        self._grid = np.indices([len(each) for each in choices]).reshape(len(choices), -1)
        self._comparison, self._present = "", NEVER

    def __len__(self) -> int:
        return self._grid.shape[1]

    def against(self, comparison: str, present: Cue) -> Family:
        """A present value `minus`, or the `same` as, each cue. A delay then applies to the cue alone."""
        compared = Family(self._operator, *self._choices)
        compared._comparison, compared._present = comparison, present
        return compared

    def rows(self, circuit: Circuit) -> np.ndarray:
        rows = np.zeros((len(self), 8))
        rows[:, kernels.CODE] = OPERATORS[self._operator].code
        for place, (choices, picks) in enumerate(zip(self._choices, self._grid, strict=True)):
            if place < self._inputs:
                rows[:, kernels.A + place] = np.array([circuit.place(each) for each in choices])[picks]
            else:
                rows[:, kernels.P + place - self._inputs] = np.array(choices)[picks]
        if self._comparison:
            rows[:, COMPARISON:] = OPERATORS[self._comparison].code, circuit.place(self._present)
        return rows

    def costs(self, named: Named) -> np.ndarray:
        costs = np.full(len(self), OPERATORS[self._operator].cost)
        for place, (choices, picks) in enumerate(zip(self._choices, self._grid, strict=True)):
            is_input = place < self._inputs
            each = [cost(c, named) if is_input else constant_cost(self._operator, c) for c in choices]
            costs += np.array(each)[picks]
        return costs + (
            OPERATORS[self._comparison].cost + cost(self._present, named) if self._comparison else 0
        )

    def cue(self, index: int, delayed: bool) -> Cue:
        picks = self._grid[:, index].tolist()
        cue = make(self._operator, *(each[pick] for each, pick in zip(self._choices, picks, strict=True)))
        cue = lag(cue) if delayed else cue
        return make(self._comparison, self._present, cue) if self._comparison else cue


class Listed:
    """Cues of any shapes."""

    def __init__(self, cues: Iterable[Cue]) -> None:
        self._cues = list(dict.fromkeys(cues))

    def __len__(self) -> int:
        return len(self._cues)

    def rows(self, circuit: Circuit) -> np.ndarray:
        # The screen computes each of its nodes, so an input goes through one that passes it on.
        passed = (
            make("last", c, ALWAYS) if OPERATORS[c.operator].code == kernels.INPUT else c for c in self._cues
        )
        return np.array([(*circuit.node(cue), 0, 0) for cue in passed], np.float64)

    def costs(self, named: Named) -> np.ndarray:
        return np.array([cost(cue, named) for cue in self._cues])

    def cue(self, index: int, delayed: bool) -> Cue:
        return lag(self._cues[index]) if delayed else self._cues[index]


Proposals = Family | Listed
