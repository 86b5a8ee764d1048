"""The conditional logit model (McFadden, 1974): each label's log odds are a weighted sum of terms."""

from __future__ import annotations

from collections import deque
from itertools import islice
from typing import NamedTuple

import numpy as np

from watchlearn.induction.regression.scoring import estimates
from watchlearn.models.odds import softmax

_STEPS = 30
_RIDGE = 1e-2  # on standardised factors; it keeps them finite if the labels are separable
_TOLERANCE = 1e-3  # nats


class Logit(NamedTuple):
    factors: np.ndarray
    loss: float  # in nats
    errors: np.ndarray  # the factors' standard errors


class Choices:
    """The log loss of some factors. `design` has the shape (rows, labels, terms)."""

    def __init__(
        self,
        design: np.ndarray,
        labels: np.ndarray,
        weights: np.ndarray,
        factors: np.ndarray,
        ridge: np.ndarray | float = 0.0,
    ) -> None:
        self._design = design
        self._weights = weights
        self._pull = ridge * factors
        self._ridge = ridge * np.eye(len(factors))
        self._chances = softmax(design @ factors)
        self._chosen = np.arange(len(labels)), labels
        self.loss = float(self._pull @ factors / 2 - weights @ np.log(self._chances[self._chosen] + 1e-300))

    def columns(self, design: np.ndarray) -> np.ndarray:
        """Any terms as those of the regression that one step solves, which has a row for each label too."""
        centred = design - np.einsum("rl,rlt->rt", self._chances, design)[:, None]
        return (
            centred.reshape(-1, design.shape[2]).T * np.sqrt(self._weights[:, None] * self._chances).ravel()
        )

    def targets(self) -> np.ndarray:
        """What that regression explains."""
        residuals = -self._chances
        residuals[self._chosen] += 1
        return (residuals * np.sqrt(self._weights[:, None] / (self._chances + 1e-300))).ravel()

    def derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        columns = self.columns(self._design)
        return columns @ self.targets() - self._pull, columns @ columns.T + self._ridge


def fit_logit(design: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Logit:
    """The factors with the least loss."""
    ridge = _RIDGE * (design.var(axis=(0, 1)) + 1e-12)
    steps = estimates(lambda each: Choices(design, labels, weights, each, ridge), 0 * ridge, _TOLERANCE)
    (best,) = deque(islice(steps, _STEPS), 1)
    return Logit(best.factors, best.loss, np.sqrt(np.abs(best.covariance.diagonal())))
