"""How well one threshold on a signal separates a contrast."""

import numpy as np

from watchlearn.models.trees.trees import filled

_PLACES = 9  # values that differ only after this many decimals count as equal


def least_errors(values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """For each row of values, the fewest errors with which one threshold separates the wanted places."""
    return _errors_by_cut(values, wanted)[1].min(axis=1)


def best_side(values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Whether each place is on the wanted side of a signal's best threshold."""
    order, errors = _errors_by_cut(values[None], wanted)
    is_below = np.zeros(len(values), bool)
    is_below[order[0, : errors.argmin() + 1]] = True
    return is_below if np.count_nonzero(is_below != wanted) == errors.min() else ~is_below


def _errors_by_cut(values: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's sort order, and the errors of a cut after each place in it. Missing values sort first."""
    values = filled(values)
    order = np.argsort(values, axis=1)
    in_order = np.take_along_axis(values, order, axis=1)
    # Count the errors if the wanted side is below the cut. The other direction has the remaining places.
    errors = np.cumsum(np.where(wanted, 1, -1)[order], axis=1, dtype=np.int32) + np.count_nonzero(~wanted)
    errors = np.minimum(errors, len(wanted) - errors)
    errors[:, :-1][in_order[:, 1:] <= in_order[:, :-1] + 10.0**-_PLACES] = len(wanted)
    return order, errors
