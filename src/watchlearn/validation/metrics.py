"""How well predictions match the truth. Actions are arrays of codes from 0, one a step."""

import numpy as np


def confusion(truth: np.ndarray, predicted: np.ndarray, actions: int) -> np.ndarray:
    """How often each true action (a row) was predicted as each action (a column)."""
    pairs = np.ravel_multi_index((truth.astype(np.intp), predicted.astype(np.intp)), (actions, actions))
    return np.bincount(pairs, minlength=actions * actions).reshape(actions, actions)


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


def absolute_error(truth: np.ndarray, predicted: np.ndarray, period: float | None = None) -> np.ndarray:
    """How far each number is from the truth; the shorter way round for an angle of the given period."""
    error = np.abs(truth - predicted)
    return error if period is None else np.minimum(error % period, -error % period)
