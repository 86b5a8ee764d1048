"""The rules that a small search finds once a memory's nearly whole constants are made whole."""

from __future__ import annotations

from collections.abc import Iterator

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.proposers.small_search import small_search
from watchlearn.induction.round import Round
from watchlearn.induction.rules.local_search import improved
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic

_NEAR = 0.1  # the distance from a whole number, within which a constant may stand for it


class WholeNumbers(Proposer):
    """A step of 0.95 in a count is likely a step of 1, bent to make up for something that the rules lack."""

    name = "whole numbers"
    work = 400_000

    def __init__(self) -> None:
        self._tried: set[Cue] = set()

    def propose(self, now: Round) -> Iterator[Proposal]:
        rules = now.rules
        memories = dict.fromkeys(part for cue in now.cues for part in cue.parts() if part.operator.memory)
        for memory in memories if rules.is_solved else ():
            if (whole := memory.rewritten(_made_whole)) is not memory and whole not in self._tried:
                self._tried.add(whole)
                kept = {value for value in rules.values if memory not in value.parts()}
                columns = now.columns.only(kept.union(now.rows.present)).with_cues([whole])
                start = rules.with_clauses(each for each in rules.clauses if each.values <= kept)
                yield Proposal(rules=small_search(now.next(improved(columns, start), columns)).rules)


def _made_whole(cue: Cue) -> Cue:
    if cue.operator is arithmetic.number:
        return arithmetic.number(_whole(cue.constants[0]))
    if cue.operator is arithmetic.table:
        return cue.with_constant(0, tuple((key, _whole(value)) for key, value in cue.constants[0]))
    return cue


def _whole(value: float) -> float:
    nearest = round(value, 0)
    return nearest if nearest and abs(value - nearest) < _NEAR else value
