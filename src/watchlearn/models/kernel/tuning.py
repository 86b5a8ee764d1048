"""Choosing a kernel's metric, width and ridge by its errors on held-out folds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from watchlearn.models.kernel.ridge import distances, evenly, gradient_products, matern, solved

RIDGES = tuple(10.0**power for power in range(-6, 3))
WIDTHS = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0)  # times the typical distance between cases
_FIRST_RIDGE = 1e-3
_FIRST_WIDTH = 2.0
_ROUNDS = 3  # the rounds of learning the metric
_POWER = 0.25  # the transform is the gradients' outer product to this power
_LEAST_STRETCH = 1e-3  # the least scale of any direction, as a share of the greatest
# Held-out runs stay on the expert's path, but a clone may leave it. A direction that the metric shrinks, or a
# slope that the ridge flattens, may be what steers the clone back. So a learned metric must gain clearly, and
# a smaller ridge is preferred even if it loses a little.
_METRIC_SHARE = 0.9  # a learned metric must lower the loss to this share; for names, any gain is enough
_RIDGE_SHARE = 1.1  # a smaller ridge may raise the loss by this factor
_PROGRESS = 0.995  # a step to the next ridge or width must lower the loss to this share
_MOST_ASKED = 1_000  # the most held-out cases that are predicted in one fold
_FAR = 0.99  # the radius is this quantile of the held-out cases' distances to their nearest centres


class Effort(NamedTuple):
    """How much a tuning may compute. Fewer cases get more folds."""

    cases: int  # the most to fit at once


QUICK = Effort(800)
MODERATE = Effort(1_000)
THOROUGH = Effort(1_500)


@dataclass(frozen=True, eq=False)
class KernelProblem:
    """Standardised points and their targets, with a row for each case."""

    points: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    folds: np.ndarray

    @cached_property
    def has_names(self) -> bool:
        """Whether each case's targets are a flag for each name."""
        return bool(np.isin(self.targets, (0, 1)).all() and (self.targets.sum(axis=1) == 1).all())

    def splits(self, effort: Effort) -> list[tuple[np.ndarray, np.ndarray]]:
        """The rows to fit and the rows to predict, for as many folds as the effort allows."""
        folds, sizes = np.unique(self.folds, return_counts=True)
        if len(folds) < 2:
            return []
        count = max(int((effort.cases / (len(self.folds) - sizes.max())) ** 2), 1)
        if self.has_names:  # a rare name's cases may all lie in one fold
            count = len(folds)
        held = (self.folds == fold for fold in folds[np.argsort(-sizes, kind="stable")][:count])
        return [
            (evenly(np.flatnonzero(~each), effort.cases), evenly(np.flatnonzero(each), _MOST_ASKED))
            for each in held
        ]


@dataclass(frozen=True, eq=False)
class Tuned:
    """What a tuning chose.

    Attributes:
        transform: maps a standardised point to a space with Euclidean distances, measured in widths.
        held_out: the targets as predicted while their fold was held out; NaN at a row that was not asked.
        radius: the distance to the nearest centre that few held-out cases exceed.
    """

    transform: np.ndarray
    ridge: float
    held_out: np.ndarray
    radius: float


class Split:
    """One fold held out, under one metric. The transform puts the typical distance between cases at 1."""

    def __init__(
        self, problem: KernelProblem, known: np.ndarray, asked: np.ndarray, transform: np.ndarray
    ) -> None:
        self.problem = problem
        self.known = known
        self.asked = asked
        self.transform = transform
        self._points = problem.points[known] @ transform
        self._weights = problem.weights[known]
        self._offset = np.average(problem.targets[known], axis=0, weights=self._weights)
        self._gram = lru_cache(1)(lambda width: matern(self._among / width))
        self._among = distances(self._points, self._points)
        self._solutions: dict[tuple[float, float], np.ndarray] = {}

    @cached_property
    def apart(self) -> np.ndarray:
        """The distances between the held-out and the fitted rows, as (asked, known)."""
        return distances(self.problem.points[self.asked] @ self.transform, self._points)

    def predicted(self, width: float, ridge: float) -> np.ndarray:
        """The targets at the asked rows."""
        return self._offset + matern(self.apart / width) @ self._coefficients(width, ridge)

    def products(self, width: float, ridge: float) -> np.ndarray:
        """The fit's mean gradient outer product, in standardised coordinates and with a trace of 1."""
        own = gradient_products(self._points / width, self._coefficients(width, ridge))
        products = self.transform @ own @ self.transform.T
        return products / (np.trace(products) or 1.0)

    def _coefficients(self, width: float, ridge: float) -> np.ndarray:
        if (width, ridge) not in self._solutions:
            targets = self.problem.targets[self.known] - self._offset
            self._solutions[width, ridge] = solved(self._gram(width), targets, ridge / self._weights)
        return self._solutions[width, ridge]


