"""Rewrites: simpler models with about the same scores, which single moves cannot reach."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

import numpy as np

from watchlearn.induction.registers.fitting import Fit, calibrated, softened
from watchlearn.induction.registers.model import CONSTANT, Model, Term, is_solved
from watchlearn.induction.registers.problem import Recursion, RegisterProblem
from watchlearn.induction.regression.score_test import nearest
from watchlearn.induction.regression.subsets import best_subsets
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators.history import lag

_HALVING = math.log(2)  # a decay at an event starts with this rate
_BEAM = 12
_NEAR = 0.03  # the share of the variance of what is added, that cheaper terms may leave unexplained
_EXACT = 1e-3  # the same, below which nothing is gained
_NATS = 4.0  # for dividing that share by e


def rewrites(problem: RegisterProblem, fitted: Fit) -> Iterator[Model]:
    model = softened(fitted)
    for rewrite in (_undelayed, _as_resets, _as_gates, _merged, _with_cheaper_terms, _as_decays):
        yield from rewrite(problem, model)


def _undelayed(problem: RegisterProblem, model: Model) -> Iterator[Model]:
    """The model that adds `x`, where this one adds `lag(x)` and makes up for it with `x` or a bound."""
    delayed = {cue.operands[0] for term in model.inputs for cue in term if cue.operator is lag}
    is_doubled = any(cue in delayed for term in model.present for cue in term)
    if not delayed or not (is_doubled or is_solved(model.low) or is_solved(model.high)):
        return

    def undelayed(term: Term) -> Term:
        return tuple(cue.operands[0] if cue.operator is lag else cue for cue in term if not cue.uses_actions)

    yield calibrated(
        problem,
        _with_terms(model, undelayed)._replace(
            present={
                term: factor for term, factor in model.present.items() if not delayed.intersection(term)
            },
            low=0.0 if model.low > 0 else model.low,
            high=0.0 if model.high < 0 else model.high,
        ),
    )


def _as_resets(problem: RegisterProblem, model: Model) -> Iterator[Model]:
    """The models with a reset in place of an event's terms, which may only push the register to a bound."""
    if model.window:
        return
    for event in _events(model):
        if event in problem.terms.resets and event not in model.resets:
            inputs = {term: factor for term, factor in model.inputs.items() if event not in term}
            if any(inputs):
                yield calibrated(problem, model._replace(inputs=inputs, resets=(*model.resets, event)))


def _as_gates(problem: RegisterProblem, model: Model) -> Iterator[Model]:
    """The models with one gate in place of an event that occurs in several terms."""
    for event in _events(model):
        gated = {term: factor for term, factor in model.inputs.items() if event in term}
        others = {term: factor for term, factor in model.inputs.items() if event not in term}
        if len(gated) > 1:
            opened = _with_terms(model, partial(_without, event))
            yield opened._replace(gates=(*model.gates, event))
            if any(others):
                yield model._replace(
                    inputs=others, gates=(*model.gates, problem.terms.conditions.opposite(event))
                )


def _merged(problem: RegisterProblem, model: Model) -> Iterator[Model]:
    """The models with the term `x * (not event)` in place of the two terms `x - x * event`."""
    for term, factor in model.inputs.items():
        for event in (cue for cue in term if cue.is_event):
            rest = tuple(cue for cue in term if cue != event)
            if rest and abs(model.inputs.get(rest, 0) + factor) < abs(factor) / 4:
                inputs = {each: own for each, own in model.inputs.items() if each not in (term, rest)}
                yield model._replace(
                    inputs=inputs | {(*rest, problem.terms.conditions.opposite(event)): -factor}
                )


def _with_cheaper_terms(problem: RegisterProblem, model: Model) -> Iterator[Model]:
    """The models with cheaper terms and no gate, which add about the same amount at each step."""
    n_terms = len(model.inputs) + len(model.gates) - 1
    if n_terms <= 1:
        return
    added = Recursion(problem, model).added(model.constants)
    means = problem.track.inputs.mean(axis=0)
    centred = (problem.track.inputs - means).T
    whole = float(added.var()) * len(added) or 1.0

    def loss_of(explained: np.ndarray) -> np.ndarray:
        return _NATS * np.log(np.maximum(1 - explained / whole, 0) + _EXACT)

    for best, *_ in islice(best_subsets(centred, added, problem.terms.input_costs, loss_of, _BEAM), n_terms):
        if best.explained > (1 - _NEAR) * whole:
            factors = nearest(centred[best.places].astype(np.float64), added)
            inputs = {
                problem.terms.inputs[place]: float(each)
                for place, each in zip(best.places, factors, strict=True)
            }
            other = model._replace(
                inputs={CONSTANT: float(added.mean() - means[best.places] @ factors)} | inputs, gates=()
            )
            if problem.cost(other) < problem.cost(model):
                yield other


def _as_decays(problem: RegisterProblem, model: Model) -> Iterator[Model]:
    """The models that decay only at one event, in place of a decay at every step and that event's term."""
    if model.rate and model.pace == CONSTANT and not problem.track.key:
        for event in _events(model):
            inputs = {term: factor for term, factor in model.inputs.items() if term != (event,)}
            unbounded = model._replace(low=-math.inf, high=math.inf)
            yield calibrated(problem, unbounded._replace(inputs=inputs, rate=_HALVING, pace=(event,)))


def _events(model: Model) -> Term:
    return tuple(dict.fromkeys(cue for term in model.inputs for cue in term if cue.is_event))


def _without(event: Cue, term: Term) -> Term:
    return tuple(cue for cue in term if cue != event)


def _with_terms(model: Model, change: Callable[[Term], Term]) -> Model:
    inputs: dict[Term, float] = {}
    for term, factor in model.inputs.items():
        inputs[change(term)] = inputs.get(change(term), 0) + factor
    return model._replace(inputs=inputs)
