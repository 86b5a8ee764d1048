"""Rounding a model: one term gets a factor such as 1, and the other constants get short decimals."""

from __future__ import annotations

import math
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from watchlearn.induction.registers.fitting import Fit, fit, softened, tempered
from watchlearn.induction.registers.model import CONSTANT, Model
from watchlearn.induction.registers.problem import CONSTANT_COST, RegisterProblem
from watchlearn.induction.registers.recursion import N_LIMITS, RATE
from watchlearn.programs.operators.timers import ELAPSED

_DIGIT_COST = 2.3  # nats
_FIVE_COST = 1.0  # nats for a last digit of 5
_FRACTION_COST = 0.4  # nats for a decimal point
_DISTANCE_COST = 6.0  # nats per relative distance from the fitted value; a nearer decimal generalises better
_MOST_DIGITS = 4
_WHOLE_FACTORS = range(1, 11)  # factors to try for an event as the unit, since events have no natural scale
_UNITS = 3  # how many terms are tried as the unit
_TRIED = 4  # how many decimals are fitted for one constant
_UNLIKELY = 8.0  # a decimal is not tried if it is expected to lose this many nats more than the best
_QUANTITY_BONUS = 1.5  # nats for a register that keeps the unit of a quantity that it adds up
_LENGTH = attrgetter("length")


class Unit(NamedTuple):
    """The term whose factor sets the scale."""

    place: int  # the place of its factor among the constants
    factor: float
    cost: float


class Rounded(NamedTuple):
    length: float
    model: Model


class _Choice(NamedTuple):
    """A decimal for one constant."""

    length: float  # its cost, and the loss that is expected or found with it
    cost: float
    decimal: float
    fitted: Fit


def rounded(problem: RegisterProblem, fitted: Fit) -> Rounded:
    """The best rounding of a fit, in the units of one of its terms."""
    model = fitted.model
    units = []
    for place, term in enumerate(model.inputs or model.present, N_LIMITS):
        if any(not cue.is_event for cue in term):
            units.append(Unit(place, 1.0, -_QUANTITY_BONUS * (1 + (not model.inputs and term[0].remembers))))
        elif term != CONSTANT:
            units += [Unit(place, float(factor), decimal_cost(factor)) for factor in _WHOLE_FACTORS]

    def expected_length(unit: Unit) -> float:
        return unit.cost + sum(
            _choices(problem, fitted, unit, each)[0].length for each in _others(model, unit)
        )

    likeliest = sorted(units, key=expected_length)[:_UNITS]
    return min((_rounded(problem, fitted, unit) for unit in likeliest), key=_LENGTH)


def coarse(model: Model) -> Model:
    """A model's register without its present terms, with factors rounded to multiples of the smallest."""
    least = min(abs(factor) for term, factor in model.inputs.items() if term and factor)
    inputs = {term: float(round(factor / least)) for term, factor in model.inputs.items()}
    return model._replace(inputs=inputs, present={})


def decimal_cost(decimal: float) -> float:
    """The nats to write a factor. 0 and 1 are not written."""
    if abs(decimal) in (0, 1):
        return 0.0
    digits = f"{abs(decimal):.{_MOST_DIGITS + 1}e}".partition("e")[0].replace(".", "").rstrip("0")
    last = _FIVE_COST if digits[-1] == "5" else _DIGIT_COST
    first = math.log(int(digits[0]) + 1)
    size = first if len(digits) == 1 else first + _DIGIT_COST * (len(digits) - 2) + last
    return size + _FRACTION_COST * bool(decimal % 1) + 0.3 * abs(math.log10(abs(decimal)))


def _rounded(problem: RegisterProblem, fitted: Fit, unit: Unit) -> Rounded:
    """Round one constant at a time, the most certain first, and fit the remaining ones again after each."""
    model = fitted.model
    fixed = {unit.place: unit.factor}
    length = problem.cost(model) - CONSTANT_COST * len(model.free) + unit.cost
    while left := [place for place in _others(model, unit) if place not in fixed]:
        choices = {place: _choices(problem, fitted, unit, place) for place in left}
        place = max(left, key=lambda place: _lead(choices[place]))
        best = _Choice(math.inf, 0, 0, fitted)
        for choice in choices[place][:_TRIED]:
            if tempered(fitted.loss) + choice.cost < best.length:
                tied = _tied(problem, fitted, unit, fixed | {place: choice.decimal}, place)
                best = min(
                    best, choice._replace(length=tempered(tied.loss) + choice.cost, fitted=tied), key=_LENGTH
                )
        length += best.cost
        fixed[place] = best.decimal
        fitted = best.fitted
    constants = fitted.model.scaled(unit.factor / fitted.model.constants[unit.place]).constants
    is_reversed = fitted.model.constants[unit.place] < 0
    for place, decimal in fixed.items():
        # Reversing the sign exchanges the two bounds.
        constants[1 - place if is_reversed and place < RATE else place] = decimal
    constants[RATE] = fitted.model.rate
    return Rounded(length + tempered(fitted.loss), model.with_constants(constants))


