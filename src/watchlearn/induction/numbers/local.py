"""Local linear regression: a fit to the nearest cases, made anew for each query.

Its reach shrinks where cases are dense, so it is exact where a controller holds its set point.
"""

import numpy as np

from watchlearn.induction.kernel.inputs import Scaling

MOST_TERMS = 8  # of a fit; with more, the nearest cases are not near
_SPARE_NEIGHBOURS = 10  # a fit takes these, and two for each term
_SLACK = 1e-3  # keeps a fit solvable where neighbours lie at one place
_RIDGE = 1e-6  # and in directions in which they do not differ


class LocalFit:
    """From values of (coordinates, cases), targets of (cases, scores) and the cases' weights."""

    def __init__(self, values: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> None:
        from scipy.spatial import KDTree

        self._scaling = Scaling.of(values)
        self._tree = KDTree(self._scaling.points(values))
        self._targets = targets
        self._weights = weights
        self._ranks = np.arange(min(neighbours_for(len(values)), len(targets))) + 1

    def nearest(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distances and places of each step's neighbours, both as (steps, neighbours)."""
        return self._tree.query(self._scaling.points(values), self._ranks)

    def scores(self, values: np.ndarray) -> np.ndarray:
        """(steps, scores)."""
        points = self._scaling.points(values)
        scores = np.empty((len(points), self._targets.shape[1]))
        for step, near in enumerate(self._tree.query(points, self._ranks)[1]):
            first = self._targets[near[0]]
            apart = self._tree.data[near] - points[step]
            scores[step] = first + spline_at_zero(apart, self._targets[near] - first, self._weights[near])
        return scores


def neighbours_for(terms: int) -> int:
    """How many cases a fit with some terms takes."""
    return _SPARE_NEIGHBOURS + 2 * terms


def spline_at_zero(points: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A linear fit, plus what it leaves at each point, interpolated by distance (a polyharmonic spline).

    So it follows the trend between and beyond the points, and yet gives a stored case its own answer.
    """
    count, terms = points.shape
    squares = (points**2).sum(axis=1)
    radius = np.sqrt(squares.max()) or 1.0
    between = np.sqrt(np.maximum(squares + squares[:, None] - 2 * points @ points.T, 0))
    trend = np.column_stack([np.ones(count), points / radius])
    system = np.diag(np.concatenate([_SLACK * weights.mean() / weights, [0], np.full(terms, -_RIDGE)]))
    system[:count, :count] -= between / radius
    system[:count, count:] = trend
    system[count:, :count] = trend.T
    at_zero = np.concatenate([-np.sqrt(squares) / radius, [1], np.zeros(terms)])
    return np.linalg.solve(system, at_zero)[:count] @ values
