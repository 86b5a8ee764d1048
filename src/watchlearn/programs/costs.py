"""Description lengths of cues: roughly the nats that it takes to name one among all others."""

import math
from collections.abc import Iterable
from functools import lru_cache

from watchlearn.programs.cue import Cue
from watchlearn.programs.forms import Call, ForEach, Local, Member, modes_of

Known = frozenset[Cue]

_REFERENCE = 2.0  # to point at a part that is already known
_NAMING_A_BLOCK = 5.0
_SETTING = 1.0  # for the size of a block's constant, besides its digits
_FOR_EACH = 1.5


@lru_cache(1 << 16)
def cost(cue: Cue, known: Known = frozenset()) -> float:
    """A cue's description length, where the `known` cues need only be pointed at."""
    if cue in known:
        return min(_REFERENCE, cost(cue))
    return own_cost(cue) + sum(cost(each, known) for each in cue.operands)


@lru_cache(1 << 16)
def own_cost(cue: Cue) -> float:
    """The description length of a cue's operator and constants. A default costs nothing."""
    match cue.form:
        case Call(arguments=arguments):
            return _NAMING_A_BLOCK + sum(cost(each) + _SETTING * bool(name) for name, each in arguments)
        case ForEach(key, inner):
            return _FOR_EACH + cost(key) + cost(inner)
        case Member(loop, name) if modes := modes_of(cue):
            transitions = loop.by_name[name].transitions
            named = sum(1 + len(each.sources) for each in transitions)
            return named * math.log(len(modes.values)) + joint_cost(each.guard for each in transitions)
        case Local():
            return _REFERENCE
    operator = cue.operator
    total = operator.cost
    for (name, kind), value in zip(operator.constants.items(), cue.constants, strict=True):
        if value != operator.defaults.get(name, ...):
            total += kind.cost(value)
    return total


def parts_of(cues: Iterable[Cue]) -> Known:
    return frozenset(part for cue in cues for part in cue.parts())


def joint_cost(cues: Iterable[Cue]) -> float:
    """The description length of some cues together, in which a shared part is paid for once."""
    seen: set[Cue] = set()

    def added(cue: Cue) -> float:
        if cue in seen:
            return min(_REFERENCE, cost(cue))
        seen.add(cue)
        return own_cost(cue) + sum(map(added, cue.operands))

    return sum(map(added, cues))
