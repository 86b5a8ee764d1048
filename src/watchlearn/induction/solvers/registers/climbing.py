"""Local search among models, by description length."""

from __future__ import annotations

from collections.abc import Iterable
from operator import attrgetter

import numpy as np

from watchlearn.induction.solvers.registers import moves
from watchlearn.induction.solvers.registers.fitting import Fit, fit, softened
from watchlearn.induction.solvers.registers.model import CONSTANT, Model
from watchlearn.induction.solvers.registers.problem import Problem
from watchlearn.induction.solvers.registers.recursion import N_LIMITS

LENGTH = attrgetter("length")
_LEAST_GAIN = 1.0  # nats, for a move to be taken
_SURE = 12.0  # nats that Wald's test must put a term's worth above its cost, for it to be kept untried
_FINALISTS = 2  # neighbours that are fitted in full
# Each kind of move, with the iterations that all its models get before the finalists are chosen.
_MOVES = (
    (moves.limits, 3),
    (moves.resets, 0),
    (moves.further_terms, 0),
    (moves.thresholds, 0),
    (moves.conditions, 2),
)


def climb(problem: Problem, fitted: Fit, until: float, most_rounds: int) -> Fit:
    """Take moves while any helps, for some rounds through all kinds or until the meter shows some work."""
    unhelpful = 0
    for kind, iterations in _MOVES * most_rounds:
        if unhelpful == len(_MOVES) or problem.meter.work > until:
            break
        unhelpful += 1
        while problem.meter.work <= until:
            rival = _best_of(problem, kind(problem, fitted), fitted, iterations)
            if rival.length > fitted.length - _LEAST_GAIN:
                break
            fitted = rival
            unhelpful = 1
    return fitted


def pruned(problem: Problem, fitted: Fit) -> Fit:
    """Backward elimination of the terms that do not pay. The constant input stays, for later moves' sake."""
    while True:
        model = fitted.model
        terms = [*model.inputs, *model.present]
        variances = np.abs(fitted.covariance.diagonal()[N_LIMITS:]) + 1e-300
        worth = model.constants[N_LIMITS:] ** 2 / (2 * variances) - list(map(problem.terms.cost, terms))
        doubtful = [place for place in np.argsort(worth) if worth[place] < _SURE and terms[place] != CONSTANT]
        for place in doubtful[:_FINALISTS]:
            rival = fit(problem, _conditioned(fitted, N_LIMITS + place), fitted.flips)
            if rival.length < fitted.length:
                fitted = rival
                break
        else:
            return fitted


def _best_of(problem: Problem, models: Iterable[Model], fitted: Fit, iterations: int) -> Fit:
    started = [fit(problem, model, fitted.flips, iterations) for model in models]
    started.sort(key=lambda each: each.length - min(each.promise, each.loss / 2))
    finalists = [fit(problem, each.model, each.flips) for each in started[:_FINALISTS]]
    best = min(finalists, key=LENGTH, default=fitted)
    return pruned(problem, best) if best is not fitted and best.loss < fitted.loss + _SURE else best


def _conditioned(fitted: Fit, place: int) -> Model:
    """A fit's model without one term, for which the others make up as far as they can."""
    constants = fitted.model.constants
    covariance = fitted.covariance
    moved = constants - covariance[place] * constants[place] / (covariance[place, place] + 1e-300)
    moved[:N_LIMITS] = constants[:N_LIMITS]
    return softened(fitted._replace(model=fitted.model.with_constants(moved))).without(place)
