"""Cues from clone files of format 1, with the values that they had then."""

from typing import Any

import numpy as np

from watchlearn.programs.cue import OPERATORS, Cue
from watchlearn.programs.kinds import Input, Result
from watchlearn.programs.mealy import MealyMachine
from watchlearn.programs.operators import arithmetic, logic, machines
from watchlearn.programs.operators.single_precision import float32, low_byte


def cue_of_format_1(saved: list[Any]) -> Cue:
    """A cue from its stored form: an operator's name, its inputs and its constants."""
    name, saved_inputs, constants = saved
    inputs = [cue_of_format_1(each) for each in saved_inputs]
    if name == "blend":
        return _weighted_sum(inputs, constants)
    if name == "machine":
        return _machine(inputs[0], *constants)
    return _rounded(OPERATORS[name](*inputs, *constants))


def in_single_precision(cue: Cue) -> Cue:
    """A cue whose every part is rounded to a 32-bit float, and whose keys tell 256 values apart."""
    return cue.rewritten(_rounded)


def _rounded(cue: Cue) -> Cue:
    kinds = cue.operator.operands.values()
    operands = [
        low_byte(each) if kind is Input.KEY else each for kind, each in zip(kinds, cue.operands, strict=True)
    ]
    cue = cue.with_operands(operands)
    if cue.operator in (logic.is_, *logic.OPPOSITES) and isinstance(cue.constants[0], float):
        return cue.with_constant(0, float(np.float32(cue.constants[0])))
    is_whole = cue.operator.reads_actions and not cue.constants
    return float32(cue) if cue.operator.result in (Result.NUMBER, Result.LOGGED) and not is_whole else cue


def _weighted_sum(terms: list[Cue], factors: list[float]) -> Cue:
    """A sum that is rounded after each term, and in which a missing term counts as 0."""
    total, *others = (
        arithmetic.product(arithmetic.number(float(factor)), arithmetic.default(term, 0.0))
        for factor, term in zip(factors, terms, strict=True)
    )
    for other in others:
        total = float32(arithmetic.plus(total, other))
    return total


def _machine(symbol: Cue, n_states: int, *targets: int) -> Cue:
    """A machine that gives its new state. `targets` has each symbol's by state, from the symbol 1 on."""
    table: dict[int, dict[Any, tuple[int, int]]] = {state: {...: (state, state)} for state in range(n_states)}
    for place, target in enumerate(targets):
        number, state = divmod(place, n_states)
        table[state][number + 1] = target, target
    return machines.machine(symbol, MealyMachine.of(table))
