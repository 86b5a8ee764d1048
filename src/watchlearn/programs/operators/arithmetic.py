"""Arithmetic on the values of one step."""

import math
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import numpy as np

from watchlearn.programs.constants import Real, Table, Whole
from watchlearn.programs.cue import Cue
from watchlearn.programs.definition import operator
from watchlearn.programs.kinds import Event, Number, Result, Value
from watchlearn.programs.operators.logic import COMPARISON, any_of_many

SUM, PRODUCT, POWER = range(COMPARISON + 1, COMPARISON + 4)  # precedences
_LARGEST_EXPONENT = 700  # of e, in a float
_LONGEST_CHAIN = 25  # of choices as one nested cue; longer ones are halved, to stay within Python's stack
_DEGREE = math.pi / 180
Limit = Annotated[float, Real()]
# Beside the small ones, the search tries the periods of clocks, of bytes and of round counts.
Modulus = Annotated[float, Whole((2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 16, 20, 25, 30, 50, 60, 100))]


@operator("{value}", 2.0, takes_arrays=True)
def number(value: Annotated[float, Real()]) -> float:
    return value


@operator(
    "{left} plus {right}", 1.5, symbol="+", precedence=SUM, title="{left}_and_{right}", takes_arrays=True
)
def plus(left: Number, right: Number) -> float:
    return left + right


@operator(
    "{left} minus {right}", 1.0, symbol="-", precedence=SUM, title="{left}_less_{right}", takes_arrays=True
)
def minus(left: Number, right: Number) -> float:
    return left - right


@operator("{left} times {right}", 2.0, symbol="*", precedence=PRODUCT, title="{left}_{right}")
def product(left: Number, right: Number) -> float:
    # Zero times a missing value is zero, so that an event can switch a term off.
    return 0.0 if left == 0 or right == 0 else left * right


@operator("{left} over {right}", 2.5, symbol="/", precedence=PRODUCT, title="{left}_per_{right}")
def ratio(left: Number, right: Number) -> float:
    return left * math.inf if right == 0 else left / right


@operator("{base} to the power of {exponent}", 2.5, symbol="**", precedence=POWER, title="{exponent}_power")
def power(base: Number, exponent: Number) -> float:
    if base == 1:
        return 1.0
    if not (base > 0 or (base < 0 and exponent % 1 == 0) or (base == 0 and exponent >= 0)):
        return math.nan
    if base != 0 and exponent * math.log(abs(base)) > _LARGEST_EXPONENT:
        return math.inf
    return base**exponent


@operator("the size of {value}", 1.5, title="{value}_size", takes_arrays=True)
def abs_(value: Number) -> float:
    return abs(value)


@operator("the lesser of {left} and {right}", 2.0)
def min_(left: Number, right: Number) -> float:
    return right if right < left or left != left else left


@operator("the greater of {left} and {right}", 2.0)
def max_(left: Number, right: Number) -> float:
    return right if right > left or left != left else left


@operator("{value}, held from {low} to {high}", 2.0, title="{value}")
def clip(value: Number, low: Limit = -math.inf, high: Limit = math.inf) -> float:
    return low if value < low else high if value > high else value


@operator("the cosine of {degrees}", 2.5)
def cos(degrees: Number) -> float:
    return math.cos(degrees % 360 * _DEGREE)


@operator("the angle whose tangent is {value}", 2.5)
def atan(value: Number) -> float:
    return math.atan(value) / _DEGREE


@operator("the square root of {value}", 2.5, title="{value}_root")
def sqrt(value: Number) -> float:
    return math.sqrt(value) if value >= 0 else math.nan


@operator("the natural logarithm of {value}", 2.5)
def log(value: Number) -> float:
    return math.log(value) if value > 0 else -math.inf if value == 0 else math.nan


@operator("e to the power of {value}", 2.5)
def exp(value: Number) -> float:
    return math.inf if value > _LARGEST_EXPONENT else math.exp(value)


@operator("{value}, rounded down", 2.0, title="{value}_whole")
def floor(value: Number) -> float:
    return value // 1 if abs(value) < math.inf else value


@operator("the remainder of {left} over {right}", 2.5, symbol="%", precedence=PRODUCT, title="{left}_rest")
def remainder(left: Number, right: Number) -> float:
    return left % right if abs(left) < math.inf and 0 < abs(right) < math.inf else math.nan


@operator("{value} modulo {modulus}", 2.0, title="{value}_phase")
def modulo(value: Number, modulus: Modulus) -> float:
    return value // 1 % modulus


@operator("{value}, or else {fallback}", 1.0, result=Result.SAME, title="{value}")
def default(value: Number, fallback: Annotated[float, Real()]) -> float:
    return value if value == value else fallback


@operator("{value} if {event}, and else {other}", 2.0, title="{value}")
def choice(event: Event, value: Number, other: Number) -> float:
    return value if event else other


@operator("the score of {value}, by {scores}", 2.0, title="{value}_score")
def table(value: Value, scores: Annotated[Any, Table()]) -> float:
    if value != value:
        return scores[1, -1]
    place = np.searchsorted(scores[0], value)
    return scores[1, place] if scores[0, place] == value else scores[1, -1]


ONE = number(1.0)


def first_of(events: Sequence[Cue], results: Sequence[Cue]) -> Cue:
    """The first result whose event holds, or else the last."""
    if len(results) > _LONGEST_CHAIN:
        half = len(results) // 2
        earlier = first_of(events[:half], results[:half])
        return choice(any_of_many(events[:half]), earlier, first_of(events[half:], results[half:]))
    chosen = results[-1]
    for event, result in zip(reversed(events[:-1]), reversed(results[:-1]), strict=True):
        chosen = choice(event, result, chosen)
    return chosen


def linear(terms: Iterable[tuple[float, Cue]]) -> Cue:
    """A weighted sum as a person would write it. The cue `ONE` gives a constant term."""
    factors: dict[Cue, float] = {}
    for factor, cue in terms:
        factors[cue] = float(f"{factors[cue] + factor:.15g}") if cue in factors else factor
    total = None
    for cue, factor in sorted(factors.items(), key=lambda term: term[1] < 0):
        if not factor:
            continue
        if total is None:
            total = _scaled(factor, cue)
        else:
            total = (plus if factor > 0 else minus)(total, _scaled(abs(factor), cue))
    return total or number(0.0)


def terms_of(cue: Cue, factor: float = 1.0) -> list[tuple[float, Cue]]:
    """The factors and terms of a weighted sum: the reverse of `linear`."""
    if cue.operator is number:
        return [(factor * cue.constants[0], ONE)]
    if cue.operator in (plus, minus):
        left, right = cue.inputs
        return terms_of(left, factor) + terms_of(right, factor if cue.operator is plus else -factor)
    if cue.operator is product and cue.inputs[0].operator is number:
        return terms_of(cue.inputs[1], factor * cue.inputs[0].constants[0])
    return [(factor, cue)]


def is_score(cue: Cue) -> bool:
    """Whether a cue adds up points for several events."""
    terms = terms_of(cue)
    return len(terms) > 1 and all(term.is_event for _, term in terms)


def _scaled(factor: float, cue: Cue) -> Cue:
    if cue == ONE:
        return number(float(factor))
    return cue if factor == 1 else product(number(float(factor)), cue)
