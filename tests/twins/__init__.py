"""A twin for each block of the library: the same thing in plain Python, as the block's source defines it.

Each module here belongs to the library's file of the same name. A twin names the columns of `made_up_log`
that it needs, and yields the block's value at each step. It yields None for a missing value, and `...` where
the source gives no answer, as before a window has filled.
"""

import math
import random
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

import watchlearn as wl

STEPS = 600
MISSING = -999  # stands for a missing value, which a program's output never has
_TWINS = {}


def twin(call):
    """Marks a function as the twin of a block with some arguments."""
    return lambda function: _TWINS.setdefault(call, function)


def all_twins():
    """Each twin, by the call that it stands for."""
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return _TWINS


def windows(values, size):
    """At each step, the last so many values. There are fewer at first."""
    return [values[max(end - size, 0) : end] for end in range(1, len(values) + 1)]


def gaps(times):
    """The seconds from the step before to each step."""
    return [window[-1] - window[0] for window in windows(times, 2)]


def rising_edges(flags):
    return [now and not before for before, now in zip([False, *flags], flags, strict=False)]


def clamped(value, low, high):
    return min(max(value, low), high)


@cache
def made_up_log():
    """Columns of several kinds, by name. `t` is the time in seconds."""
    draw = random.Random(0)
    rows = []
    time, price, switch = 0.0, 100.0, False
    for step in range(STEPS):
        phase = step // 75 % 4
        time += draw.choice([0.5, 1, 2])
        price *= 1 + draw.gauss(0, 0.02)
        switch ^= draw.random() < 0.25
        rows.append(
            {
                "t": time,
                "x": draw.randint(-4, 9),
                "y": draw.randint(1, 20),
                "z": draw.randint(1, 100),
                "amount": draw.choice([0, 0, 0, 1, 2, 5]),
                "grade": draw.choice([0, 2, 3, 4, 4, 5, 5, 5]),
                "sequence": step // 2 + draw.randint(0, 8),
                "level": draw.gauss([0, 2, 0, -2][phase], 1),
                "price": price,
                "high": price + draw.random(),
                "low": price - draw.random(),
                "on": draw.random() < 0.6,
                "switch": switch,
                "rare": draw.random() < 0.15,
                "fault": draw.random() < [0.15, 0.7][phase % 2],
                "who": draw.choice("abcdef"),
            }
        )
    return {name: [row[name] for row in rows] for name in rows[0]}


def output_of(call):
    return f"of_{call.partition('(')[0]}"


def with_gaps(run):
    """The first 300 steps of the made-up run, with nothing observed at the first three or at three others."""
    gap = {0, 1, 2, 20, 21, 22}
    log = {name: column[:300] for name, column in made_up_log().items() if name != "t"}
    log = {name: [None if step in gap else each for step, each in enumerate(log[name])] for name in log}
    return wl.Run(log, run.actions[:300], times=run.times[:300])


@cache
def clone_of_every_block():
    """A program with an output for each twin's call, and the made-up log as a run."""
    log = made_up_log()
    actions = [{output_of(call): math.sin(step) for call in all_twins()} for step in range(STEPS)]
    run = wl.Run({name: log[name] for name in log if name != "t"}, actions, times=log["t"])
    text = "\n".join(
        f"action.{output_of(call)}\n  default(0 + {call}, {MISSING}) otherwise" for call in all_twins()
    )
    return wl.learner("program", text=text).fit(run), run
