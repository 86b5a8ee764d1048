"""Earlier values of a signal: lags, windows, and values that are held until an event."""

import math
from typing import Annotated, Any

from watchlearn.programs.constants import Real, Whole
from watchlearn.programs.cue import Cue
from watchlearn.programs.definition import operator
from watchlearn.programs.kinds import (
    FREQUENCY,
    HEADER,
    LARGEST,
    RECENCY,
    REMEMBERED_EVENT,
    SEQUENCE,
    Cells,
    Event,
    Number,
    Previous,
    Reset,
    Result,
    Value,
)

# The search also tries each cue one step late, which gives the even lags.
Lag = Annotated[float, Whole(tuple(range(1, 20, 2)))]
Window = Annotated[float, Whole((2, 3, 4, 5, 7, 10, 15, 25))]
Rate = Annotated[float, Real((0.05, 0.1, 0.2, 0.4), "The rate", least=0, most=1)]
Percent = Annotated[float, Real((50,), "The percent", least=0, most=100)]

# A window keeps its values in a ring after these cells.
PLACE, FULL, TOTAL, KNOWN = range(HEADER)
_WINDOW: dict[str, Any] = {"cells": lambda length, steps: int(steps), "reach": lambda steps: steps - 1}
_EDGE: dict[str, Any] = {"memory": RECENCY, "reach": lambda: 1}
_FROM_MISSING: dict[str, Any] = {"start": lambda *constants: math.nan}


@operator("the run begins", 1.0, symbol="start", memory=SEQUENCE, reach=lambda: 1)
def start(cells: Cells) -> bool:
    is_first = cells[FULL] == 0
    cells[FULL] = 1.0
    return is_first


@operator("it becomes true that {event}", 1.0, title="{event}_start", **_EDGE)
def begins(cells: Cells, event: Event) -> bool:
    has_begun = event & (cells[FULL] == 0)
    cells[FULL] = 1.0 if event else 0.0
    return has_begun


@operator("it ceases to be true that {event}", 1.0, title="{event}_end", **_EDGE)
def ends(cells: Cells, event: Event) -> bool:
    has_ended = (not event) & (cells[FULL] > 0)
    cells[FULL] = 1.0 if event else 0.0
    return has_ended


@operator(
    "{value} {steps} steps ago",
    1.0,
    result=Result.SAME,
    memory=RECENCY,
    tier=0,
    defaults={"steps": 1},
    cells=_WINDOW["cells"],
    reach=lambda steps: steps,
    title="previous_{value}",
)
def lag(cells: Cells, value: Value, steps: Lag) -> float:
    place = int(cells[PLACE])
    oldest = cells[HEADER + place] if cells[FULL] else math.nan
    cells[HEADER + place] = value
    cells[PLACE] = place + 1.0
    if place + 1 == steps:
        cells[PLACE] = 0.0
        cells[FULL] = 1.0
    return oldest


@operator(
    "the number of the last {steps} steps when {event}",
    3.0,
    memory=FREQUENCY,
    tier=0,
    title="recent_{event}",
    **_WINDOW,
)
def recent(cells: Cells, event: Event, steps: Window) -> float:
    place = int(cells[PLACE])
    total = cells[TOTAL] + event - (cells[HEADER + place] if cells[FULL] else 0.0)
    cells[TOTAL] = total
    cells[HEADER + place] = 1.0 if event else 0.0
    cells[PLACE] = place + 1.0
    if place + 1 == steps:
        cells[PLACE] = 0.0
        cells[FULL] = 1.0
    return total


@operator("the mean of {value} over the last {steps} steps", 3.0, memory=RECENCY, tier=0, **_WINDOW)
def mean(cells: Cells, value: Number, steps: Window) -> float:
    place = int(cells[PLACE])
    oldest = cells[HEADER + place] if cells[FULL] else math.nan
    cells[HEADER + place] = value
    if abs(oldest) < LARGEST:
        cells[TOTAL] -= oldest
        cells[KNOWN] -= 1
    if abs(value) < LARGEST:
        cells[TOTAL] += value
        cells[KNOWN] += 1
    cells[PLACE] = place + 1.0
    if place + 1 == steps:
        cells[PLACE] = 0.0
        cells[FULL] = 1.0
        # Summing afresh once a lap drops the rounding error that a huge reading leaves behind.
        total = 0.0
        for each in range(HEADER, HEADER + place + 1):
            total += cells[each] if abs(cells[each]) < LARGEST else 0.0
        cells[TOTAL] = total
    return cells[TOTAL] / cells[KNOWN] if cells[KNOWN] else math.nan


@operator("the highest {value} of the last {steps} steps", 3.0, memory=RECENCY, **_WINDOW)
def maximum(cells: Cells, value: Number, steps: Window) -> float:
    place = int(cells[PLACE])
    oldest = cells[HEADER + place] if cells[FULL] else math.nan
    cells[HEADER + place] = value if abs(value) < LARGEST else math.nan
    top = cells[TOTAL] if cells[FULL] or place else math.nan
    if oldest == top and not cells[HEADER + place] >= top:  # the highest has just left the window
        top = math.nan
        for each in range(HEADER, HEADER + int(steps)):
            top = cells[each] if cells[each] > top or top != top else top
    top = cells[HEADER + place] if cells[HEADER + place] > top or top != top else top
    cells[TOTAL] = top
    cells[PLACE] = place + 1.0
    if place + 1 == steps:
        cells[PLACE] = 0.0
        cells[FULL] = 1.0
    return top


