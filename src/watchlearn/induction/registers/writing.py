"""A rounded model as a cue, in the form that a person would give it."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from functools import reduce

import numpy as np

from watchlearn.induction.registers.model import CONSTANT, Model, Term, is_solved
from watchlearn.induction.registers.recursion import RATE
from watchlearn.induction.registers.terms import Terms
from watchlearn.induction.registers.track import Track
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic, counters, history, keyed, logic, timers
from watchlearn.programs.operators.arithmetic import ONE, linear, number
from watchlearn.programs.operators.timers import ELAPSED

_SCALES = range(1, 11)  # the factors that are tried to make all constants whole
_TABLE_TERMS = 3  # this many terms that test one key are written as one table


def cues_of(track: Track, model: Model) -> list[Cue]:
    """The written forms of a model's score, without its threshold. The caller chooses among them."""
    inputs = {term: factor for term, factor in model.inputs.items() if factor}
    present = {term: factor for term, factor in model.present.items() if term and factor}
    model = _in_whole_numbers(model._replace(inputs=inputs, present=present))
    model = min(model, model.scaled(-1), key=lambda each: _awkwardness(track, each))
    beside = [(factor, _product(term)) for term, factor in _tabled(track.terms, model.present).items()]
    sums = [[(1.0, each), *beside] for each in _registers(track, model)] if inputs else [beside]
    cues = [linear(each) for each in sums if each]
    for each in (each for each in sums if len(each) == 2):
        above, below = sorted((cue for _, cue in each), key=lambda cue: not cue.remembers)
        if (track.terms.sample.signals[below] > 0).all():
            cues.append(arithmetic.ratio(above, below))
    return cues


def _in_whole_numbers(model: Model) -> Model:
    """A model of events alone, scaled to small whole numbers if it can be. Any other model is unchanged."""
    if all(cue.is_event for term in (*model.inputs, *model.present) for cue in term):
        for scale in _SCALES:
            constants = np.array([_tidy(each) for each in model.scaled(scale).constants])
            if not (np.delete(constants, RATE) % 1 > 0).any():
                return model.with_constants(constants)._replace(rate=model.rate)
    return model


def _awkwardness(track: Track, model: Model) -> float:
    """A score that is lower for the sign that a person would choose: a positive register, which is added."""
    if not model.inputs:
        return -sum(factor for term, factor in model.present.items() if term[0].remembers)
    return -float(np.nanmean(np.sign(track.terms.sample.signals[_registers(track, model)[0]])))


def _registers(track: Track, model: Model) -> list[Cue]:
    if model.window:
        return [_windowed(track, model)]
    registers = [_register(track, model)]
    averaged = [term for term in model.inputs if term not in (CONSTANT, (history.START,))]
    if model.rate and model.pace == CONSTANT and len(averaged) == 1:
        rate = _tidy(-math.expm1(-model.rate))
        scale = _tidy(model.inputs[averaged[0]] / rate) if model.present else 1
        registers.append(linear([(scale, history.smooth(_product(averaged[0]), rate))]))
    return registers


def _register(track: Track, model: Model) -> Cue:
    value = _added(track, model.inputs, model.gates)
    reset = logic.any_of(map(track.cue, model.resets))
    start = -model.low if is_solved(model.low) and model.low < 0 and not model.rate else 0.0
    limits = {"start": start, "low": model.low + start, "high": _tidy(model.high + start)}
    decay = _tidy(math.exp(-model.rate))
    if model.pace == (ELAPSED,):
        halvings = arithmetic.ratio(ELAPSED, number(_tidy(math.log(2) / model.rate)))
        return counters.decaying(value, arithmetic.power(number(0.5), halvings), reset, **limits)
    if model.pace != CONSTANT:
        return counters.decaying(
            value, arithmetic.choice(_product(model.pace), number(decay), ONE), reset, **limits
        )
    if track.key:
        return keyed.register_by(value, track.key, reset, decay=decay, **limits)
    if model.rate or math.isfinite(model.low) or math.isfinite(model.high):
        return counters.register(value, reset, decay=decay, **limits)
    if value.operator is arithmetic.minus and all(each.is_event for each in value.operands):
        return counters.balance(*value.operands, reset)
    return (counters.count if value.is_event else counters.total)(value, reset)


def _windowed(track: Track, model: Model) -> Cue:
    """A sum over a window. Terms that read an action are timed from the step before, so they go apart."""
    groups: dict[bool, dict[Term, float]] = defaultdict(dict)
    for term, factor in model.inputs.items():
        groups[any(cue.uses_actions for cue in term)][term] = factor
    return linear(
        (1, timers.within(_added(track, own, model.gates), model.window)) for own in groups.values()
    )


def _added(track: Track, inputs: dict[Term, float], gates: Term) -> Cue:
    """The weighted sum of the inputs. A term with gaps gets a default, or the whole sum would be missing."""
    signals = track.terms.sample.signals
    tabled = _tabled(track.terms, inputs)
    terms = [(factor, _on_track(track, term)) for term, factor in tabled.items()]
    finite = sum(factor * track.terms.signal(cue) for factor, cue in terms)
    for place, (factor, cue) in enumerate(terms):
        if (np.isnan(signals[cue]) & (finite != 0)).any():
            terms[place] = factor, arithmetic.default(cue, 0.0)
    total = linear(terms)
    if not gates:
        return total
    gate = _on_track(track, gates)
    return logic.and_(total, gate) if total.is_event else arithmetic.product(total, gate)


def _on_track(track: Track, term: Term) -> Cue:
    if all(cue.remembers and cue not in (ELAPSED, history.START) for cue in term):
        return track.cue(_product(term))
    return _product(tuple(map(track.cue, term)))


def _tabled(terms: Terms, factors: dict[Term, float]) -> dict[Term, float]:
    """The sum with one table in place of several terms that differ only in their test of one key."""
    groups: dict[tuple[Cue, Term], dict[Term, Cue]] = defaultdict(dict)
    for term in factors:
        for event in term:
            if event.is_event and len(event.operands) == 1 and event.operands[0] in terms.keys:
                groups[event.operands[0], tuple(cue for cue in term if cue != event)][term] = event
    for (key, rest), events in groups.items():
        if rest in factors:
            events[rest] = logic.ALWAYS
        if len(events) >= _TABLE_TERMS and terms.conditions.is_key(key):
            scores = np.sum([factors[term] * terms.sample.signals[each] for term, each in events.items()], 0)
            others = {term: factor for term, factor in factors.items() if term not in events}
            return _tabled(terms, others | {(*rest, _table(terms, key, scores)): 1.0})
    return factors


def _table(terms: Terms, key: Cue, scores: np.ndarray) -> Cue:
    """The table on a key that gives some scores. Its default is 0 if that occurs, else the commonest."""
    signal = terms.sample.signals[key]
    entries = {
        terms.sample.meanings.feature(key).decode(level): _tidy(scores[np.argmax(signal == level)])
        for level in terms.conditions.levels(key)
    }
    other = 0.0 if 0 in entries.values() else Counter(entries.values()).most_common(1)[0][0]
    return arithmetic.table(key, (*(each for each in entries.items() if each[1] != other), (..., other)))


def _product(term: Term) -> Cue:
    numbers = [cue for cue in term if not cue.is_event]
    events = [cue for cue in term if cue.is_event]
    factors = [*numbers, logic.all_of(events)] if events else numbers
    return reduce(arithmetic.product, factors) if factors else ONE


def _tidy(value: float) -> float:
    """A decimal without the rounding error of a sum or a logarithm."""
    return float(f"{value:.10g}") + 0.0
