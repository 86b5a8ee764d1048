"""Round constants: one term gets the factor 1, and the others the shortest decimals that lose nothing."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from watchlearn.induction.solvers.registers.fitting import Fit, fit, softened
from watchlearn.induction.solvers.registers.model import CONSTANT, Model
from watchlearn.induction.solvers.registers.problem import CONSTANT_COST, Problem
from watchlearn.induction.solvers.registers.recursion import N_LIMITS, RATE

_DIGIT_COST = 2.3  # nats
_FIVE_COST = 1.0  # of a last digit that is 5
_MOST_DIGITS = 4
_UNITS = 2  # terms that are tried as the one with the factor 1
_TRIED = 4  # decimals that are fitted, for one constant
_UNLIKELY = 8.0  # nats that a decimal is expected to lose, past which it is not tried
_QUANTITY_BONUS = 1.0  # nats for a register that keeps the unit of a quantity that it adds up


class Rounded(NamedTuple):
    length: float
    model: Model  # in the units of one term


def rounded(problem: Problem, fitted: Fit) -> Rounded:
    """The best rounding of a fit."""
    model = fitted.model
    terms = list(model.inputs or model.present)
    units = [N_LIMITS + place for place, term in enumerate(terms) if term != CONSTANT]
    bonuses = {
        unit: _QUANTITY_BONUS * any(not cue.is_event for cue in terms[unit - N_LIMITS]) for unit in units
    }

    def expected_length(unit: int) -> float:
        others = [place for place in _to_round(model, unit) if place != RATE]
        return sum(min(map(sum, _decimals(fitted, unit, place).values())) for place in others) - bonuses[unit]

    roundings = {
        unit: _rounded(problem, fitted, unit) for unit in sorted(units, key=expected_length)[:_UNITS]
    }
    return roundings[min(roundings, key=lambda unit: roundings[unit].length - bonuses[unit])]


def _rounded(problem: Problem, fitted: Fit, unit: int) -> Rounded:
    """Fix one constant after another, the surest first, and fit the others again each time."""
    model = fitted.model
    fixed = {unit: 1.0}
    length = fitted.length - fitted.loss - CONSTANT_COST * len(model.free)
    while left := [place for place in _to_round(model, unit) if place not in fixed]:
        choices = {place: _decimals(fitted, unit, place) for place in left}
        place = min(left, key=lambda place: _doubt(choices[place]))
        best = (math.inf, 0.0, fitted)
        for decimal in sorted(choices[place], key=lambda each: sum(choices[place][each]))[:_TRIED]:
            saved = _saved(problem, model, place) if decimal == 0 else 0
            if fitted.loss + decimal_cost(decimal) - saved < best[0]:
                tied = _tied(problem, fitted, unit, fixed | {place: decimal}, place)
                best = min(
                    best, (tied.loss + decimal_cost(decimal) - saved, decimal, tied), key=lambda x: x[0]
                )
        length += best[0] - best[2].loss
        fixed[place] = best[1]
        fitted = best[2]
    scale = abs(fitted.model.constants[unit])
    constants = fitted.model.scaled(1 / scale).constants
    for place, decimal in fixed.items():
        sign = math.copysign(1, constants[unit])
        constants[place] = _rate(model, decimal) if place == RATE else sign * decimal
    return Rounded(length + fitted.loss, model.with_constants(constants))


def decimal_cost(decimal: float) -> float:
    """The nats to write a factor. 0 and 1 are not written."""
    if abs(decimal) in (0, 1):
        return 0.0
    digits = f"{abs(decimal):.{_MOST_DIGITS + 1}e}".partition("e")[0].replace(".", "").rstrip("0")
    last = _FIVE_COST if len(digits) > 1 and digits[-1] == "5" else _DIGIT_COST
    return _DIGIT_COST * (len(digits) - 1) + last + 0.1 * abs(math.log10(abs(decimal)))


def _to_round(model: Model, unit: int) -> list[int]:
    return [place for place in model.free.tolist() if place not in (unit, model.threshold_place)]


def _saved(problem: Problem, model: Model, place: int) -> float:
    """The nats that a factor of 0 saves."""
    return (
        problem.terms.cost([*model.inputs, *model.present][place - N_LIMITS]) + 1 if place >= N_LIMITS else 0
    )


def _doubt(choices: dict[float, tuple[float, float]]) -> float:
    """How near the second best decimal is to the best, in nats, as a negative number."""
    best, second, *_ = *sorted(map(sum, choices.values())), math.inf
    return best - second


def _decimals(fitted: Fit, unit: int, place: int) -> dict[float, tuple[float, float]]:
    """Decimals near a constant, each with the nats that it is expected to lose and those that it costs."""
    constants = fitted.model.constants
    gradient = np.zeros(len(constants))
    if place == RATE:
        value = _written_rate(fitted.model, constants[RATE])
        gradient[RATE] = 1 - value if fitted.model.pace == CONSTANT else value / constants[RATE]
    else:
        value = constants[place] / constants[unit]
        gradient[[place, unit]] = np.array([1, -value]) / constants[unit]
    variance = abs(gradient @ fitted.covariance @ gradient) + 1e-300
    near = [] if place == RATE else [0.0, math.copysign(1, value)]
    top = math.floor(math.log10(abs(value) or 1))
    for digit in range(_MOST_DIGITS):
        for step in (10.0 ** (top - digit), 10.0 ** (top - digit) / 2):
            near += [float(f"{whole(value / step) * step:.6g}") for whole in (math.floor, math.ceil)]
    if place == RATE:
        near = [each for each in near if each > 0 and (each < 1 or fitted.model.pace != CONSTANT)] or [0.99]
    losses = {each: (each - value) ** 2 / (2 * variance) for each in near}
    limit = min(losses.values()) + _UNLIKELY
    return {each: (loss, decimal_cost(each)) for each, loss in losses.items() if loss <= limit}


def _written_rate(model: Model, rate: float) -> float:
    """A decay as a person gives it: the share that a step loses, or else a half-life."""
    return -math.expm1(-rate) if model.pace == CONSTANT else math.log(2) / rate


def _rate(model: Model, written: float) -> float:
    return -math.log1p(-written) if model.pace == CONSTANT else math.log(2) / written


def _tied(problem: Problem, fitted: Fit, unit: int, fixed: dict[int, float], newest: int) -> Fit:
    """A fit in which some constants are fixed multiples of the unit's factor."""
    model = fitted.model
    constants = model.constants
    gradient = np.zeros(len(constants))
    gradient[newest] = 1
    if newest == RATE:
        excess = constants[RATE] - _rate(model, fixed[RATE])
    else:
        gradient[unit] = -fixed[newest]
        excess = constants[newest] - fixed[newest] * constants[unit]
    response = fitted.covariance @ gradient
    moved = constants - response * excess / (abs(gradient @ response) + 1e-300)
    # The approximation may prefer to shrink all constants, which only a change of scale can undo.
    if moved[unit] / constants[unit] > 0 and moved[RATE] >= 0:
        constants = model.with_constants(moved).scaled(constants[unit] / moved[unit]).constants
    together = np.zeros(len(constants))
    for place, decimal in fixed.items():
        together[place] = 0 if place == RATE else decimal
        constants[place] = _rate(model, decimal) if place == RATE else decimal * constants[unit]
    loose = [place for place in model.free if place not in fixed]
    directions = np.column_stack([together, np.eye(len(constants))[:, loose]])
    start = model.with_constants(constants)
    tied = fit(problem, start, fitted.flips, directions=directions)
    if tied.loss > fitted.loss + 1:
        again = fit(problem, softened(fitted._replace(model=start)), fitted.flips, directions=directions)
        return min(tied, again, key=lambda each: each.loss)
    return tied
