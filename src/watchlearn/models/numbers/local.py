"""Local linear regression: a fit to the nearest cases, made anew for each query.

The neighbourhood shrinks where cases are dense, so the fit is exact where a controller holds its set point.
"""

import numpy as np

from watchlearn.models.kernel.inputs import Scaling

MOST_TERMS = 8  # with more terms than this, the nearest cases are too far apart for a local fit
_SPARE_NEIGHBOURS = 10  # a fit takes this many neighbours, plus two for each term
SLACK = 1e-3  # keeps a fit solvable if several neighbours lie at one point
RIDGE = 1e-6  # keeps it solvable in directions in which the neighbours do not differ
_TIE = 1e-9  # distances this close may be equal but for rounding


class LocalFit:
    """A local regression on values of (coordinates, cases), targets of (cases, scores) and weights.

    Attributes:
        points: the cases in standard units.
        count: the number of neighbours that a fit takes.
    """

    def __init__(self, values: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> None:
        from scipy.spatial import KDTree

        self.scaling = Scaling.of(values)
        self.points = self.scaling.points(values)
        self.targets = targets
        self.weights = weights
        self.count = min(neighbours_for(len(values)), len(targets))
        self._tree = KDTree(self.points)

    def nearest(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distances and places of each step's neighbours, both as (steps, neighbours)."""
        points = self.scaling.points(values)
        apart, places = self._tree.query(points, np.arange(self.count + 1) + 1)
        reaches = apart[:, -2] * (1 + _TIE)
        for step in np.flatnonzero(apart[:, -1] <= reaches):
            places[step, :-1] = self._earliest(points[step], reaches[step])
        return apart[:, :-1], places[:, :-1]

    def scores(self, values: np.ndarray) -> np.ndarray:
        """The fitted scores, as (steps, scores)."""
        points = self.scaling.points(values)
        scores = np.empty((len(points), self.targets.shape[1]))
        for step, near in enumerate(self.nearest(values)[1]):
            first = self.targets[near[0]]
            apart = self.points[near] - points[step]
            scores[step] = first + spline_at_zero(apart, self.targets[near] - first, self.weights[near])
        return scores

    def _earliest(self, point: np.ndarray, reach: float) -> np.ndarray:
        """The neighbours where several tie for the last place. The earlier case wins, as in exported code."""
        near = np.array(self._tree.query_ball_point(point, reach, return_sorted=True))
        squares = sum(column * column for column in (self.points[near] - point).T)
        return near[np.argsort(np.sqrt(squares), kind="stable")[: self.count]]


def neighbours_for(terms: int) -> int:
    """How many cases a fit with some terms takes."""
    return _SPARE_NEIGHBOURS + 2 * terms


def spline_at_zero(points: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The value at the origin of a polyharmonic spline: a linear fit plus its interpolated residuals.

    The spline follows the trend between and beyond the points, and still gives a stored case its own answer.
    """
    count, terms = points.shape
    squares = (points**2).sum(axis=1)
    radius = np.sqrt(squares.max()) or 1.0
    between = np.sqrt(((points - points[:, None]) ** 2).sum(axis=2))
    trend = np.column_stack([np.ones(count), points / radius])
    system = np.diag(np.concatenate([SLACK * weights.mean() / weights, [0], np.full(terms, -RIDGE)]))
    system[:count, :count] -= between / radius
    system[:count, count:] = trend
    system[count:, :count] = trend.T
    at_zero = np.concatenate([-np.sqrt(squares) / radius, [1], np.zeros(terms)])
    return np.linalg.solve(system, at_zero)[:count] @ values
