"""Logistic regression with standard errors, which scikit-learn does not give."""

from typing import NamedTuple

import numpy as np

_RIDGE = 0.01  # on standardised columns; it keeps the factors finite where the labels are separable
_NEWTON_STEPS = 14


class LogisticFit(NamedTuple):
    factors: np.ndarray
    z_scores: np.ndarray  # each factor's size in standard errors


def logistic_fit(values: np.ndarray, wanted: np.ndarray) -> LogisticFit:
    """The factors of values of (rows, columns) in the log odds of `wanted`. Every column must vary."""
    scale = values.std(axis=0)
    design = np.column_stack([(values - values.mean(axis=0)) / scale, np.ones(len(values))])
    factors = np.zeros(design.shape[1])
    ridge = _RIDGE * np.eye(design.shape[1])
    for _ in range(_NEWTON_STEPS):
        probabilities = (1 + np.tanh(design @ factors / 2)) / 2
        covariance = np.linalg.inv((design.T * (probabilities * (1 - probabilities))) @ design + ridge)
        factors += covariance @ (design.T @ (wanted - probabilities) - ridge @ factors)
    z_scores = np.abs(factors) / np.sqrt(np.abs(np.diag(covariance)))
    return LogisticFit(factors[:-1] / scale, z_scores[:-1])
