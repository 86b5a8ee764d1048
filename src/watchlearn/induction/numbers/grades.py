"""Numbers as labels, for the searches that need those."""

import numpy as np

from watchlearn.induction.numbers.ranges import Ranges
from watchlearn.induction.target import Target
from watchlearn.runs.arrays import Arrays

_GRADES = 5  # of one number
_CLUSTERS = 9  # of several
_CLUSTERED = 5_000  # cases


def graded_target(cases: Arrays) -> Target:
    """Each name divided by its numbers: into quantiles of one, or into clusters of all that vary."""
    labels = cases.labels.astype(np.int64) * _CLUSTERS
    for code in np.unique(cases.labels):
        rows = np.flatnonzero(cases.labels == code)
        numbers = cases.label_parameters[rows]
        points = Ranges.of(numbers, cases.schema.actions.kinds).standard(numbers)
        points = points[:, np.ptp(points, axis=0) > 0]
        if points.shape[1]:
            labels[rows] += _grades(points[:, 0]) if points.shape[1] == 1 else _clusters(points)
    distinct, labels = np.unique(labels, return_inverse=True)
    return Target("grade", labels, tuple(range(len(distinct))))


def _grades(values: np.ndarray) -> np.ndarray:
    levels = np.unique(values)
    edges = (
        levels if len(levels) <= _GRADES else np.unique(np.quantile(values, np.arange(1, _GRADES) / _GRADES))
    )
    return np.searchsorted(edges[edges < levels[-1]], values)


def _clusters(points: np.ndarray) -> np.ndarray:
    from scipy.cluster.vq import kmeans, vq

    distinct = np.unique(points[:: 1 + len(points) // _CLUSTERED], axis=0)
    starts = distinct[np.linspace(0, len(distinct) - 1, min(_CLUSTERS, len(distinct))).astype(int)]
    return vq(points, kmeans(distinct, starts)[0])[0]
