"""How well predictions match the truth. Actions are arrays of codes from 0, one a step."""

from collections.abc import Sequence

import numpy as np

LEAST_PROBABILITY = 1e-15  # a vote may give an action none, which would make the log loss infinite


def accuracy(truth: np.ndarray, predicted: np.ndarray) -> float:
    """The share of steps predicted rightly; NaN if there is no step."""
    return float(np.mean(truth == predicted)) if len(truth) else np.nan


def f1_by_action(
    truth: np.ndarray, predicted: np.ndarray, actions: int = 0, weights: np.ndarray | None = None
) -> np.ndarray:
    """Each code's F1, for at least `actions` codes. It is NaN for an action that is not in the truth."""
    actions = max(actions, int(truth.max(initial=-1)) + 1, int(predicted.max(initial=-1)) + 1)
    is_right = truth == predicted
    true = np.bincount(truth, weights, actions)
    given = np.bincount(predicted, weights, actions)
    right = np.bincount(truth, is_right if weights is None else is_right * weights, actions)
    return np.divide(2 * right, true + given, out=np.full(actions, np.nan), where=true > 0)


def macro_f1(truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The plain mean of F1 over the actions in the truth: the 2018 paper's Global F1."""
    return float(np.nanmean(f1_by_action(truth, predicted, weights=weights))) if len(truth) else np.nan


def share_without_error(truth: np.ndarray, predicted: np.ndarray, spans: Sequence[slice]) -> float:
    """The share of the spans in which every step is predicted rightly; NaN if there is no span."""
    is_right = truth == predicted
    return float(np.mean([is_right[span].all() for span in spans])) if spans else np.nan


def log_loss(likelihoods: np.ndarray) -> float:
    """The mean surprise in nats, given the probability that was predicted for each true action."""
    return float(np.abs(np.log(np.maximum(likelihoods, LEAST_PROBABILITY))).mean())


def absolute_error(truth: np.ndarray, predicted: np.ndarray, period: float | None = None) -> np.ndarray:
    """How far each number is from the truth; the shorter way round for an angle of the given period."""
    error = np.abs(truth - predicted)
    return error if period is None else np.minimum(error % period, -error % period)


def relative_error(truth: np.ndarray, predicted: np.ndarray, period: float | None = None) -> np.ndarray:
    """Each error as a share of the truth's range or period, at most 1; 0 where the truth is unknown."""
    known = np.isfinite(truth)
    if not known.any():
        return np.zeros(len(truth))
    span = period or np.ptp(truth[known]) or 1.0
    return np.where(known, np.fmin(absolute_error(truth, predicted, period) / span, 1), 0)
