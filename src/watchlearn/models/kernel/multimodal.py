"""Experts with several ways, such as left or right round an obstacle, whose mean is none of them."""

import numpy as np

from watchlearn.models.kernel.ridge import distances
from watchlearn.models.kernel.tuning import Effort, Problem, Tuned

NEIGHBOURS = 8  # whose targets must agree
_GAPS = (2.0, 1.0, 0.5)  # in standard deviations of the targets
_LEAST_GAIN = 0.99  # the share of the loss that a gap may leave


def one_way(smooth: np.ndarray, neighbours: np.ndarray, gap: float, leader: int = 0) -> np.ndarray:
    """The kernel's answer where the neighbours agree, and else the mean of those that agree with one.

    Args:
        neighbours: the targets of the nearest cases, the nearest first.
        gap: the distance between two targets at which they disagree.
    """
    agrees = ((neighbours - neighbours[leader]) ** 2).sum(axis=1) <= gap**2
    return smooth if agrees.all() else neighbours[agrees].mean(axis=0)


def best_gap(problem: Problem, tuned: Tuned, effort: Effort) -> tuple[float, np.ndarray]:
    """The gap with the least held-out loss, or 0 if averaging does as well; and the predictions with it.

    The loss is the root of an error's size. By that, being right half of the time beats always being
    halfway, while under mere noise the mean still wins.
    """
    points = problem.points @ tuned.transform
    predictions = {gap: tuned.held_out.copy() for gap in _GAPS}
    for known, asked in problem.splits(effort):
        nearest = known[np.argsort(distances(points[asked], points[known]), axis=1)[:, :NEIGHBOURS]]
        for gap, own in predictions.items():
            own[asked] = [
                one_way(own[row], problem.targets[each], gap)
                for row, each in zip(asked, nearest, strict=True)
            ]

    def loss(predicted: np.ndarray) -> float:
        return float(np.nansum(np.linalg.norm(predicted - problem.targets, axis=1) ** 0.5))

    gap = min(predictions, key=lambda each: loss(predictions[each]))
    is_better = loss(predictions[gap]) < _LEAST_GAIN * loss(tuned.held_out)
    return (gap, predictions[gap]) if is_better else (0.0, tuned.held_out)
