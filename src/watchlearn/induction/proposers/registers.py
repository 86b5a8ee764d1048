"""Registers whose terms, resets and bounds are solved for, such as a token bucket or a score."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import islice
from operator import or_

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.registers import RegisterSolver
from watchlearn.induction.round import Posed, Round, Sides
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import logic

_POSED = 3  # contrasts of one round


class Registers(Proposer):
    """It tries to improve each remembered number that errs, and to part each two labels that are confused."""

    name = "registers"
    work = 330_000

    def __init__(self) -> None:
        self._posed = Posed()

    def is_needed(self, now: Round) -> bool:
        return not (now.rules.is_settled and now.is_confirmed)

    def propose(self, now: Round) -> Iterator[Proposal]:
        solver = RegisterSolver(now.vocabulary, now.budget)
        contrasts = [pair for pair in _contrasts(now) if now.errors_among(pair[0])]
        contrasts.sort(key=lambda pair: -now.errors_among(pair[0]))
        new = (pair for pair in contrasts if self._posed.is_new((now.table, pair[1]), pair[0]))
        for sides, tested in islice(new, _POSED):
            yield Proposal(solver.solve(now.table.contrast(*sides, tested)))


def _contrasts(now: Round) -> Iterator[tuple[Sides, Cue | None]]:
    """Some contrasts, each with the value that is tested there now, if there is one."""
    bounds: dict[Cue, list[Sides]] = {}
    for place, test in now.rules.slots():
        value = now.table.test(test).value
        if value.remembers and value.operands and not value.is_event:
            yield (sides := now.rules.contested(place, [test])), value
            if test.operator in logic.OPPOSITES:
                is_lower_bound = test.operator in logic.LOWER_BOUNDS
                bounds.setdefault(value, []).append(sides if is_lower_bound else (sides[1], sides[0]))
    # Several bounds on one number are one bound with an offset for each, and together they say more of it.
    for value, own in bounds.items():
        high, low = (reduce(or_, each) for each in zip(*own, strict=True))
        if len(own) > 1 and not high & low:
            yield (high, low), value
    yield from ((sides, None) for sides in now.confusions())
