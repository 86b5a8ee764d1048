"""Shorter laws: one without a part, with a plainer constant, or with one factor for two terms."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import combinations, permutations

import numpy as np

from watchlearn.induction.laws.problem import LawProblem, filled, has_state, sketch_of
from watchlearn.induction.laws.tidying import is_number, is_sum, sum_of, terms_of
from watchlearn.programs.blocks import block_of
from watchlearn.programs.cue import Cue
from watchlearn.programs.editing import arguments_of, parts, put_at, replaced, rewritten, walk
from watchlearn.programs.forms import Call
from watchlearn.programs.kinds import Input
from watchlearn.programs.operators import arithmetic, counters, history, logic
from watchlearn.programs.operators.arithmetic import ONE, linear, number
from watchlearn.programs.scope import Scope

_NEAR = 0.15  # by which two factors may differ, or a factor from 1, to be taken for the same


def pruned(cue: Cue, problem: LawProblem) -> Iterator[Cue]:
    for path, part in walk(cue):
        yield from (put_at(cue, path, each) for each in _shorter(part, problem))
    for column in dict.fromkeys(part for _, part in walk(cue) if part.operator.source):
        if not problem.meanings.is_nominal(column):
            yield replaced(cue, column, number(_typical(column, problem)))
    _, setting = sketch_of(cue)
    for place in np.flatnonzero(np.abs(setting - 1) < _NEAR).tolist():
        yield filled(cue, np.where(np.arange(len(setting)) == place, 1.0, setting))
    if any(map(_is_odd_power, (part for _, part in walk(cue)))):
        yield rewritten(cue, lambda part: _with_plain_exponent(part) if _is_odd_power(part) else part)


def _shorter(part: Cue, problem: LawProblem) -> Iterator[Cue]:
    if part.is_event:
        yield from part.inputs if part.operator in (logic.and_, logic.or_) else ()
        return
    if is_number(part) or problem.meanings.is_nominal(part):
        return
    if is_sum(part):
        yield from _shorter_sums(terms_of(part), problem)
        return
    numbers = [each for each in parts(part) if not problem.meanings.is_nominal(each)]
    yield from (each for each in numbers if not (each.is_event or is_number(each)))
    if part.operator in (arithmetic.choice, arithmetic.table) or has_state(part):
        yield number(_typical(part, problem))
    if _is_odd_power(part):
        yield _with_plain_exponent(part)
    yield from _without_options(part)
    match part:
        case Cue(arithmetic.product | arithmetic.ratio, (left, right)) if not is_number(left):
            yield part.operator(left, number(_typical(right, problem) or 0.5))
            yield part.operator(number(_typical(left, problem) or 0.5), right)
        case Cue(arithmetic.choice, (event, Cue(arithmetic.number), other)):
            yield arithmetic.choice(event, number(0.0), other)
        case Cue(arithmetic.max_, (inner, Cue(arithmetic.number, _, (0.0,)))):
            yield from _switched(terms_of(inner))
        case Cue(history.learned, (value, _), (rate, _)):
            yield history.smooth(value, rate)


def _switched(terms: dict[Cue, float]) -> Iterator[Cue]:
    """`(x - 2) * event` for `max(x + 98 * event - 100, 0)`, where only the event lifts the sum above 0."""
    for event in (each for each in terms if each.is_event):
        others = {term: factor for term, factor in terms.items() if term is not event}
        yield arithmetic.product(sum_of(others | {ONE: terms.get(ONE, 0.0) + terms[event]}), event)


def _shorter_sums(terms: dict[Cue, float], problem: LawProblem) -> Iterator[Cue]:
    for term, factor in terms.items():
        others = {each: own for each, own in terms.items() if each is not term}
        yield sum_of(others)
        if term is not ONE and ONE in terms:
            yield sum_of(others | {ONE: terms[ONE] + factor * _typical(term, problem)})
        if term is not ONE and abs(abs(factor) - 1) < _NEAR:
            yield sum_of(terms | {term: math.copysign(1, factor)})
    yield from _with_one_step(terms)
    for first, second in combinations((each for each in terms if each is not ONE), 2):
        a, b = terms[first], terms[second]
        if abs(a) != 1 and abs(abs(a) - abs(b)) < _NEAR * abs(a):
            joined = linear([(math.copysign(1, a), first), (math.copysign(1, b), second)])
            yield sum_of(
                {each: own for each, own in terms.items() if each not in (first, second)} | {joined: abs(a)}
            )


def _with_one_step(terms: dict[Cue, float]) -> Iterator[Cue]:
    """`(x - 2) * (x > 5)` for `max(x - 5, 0) + 3 * (x > 5)`, where a sum bends and steps at one place."""
    for bend, event in permutations(terms, 2):
        match bend:
            case Cue(arithmetic.max_, (inner, Cue(arithmetic.number, _, (0.0,)))) if event.is_event:
                line = linear([(1, inner), (terms[event] / terms[bend], ONE)])
                others = {each: own for each, own in terms.items() if each not in (bend, event)}
                yield sum_of(others | {arithmetic.product(line, event): terms[bend]})


def _without_options(part: Cue) -> Iterator[Cue]:
    """A part with one of its constants or its reset at the default, or with a constant at 0."""
    operator = part.operator
    for place, name in enumerate(operator.constants):
        if name in operator.defaults and part.constants[place] != operator.defaults[name]:
            yield part.with_constant(place, operator.defaults[name])
        if name in ("low", "high", "start", "fallback") and math.isfinite(part.constants[place]):
            yield part.with_constant(place, 0.0)
    if Input.RESET in operator.operands.values() and part.operands[-1] is not logic.NEVER:
        yield part.with_operands([*part.operands[:-1], logic.NEVER])
    if operator is counters.register and part is counters.register(*part.operands):
        yield counters.total(*part.operands)
    if isinstance(part.form, Call):
        block = block_of(part.form)
        given = arguments_of(part.form)
        for name in given:
            if isinstance(block.inputs[name], float):
                yield block.called({each: cue for each, cue in given.items() if each != name}, Scope())


def _is_odd_power(part: Cue) -> bool:
    return (
        part.operator is arithmetic.power
        and is_number(part.inputs[1])
        and 2 * part.inputs[1].constants[0] % 1 > 0
    )


def _with_plain_exponent(part: Cue) -> Cue:
    base, exponent = part.inputs
    return arithmetic.power(base, number(round(2 * exponent.constants[0]) / 2))


def _typical(part: Cue, problem: LawProblem) -> float:
    values = problem.values(part)
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else 0.0
