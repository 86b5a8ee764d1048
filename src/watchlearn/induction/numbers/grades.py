"""Numbers as labels, for the searches that need those."""

import numpy as np

from watchlearn.induction.target import Target
from watchlearn.models.numbers.ranges import Ranges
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
            labels[rows] += grades(points[:, 0], points[:, 0]) if points.shape[1] == 1 else _clusters(points)
    distinct, labels = np.unique(labels, return_inverse=True)
    return Target("grade", labels, tuple(range(len(distinct))))


def grades(values: np.ndarray, recorded: np.ndarray) -> np.ndarray:
    """The band that each value lies in, among a few that share out some recorded values."""
    levels = np.unique(recorded)
    if len(levels) <= _GRADES:
        return np.searchsorted((levels[1:] + levels[:-1]) / 2, values)
    edges = np.unique(np.quantile(recorded, np.arange(1, _GRADES) / _GRADES))
    return np.searchsorted(edges[edges < levels[-1]], values)


def _clusters(points: np.ndarray) -> np.ndarray:
    from scipy.cluster.vq import kmeans, vq

    distinct = np.unique(points[:: 1 + len(points) // _CLUSTERED], axis=0)
    starts = distinct[np.linspace(0, len(distinct) - 1, min(_CLUSTERS, len(distinct))).astype(int)]
    return vq(points, kmeans(distinct, starts)[0])[0]