def _others(model: Model, unit: Unit) -> list[int]:
    return [place for place in model.free.tolist() if place not in (unit.place, model.threshold_place)]


def _lead(choices: list[_Choice]) -> float:
    """The nats by which the best decimal beats the next."""
    return choices[1].length - choices[0].length if len(choices) > 1 else math.inf


def _choices(problem: RegisterProblem, fitted: Fit, unit: Unit, place: int) -> list[_Choice]:
    """The decimals near a constant, sorted by their expected length under Laplace's approximation."""
    model = fitted.model
    constants = model.constants
    gradient = np.zeros(len(constants))
    if place == RATE:
        value = _written_rate(model, model.rate)
        gradient[RATE] = value / model.rate if model.pace == (ELAPSED,) else 1 - value
        near = [each for each in _decimals(value) if each < 1 or model.pace == (ELAPSED,)] or [0.99]
    else:
        value = unit.factor * constants[place] / constants[unit.place]
        gradient[[place, unit.place]] = np.array([unit.factor, -value]) / constants[unit.place]
        near = [0.0, math.copysign(1, value), *_decimals(value)]
    variance = abs(gradient @ fitted.covariance @ gradient) * fitted.temperature + 1e-300
    losses = {decimal: (decimal - value) ** 2 / (2 * variance) for decimal in near}
    costs = {decimal: decimal_cost(decimal) for decimal in losses}
    for decimal in costs:
        costs[decimal] += _DISTANCE_COST * abs(decimal - value) / max(abs(decimal), abs(value), 1e-300)
    if place < RATE:
        costs[0.0] = -1.0
    elif place > RATE:
        costs[0.0] = -1 - problem.terms.cost([*model.inputs, *model.present][place - N_LIMITS])
    limit = min(losses.values()) + _UNLIKELY
    likely = [each for each in losses if losses[each] + min(costs[each], 0) <= limit]
    return sorted(
        (_Choice(losses[each] + costs[each], costs[each], each, fitted) for each in likely), key=_LENGTH
    )


def _decimals(value: float) -> list[float]:
    """The round numbers just below and above a value: for 0.37, first 0.3 and 0.4, then 0.35, and so on."""
    top = math.floor(math.log10(abs(value) or 1))
    steps = [10.0 ** (top - digit) / parts for digit in range(_MOST_DIGITS) for parts in (1, 2)]
    return [float(f"{whole(value / step) * step:.6g}") for step in steps for whole in (math.floor, math.ceil)]


def _written_rate(model: Model, rate: float) -> float:
    """A decay as a person gives it: a half-life in seconds, or else the share that is lost."""
    return math.log(2) / rate if model.pace == (ELAPSED,) else -math.expm1(-rate)


def _rate(model: Model, written: float) -> float:
    return math.log(2) / written if model.pace == (ELAPSED,) else -math.log1p(-written)


def _tied(problem: RegisterProblem, fitted: Fit, unit: Unit, fixed: dict[int, float], newest: int) -> Fit:
    """A fit in which the `fixed` constants keep their ratios to the unit. Their common scale is free."""
    model = fitted.model
    constants = model.constants
    scale = constants[unit.place] / unit.factor
    ties = np.zeros(len(constants))
    ties[list(fixed)] = list(fixed.values())
    ties[RATE] = 0
    wanted = ties * scale
    wanted[RATE] = _rate(model, fixed[RATE]) if RATE in fixed else model.rate
    # Each free constant starts at its expected value, given the unit and the newest fixed constant.
    given = [unit.place, newest]
    shift = np.linalg.lstsq(fitted.covariance[np.ix_(given, given)], wanted[given] - constants[given])[0]
    constants += fitted.covariance[:, given] @ shift
    constants[RATE] = max(constants[RATE], model.rate / 4)
    constants[list(fixed)] = wanted[list(fixed)]
    loose = [place for place in model.free if place not in fixed]
    directions = np.column_stack([ties, np.eye(len(constants))[:, loose]])
    start = softened(fitted._replace(model=model.with_constants(constants)))
    return fit(problem, start, fitted.flips, directions=directions, is_thorough=True)
