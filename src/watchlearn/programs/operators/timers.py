"""How long ago, and for how long: in steps, and in seconds on the run's clock.

`action` is the previous step's, so an event that mentions it is timed from that step.
"""

import math
from typing import Annotated, Any

from watchlearn.programs.constants import Real
from watchlearn.programs.cue import Cue
from watchlearn.programs.definition import operator
from watchlearn.programs.kinds import (
    CAPACITY,
    FREQUENCY,
    HEADER,
    LARGEST,
    LONG_AGO,
    MICROSECONDS,
    RECENCY,
    Cells,
    Clock,
    Event,
    Number,
    Previous,
    Value,
)
from watchlearn.programs.operators.history import lag
from watchlearn.programs.operators.log import CLOCK

_HOUR = 3_600 * MICROSECONDS
_DAY = 24 * _HOUR
_FIRST_WEEKDAY = 3  # 1 January 1970 was a Thursday
_CLOCK_BEFORE = lag(CLOCK)

BEGUN, THEN, VALUE, STEPS = range(HEADER)  # cells of a timer
OLDEST, SIZE, TOTAL = range(3)  # cells of a window, before its ring of times and values
Seconds = Annotated[float, Real(what="The window", least=0)]


def _now(*operands: Cue) -> tuple[Cue, ...]:
    return (CLOCK,)


def _now_and_when(operand: Cue) -> tuple[Cue, ...]:
    """The clock, and the time of the step that the operand speaks of."""
    return CLOCK, _CLOCK_BEFORE if operand.mentions_action else CLOCK


_IN_SECONDS: dict[str, Any] = {"memory": RECENCY, "clocks": _now_and_when, "tier": 0}


@operator("the steps since {event}", 1.5, memory=RECENCY, tier=0, start=lambda: LONG_AGO)
def since(previous: Previous, event: Event) -> float:
    return min(previous + 1, LONG_AGO) * (not event)


@operator("the number of steps in a row when {event}", 1.7, memory=RECENCY, tier=0, title="{event}_steps")
def held(previous: Previous, event: Event) -> float:
    return (previous + 1) * event


@operator(
    "the number of steps for which {value} has stayed the same",
    2.0,
    memory=RECENCY,
    tier=0,
    title="{value}_streak",
)
def streak(cells: Cells, value: Value) -> float:
    cells[STEPS] = cells[STEPS] + 1 if value == cells[VALUE] else 1.0
    cells[VALUE] = value
    return cells[STEPS]


@operator("the seconds since {event}", 1.5, **_IN_SECONDS)
def seconds_since(cells: Cells, event: Event, now: Clock, when: Clock) -> float:
    if event and when == when:
        cells[BEGUN] = 1.0
        cells[THEN] = when
    return (now - cells[THEN]) / MICROSECONDS if cells[BEGUN] else math.inf


@operator("the seconds for which {event}", 1.7, title="{event}_seconds", **_IN_SECONDS)
def seconds_held(cells: Cells, event: Event, now: Clock, when: Clock) -> float:
    if not cells[BEGUN]:
        cells[THEN] = when if when == when else now
    cells[BEGUN] = 1.0 if event else 0.0
    return (now - cells[THEN]) / MICROSECONDS if event else 0.0


@operator("the seconds for which {value} has stayed the same", 2.0, title="{value}_seconds", **_IN_SECONDS)
def seconds_unchanged(cells: Cells, value: Value, now: Clock, when: Clock) -> float:
    if not cells[BEGUN] or value != cells[VALUE]:
        cells[THEN] = when if when == when else now
    cells[BEGUN] = 1.0
    cells[VALUE] = value
    return (now - cells[THEN]) / MICROSECONDS


@operator(
    "the sum of {value} over the last {seconds} seconds",
    3.0,
    memory=FREQUENCY,
    clocks=_now_and_when,
    cells=lambda length, seconds: 2 * min(length, CAPACITY),
    size_cell=SIZE,
    title="recent_{value}",
)
def within(cells: Cells, value: Number, now: Clock, when: Clock, seconds: Seconds) -> float:
    oldest = int(cells[OLDEST])
    size = int(cells[SIZE])
    if value != 0 and abs(value) < LARGEST and when == when:
        newest = HEADER + 2 * ((oldest + size) % CAPACITY)
        cells[newest] = when
        cells[newest + 1] = value
        cells[TOTAL] += value
        size += 1
    while size == CAPACITY or (size and now - cells[HEADER + 2 * oldest] >= seconds * MICROSECONDS):
        cells[TOTAL] -= cells[HEADER + 2 * oldest + 1]
        oldest = (oldest + 1) % CAPACITY
        size -= 1
    if not size:
        oldest = 0
        cells[TOTAL] = 0.0
    cells[OLDEST] = float(oldest)
    cells[SIZE] = float(size)
    return cells[TOTAL]


@operator("the seconds since the step before", 1.5, memory=RECENCY, clocks=lambda: (CLOCK, _CLOCK_BEFORE))
def elapsed(now: Clock, before: Clock) -> float:
    return (now - before) / MICROSECONDS if before == before else 0.0


@operator("the seconds until {time}", 1.5, clocks=_now, title="seconds_until_{time}")
def seconds_until(time: Number, now: Clock) -> float:
    then = (time * MICROSECONDS + 0.5) // 1 if abs(time) < LARGEST else time  # whole, as the clock is
    return (then - now) / MICROSECONDS


@operator("the time of day in hours", 2.5, clocks=_now)
def time_of_day(now: Clock) -> float:
    return now % _DAY / _HOUR


@operator("the weekday, from 0 for Monday", 2.5, clocks=_now)
def weekday(now: Clock) -> float:
    return (now // _DAY + _FIRST_WEEKDAY) % 7


ELAPSED = elapsed()
