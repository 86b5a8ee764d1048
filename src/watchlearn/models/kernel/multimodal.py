"""Multimodal targets. If an expert steers left or right round an obstacle, the mean of the two hits it."""

import numpy as np

from watchlearn.models.kernel.ridge import distances, evenly
from watchlearn.models.kernel.tuning import Effort, KernelProblem, Tuned

NEIGHBOURS = 8  # this many nearest cases are checked for agreement
_GAPS = (2.0, 1.0, 0.5)  # the gaps that are tried, in standard deviations of the targets
_LEAST_GAIN = 0.99  # a gap is used if it lowers the loss to this share
_LEAST_FORKS = 8  # or if so many cases lie at a fork, since those few may decide a run
_TIGHT = 0.5  # of the gap, within which the targets of one way agree
_FORK_CASES = 2_000


def within_cluster(smooth: np.ndarray, neighbours: np.ndarray, gap: float, leader: int = 0) -> np.ndarray:
    """The kernel's answer if all neighbours agree. Otherwise, the mean of those that agree with `leader`.

    Args:
        neighbours: the targets of the nearest cases, the nearest first.
        gap: the distance between two targets at which they disagree.
    """
    agrees = ((neighbours - neighbours[leader]) ** 2).sum(axis=1) <= gap**2
    return smooth if agrees.all() else neighbours[agrees].mean(axis=0)


def best_gap(
    problem: KernelProblem, tuned: Tuned, effort: Effort, is_forked: bool
) -> tuple[float, np.ndarray]:
    """The gap with the least held-out loss, or 0 if averaging does as well; and the predictions with it.

    The loss is the square root of an error's size. Under it, being right half of the time beats always being
    halfway, but the mean still wins if the targets are only noisy.
    """
    points = problem.points @ tuned.transform
    predictions = {gap: tuned.held_out.copy() for gap in _GAPS}
    for known, asked in problem.splits(effort):
        nearest = known[np.argsort(distances(points[asked], points[known]), axis=1)[:, :NEIGHBOURS]]
        for gap, own in predictions.items():
            own[asked] = [
                within_cluster(own[row], problem.targets[each], gap)
                for row, each in zip(asked, nearest, strict=True)
            ]

    def loss(predicted: np.ndarray) -> float:
        return float(np.nansum(np.linalg.norm(predicted - problem.targets, axis=1) ** 0.5))

    gap = min(predictions, key=lambda each: loss(predictions[each]))
    if loss(predictions[gap]) < _LEAST_GAIN * loss(tuned.held_out):
        return gap, predictions[gap]
    return (_GAPS[0], predictions[_GAPS[0]]) if is_forked else (0.0, tuned.held_out)


def has_forks(problem: KernelProblem) -> bool:
    """Whether the expert goes several ways from one place. A mere jump in its answers is no fork."""
    return _count_forks(problem, _GAPS[0]) >= _LEAST_FORKS


def _count_forks(problem: KernelProblem, gap: float) -> int:
    """The cases whose neighbours part into two ways, of which the other is as near as a usual neighbour."""
    rows = evenly(np.arange(len(problem.points)), _FORK_CASES)
    targets = problem.targets[rows]
    apart = distances(problem.points[rows], problem.points[rows])
    np.fill_diagonal(apart, np.inf)
    nearest = np.argsort(apart, axis=1)[:, :NEIGHBOURS]
    apart = np.take_along_axis(apart, nearest, axis=1)
    differences = np.linalg.norm(targets[nearest] - targets[:, None], axis=2)
    is_other = differences > gap
    is_split = (is_other | (differences < _TIGHT * gap)).all(axis=1) & ~is_other.all(axis=1)
    return int(np.count_nonzero(is_split & (is_other & (apart <= np.median(apart[:, 0]))).any(axis=1)))