def tune(problem: KernelProblem, effort: Effort) -> Tuned:
    """Choose the metric, width and ridge. Each fold learns a metric as a recursive feature machine does."""
    plain = _normalised(np.eye(problem.points.shape[1]), problem.points)
    splits = [Split(problem, *rows, plain) for rows in problem.splits(effort)]
    if not splits:
        return Tuned(plain / _FIRST_WIDTH, _FIRST_RIDGE, np.full(problem.targets.shape, np.nan), 0.0)
    trial = _Trial(splits, _FIRST_WIDTH, _FIRST_RIDGE).with_best_ridge()
    best = even = trial
    share = 1.0 if problem.has_names else _METRIC_SHARE
    for _ in range(_ROUNDS):
        trial = trial.with_next_metric()
        if trial.loss < min(best.loss, share * even.loss):
            best = trial
    return best.with_best_ridge().with_best_width().with_least_ridge().tuned()


@dataclass(frozen=True, eq=False)
class _Trial:
    """A width and a ridge, tried on some folds."""

    splits: Sequence[Split]
    width: float
    ridge: float

    @cached_property
    def held_out(self) -> np.ndarray:
        predicted = np.full(self.splits[0].problem.targets.shape, np.nan)
        for split in self.splits:
            predicted[split.asked] = split.predicted(self.width, self.ridge)
        return predicted

    @cached_property
    def loss(self) -> float:
        """The sum of the errors' sizes. With squares, a few outliers would dominate it."""
        problem = self.splits[0].problem
        sizes = np.linalg.norm(self.held_out - problem.targets, axis=1)
        return float(np.nansum(problem.weights * sizes))

    def with_best_ridge(self) -> _Trial:
        return self._descended(RIDGES, self.ridge, lambda ridge: replace(self, ridge=ridge))

    def with_least_ridge(self) -> _Trial:
        """The trial with the smallest ridge that does nearly as well."""
        smaller = (replace(self, ridge=each) for each in reversed(RIDGES) if each < self.ridge)
        return [self, *takewhile(lambda trial: trial.loss <= _RIDGE_SHARE * self.loss, smaller)][-1]

    def with_best_width(self) -> _Trial:
        """The trial with the best width. Halving the width acts like an eighth of the ridge, so both move."""

        def with_width(width: float) -> _Trial:
            wanted = np.log(self.ridge * (self.width / width) ** 3)
            return _Trial(self.splits, width, RIDGES[np.abs(np.log(RIDGES) - wanted).argmin()])

        best = self._descended(WIDTHS, self.width, with_width)
        return best if best is self else best.with_best_ridge()

    def with_next_metric(self) -> _Trial:
        splits = []
        for split in self.splits:
            transform = _root(split.products(self.width, self.ridge), _POWER)
            splits.append(
                Split(split.problem, split.known, split.asked, _normalised(transform, split.problem.points))
            )
        return replace(self, splits=splits)

    def tuned(self) -> Tuned:
        metric = sum(split.transform @ split.transform.T for split in self.splits)
        transform = _normalised(_root(np.asarray(metric), 0.5), self.splits[0].problem.points)
        nearest = np.concatenate([split.apart.min(axis=1) for split in self.splits])
        radius = float(np.quantile(nearest, _FAR)) / self.width
        return Tuned(transform / self.width, self.ridge, self.held_out, radius)

    def _descended(self, grid: Sequence[float], start: float, trial_of: Callable[[float], _Trial]) -> _Trial:
        """The trial reached by going up or down a grid while the loss falls."""
        place = grid.index(start)
        for onward in (grid[place + 1 :], grid[:place][::-1]):
            best = self
            for trial in map(trial_of, onward):
                if trial.loss >= _PROGRESS * best.loss:
                    break
                best = trial
            if best is not self:
                return best
        return self


def _root(products: np.ndarray, power: float) -> np.ndarray:
    """A symmetric matrix to a power, in which no direction vanishes."""
    values, directions = np.linalg.eigh(products)
    stretches = np.maximum(values, 0) ** power
    stretches = np.maximum(stretches / (stretches.max() or 1.0), _LEAST_STRETCH)
    return directions * stretches @ directions.T


def _normalised(transform: np.ndarray, points: np.ndarray) -> np.ndarray:
    """A transform scaled so that the root mean square distance between the points is 1."""
    return transform / (np.sqrt(2 * (points @ transform).var(axis=0).sum()) or 1.0)
