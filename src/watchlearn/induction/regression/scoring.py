"""Fisher scoring: Newton's method with the expected curvature, and shorter steps where one overshoots."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Generic, Protocol, TypeVar

import numpy as np

_STEP_SIZES = (1.0, 0.35, 0.1, 0.03)
_DAMPING = 1e-9  # the share of the curvature's diagonal that is added to it


class Likelihood(Protocol):
    """The log loss of some factors."""

    loss: float

    def derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        """The gradient of the log likelihood, and Fisher's information."""


Own = TypeVar("Own", bound=Likelihood)


class Estimate(Generic[Own]):
    """Some factors, with their likelihood and the nats that the step to them gained."""

    def __init__(self, factors: np.ndarray, likelihood: Own, gain: float = math.inf) -> None:
        self.factors = factors
        self.likelihood = likelihood
        self.loss = likelihood.loss
        self.gain = gain

    @cached_property
    def covariance(self) -> np.ndarray:
        """That of the factors, by Laplace's approximation."""
        return inverse(self._derivatives[1])

    @property
    def step(self) -> np.ndarray:
        return self.covariance @ self._derivatives[0]

    @property
    def expected_gain(self) -> float:
        """The nats that the next step is expected to save."""
        return float(self._derivatives[0] @ self.step / 2)

    @cached_property
    def _derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        return self.likelihood.derivatives()


def estimates(
    likelihood_of: Callable[[np.ndarray], Own], start: np.ndarray, tolerance: float
) -> Iterator[Estimate[Own]]:
    """Some factors, and then ever better ones, until a step gains fewer nats than the tolerance."""
    yield (now := Estimate(start, likelihood_of(start)))
    while now.gain >= tolerance:
        step = now.step
        for size in _STEP_SIZES:
            moved = now.factors + size * step
            if (likelihood := likelihood_of(moved)).loss < now.loss:
                yield (now := Estimate(moved, likelihood, now.loss - likelihood.loss))
                break
        else:
            return


def inverse(information: np.ndarray) -> np.ndarray:
    """The inverse of an information matrix, which may be singular."""
    sizes = np.sqrt(information.diagonal() + 1e-14)
    scales = np.outer(sizes, sizes)
    return np.linalg.inv(information / scales + np.diag(_DAMPING + 1e-14 / sizes**2)) / scales
