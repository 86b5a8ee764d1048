"""The likelihood of a yes or no, which is logistic in a margin but never reaches 0 or 1.

A slip therefore costs a bounded loss. So does a row that has its answer because of another rule.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class Rates(NamedTuple):
    """How often the answer is yes at margins far below 0, and far above."""

    outside: float
    inside: float

    def gains(self, agrees: np.ndarray) -> np.ndarray:
        """The nats that each row saves by being inside. A row that says no saves less than 0."""
        return np.log(np.where(agrees, self.inside / self.outside, (1 - self.inside) / (1 - self.outside)))

    def least_loss(self, agrees: np.ndarray) -> float:
        """The loss of margins that have every row on its own side."""
        return float(-agrees.sum() * np.log(self.inside) - (~agrees).sum() * np.log(1 - self.outside))


class Logistic:
    """The log loss of some margins.

    Args:
        agrees: whether each row says yes.
        slopes: the margins' derivatives by the factors, as (factors, rows), if those are to be fitted.
        weights: how many rows each stands for.
    """

    def __init__(
        self,
        margins: np.ndarray,
        agrees: np.ndarray,
        rates: Rates,
        slopes: np.ndarray | None = None,
        weights: np.ndarray | float = 1.0,
    ) -> None:
        self.margins = margins
        self.rates = rates
        self._agrees = agrees
        self._slopes = slopes
        self._weights = weights
        self._inside = (1 + np.tanh(margins / 2)) / 2
        self._yes = rates.outside + (rates.inside - rates.outside) * self._inside
        self._chances = np.where(agrees, self._yes, 1 - self._yes)
        self.loss = -float((weights * np.log(self._chances)).sum())

    def by_row(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's derivative of the log likelihood by its margin, and its Fisher information."""
        rise = (self.rates.inside - self.rates.outside) * self._inside * (1 - self._inside)
        scaled = self._weights * rise / (self._yes * (1 - self._yes))
        return scaled * (self._agrees - self._yes), scaled * rise

    def derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        assert self._slopes is not None
        residuals, information = self.by_row()
        return self._slopes @ residuals, (self._slopes * information) @ self._slopes.T

    def next_rates(self, least: float, most: float) -> Rates:
        """The rates after one step of expectation maximisation, with each share of slips within limits."""
        raised = self.rates.outside * float(((1 - self._inside) / self._chances) @ self._agrees)
        lowered = (1 - self.rates.inside) * float((self._inside / self._chances) @ ~self._agrees)
        n_inside = np.count_nonzero(self._agrees) - raised + lowered
        shares = raised / (len(self._agrees) - n_inside + 1), lowered / (n_inside + 1)
        outside, missed = (min(max(float(each), least), most) for each in shares)
        return Rates(outside, 1 - missed)
