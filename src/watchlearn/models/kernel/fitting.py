"""Fitting a kernel's table to some cases and their targets."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from watchlearn.models.kernel.inputs import Scaling
from watchlearn.models.kernel.multimodal import best_gap, has_forks
from watchlearn.models.kernel.ridge import coefficients, evenly
from watchlearn.models.kernel.table import KernelTable
from watchlearn.models.kernel.tuning import Effort, KernelProblem, tune

MOST_CENTRES = 2_500
MOST_CASES = 40_000  # the most cases that the centres' coefficients are fitted to


class KernelFit:
    """A kernel that is tuned on some cases.

    Args:
        values: the inputs, as (coordinates, cases).
        targets: the scores to predict, all on one scale, as (cases, scores).

    Attributes:
        centres: the places of the cases that are the table's centres.
    """

    def __init__(
        self,
        values: np.ndarray,
        targets: np.ndarray,
        weights: np.ndarray,
        folds: np.ndarray,
        effort: Effort,
    ) -> None:
        self._scaling = Scaling.of(values)
        self._effort = effort
        self.problem = KernelProblem(self._scaling.points(values), targets, weights / weights.mean(), folds)
        self.tuned = tune(self.problem, effort)
        self.centres = evenly(np.arange(len(targets)), MOST_CENTRES)

    @cached_property
    def clustered(self) -> tuple[float, np.ndarray]:
        """The gap between clusters of targets, or 0 if there are none, and the held-out predictions."""
        return best_gap(self.problem, self.tuned, self._effort, self.has_forks)

    @cached_property
    def has_forks(self) -> bool:
        return has_forks(self.problem)

    def table(self) -> KernelTable:
        problem = self.problem
        scaling = self._scaling
        points = problem.points @ self.tuned.transform
        centres = points[self.centres]
        offset = np.average(problem.targets, axis=0, weights=problem.weights)
        solved = coefficients(points, centres, problem.targets - offset, problem.weights, self.tuned.ridge)
        transform = self.tuned.transform / scaling.deviation[:, None]
        arrays = scaling.lowest, scaling.highest, scaling.mean, transform, centres.T, solved.T, offset
        return KernelTable(*map(np.ascontiguousarray, arrays))

    def importances(self) -> np.ndarray:
        """Each coordinate's share of the squared distances."""
        squares = (self.tuned.transform**2).sum(axis=1) * self.problem.points.var(axis=0)
        return squares / (squares.sum() or 1.0)
