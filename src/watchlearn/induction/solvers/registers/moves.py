"""A fit's neighbours in local search: models with one more term, or another reset, bound or threshold."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np

from watchlearn.induction.rounding import roundest
from watchlearn.induction.solvers.registers.fitting import Fit, Likelihood, calibrated, inverse, softened
from watchlearn.induction.solvers.registers.model import CONSTANT, Model, Term
from watchlearn.induction.solvers.registers.problem import CONSTANT_COST, Problem, Recursion
from watchlearn.induction.solvers.registers.recursion import N_LIMITS
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import logic

_TRIED = 2  # terms or gates that are fitted, of those that the score test ranks first
_TESTED_ROWS = 500  # that the score test looks at: those with the most weight or the largest residual
_DRIFT = 0.15  # towards a new bound at each step, in standard deviations of what is added
_SLOW_RATE = 0.03  # of a new decay, at a step of mean length
_SHIFTS = (0.003, 0.01, 0.025, 0.05, 0.1, 0.2)  # of a threshold, as shares of the steps
_STRETCHES = (1.02, 1.05, 1.1, 1.2, 1.35, 1.6)  # of a window

T = TypeVar("T")


class ScoreTest:
    """Rao's score test: the nats that one more column would gain, without fitting it."""

    def __init__(self, problem: Problem, fitted: Fit) -> None:
        self.model = softened(fitted)
        self.recursion = Recursion(problem, self.model)
        scores, slopes = self.recursion.scores(self.model.constants)
        likelihood = Likelihood(scores, problem.wanted, fitted.flips)
        self._weights = likelihood.weights.astype(np.float32)
        self._slopes = slopes[:, self.model.free]
        self._weighted = self._slopes.T * likelihood.weights
        self._covariance = inverse(self._weighted @ self._slopes)
        own_step = self._covariance @ (likelihood.residuals @ self._slopes)
        self._residuals = (likelihood.residuals - own_step @ self._weighted).astype(np.float32)

    def of_inputs(self, signals: np.ndarray, terms: Sequence[Term]) -> np.ndarray:
        slopes = self.recursion.run(self.model.constants, signals, terms)[1]
        return self.of_columns(slopes[:, N_LIMITS:])

    def of_columns(self, columns: np.ndarray) -> np.ndarray:
        overlaps = self._weighted.astype(np.float32) @ columns
        squares = self._weights @ (columns * columns)
        own = squares - (overlaps * (self._covariance @ overlaps)).sum(axis=0)
        return (self._residuals @ columns) ** 2 / (2 * np.maximum(own, 1e-4 * squares + 1e-9))


def further_terms(problem: Problem, fitted: Fit) -> Iterator[Model]:
    """With one more input, or one more present term."""
    test = ScoreTest(problem, fitted)
    model = test.model
    terms = problem.terms
    ranked = []
    if model.inputs:
        gains = test.of_inputs(test.recursion.gated(problem.track.inputs), terms.inputs) - terms.input_costs
        ranked = [(gain, _with_input(model, term)) for gain, term in _best(gains, terms.inputs)]
    gains = test.of_columns(problem.present(terms.present)) - list(map(terms.cost, terms.present))
    for gain, term in _best(gains, terms.present):
        ranked.append((gain, model._replace(present={term: 0.0} | model.present)))
    yield from _first(ranked)


def conditions(problem: Problem, fitted: Fit) -> Iterator[Model]:
    """With a gate on all inputs, or with one of them counted apart where some event holds."""
    test = ScoreTest(problem, fitted)
    model = test.model
    events = problem.terms.events
    costs = np.array([problem.terms.cost((event,)) for event in events])
    signals = problem.track.events
    added = test.recursion.added(model.constants)
    gains = test.of_inputs(signals * added[:, None], [(event,) for event in events]) - costs
    for _, event in _best(gains, events)[:1]:
        for gate in (problem.terms.conditions.opposite(event), event):
            yield model._replace(gates=(*model.gates, gate))
    ranked = []
    for term in filter(None, model.inputs):
        products = [(*term, event) for event in events]
        gains = test.of_inputs(test.recursion.gated(signals * problem.track.signal(term)[:, None]), products)
        best = _best(gains - costs - problem.terms.cost(term), products)
        ranked += [(gain, _with_input(model, product)) for gain, product in best]
    yield from _first(ranked)


def resets(problem: Problem, fitted: Fit) -> Iterator[Model]:
    """With one reset more, fewer or other."""
    model = softened(fitted)
    if model.window:
        return
    yield from (model._replace(resets=_except(model.resets, event)) for event in model.resets)
    for event in problem.terms.resets:
        if event not in model.resets:
            yield model._replace(resets=(*model.resets, event))
    yield from (model._replace(gates=_except(model.gates, event)) for event in model.gates)


