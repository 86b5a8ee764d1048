"""A model with fitted constants, and its description length."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from watchlearn.induction.registers.model import Model
from watchlearn.induction.registers.problem import Recursion, RegisterProblem
from watchlearn.induction.registers.recursion import RATE
from watchlearn.induction.regression.logistic import Logistic, Rates
from watchlearn.induction.regression.scoring import estimates

_ITERATIONS = 14
_PATIENCE = 6  # a fit stops if this many more iterations, each as good as the last, would not reach its bar
_TRUSTED_LOSS = 25.0  # nats; `tempered` grows as the square root of a loss well above this
_MARGIN = 0.2  # a row is separated if its log odds are this far on the correct side
_TOLERANCE = 0.2  # nats that an iteration must gain
_SLIPS = (0.001, 0.25)  # the least and the greatest share of a label's rows that may be wrong
_FIRST_RATES = Rates(0.02, 0.98)
_SOFT_SHARE = 0.1  # a softened model is uncertain about at least this share of the rows
_SOFT_SCORE = 2.5  # a model is uncertain about a row whose log odds are smaller than this


class Fit(NamedTuple):
    """A model with fitted constants.

    Attributes:
        loss: the log loss, or 0 if the scores separate the labels.
        cost: the model's description length.
        covariance: the covariance of all constants, by Laplace's approximation.
        expected_gain: the loss that one more iteration is expected to save.
    """

    model: Model
    loss: float
    cost: float
    rates: Rates
    scores: np.ndarray
    covariance: np.ndarray
    expected_gain: float

    @property
    def length(self) -> float:
        """The tempered loss plus the description length. The search minimises this."""
        return tempered(self.loss) + self.cost

    @property
    def expected_length(self) -> float:
        return tempered(max(self.loss - self.expected_gain, self.loss / 2)) + self.cost

    @property
    def temperature(self) -> float:
        """How many nats of further loss add one nat to the length."""
        return math.sqrt(1 + self.loss / _TRUSTED_LOSS)


def tempered(loss: float) -> float:
    """A loss, discounted if it is large, because one slip in a register's input causes many errors."""
    return 2 * _TRUSTED_LOSS * (math.sqrt(1 + loss / _TRUSTED_LOSS) - 1)


def fit(
    problem: RegisterProblem,
    model: Model,
    rates: Rates = _FIRST_RATES,
    iterations: int = _ITERATIONS,
    bar: float = math.inf,
    keeps_rate: bool = False,
    is_thorough: bool = False,
) -> Fit:
    """Fit a model's constants, starting from its present ones. The rates of wrong labels are fitted too.

    Args:
        bar: the length to beat. The fit stops early if it is unlikely to get below it.
        keeps_rate: whether its decay stays as it is.
        is_thorough: whether to go on after the labels are separated, to centre the threshold between them.
    """
    recursion = Recursion(problem, model)
    cost = problem.cost(model)
    free = model.free[model.free != RATE] if keeps_rate else model.free
    least_loss = -len(problem) * math.log1p(-_SLIPS[0])
    constants = model.constants

    def constants_of(factors: np.ndarray) -> np.ndarray:
        moved = constants.copy()
        moved[free] = factors
        moved[RATE] = max(moved[RATE], constants[RATE] / 4)
        return moved

    def likelihood_of(factors: np.ndarray) -> Logistic:
        scores, slopes = recursion.scores(constants_of(factors))
        return Logistic(scores, problem.wanted, rates, slopes[:, free].T)

    for iteration, now in enumerate(estimates(likelihood_of, constants[free], _TOLERANCE)):
        constants = constants_of(now.factors)
        now.factors = constants[free]
        scores = now.likelihood.margins
        is_separated = np.where(problem.wanted, scores, -scores).min() > _MARGIN
        is_hopeless = tempered(max(now.loss - least_loss - _PATIENCE * now.gain, 0)) + cost > bar
        if iteration == iterations or is_hopeless or (is_separated and not is_thorough):
            break
        rates = now.likelihood.next_rates(*_SLIPS)
    covariance = np.zeros((len(constants), len(constants)))
    covariance[np.ix_(free, free)] = now.covariance
    loss = 0.0 if is_separated else max(now.loss - least_loss, 0)
    return Fit(model.with_constants(constants), loss, cost, rates, scores, covariance, now.expected_gain)


def softened(fitted: Fit) -> Model:
    """A fit's model, scaled down until it is uncertain about some rows. Its errors then have a gradient."""
    near = np.quantile(np.abs(fitted.scores), _SOFT_SHARE)
    return fitted.model.scaled(_SOFT_SCORE / max(near, _SOFT_SCORE))


def calibrated(problem: RegisterProblem, model: Model) -> Model:
    """A model with the scale and threshold that linear discriminant analysis gives its scores."""
    scores = Recursion(problem, model).scores(model.constants)[0]
    share = problem.wanted.mean()
    wanted = scores[problem.wanted]
    unwanted = scores[~problem.wanted]
    variance = share * wanted.var() + (1 - share) * unwanted.var()
    scale = (wanted.mean() - unwanted.mean()) / max(variance, 0.01 * scores.var(), 1e-12) or 1.0
    middle = (wanted.mean() + unwanted.mean()) / 2
    return model.shifted(-middle).scaled(scale).shifted(np.log(share / (1 - share)))
