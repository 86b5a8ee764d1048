"""A rounded model as a cue, in the shortest of the ways to write it."""

from __future__ import annotations

import math
from functools import reduce

import numpy as np

from watchlearn.induction.solvers.registers.model import CONSTANT, Model, Term
from watchlearn.induction.solvers.registers.track import Track
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic, counters, keyed, logic, timers
from watchlearn.programs.operators.arithmetic import ONE, linear

Sum = list[tuple[float, Cue]]


def cues_of(track: Track, model: Model) -> list[Cue]:
    """Ways to write a model's score, without its threshold. The caller chooses by their errors."""
    model = min(model, model.scaled(-1), key=_awkwardness)
    present = [(factor, _product(term)) for term, factor in model.present.items() if term and factor]
    inputs = {term: factor for term, factor in model.inputs.items() if factor}
    if not inputs:
        return [linear(present)]
    register = _register(track, model._replace(inputs=inputs))
    cues = [linear([(1, register), *present])]
    if len(present) == 1 and not present[0][1].is_event:
        cues.append(arithmetic.ratio(register, present[0][1]))
    return cues


def _awkwardness(model: Model) -> tuple[bool, float, float]:
    """People prefer a floor to a ceiling, and adding quantities to subtracting them."""
    quantities = [factor for term, factor in model.inputs.items() if any(not cue.is_event for cue in term)]
    others = [factor for term, factor in (model.inputs or model.present).items() if term]
    return model.high == 0, -sum(np.sign(quantities)), -sum(np.sign(others))


def _register(track: Track, model: Model) -> Cue:
    if model.window:
        return _windowed(track, model)
    value = _added(track, model.inputs, model.gates)
    reset = logic.any_of(map(track.cue, model.resets))
    limits = {"low": model.low + 0.0, "high": model.high + 0.0}
    if model.pace != CONSTANT:
        half_life = arithmetic.number(_tidy(math.log(2) / model.rate))
        kept = arithmetic.power(arithmetic.number(0.5), arithmetic.ratio(_product(model.pace), half_life))
        return counters.decaying(value, kept, reset, **limits)
    decay = _tidy(math.exp(-model.rate))
    if track.key:
        return keyed.register_by(value, track.key, reset, decay=decay, **limits)
    if model.rate or math.isfinite(model.low) or math.isfinite(model.high):
        return counters.register(value, reset, decay=decay, **limits)
    if value.operator is arithmetic.minus and all(each.is_event for each in value.operands):
        return counters.balance(*value.operands, reset)
    return (counters.count if value.is_event else counters.total)(value, reset)


def _windowed(track: Track, model: Model) -> Cue:
    """Terms that mention an action are timed from the step before, so they need a window of their own."""
    groups: dict[bool, dict[Term, float]] = {}
    for term, factor in model.inputs.items():
        groups.setdefault(any(cue.uses_actions for cue in term), {})[term] = factor
    return linear(
        (1, timers.within(_added(track, each, model.gates), model.window)) for each in groups.values()
    )


def _added(track: Track, inputs: dict[Term, float], gates: Term) -> Cue:
    """The weighted sum of the inputs. One missing term would void it, so such a term gets a default."""
    signals = track.terms.sample.signals
    terms = [(factor, _product(tuple(map(track.cue, term)))) for term, factor in inputs.items()]
    finite = sum(factor * track.terms.signal(cue) for factor, cue in terms)
    for place, (factor, cue) in enumerate(terms):
        if (np.isnan(signals[cue]) & (finite != 0)).any():
            terms[place] = factor, arithmetic.default(cue, 0.0)
    total = linear(terms)
    if not gates:
        return total
    gate = logic.all_of(map(track.cue, gates))
    return logic.and_(total, gate) if total.is_event else arithmetic.product(total, gate)


def _product(term: Term) -> Cue:
    numbers = [cue for cue in term if not cue.is_event]
    events = [cue for cue in term if cue.is_event]
    factors = [*numbers, logic.all_of(events)] if events else numbers
    return reduce(arithmetic.product, factors) if factors else ONE


def _tidy(number: float) -> float:
    """A decimal without the error of a logarithm and its inverse."""
    return float(f"{number:.10g}")
