"""The rules that a small search finds once a memory's nearly round constants are made round."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.proposers.small_search import small_search
from watchlearn.induction.round import Round
from watchlearn.induction.rounding import roundest
from watchlearn.induction.rules.local_search import improved
from watchlearn.induction.rules.mending import with_mended_past
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic

_LEEWAYS = (0.02, 0.08)  # the shares of itself by which a constant may move


class RoundNumbers(Proposer):
    """A step of 0.95 in a count is likely a step of 1, bent to make up for something that the rules lack."""

    name = "round numbers"
    work = 250_000

    def __init__(self) -> None:
        self._tried: set[Cue] = set()

    def propose(self, now: Round) -> Iterator[Proposal]:
        rules = now.rules
        memories = dict.fromkeys(part for cue in now.cues for part in cue.parts() if part.operator.memory)
        for memory in memories if rules.is_solved else ():
            for leeway in _LEEWAYS:
                rounder = memory.rewritten(partial(_made_round, leeway))
                if rounder is not memory and rounder not in self._tried:
                    self._tried.add(rounder)
                    yield Proposal(rules=_searched(now, memory, rounder).rules)


def _searched(now: Round, memory: Cue, rounder: Cue) -> Round:
    """The best rules with one memory in place of another. What was built on the old one is found again."""
    rules = now.rules
    kept = {value for value in rules.values if memory not in value.parts()}
    built = sorted((value.replaced(memory, rounder) for value in rules.values - kept), key=repr)
    columns = now.columns.only(kept.union(now.rows.present)).with_cues([rounder, *built])
    start = improved(columns, rules.with_clauses(each for each in rules.clauses if each.values <= kept))
    if rules.table.slip_rate:  # the past was mended to suit the old constants
        start = with_mended_past(start)
    return small_search(now.next(start, columns.on_table(start.table)))


def _made_round(leeway: float, cue: Cue) -> Cue:
    def near(value: float) -> float:
        return roundest(value - leeway * abs(value), value + leeway * abs(value)) if value else value

    if cue.operator is arithmetic.number:
        return arithmetic.number(near(cue.constants[0]))
    if cue.operator is arithmetic.table:
        return cue.with_constant(0, tuple((key, near(value)) for key, value in cue.constants[0]))
    return cue
