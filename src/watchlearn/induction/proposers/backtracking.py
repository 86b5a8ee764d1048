"""The cues that dearer proposers find for earlier rules."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.proposers.compound_cues import CompoundCues
from watchlearn.induction.proposers.registers import Registers
from watchlearn.induction.round import Round

_FEWER = 0.7  # of one round's errors, that a later one must have to be worth a visit of its own


class Backtracking(Proposer):
    """A round ends at its first large gain, often before the dearer proposers are asked.

    Several cheap cues can then imitate a dear one, and leave too few errors to show it. The earlier rules
    still have those errors.
    """

    name = "backtracking"
    work = 420_000
    needs_memory = False

    def __init__(self) -> None:
        self._proposers = (CompoundCues(), Registers())
        self._asked: set[tuple[Round, Proposer]] = set()

    def has_more(self, now: Round) -> bool:
        return bool(self._questions(now))

    def propose(self, now: Round) -> Iterator[Proposal]:
        for earlier, proposer in self._questions(now)[: len(self._proposers)]:
            self._asked.add((earlier, proposer))
            for proposal in proposer.propose(earlier):
                yield proposal
                if proposal.cues:
                    yield Proposal(proposal.cues, earlier.rules.on_table(now.table))

    def _questions(self, now: Round) -> list[tuple[Round, Proposer]]:
        pairs = product(_worth_a_visit(now), self._proposers)
        return [
            (earlier, each)
            for earlier, each in pairs
            if (earlier, each) not in self._asked and each.name not in earlier.asked
        ]


def _worth_a_visit(now: Round) -> list[Round]:
    """Of each stretch of earlier rounds that err about equally, the one with the shortest rules."""
    stretches: list[list[Round]] = []
    for each in (*now.earlier, now):
        if not stretches or each.rules.errors < _FEWER * stretches[-1][0].rules.errors:
            stretches.append([])
        stretches[-1].append(each)
    return [min(own, key=lambda each: each.rules.own_length) for own in stretches[:-1]]
