"""Events: tests of a value, and their combinations. A test of a missing value is false."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Annotated

from watchlearn.programs.constants import Label, Real
from watchlearn.programs.cue import Cue, Operator
from watchlearn.programs.definition import operator
from watchlearn.programs.kinds import Alike, Event, Number, Value

OR, AND, NOT, COMPARISON = range(1, 5)  # precedences
Bound = Annotated[float, Real(what="The bound", digit_cost=0.4)]


@operator("always", 0.0, symbol="always", takes_arrays=True)
def always() -> bool:
    return True


@operator("never", 0.0, symbol="never", takes_arrays=True)
def never() -> bool:
    return False


@operator("{value} is {label}", 1.0, symbol="==", precedence=COMPARISON, takes_arrays=True)
def is_(value: Value, label: Annotated[float, Label()]) -> bool:
    return value == label


@operator("{left} equals {right}", 0.5, symbol="==", precedence=COMPARISON, takes_arrays=True)
def same(left: Value, right: Alike) -> bool:
    return left == right


@operator("{value} is missing", 1.0, takes_arrays=True)
def missing(value: Value) -> bool:
    return value != value


@operator("{value} is above {bound}", 2.0, symbol=">", precedence=COMPARISON, takes_arrays=True)
def above(value: Number, bound: Bound) -> bool:
    return value > bound


@operator("{value} is at least {bound}", 2.0, symbol=">=", precedence=COMPARISON, takes_arrays=True)
def at_least(value: Number, bound: Bound) -> bool:
    return value >= bound


@operator("{value} is below {bound}", 2.0, symbol="<", precedence=COMPARISON, takes_arrays=True)
def below(value: Number, bound: Bound) -> bool:
    return value < bound


@operator("{value} is at most {bound}", 2.0, symbol="<=", precedence=COMPARISON, takes_arrays=True)
def at_most(value: Number, bound: Bound) -> bool:
    return value <= bound


@operator("not {event}", 0.5, symbol="not", precedence=NOT, takes_arrays=True)
def not_(event: Event) -> bool:
    return event ^ True


@operator("{left} and {right}", 1.0, symbol="and", precedence=AND, takes_arrays=True)
def and_(left: Event, right: Event) -> bool:
    return left & right


@operator("{left} or {right}", 1.0, symbol="or", precedence=OR, takes_arrays=True)
def or_(left: Event, right: Event) -> bool:
    return left | right


ALWAYS = always()
NEVER = never()
# Each test against a bound, and the one that holds for all other numbers.
OPPOSITES = {above: at_most, at_most: above, at_least: below, below: at_least}
LOWER_BOUNDS = (above, at_least)


def negation(event: Cue) -> Cue:
    """The opposite event. That of a test against a bound is another, which a missing value fails too."""
    if event.operator in OPPOSITES:
        return Cue(OPPOSITES[event.operator], event.inputs, event.constants)
    return event.inputs[0] if event.operator is not_ else not_(event)


def all_of(events: Iterable[Cue]) -> Cue:
    events = list(events)
    return reduce(and_, events) if events else ALWAYS


def any_of(events: Iterable[Cue]) -> Cue:
    events = list(events)
    return reduce(or_, events) if events else NEVER


def any_of_many(events: Sequence[Cue]) -> Cue:
    """The same as a balanced tree, which stays within Python's stack however many the events are."""
    half = len(events) // 2
    return or_(any_of_many(events[:half]), any_of_many(events[half:])) if half else events[0]


def chained(cue: Cue, link: Operator) -> list[Cue]:
    """The cues that a chain of one operator joins, such as a, b and c in `a and b and c`."""
    if cue.operator is not link:
        return [cue]
    return [each for operand in cue.inputs for each in chained(operand, link)]
