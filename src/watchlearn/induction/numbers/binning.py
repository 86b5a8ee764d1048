"""Binning an action's numbers into labels, for the searches that need labels."""

import numpy as np

from watchlearn.induction.target import Target
from watchlearn.models.numbers.ranges import Ranges
from watchlearn.runs.arrays import Arrays

_BINS = 5  # for an action with one number
_CLUSTERS = 9  # for an action with several numbers
_CLUSTERED = 5_000  # the clusters are found on about this many cases at most


def binned_target(cases: Arrays) -> Target:
    """A label for each action: its name, with the quantile of its one number or the cluster of several."""
    labels = cases.labels.astype(np.int64) * _CLUSTERS
    for code in np.unique(cases.labels):
        rows = np.flatnonzero(cases.labels == code)
        numbers = cases.label_parameters[rows]
        points = Ranges.of(numbers, cases.schema.actions.kinds).standard(numbers)
        points = points[:, np.ptp(points, axis=0) > 0]
        if points.shape[1]:
            labels[rows] += bins_of(points[:, 0], points[:, 0]) if points.shape[1] == 1 else _clusters(points)
    distinct, labels = np.unique(labels, return_inverse=True)
    return Target("bin", labels, tuple(range(len(distinct))))


def bins_of(values: np.ndarray, recorded: np.ndarray) -> np.ndarray:
    """The bin of each value. The bins are the quantiles of some recorded values, or their few levels."""
    levels = np.unique(recorded)
    if len(levels) <= _BINS:
        return np.searchsorted((levels[1:] + levels[:-1]) / 2, values)
    edges = np.unique(np.quantile(recorded, np.arange(1, _BINS) / _BINS))
    return np.searchsorted(edges[edges < levels[-1]], values)


def _clusters(points: np.ndarray) -> np.ndarray:
    from scipy.cluster.vq import kmeans, vq

    distinct = np.unique(points[:: 1 + len(points) // _CLUSTERED], axis=0)
    starts = distinct[np.linspace(0, len(distinct) - 1, min(_CLUSTERS, len(distinct))).astype(int)]
    return vq(points, kmeans(distinct, starts)[0])[0]
