"""Small changes to a promising cue. Hill-climbing on them reaches cues that are too many to list."""

from collections.abc import Iterator, Sequence

import numpy as np

from watchlearn.induction.search.events import Vocabulary
from watchlearn.programs.cue import ALWAYS, NEVER, Cue, lag, make, negation
from watchlearn.programs.kernels import MAX_REACH
from watchlearn.programs.operators import OPERATORS, UNBOUNDED

_LEAST = {"lag": 1, "mean": 2, "recent": 2, "cycle": 2, "modulo": 2, "level": 1}
_KIN = (("latch", "count"), ("total", "highest", "lowest", "last"), ("stack", "queue"))


def mutants(cue: Cue, words: Vocabulary, events: Sequence[Cue]) -> Iterator[Cue]:
    """The cue with one operator, constant, delay or event anywhere in it changed."""
    if cue.operator in ("machine", "blend"):
        return
    yield from _retuned(cue, words)
    yield from (cue._replace(operator=other) for other in _kin(cue, words))
    if cue.operator == "lag":
        yield cue.inputs[0]
    if cue.operator == "since":
        yield from (make("latch", cue.inputs[0], other) for other in events)
    if cue.operator == "count" and ALWAYS not in cue.inputs:
        yield from (make("balance", cue.inputs[0], other, cue.inputs[1]) for other in events)
    for place, (kind, inner) in enumerate(zip(OPERATORS[cue.operator].takes, cue.inputs, strict=True)):
        changed = list(mutants(inner, words, events))
        if kind == "e":
            changed += [NEVER] * (OPERATORS[cue.operator].resets and place == len(cue.inputs) - 1)
            changed += _other_events(inner, events, nested=cue.operator in ("and", "or", "not"))
        elif cue.operator not in ("lag", "is", "above", "at_most", "missing"):
            changed.append(lag(inner))
        for each in changed:
            yield cue._replace(inputs=(*cue.inputs[:place], each, *cue.inputs[place + 1 :]))


def _kin(cue: Cue, words: Vocabulary) -> list[str]:
    """The operators that take the same inputs as the cue's."""
    if cue.operator == "last" and words.sample.circuit.is_nominal(cue):
        return []
    return [other for kin in _KIN if cue.operator in kin for other in kin if other != cue.operator]


def _other_events(event: Cue, events: Sequence[Cue], nested: bool) -> Iterator[Cue]:
    yield from events
    if event in (ALWAYS, NEVER):
        yield from map(lag, events)
        return
    yield from (negation(event), lag(event))
    yield from (inner for inner in event.inputs if inner.is_event)
    yield from (make("and", event, other) for other in events)
    if not nested:
        yield from (make("or", event, other) for other in events)


def _retuned(cue: Cue, words: Vocabulary) -> Iterator[Cue]:
    if cue.operator in _LEAST:
        (now,) = cue.constants
        near = (
            range(2, 13)
            if now == UNBOUNDED
            else (*range(now - 3, now + 4), now * 2 // 3, now * 3 // 2, 2 * now)
        )
        yield from (cue._replace(constants=(n,)) for n in near if _LEAST[cue.operator] <= n <= MAX_REACH)
    elif cue.operator in ("smooth", "backlog"):
        rates = (
            round(cue.constants[0] * factor, 3) for factor in (0.5, 0.6, 0.75, 0.8, 0.9, 1.1, 1.2, 1.25, 1.5)
        )
        yield from (
            cue._replace(constants=(rate,)) for rate in rates if 0 < rate < 1 or cue.operator != "smooth"
        )
    elif cue.operator in ("above", "at_most"):
        # Nearby thresholds finely, and far ones coarsely.
        levels = words.levels(cue.inputs[0])
        moves = np.unique(np.geomspace(1, max(len(levels) // 3, 2), 16).astype(int))
        places = (
            np.searchsorted(levels, np.float32(cue.constants[0]), side="right") - 1 + np.r_[-moves, 0, moves]
        )
        for place in places[(places >= 0) & (places < len(levels) - 1)]:
            moved = words.above(cue.inputs[0], levels[place])
            yield moved if cue.operator == "above" else negation(moved)
