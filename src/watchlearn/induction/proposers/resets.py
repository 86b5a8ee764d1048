"""Cues that start afresh at an event at which the expert is likely to forget."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.round import Round
from watchlearn.induction.screening import tiers
from watchlearn.induction.screening.pool import NET_GAIN, CandidatePool
from watchlearn.induction.screening.vocabulary import Vocabulary
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import Input
from watchlearn.programs.operators.logic import NEVER

_RESETS = 2
_CLIMBED = 2  # candidates that are improved
_OFFERED = 20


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
        if resets and now.pool:
            yield Proposal(_best(now.pool, now.vocabulary, resets))
        first = now.first
        if resets and now.pool and resets[0] not in self._tried:
            self._tried.add(resets[0])
            if first.rules.wrong and (screen := first.screen([first.vocabulary.keys[:1]])):
                cues = _best(CandidatePool(screen, first.vocabulary, resets), first.vocabulary, resets[:1])
                yield Proposal(cues)
                yield Proposal(cues, first.rules.on_table(now.table))


def _best(pool: CandidatePool, vocabulary: Vocabulary, resets: list[Cue]) -> list[Cue]:
    paired = pool.promising(vocabulary.events, vocabulary.settings.tier_events[1])
    found = pool.add(tiers.with_resets(vocabulary, resets, paired))
    for candidate in sorted(found, key=NET_GAIN)[-_CLIMBED:]:
        pool.climb(candidate)
    return [each.cue for each in pool.best(_OFFERED, per_operator=_OFFERED // 3)]


def _resets(cues: list[Cue]) -> list[Cue]:
    """The events that reset the most parts of some cues; and then the actions that those cues watch."""
    operands = [
        pair
        for cue in cues
        for part in cue.parts()
        if part.operator.memory
        for pair in zip(part.operator.operands.values(), part.operands, strict=True)
    ]
    counts = Counter(operand for kind, operand in operands if kind is Input.RESET and operand is not NEVER)
    actions = [operand for kind, operand in operands if kind is Input.EVENT and operand.uses_actions]
    return list(dict.fromkeys([*(reset for reset, _ in counts.most_common()), *actions]))[:_RESETS]