@operator("the standard deviation of {value} over the last {steps} steps", 3.5, memory=RECENCY, **_WINDOW)
def deviation(cells: Cells, value: Number, steps: Window) -> float:
    place = int(cells[PLACE])
    cells[HEADER + place] = value
    size = int(steps) if cells[FULL] else place + 1
    cells[PLACE] = place + 1.0
    if place + 1 == steps:
        cells[PLACE] = 0.0
        cells[FULL] = 1.0
    # Welford's method, since running sums of squares lose a small spread around a large value.
    known = 0.0
    middle = 0.0
    squares = 0.0
    for each in range(HEADER, HEADER + size):
        if abs(cells[each]) < LARGEST:
            known += 1
            apart = cells[each] - middle
            middle += apart / known
            squares += apart * (cells[each] - middle)
    return math.sqrt(squares / known) if known else math.nan


@operator(
    "percentile {percent} of {value} over the last {steps} steps",
    3.5,
    memory=RECENCY,
    cells=lambda length, steps, percent: 2 * int(steps),
    reach=lambda steps, percent: steps - 1,
)
def percentile(cells: Cells, value: Number, steps: Window, percent: Percent) -> float:
    place = int(cells[PLACE])
    oldest = cells[HEADER + 2 * place] if cells[FULL] else math.nan
    cells[HEADER + 2 * place] = value
    cells[PLACE] = place + 1.0
    if place + 1 == steps:
        cells[PLACE] = 0.0
        cells[FULL] = 1.0
    # The ring has every second cell. Those between hold its known values in order.
    known = int(cells[KNOWN])
    if abs(oldest) < LARGEST:
        known -= 1
        for each in range(known):
            cell = HEADER + 2 * each + 1
            cells[cell] = cells[cell] if cells[cell] < oldest else cells[cell + 2]
    if abs(value) < LARGEST:
        gap = HEADER + 2 * known + 1
        while gap > HEADER + 1 and cells[gap - 2] > value:
            cells[gap] = cells[gap - 2]
            gap -= 2
        cells[gap] = value
        known += 1
    cells[KNOWN] = float(known)
    if not known:
        return math.nan
    rank = min(percent / 100, 1.0) * (known - 1)
    below = HEADER + 2 * int(rank) + 1
    return cells[below] + rank % 1 * (cells[below + 2] - cells[below]) if rank % 1 else cells[below]


@operator(
    "the moving average of {value} at rate {rate}",
    3.5,
    memory=RECENCY,
    tier=0,
    title="smoothed_{value}",
    **_FROM_MISSING,
)
def smooth(previous: Previous, value: Number, rate: Rate) -> float:
    if not abs(value) < LARGEST:
        return previous
    return previous + rate * (value - previous) if previous == previous else value


@operator(
    "an estimate of {value}, learned at rate {rate} from the steps when {event}",
    3.5,
    memory=FREQUENCY,
    start=lambda rate, start: start,
    title="{event}_worth",
)
def learned(
    previous: Previous, value: Number, event: Event, rate: Rate, start: Annotated[float, Real()] = 0.0
) -> float:
    return previous + rate * (value - previous) if event and abs(value) < LARGEST else previous


@operator(
    "{value} at the last step when {event}",
    1.5,
    result=Result.SAME,
    memory=REMEMBERED_EVENT,
    tier=0,
    **_FROM_MISSING,
)
def last(previous: Previous, value: Value, event: Event) -> float:
    return value if event else previous


@operator("{event} more recently than {reset}", 1.5, memory=REMEMBERED_EVENT, tier=0, title="{event}_latched")
def latch(previous: Previous, event: Event, reset: Reset) -> bool:
    return event | ((previous > 0) & (not reset))


@operator("the highest {value}{since_reset}", 2.5, memory=REMEMBERED_EVENT, tier=0, **_FROM_MISSING)
def highest(previous: Previous, value: Number, reset: Reset) -> float:
    held = math.nan if reset else previous
    return value if abs(value) < LARGEST and not value <= held else held


@operator("the lowest {value}{since_reset}", 2.5, memory=REMEMBERED_EVENT, tier=0, **_FROM_MISSING)
def lowest(previous: Previous, value: Number, reset: Reset) -> float:
    held = math.nan if reset else previous
    return value if abs(value) < LARGEST and not value >= held else held


START = start()


def delayed(cue: Cue, steps: int = 1) -> Cue:
    """A cue some steps later, as one lag."""
    if cue.operator is lag:
        return lag(cue.inputs[0], cue.constants[0] + steps)
    return lag(cue, steps)


def undelayed(cue: Cue) -> Cue:
    """A computed cue without an outer delay of one step."""
    is_delayed = cue.operator is lag and cue.constants == (1,)
    return cue.inputs[0] if is_delayed and cue.inputs[0].inputs else cue
