"""Roughly the nats that it takes to name a cue among all others: what it must earn to be believed."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import OPERATORS

Named = frozenset[Cue]

TRANSITION = 1.5  # of a machine, where staying put is the default
_AGAIN = 2.0  # to point at a part that is already named
_LEAST = {"lag": 1, "mean": 2, "recent": 2, "cycle": 2, "modulo": 2}


def constant_cost(operator: str, constant: Any) -> float:
    """A long lag, window or period is one of many, and so more likely to fit by luck."""
    return math.log(max(constant / _LEAST[operator], 1)) if operator in _LEAST else 0.0


@lru_cache(1 << 16)
def cost(cue: Cue, named: Named = frozenset()) -> float:
    if cue in named:
        return min(_AGAIN, cost(cue))
    own = OPERATORS[cue.operator].cost
    if cue.operator == "machine":
        states, *table = cue.constants
        moves = sum(target != place % states for place, target in enumerate(table))
        return own + TRANSITION * moves + 3.0 * cue.uses_actions
    if cue.operator == "blend":
        own *= len(cue.inputs)
    own += sum(constant_cost(cue.operator, each) for each in cue.constants)
    return own + sum(cost(each, named) for each in cue.inputs)


def named_by(cues: Iterable[Cue]) -> Named:
    return frozenset(part for cue in cues for part in cue.parts())


def joint_cost(cues: Iterable[Cue]) -> float:
    """An expert's cues tend to share their events, and a shared part is paid for once."""
    ordered = sorted(cues, key=cost)
    return sum(cost(cue, named_by(ordered[:place])) for place, cue in enumerate(ordered))


def thrift(gain: Any, price: Any) -> Any:
    """Gain for each nat paid. It favours a plain cue that is one piece of the truth over a patchwork."""
    return gain / (price + 6)
