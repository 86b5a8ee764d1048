"""Fitting a model's constants by Fisher scoring, with a logistic likelihood that allows for wrong labels."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from watchlearn.induction.registers.model import Model
from watchlearn.induction.registers.problem import Recursion, RegisterProblem
from watchlearn.induction.registers.recursion import RATE

_ITERATIONS = 14
_PATIENCE = 6  # a fit stops if this many more iterations, each as good as the last, would not reach its bar
_TRUSTED_LOSS = 25.0  # nats; `tempered` grows as the square root of a loss well above this
_MARGIN = 0.2  # a row is separated if its log odds are this far on the correct side
_TOLERANCE = 0.2  # nats that an iteration must gain
_FLIPS = (0.001, 0.25)  # the least and the greatest share of a label's rows that may be wrong
_FIRST_FLIPS = (0.02, 0.02)
_DAMPING = 1e-7  # the share of the Hessian's diagonal that is added to it
_STEP_SIZES = (1.0, 0.4, 0.1)
_STEEPEST = 30.0  # log odds are clipped to this size
_SOFT_SHARE = 0.1  # a softened model is uncertain about at least this share of the rows
_SOFT_SCORE = 2.5  # a model is uncertain about a row whose log odds are smaller than this

Flips = tuple[float, float]  # the rates of wrong labels below the threshold, and above it


class Likelihood:
    """The log loss of some scores.

    Attributes:
        residuals, weights: the loss's negative derivative by each score, and its Fisher information.
    """

    def __init__(self, scores: np.ndarray, wanted: np.ndarray, flips: Flips) -> None:
        self._wanted = wanted
        self.flips = flips
        self._above = 1 / (1 + np.exp(-scores.clip(-_STEEPEST, _STEEPEST)))
        spread = 1 - sum(flips)
        likely = flips[0] + spread * self._above
        self._given = np.where(wanted, likely, 1 - likely)
        self.loss = len(scores) * math.log1p(-_FLIPS[0]) - float(np.log(self._given).sum())
        slopes = spread * self._above * (1 - self._above)
        scaled = slopes / (likely * (1 - likely))
        self.residuals = scaled * (wanted - likely)
        self.weights = scaled * slopes

    def next_flips(self) -> Flips:
        """The rates of wrong labels after one step of expectation maximisation."""
        raised = self.flips[0] * float(((1 - self._above) / self._given) @ self._wanted)
        lowered = self.flips[1] * float((self._above / self._given) @ ~self._wanted)
        n_above = np.count_nonzero(self._wanted) - raised + lowered
        least, most = _FLIPS
        return (
            min(max(raised / (len(self._wanted) - n_above + 1), least), most),
            min(max(lowered / (n_above + 1), least), most),
        )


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
    flips: Flips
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
    flips: Flips = _FIRST_FLIPS,
    iterations: int = _ITERATIONS,
    directions: np.ndarray | None = None,
    bar: float = math.inf,
    is_thorough: bool = False,
) -> Fit:
    """Fit a model's constants, starting from its present ones.

    Args:
        directions: the only directions to move in, as (constants, directions). By default, the free ones.
        bar: the length to beat. The fit stops early if it is unlikely to get below it.
        is_thorough: whether to go on after the labels are separated, to centre the threshold between them.
    """
    recursion = Recursion(problem, model)
    constants = model.constants
    cost = problem.cost(model)
    if directions is None:
        directions = np.eye(len(constants))[:, model.free]
    scores, slopes = recursion.scores(constants)
    likelihood = Likelihood(scores, problem.wanted, flips)
    gain = math.inf
    for iteration in range(iterations + 1):
        along = slopes @ directions
        covariance = inverse((along.T * likelihood.weights) @ along)
        gradient = likelihood.residuals @ along
        step = covariance @ gradient
        is_separated = np.where(problem.wanted, scores, -scores).min() > _MARGIN
        is_hopeless = tempered(max(likelihood.loss - _PATIENCE * gain, 0)) + cost > bar
        if iteration == iterations or gain < _TOLERANCE or is_hopeless or (is_separated and not is_thorough):
            break
        gain = 0.0
        flips = likelihood.next_flips()
        for size in _STEP_SIZES:
            moved = constants + size * (directions @ step)
            moved[RATE] = max(moved[RATE], constants[RATE] / 4)
            new_scores, new_slopes = recursion.scores(moved)
            new = Likelihood(new_scores, problem.wanted, flips)
            if new.loss < likelihood.loss:
                gain = likelihood.loss - new.loss
                constants = moved
                scores = new_scores
                slopes = new_slopes
                likelihood = new
                break
    loss = 0.0 if is_separated else likelihood.loss
    covariance = directions @ covariance @ directions.T
    return Fit(model.with_constants(constants), loss, cost, flips, scores, covariance, gradient @ step / 2)


def inverse(information: np.ndarray) -> np.ndarray:
    """The inverse of an information matrix, which may be singular."""
    return np.linalg.inv(information + np.diag(_DAMPING * information.diagonal() + 1e-12))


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
