"""Local search among register models, for the least description length."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from watchlearn.induction.registers import moves
from watchlearn.induction.registers.fitting import Fit, fit, softened
from watchlearn.induction.registers.model import CONSTANT, Model
from watchlearn.induction.registers.problem import RegisterProblem
from watchlearn.induction.registers.recursion import N_LIMITS
from watchlearn.induction.registers.rewrites import rewrites
from watchlearn.programs.cue import Cue

LENGTH = attrgetter("length")
_LEAST_GAIN = 0.4  # nats that a move must gain
_SURE = 10.0  # a term is not tried for removal if Wald's test puts its worth this many nats above its cost
_FINALISTS = 2  # neighbours that are fitted in full
_SLACK = 1.0  # nats by which a small move may look worse than no move, after its first iterations
_NEAR = 12.0  # a neighbour is pruned if it is at most this many nats longer, since pruning may make it win


class Move(NamedTuple):
    """A kind of change to a model.

    Attributes:
        iterations: how many iterations of fitting each neighbour gets before the finalists are chosen.
        is_small: whether those iterations show if a neighbour helps, so that the others can be dropped.
        can_shorten: whether it may help a fit that has no errors.
    """

    neighbours: Callable[[RegisterProblem, Fit], Iterable[Model]]
    iterations: int
    is_small: bool = True
    can_shorten: bool = False


_BOUNDS_FOR_DECAY = Move(moves.bounds_for_decay, 3, is_small=False)
_RESEEDED = Move(moves.reseeded, 0, is_small=False)
_LIMITS = Move(moves.limits, 2)
_RESETS = Move(moves.resets, 0)
_TERMS = Move(moves.further_terms, 1, is_small=False, can_shorten=True)
_THRESHOLDS = Move(moves.thresholds, 0)
_CONDITIONS = Move(moves.conditions, 1)
PRESENT_MOVES = (_TERMS,)
FIRST_MOVES = (_TERMS, _BOUNDS_FOR_DECAY, _LIMITS, _RESETS)
ALL_MOVES = (_THRESHOLDS, _CONDITIONS, *FIRST_MOVES, _RESEEDED)


def climb(
    problem: RegisterProblem, fitted: Fit, kinds: Sequence[Move], until: float, most_rounds: int = 4
) -> Fit:
    """Take moves until none helps, `most_rounds` are done, or the work counter passes `until`."""
    unhelpful = 0
    for move in [*kinds] * most_rounds:
        if unhelpful == len(kinds):
            break
        unhelpful += 1
        while problem.counter.work <= until and (fitted.loss or move.can_shorten):
            rival = _best_neighbour(problem, fitted, move)
            if rival.length > fitted.length - _LEAST_GAIN:
                break
            fitted = rival
            unhelpful = 1
    return fitted


def rewritten(problem: RegisterProblem, fitted: Fit, until: float) -> Fit:
    """The fit after all rewrites that shorten it. Each rewrite gets a few moves before it is judged."""
    started = sorted((fit(problem, model, fitted.rates) for model in rewrites(problem, fitted)), key=LENGTH)
    for start in started[:_FINALISTS]:
        if problem.counter.work > until:
            break
        rival = climb(problem, pruned(problem, start), (_CONDITIONS, _THRESHOLDS, _TERMS), until, 2)
        if rival.length < fitted.length - _LEAST_GAIN:
            return rewritten(problem, climb(problem, rival, ALL_MOVES, until), until)
    return fitted


def pruned(problem: RegisterProblem, fitted: Fit) -> Fit:
    """The fit without the parts that cost more than they save. Later moves need its constant input."""
    for model in _shorter(problem, fitted):
        rival = fit(problem, model, fitted.rates, bar=fitted.length)
        if rival.length < fitted.length:
            return pruned(problem, rival)
    return fitted


def _best_neighbour(problem: RegisterProblem, fitted: Fit, move: Move) -> Fit:
    started = [fit(problem, each, fitted.rates, move.iterations) for each in move.neighbours(problem, fitted)]
    if move.is_small and started:
        unmoved = fit(problem, softened(fitted), fitted.rates, move.iterations).expected_length
        started = [each for each in started if each.expected_length < max(unmoved, fitted.length) + _SLACK]
    started.sort(key=attrgetter("expected_length"))
    bar = fitted.length + _NEAR
    finalists = [fit(problem, each.model, each.rates, bar=bar) for each in started[:_FINALISTS]]
    best = min(finalists, key=LENGTH, default=fitted)
    return pruned(problem, best) if best is not fitted and best.length < bar else best


def _shorter(problem: RegisterProblem, fitted: Fit) -> Iterator[Model]:
    """A fit's model without one doubtful term, or without a bound, decay, reset or gate."""
    model = fitted.model
    terms = [*model.inputs, *model.present]
    variances = np.abs(fitted.covariance.diagonal()[N_LIMITS:]) * fitted.temperature + 1e-300
    worth = model.constants[N_LIMITS:] ** 2 / (2 * variances) - list(map(problem.terms.cost, terms))
    doubtful = [place for place in np.argsort(worth) if worth[place] < _SURE and terms[place] != CONSTANT]
    yield from (_conditioned(fitted, N_LIMITS + place) for place in doubtful[:_FINALISTS])
    others = [model._replace(low=-math.inf)] * math.isfinite(model.low)
    others += [model._replace(high=math.inf)] * math.isfinite(model.high)
    others += [model._replace(rate=0.0, pace=CONSTANT)] * (model.rate > 0)
    others += [model._replace(resets=_except(model.resets, place)) for place in range(len(model.resets))]
    others += [model._replace(gates=_except(model.gates, place)) for place in range(len(model.gates))]
    yield from others


def _conditioned(fitted: Fit, place: int) -> Model:
    """A fit's model without one term. The other factors move to compensate, as their covariance says."""
    constants = fitted.model.constants
    covariance = fitted.covariance
    moved = constants - covariance[place] * constants[place] / (covariance[place, place] + 1e-300)
    moved[:N_LIMITS] = constants[:N_LIMITS]
    return softened(fitted._replace(model=fitted.model.with_constants(moved))).without(place)


def _except(events: tuple[Cue, ...], place: int) -> tuple[Cue, ...]:
    return events[:place] + events[place + 1 :]
