"""How much of its past each case needs for some cues to keep their values."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from watchlearn.programs.circuit import Circuit
from watchlearn.programs.cue import Cue
from watchlearn.runs.arrays import Arrays

_TOLERANCE = 1e-3  # a moving average never quite forgets


class NeededPast:
    """The needed past of each case. It is found by trial, since how far `last` reads depends on the case."""

    def __init__(self, cases: Arrays, cues: Sequence[Cue]) -> None:
        self._cases = cases
        self._circuit = Circuit(cues, cases.schema)
        self._values = self._circuit.columns(cases)

    def steps(self) -> np.ndarray:
        """For each case, a number of earlier steps that is enough, and near the fewest."""
        positions = self._cases.positions
        if not len(self._values):
            return np.zeros_like(positions)
        # A parity comes out right by chance, so a past counts only if no longer one failed.
        too_few = np.full_like(positions, -1)
        for past in self._pasts():
            cut = replace(self._cases, starts=np.append(np.flatnonzero(past == 0), len(positions)))
            too_few = np.where(self._same(cut, self._values), too_few, np.maximum(too_few, past))
        enough = positions
        for past in self._pasts():
            enough = np.where(past > too_few, np.minimum(enough, past), enough)
        return enough

    def met(self, steps: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """Which of some steps keep their cues' values, as runs that begin at the places `starts`."""
        return self._same(self._cases.part(steps, starts), self._values[:, steps])

    def _same(self, cases: Arrays, values: np.ndarray) -> np.ndarray:
        return np.isclose(self._circuit.columns(cases), values, _TOLERANCE, equal_nan=True).all(axis=0)

    def _pasts(self) -> Iterator[np.ndarray]:
        """The past that is left to each case when the runs are cut into ever longer pieces, in two ways."""
        positions = self._cases.positions
        yield np.zeros_like(positions)
        for half in (1 << power for power in range(int(positions.max()).bit_length())):
            yield positions % (2 * half)
            yield np.minimum((positions + half) % (2 * half), positions)
