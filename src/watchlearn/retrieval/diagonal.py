"""State that moves one case on at each step of the query."""

import numpy as np

_SLACK = 4096


class Diagonal:
    """A value a case, where case i inherits the value that case i - 1 had a step ago.

    The view slides over a longer buffer, so inheriting copies nothing and a kernel updates values in place.
    """

    def __init__(self, cases: int, dtype: type) -> None:
        self._buffer: np.ndarray = np.zeros(cases + _SLACK, dtype)
        self._cases, self._start = cases, _SLACK
        self.values = self._buffer[_SLACK:]

    def slide(self) -> np.ndarray:
        if not self._start:
            self._buffer[_SLACK:], self._start = self.values, _SLACK
        self._start -= 1
        self.values = self._buffer[self._start : self._start + self._cases]
        return self.values
