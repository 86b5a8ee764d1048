"""Rao's score test, which estimates without a fit what adding or exchanging one term would gain."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from watchlearn.induction.registers.fitting import Fit, Likelihood, inverse, softened
from watchlearn.induction.registers.model import CONSTANT, Model, Term
from watchlearn.induction.registers.problem import CONSTANT_COST, Recursion, RegisterProblem
from watchlearn.induction.registers.recursion import N_LIMITS

_PROPOSED = 2  # how many additions are proposed, and how many exchanges
_SLACK = 4.0  # nats that a proposal may be expected to lose, since the test is only an approximation
_NEGLIGIBLE = 1e-5  # a column's information is at least this share of its sum of squares


class Proposal(NamedTuple):
    gain: float
    model: Model


class _Effects(NamedTuple):
    """The effects of adding each of some columns to the model, one at a time."""

    factors: np.ndarray  # the factor that the column would get
    information: np.ndarray  # the Fisher information about that factor
    overlaps: np.ndarray  # (free constants, columns): how far each constant can imitate each column


class ScoreTest:
    """The score test at a fit, which is softened first so that its errors have a gradient."""

    def __init__(self, problem: RegisterProblem, fitted: Fit) -> None:
        self._problem = problem
        self._temperature = fitted.temperature
        self.model = softened(fitted)
        self.recursion = Recursion(problem, self.model)
        scores, slopes = self.recursion.scores(self.model.constants)
        self._sharpness = np.abs(fitted.scores).sum() / np.abs(scores).sum()
        likelihood = Likelihood(scores, problem.wanted, fitted.flips)
        self._weights = likelihood.weights.astype(np.float32)
        slopes = slopes[:, self.model.free]
        weighted = slopes.T * likelihood.weights
        self._covariance = inverse(weighted @ slopes)
        own_step = self._covariance @ (likelihood.residuals @ slopes)
        self._residuals = (likelihood.residuals - own_step @ weighted).astype(np.float32)
        self._weighted = weighted.astype(np.float32)

    def gains(self, signals: np.ndarray, terms: Sequence[Term]) -> np.ndarray:
        """The nats that each of some inputs would save."""
        effects = self._effects(self._totals(signals, terms))
        return effects.factors**2 * effects.information / 2 / self._temperature

    def of_inputs(self, signals: np.ndarray, terms: Sequence[Term], costs: np.ndarray) -> list[Proposal]:
        return self._proposals(self._totals(signals, terms), terms, costs, "inputs")

    def of_present(self, terms: Sequence[Term]) -> list[Proposal]:
        costs = np.array(list(map(self._problem.terms.cost, terms)))
        return self._proposals(self._problem.present(terms).astype(np.float32), terms, costs, "present")

    def _totals(self, signals: np.ndarray, terms: Sequence[Term]) -> np.ndarray:
        return self.recursion.run(self.model.constants, self.recursion.gated(signals), terms)[1][:, N_LIMITS:]

    def _effects(self, columns: np.ndarray) -> _Effects:
        products = self._weighted @ columns
        overlaps = self._covariance @ products
        squares = self._weights @ (columns * columns)
        information = np.maximum(squares - (products * overlaps).sum(axis=0), _NEGLIGIBLE * squares + 1e-9)
        return _Effects(self._residuals @ columns / information, information, overlaps)

    def _proposals(
        self, columns: np.ndarray, terms: Sequence[Term], costs: np.ndarray, part: str
    ) -> list[Proposal]:
        model = self.model
        effects = self._effects(columns)
        costs = np.where([term in getattr(model, part) for term in terms], np.inf, costs)
        saved = effects.factors**2 * effects.information / 2
        gains = saved / self._temperature - costs - CONSTANT_COST
        proposals = [
            Proposal(gains[place], _with_term(model, part, terms[place], 0.0))
            for place in _best(gains)
            if gains[place] > -_SLACK
        ]
        # Wald's test estimates the loss from removing each old term, once a new column has been added.
        constants = model.constants[model.free, None] - effects.overlaps * effects.factors
        variances = self._covariance.diagonal()[:, None] + effects.overlaps**2 / effects.information
        lost = constants**2 / (2 * variances) - saved
        lost *= np.where(lost > 0, self._sharpness, 1) / self._temperature
        own = [CONSTANT] * N_LIMITS + [*model.inputs, *model.present]
        own_costs = [self._problem.terms.cost(own[place]) or -np.inf for place in model.free]
        gains = np.array(own_costs)[:, None] - costs - lost
        for old, new in zip(*np.unravel_index(_best(gains), gains.shape), strict=True):
            if gains[old, new] > 0:
                pull = constants[old, new] / variances[old, new]
                further = effects.overlaps[old, new] / effects.information[new] * pull
                moved = model.constants
                moved[model.free] = constants[:, new] - self._covariance[old] * pull
                moved[model.free] -= effects.overlaps[:, new] * further
                moved[:N_LIMITS] = model.constants[:N_LIMITS]
                rest = model.with_constants(moved).without(model.free[old])
                exchanged = _with_term(rest, part, terms[new], float(effects.factors[new] + further))
                proposals.append(Proposal(gains[old, new], exchanged))
        return proposals


def _best(gains: np.ndarray) -> np.ndarray:
    return np.argsort(-gains, axis=None, kind="stable")[:_PROPOSED]


def _with_term(model: Model, part: str, term: Term, factor: float) -> Model:
    if part == "inputs":
        return model._replace(inputs=model.inputs | {term: factor})
    return model._replace(present=model.present | {term: factor})
