"""The moves of the local search. Each gives a fit's neighbours, such as the models with one more term."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from watchlearn.induction.registers.fitting import Fit, calibrated, softened
from watchlearn.induction.registers.model import CONSTANT, EMPTY, Model, Term
from watchlearn.induction.registers.problem import Recursion, RegisterProblem
from watchlearn.induction.registers.score_test import Proposal, TermTest
from watchlearn.induction.registers.seeds import seed
from watchlearn.induction.registers.terms import excess
from watchlearn.induction.rounding import roundest
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic, logic
from watchlearn.programs.operators.history import delayed

_TRIED = 3  # how many terms or gates are fitted, of those that the score test ranks first
_OVERLAP = 0.25  # two events are similar if they have this share of their steps in common
_DRIFT = 0.15  # each step's drift towards a new bound, in standard deviations of what is added
_SLOW_RATE = 0.03  # the rate of a new decay, for a step of mean length
_SHIFTS = np.array([0, 0.003, 0.01, 0.025, 0.05, 0.1, 0.2])  # a threshold moves past these shares of steps
_STRETCHES = (1.02, 1.05, 1.1, 1.2, 1.35, 1.6)  # a window is multiplied and divided by these


def further_terms(problem: RegisterProblem, fitted: Fit) -> list[Model]:
    """The models with one more input or present term, or with one term exchanged for another."""
    test = TermTest(problem, fitted)
    proposals = test.of_present(problem.present_terms)
    if fitted.model.inputs:
        proposals += test.of_inputs(problem.track.inputs, problem.terms.inputs, problem.terms.input_costs)
        parts = [term[:place] + term[place + 1 :] for term in test.model.inputs for place in range(len(term))]
        costs = np.array([problem.terms.cost(term) for term in parts])
        proposals += test.of_inputs(problem.track.stacked(parts), parts, costs)
    return _first(proposals)


def conditions(problem: RegisterProblem, fitted: Fit) -> Iterator[Model]:
    """The models with a gate on all inputs, or with a further factor for one input where an event holds."""
    terms = problem.terms
    if not terms.events:
        return
    test = TermTest(problem, fitted)
    model = test.model
    costs = np.array([terms.cost((event,)) for event in terms.events])
    signals = problem.track.events
    added = test.recursion.added(model.constants)
    gains = test.gains(signals * added[:, None], [(event,) for event in terms.events]) - costs
    likeliest = [terms.events[place] for place in np.argsort(-gains, kind="stable")[:2] if gains[place] > 0]
    negated = map(terms.conditions.opposite, [*likeliest, *(e for e in model.resets if not e.uses_actions)])
    for gate in dict.fromkeys([*terms.switches, *likeliest, *negated]):
        yield model._replace(gates=(*model.gates, gate))
    proposals = []
    for term in filter(None, model.inputs):
        products = [(*term, event) for event in terms.events]
        own = signals * problem.track.signal(term)[:, None]
        proposals += test.of_inputs(own, products, costs + terms.cost(term))
    yield from _first(proposals)


def resets(problem: RegisterProblem, fitted: Fit) -> Iterator[Model]:
    """The models with one more reset, or with a reset delayed by a step or exchanged for a similar event."""
    model = softened(fitted)
    for event in () if model.window else problem.terms.resets:
        if event not in model.resets:
            yield model._replace(resets=(*model.resets, event))
    for old in model.resets:
        for event in (delayed(old), *_overlapping(problem, old)):
            yield model._replace(resets=_swapped(model.resets, old, event))


def bounds_for_decay(problem: RegisterProblem, fitted: Fit) -> Iterator[Model]:
    """The models with a floor, a ceiling, both or neither in place of a decay, which can imitate bounds."""
    model = softened(fitted)
    if not model.rate:
        return
    least, most = _usual_range(problem, model)
    half = (most - least) / 2
    added = Recursion(problem, model).added(model.constants)
    for low, high, side in ((0, math.inf, -1), (-math.inf, 0, 1), (-half, half, 0), (-math.inf, math.inf, 0)):
        drift = model.inputs.get(CONSTANT, 0) - added.mean() + side * _DRIFT * added.std()
        inputs = dict.fromkeys(problem.terms.drifts, 0.0) | model.inputs | {CONSTANT: float(drift)}
        yield calibrated(problem, model._replace(inputs=inputs, low=low, high=high, rate=0.0, pace=CONSTANT))


def reseeded(problem: RegisterProblem, fitted: Fit) -> Iterator[Model]:
    """The model with a decay by the second in place of one by the step, or the reverse, and new terms."""
    model = fitted.model
    for pace in problem.terms.drifts if model.rate and not problem.track.key else ():
        if pace != model.pace:
            rate = model.rate * problem.track.signal(model.pace).mean() / problem.track.signal(pace).mean()
            frame = EMPTY._replace(resets=model.resets, gates=model.gates, rate=float(rate), pace=pace)
            yield calibrated(problem, seed(problem, frame).model)


def limits(problem: RegisterProblem, fitted: Fit) -> Iterator[Model]:
    """The models with another floor or ceiling, or with a new decay."""
    model = softened(fitted)
    if model.window:
        return
    least, most = _usual_range(problem, model)
    nudge = 0.05 * (most - least)
    for low in (0.0, min(least, -nudge)):
        if model.low != low < model.high:
            yield model._replace(low=low)
    for high in (0.0, max(most, nudge)):
        if model.high != high > model.low:
            yield model._replace(high=high)
    for pace in [CONSTANT] if problem.track.key else problem.terms.drifts:
        if not model.rate:
            yield model._replace(rate=float(_SLOW_RATE / problem.track.signal(pace).mean()), pace=pace)


def thresholds(problem: RegisterProblem, fitted: Fit) -> Iterator[Model]:
    """The models with another threshold in one of their events, or with another window."""
    model = fitted.model
    for stretch in _STRETCHES if model.window else ():
        for width in (model.window * stretch, model.window / stretch):
            slack = (stretch - 1) / 3
            yield model._replace(window=roundest(width * (1 - slack), width * (1 + slack)))
    for cue in dict.fromkeys(cue for term in (*model.inputs, model.gates, model.resets) for cue in term):
        for other in _shifted(problem, cue):
            inputs = {_swapped(term, cue, other): factor for term, factor in model.inputs.items()}
            gates = _swapped(model.gates, cue, other)
            yield model._replace(inputs=inputs, gates=gates, resets=_swapped(model.resets, cue, other))


def _overlapping(problem: RegisterProblem, event: Cue) -> Iterator[Cue]:
    holds = problem.terms.signal(event)
    for other in problem.terms.resets:
        signal = problem.terms.signal(other)
        if other != event and signal @ holds > _OVERLAP * max(signal.sum(), holds.sum()):
            yield other


def _usual_range(problem: RegisterProblem, model: Model) -> list[float]:
    values = Recursion(problem, model).run(model.constants, problem.track.stacked([]), [])[0]
    return np.quantile(values, (0.1, 0.9)).tolist()


def _shifted(problem: RegisterProblem, cue: Cue) -> list[Cue]:
    """The variants of a cue such as `x > 5` or `max(x - 5, 0)` with other round numbers near the 5."""
    others = []
    if cue.operator in logic.OPPOSITES:
        number = cue.operands[0]
        is_upward = cue.operator in logic.LOWER_BOUNDS
        tests = (logic.above, logic.at_least) if is_upward else (logic.at_most, logic.below)
        others = [test(number, bound) for bound in _near(problem, number, *cue.constants) for test in tests]
    elif cue.operator is arithmetic.max_ and len(terms := arithmetic.terms_of(cue.operands[0])) == 2:
        (_, number), (offset, _) = terms
        others = [excess(number, bound) for bound in _near(problem, number, -offset)]
    return [other for other in dict.fromkeys(others) if other != cue]


def _near(problem: RegisterProblem, number: Cue, bound: float) -> Iterator[float]:
    yield bound
    values = np.sort(problem.terms.signal(number))
    middle = np.searchsorted(values, bound)
    for side in (-1, 1):
        edges = values[(middle + side * _SHIFTS * len(values)).astype(int).clip(0, len(values) - 1)].tolist()
        yield from (float(f"{roundest(*sorted(pair)):.6g}") for pair in pairwise(edges))


def _first(proposals: list[Proposal]) -> list[Model]:
    return [each.model for each in sorted(proposals, key=lambda each: -each.gain)[:_TRIED]]


def _swapped(term: Term, old: Cue, new: Cue) -> Term:
    return tuple(new if each == old else each for each in term)