def limits(problem: Problem, fitted: Fit) -> Iterator[Model]:
    """With other bounds or another decay. A decay often stands in for a bound, and then gives way to it."""
    model = softened(fitted)
    if model.window:
        return
    recursion = Recursion(problem, model)
    values = recursion.run(model.constants, problem.track.stacked([]), [])[0]
    least, most = np.quantile(values, (0.1, 0.9)).tolist()
    is_bounded = math.isfinite(model.low) or math.isfinite(model.high)
    if model.rate and not is_bounded:
        added = recursion.added(model.constants)
        span = most - least
        inf = math.inf
        for low, high, side in ((0, inf, -1), (-inf, 0, 1), (-span / 2, span / 2, 0), (-inf, inf, 0)):
            drift = model.inputs.get(CONSTANT, 0) - added.mean() + side * _DRIFT * added.std()
            inputs = dict.fromkeys(problem.terms.drifts, 0.0) | model.inputs | {CONSTANT: float(drift)}
            yield calibrated(
                problem, model._replace(inputs=inputs, low=low, high=high, rate=0, pace=CONSTANT)
            )
    nudge = 0.05 * (most - least)
    for low in {0.0, -math.inf, min(least, -nudge)} - {model.low}:
        if low < model.high:
            yield model._replace(low=low)
    for high in {0.0, math.inf, max(most, nudge)} - {model.high}:
        if high > model.low:
            yield model._replace(high=high)
    if model.rate and is_bounded:
        yield model._replace(rate=0.0, pace=CONSTANT)
    for pace in problem.terms.drifts:
        if not model.rate or pace != model.pace:
            rate = model.rate * problem.track.signal(model.pace).mean() or _SLOW_RATE
            yield model._replace(rate=float(rate / problem.track.signal(pace).mean()), pace=pace)


def thresholds(problem: Problem, fitted: Fit) -> Iterator[Model]:
    """With another bound in one of its events, or another window."""
    model = fitted.model
    for stretch in _STRETCHES if model.window else ():
        for width in (model.window * stretch, model.window / stretch):
            slack = (stretch - 1) / 3
            yield model._replace(window=roundest(width * (1 - slack), width * (1 + slack)))
    events = [cue for term in (*model.inputs, model.gates, model.resets) for cue in term]
    for event in dict.fromkeys(cue for cue in events if cue.operator in logic.OPPOSITES):
        for other in _shifted(problem, event):
            inputs = {_swapped(term, event, other): factor for term, factor in model.inputs.items()}
            gates = _swapped(model.gates, event, other)
            yield model._replace(inputs=inputs, gates=gates, resets=_swapped(model.resets, event, other))


def _shifted(problem: Problem, event: Cue) -> list[Cue]:
    """A test against nearby round bounds, strict or not."""
    values = np.sort(problem.terms.signal(event.operands[0]))
    shares = np.array([0, *_SHIFTS])
    middle = np.searchsorted(values, event.constants[0])
    bounds = [event.constants[0]]
    for side in (-1, 1):
        edges = values[(middle + side * shares * len(values)).astype(int).clip(0, len(values) - 1)].tolist()
        bounds += [roundest(*sorted(pair)) for pair in pairwise(edges)]
    is_upward = event.operator in (logic.above, logic.at_least)
    tests = (logic.above, logic.at_least) if is_upward else (logic.at_most, logic.below)
    others = [test(event.operands[0], float(f"{bound:.6g}")) for bound in bounds for test in tests]
    return [other for other in dict.fromkeys(others) if other != event]


def _best(gains: np.ndarray, choices: Sequence[T]) -> list[tuple[float, T]]:
    places = np.argsort(-gains, kind="stable")[:_TRIED]
    return [(gains[place], choices[place]) for place in places if gains[place] > -CONSTANT_COST]


def _first(ranked: list[tuple[float, Model]]) -> list[Model]:
    return [model for _, model in sorted(ranked, key=lambda pair: -pair[0])[:_TRIED]]


def _with_input(model: Model, term: Term) -> Model:
    return model._replace(inputs={term: 0.0} | model.inputs)


def _except(events: tuple[Cue, ...], event: Cue) -> tuple[Cue, ...]:
    return tuple(each for each in events if each != event)


def _swapped(events: tuple[Cue, ...], old: Cue, new: Cue) -> tuple[Cue, ...]:
    return tuple(new if each == old else each for each in events)
