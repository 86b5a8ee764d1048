"""Registers: numbers that add up events or readings. A reset comes before its own step is added.

`register` is the general one. The others are short ways to write its common uses.
"""

import math
from typing import Annotated, Any

from watchlearn.programs.constants import Real, Whole
from watchlearn.programs.definition import operator
from watchlearn.programs.kinds import FREQUENCY, LARGEST, Cells, Event, Number, Previous, Reset

UNBOUNDED = 1_000_000  # the top of a level that has none
HITS, TRIES = range(2)  # cells of a share

Amount = Annotated[float, Real()]
Decay = Annotated[float, Real(what="The decay", least=0)]
_COUNTS: dict[str, Any] = {"memory": FREQUENCY}


@operator(
    "a register that adds {value}{since_reset}",
    5.0,
    start=lambda start, *others: start,
    title="{value}_level",
    **_COUNTS,
)
def register(
    previous: Previous,
    value: Number,
    reset: Reset,
    start: Amount = 0.0,
    low: Amount = -math.inf,
    high: Amount = math.inf,
    decay: Decay = 1.0,
) -> float:
    total = decay * (start if reset else previous) + (value if abs(value) < LARGEST else 0.0)
    return min(max(total, low), high)


@operator(
    "a register that keeps {kept} of itself and adds {value}{since_reset}",
    5.0,
    start=lambda start, *others: start,
    title="{value}_level",
    **_COUNTS,
)
def decaying(
    previous: Previous,
    value: Number,
    kept: Number,
    reset: Reset,
    start: Amount = 0.0,
    low: Amount = -math.inf,
    high: Amount = math.inf,
) -> float:
    left = (start if reset else previous) * (kept if abs(kept) < LARGEST else 1.0)
    total = left + (value if abs(value) < LARGEST else 0.0)
    return min(max(total, low, -LARGEST), high, LARGEST)


@operator("the number of steps when {event}{since_reset}", 2.0, tier=0, title="{event}_count", **_COUNTS)
def count(previous: Previous, event: Event, reset: Reset) -> float:
    return previous * (not reset) + event


@operator(
    "the number of steps when {event}{since_reset}, modulo {modulus}",
    2.0,
    tier=0,
    title="{event}_phase",
    **_COUNTS,
)
def cycle(
    previous: Previous, event: Event, reset: Reset, modulus: Annotated[float, Whole((2, 3, 4, 5, 6, 7))]
) -> float:
    counted = int(previous) * (not reset) + event
    return counted * (counted < modulus)


@operator(
    "the number of steps when {up}, less those when {down}{since_reset}",
    2.0,
    tier=1,
    title="{up}_lead",
    **_COUNTS,
)
def balance(previous: Previous, up: Event, down: Event, reset: Reset) -> float:
    return previous * (not reset) + (int(up) - int(down))


@operator(
    "the share of steps when {event}, among those when {among}", 3.0, tier=1, title="{event}_share", **_COUNTS
)
def share(cells: Cells, event: Event, among: Event) -> float:
    cells[HITS] += event and among
    cells[TRIES] += among
    return cells[HITS] / cells[TRIES] if cells[TRIES] else math.nan


@operator(
    "a level from 0 to {top} that rises when {up} and falls when {down}",
    3.0,
    tier=1,
    title="{up}_level",
    **_COUNTS,
)
def level(
    previous: Previous, up: Event, down: Event, top: Annotated[float, Whole((3, UNBOUNDED), most=UNBOUNDED)]
) -> float:
    return min(max(previous + (int(up) - int(down)), 0.0), top)


@operator("the sum of {value}{since_reset}", 2.5, tier=0, title="{value}_total", **_COUNTS)
def total(previous: Previous, value: Number, reset: Reset) -> float:
    return (0.0 if reset else previous) + (value if abs(value) < LARGEST else 0.0)


@operator("a sum of {value} that drains by {drain} a step", 5.0, tier=1, title="{value}_backlog", **_COUNTS)
def backlog(
    previous: Previous,
    value: Number,
    drain: Annotated[float, Real((0.1, 0.2, 0.25, 0.5), "The drain", least=0)],
) -> float:
    return max(previous - drain, 0.0) + (value if abs(value) < LARGEST else 0.0)
