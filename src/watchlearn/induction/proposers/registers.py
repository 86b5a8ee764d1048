"""Registers whose terms, resets and bounds are solved for, such as a token bucket or a score."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.registers import RegisterSolver
from watchlearn.induction.round import Posed, Round, Sides
from watchlearn.programs.cue import Cue

_POSED = 3  # contrasts of one round


class Registers(Proposer):
    """It tries to improve each remembered number that errs, and to part each two labels that are confused."""

    name = "registers"
    work = 330_000

    def __init__(self) -> None:
        self._posed = Posed()

    def propose(self, now: Round) -> Iterator[Proposal]:
        solver = RegisterSolver(now.vocabulary, now.budget)
        contrasts = [pair for pair in _contrasts(now) if now.errors_among(pair[0])]
        contrasts.sort(key=lambda pair: -now.errors_among(pair[0]))
        new = (pair for pair in contrasts if self._posed.is_new((now.table, pair[1]), pair[0]))
        for sides, tested in islice(new, _POSED):
            yield Proposal(solver.solve(now.table.contrast(*sides, tested)))


def _contrasts(now: Round) -> Iterator[tuple[Sides, Cue | None]]:
    """Some contrasts, each with the value that is tested there now, if there is one."""
    for place, test in now.rules.slots():
        value = now.table.test(test).value
        if value.remembers and value.operands and not value.is_event:
            yield now.rules.contested(place, [test]), value
    yield from ((sides, None) for sides in now.confusions())
