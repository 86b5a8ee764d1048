"""The terms that are likeliest to help a fit, as additions or in exchange for one of its own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from watchlearn.induction.registers.fitting import Fit, softened
from watchlearn.induction.registers.model import Model, Term
from watchlearn.induction.registers.problem import CONSTANT_COST, Recursion, RegisterProblem
from watchlearn.induction.registers.recursion import N_LIMITS
from watchlearn.induction.regression.logistic import Logistic
from watchlearn.induction.regression.score_test import ScoreTest, nearest

_PROPOSED = 2  # how many additions are proposed, and how many exchanges
_SLACK = 4.0  # nats that a proposal may be expected to lose, since the test is only an approximation


class Proposal(NamedTuple):
    gain: float
    model: Model


class TermTest:
    """The score test at a fit, which is softened first so that its errors have a gradient."""

    def __init__(self, problem: RegisterProblem, fitted: Fit) -> None:
        self._problem = problem
        self._temperature = fitted.temperature
        self.model = model = softened(fitted)
        self.recursion = Recursion(problem, model)
        scores, slopes = self.recursion.scores(model.constants)
        self._sharpness = np.abs(fitted.scores).sum() / np.abs(scores).sum()
        residuals, information = Logistic(scores, problem.wanted, fitted.rates).by_row()
        self._roots = np.sqrt(information + 1e-12)
        self._own = slopes[:, model.free].T * self._roots
        self._targets = model.constants[model.free] @ self._own + residuals / self._roots
        self._test = ScoreTest(self._own, self._targets)

    def gains(self, signals: np.ndarray, terms: Sequence[Term]) -> np.ndarray:
        """The nats that each of some inputs would save."""
        return (
            self._test.added(self._test.rivals(self._totals(signals, terms), self._roots))[0]
            / 2
            / self._temperature
        )

    def of_inputs(self, signals: np.ndarray, terms: Sequence[Term], costs: np.ndarray) -> list[Proposal]:
        return self._proposals(self._totals(signals, terms), terms, costs, "inputs")

    def of_present(self, terms: Sequence[Term]) -> list[Proposal]:
        costs = np.array(list(map(self._problem.terms.cost, terms)))
        return self._proposals(self._problem.present(terms).T, terms, costs, "present")

    def _totals(self, signals: np.ndarray, terms: Sequence[Term]) -> np.ndarray:
        return self.recursion.run(self.model.constants, self.recursion.gated(signals), terms)[1][
            :, N_LIMITS:
        ].T

    def _proposals(
        self, columns: np.ndarray, terms: Sequence[Term], costs: np.ndarray, part: str
    ) -> list[Proposal]:
        model = self.model
        test = self._test
        rivals = test.rivals(columns, self._roots)
        costs = np.where([term in getattr(model, part) for term in terms], np.inf, costs)
        gains = test.added(rivals)[0] / 2 / self._temperature - costs - CONSTANT_COST
        proposals = [
            Proposal(gains[new], _with_term(model, part, terms[new], 0.0))
            for new in _best(gains)
            if gains[new] > -_SLACK
        ]
        own = [(), (), (), *model.inputs, *model.present]
        free = model.free.tolist()
        others = [[place for place in range(len(free)) if place != old] for old in range(len(free))]
        gains = np.full((len(free), len(terms)), -np.inf)
        for old in (old for old, place in enumerate(free) if own[place]):
            lost = (test.explained() - test.explained(others[old]) - test.added(rivals, others[old])[0]) / 2
            lost *= np.where(lost > 0, self._sharpness, 1) / self._temperature
            gains[old] = self._problem.terms.cost(own[free[old]]) - costs - lost
        for old, new in zip(*np.unravel_index(_best(gains), gains.shape), strict=True):
            if gains[old, new] > 0:
                *factors, factor = nearest(
                    np.vstack([self._own[others[old]], columns[new] * self._roots]), self._targets
                )
                moved = model.constants
                moved[model.free[others[old]]] = factors
                moved[:N_LIMITS] = model.constants[:N_LIMITS]
                rest = model.with_constants(moved).without(free[old])
                proposals.append(Proposal(gains[old, new], _with_term(rest, part, terms[new], float(factor))))
        return proposals


def _best(gains: np.ndarray) -> np.ndarray:
    return np.argsort(-gains, axis=None, kind="stable")[:_PROPOSED]


def _with_term(model: Model, part: str, term: Term, factor: float) -> Model:
    if part == "inputs":
        return model._replace(inputs=model.inputs | {term: factor})
    return model._replace(present=model.present | {term: factor})
