"""Log odds that are a weighted sum of terms: the conditional logit model (McFadden, 1974), and its fit."""

from typing import NamedTuple

import numpy as np

from watchlearn.programs.kinds import LARGEST

_STEPS = 30
_HALVINGS = 20
_RIDGE = 1e-2  # on standardised factors; it keeps them finite if the labels are separable
_CONVERGED = 1e-3  # nats


class Logit(NamedTuple):
    factors: np.ndarray
    loss: float  # in nats
    errors: np.ndarray  # the factors' standard errors


def as_odds(values: np.ndarray) -> np.ndarray:
    """Values as finite log odds, with 0 for one that is missing."""
    return np.clip(np.nan_to_num(values), -LARGEST, LARGEST)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Probabilities from log odds along the last axis."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def fit_logit(design: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Logit:
    """The factors with the least loss, by Newton's method. `design` has the shape (rows, labels, terms)."""
    rows = np.arange(len(labels))
    ridge = _RIDGE * (design.var(axis=(0, 1)) + 1e-12)

    def loss_of(factors: np.ndarray) -> float:
        right = softmax(design @ factors)[rows, labels]
        return float(ridge @ factors**2 / 2 - weights @ np.log(right + 1e-300))

    factors = np.zeros(design.shape[2])
    loss = loss_of(factors)
    for _ in range(_STEPS):
        gradient, information = derivatives(design, softmax(design @ factors), labels, weights)
        covariance = np.linalg.pinv(information + np.diag(ridge), hermitian=True)
        step = covariance @ (gradient - ridge * factors)
        trials = (factors + step / 2**halvings for halvings in range(_HALVINGS))
        factors = next((each for each in trials if loss_of(each) < loss), factors)
        gain = loss - loss_of(factors)
        loss -= gain
        if gain < _CONVERGED:
            break
    return Logit(factors, loss, np.sqrt(np.abs(covariance.diagonal())))


def derivatives(
    design: np.ndarray, probabilities: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The gradient of the log likelihood, and Fisher's information."""
    centred = design - np.einsum("rl,rlt->rt", probabilities, design)[:, None]
    flat = centred.reshape(-1, design.shape[2])
    information = (flat.T * (weights[:, None] * probabilities).ravel()) @ flat
    return weights @ centred[np.arange(len(labels)), labels], information
