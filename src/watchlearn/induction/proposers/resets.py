"""Plain cues that start afresh at an event at which the expert is known to forget."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.round import Round
from watchlearn.induction.screening import tiers
from watchlearn.induction.screening.pool import CandidatePool
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import Input
from watchlearn.programs.operators.logic import NEVER

_RESETS = 2


class Resets(Proposer):
    """An event that resets one cue often resets all of the expert's memory, as a new job or a new hand does.

    The reset is a finding that may outlast its cue. So the cues are also tried on the earliest rules, where
    no imitation hides them yet.
    """

    name = "resets"
    work = 170_000

    def __init__(self) -> None:
        self._tried: set[Cue] = set()

    def propose(self, now: Round) -> Iterator[Proposal]:
        resets = _resets(now.cues)
        if not (resets and now.pool):
            return
        now.pool.add(tiers.with_resets(now.vocabulary, resets))
        yield Proposal(now.pool.finalists())
        first = now.earlier[0] if now.earlier else now
        if resets[0] not in self._tried and (screen := first.screen([first.vocabulary.keys[:1]])):
            self._tried.add(resets[0])
            pool = CandidatePool(screen, first.vocabulary, resets)
            pool.add(tiers.with_resets(first.vocabulary, resets[:1]))
            cues = [each.cue for each in pool.best(20, per_operator=8)]
            yield Proposal(cues)
            yield Proposal(cues, first.rules.on_table(now.table))


def _resets(cues: list[Cue]) -> list[Cue]:
    """The events that reset the most parts of some cues."""
    counts = Counter(
        operand
        for cue in cues
        for part in cue.parts()
        for kind, operand in zip(part.operator.operands.values(), part.operands, strict=True)
        if kind is Input.RESET and operand is not NEVER
    )
    return [reset for reset, _ in counts.most_common(_RESETS)]
