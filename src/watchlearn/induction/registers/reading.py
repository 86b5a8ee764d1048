"""Turning a cue with a register into a model that the solver can improve. This reverses `writing`."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from watchlearn.induction.conditions import Conditions
from watchlearn.induction.registers.model import CONSTANT, Model, Term
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic, counters, logic, timers
from watchlearn.programs.operators.arithmetic import ONE, terms_of

_REGISTERS = (counters.register, counters.total, counters.count, counters.balance, timers.within)


def model_of(cue: Cue, conditions: Conditions) -> Model | None:
    """The model of a weighted sum with exactly one register, or None for any other cue."""
    terms = terms_of(cue)
    registers = [(factor, each) for factor, each in terms if each.operator in _REGISTERS]
    if len(registers) != 1:
        return None
    [(scale, register)] = registers
    present = {_term(each): factor / scale for factor, each in terms if each != register}
    model = _register(register)
    return model._replace(inputs=_untabled(model.inputs, conditions), present={CONSTANT: 0.0} | present)


def _untabled(inputs: dict[Term, float], conditions: Conditions) -> dict[Term, float]:
    """The same sum with tests of a key in place of each table, so that its entries can be fitted again."""
    opened: dict[Term, float] = defaultdict(float)
    for term, factor in inputs.items():
        table = next((cue for cue in term if cue.operator is arithmetic.table), None)
        rest = tuple(cue for cue in term if cue is not table)
        for tests, score in _entries(table, conditions) if table else [(CONSTANT, 1.0)]:
            opened[(*rest, *tests)] += factor * score
    return dict(opened)


def _entries(table: Cue, conditions: Conditions) -> Iterator[tuple[Term, float]]:
    """Terms whose weighted sum is a table: a step at each change for a number, and a test for each name."""
    (key,) = table.operands
    signals = conditions.sample.signals
    levels = conditions.levels(key).tolist()
    scores = [float(np.nan_to_num(signals[table][np.argmax(signals[key] == level)])) for level in levels]
    is_nominal = conditions.is_nominal(key)
    base = max(scores, key=scores.count) if is_nominal else scores[0]
    yield CONSTANT, base
    for score in np.unique(np.nan_to_num(signals[table][np.isnan(signals[key])])).tolist():
        yield (logic.missing(key),), score - base
    for place, (level, score) in enumerate(zip(levels, scores, strict=True)):
        if is_nominal and score != base:
            yield (conditions.equal(key, level),), score - base
        elif not is_nominal and place and score != scores[place - 1]:
            yield (conditions.above(key, levels[place - 1]),), score - scores[place - 1]


def _register(cue: Cue) -> Model:
    if cue.operator is timers.within:
        return _adding(cue.operands[0])._replace(window=cue.constants[0])
    *values, reset = cue.operands
    model = _adding(arithmetic.minus(*values) if cue.operator is counters.balance else values[0])
    model = model._replace(resets=() if reset == logic.NEVER else tuple(logic.chained(reset, logic.or_)))
    if cue.operator is not counters.register:
        return model
    start, low, high, decay = cue.constants
    rate = -math.log(decay) if 0 < decay < 1 else 0.0
    drift = model.inputs[CONSTANT] - (1 - decay) * start
    return model._replace(
        inputs=model.inputs | {CONSTANT: drift}, low=low - start, high=high - start, rate=rate
    )


def _adding(value: Cue) -> Model:
    gates: Term = ()
    is_gated = value.operator is arithmetic.product and value.operands[1].is_event
    if is_gated and len(terms_of(value.operands[0])) > 1:
        gates = _term(value.operands[1])
        value = value.operands[0]
    inputs = {CONSTANT: 0.0} | {_term(each): factor for factor, each in terms_of(value)}
    return Model(inputs, {}, gates=gates)


def _term(cue: Cue) -> Term:
    if cue.operator is arithmetic.default:
        return _term(cue.operands[0])
    if cue.operator in (arithmetic.product, logic.and_):
        return _term(cue.operands[0]) + _term(cue.operands[1])
    return CONSTANT if cue == ONE else (cue,)
