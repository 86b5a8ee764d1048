"""The screen's best cues of two or three events, such as a count with a reset, or a stack."""

from __future__ import annotations

from collections.abc import Iterator

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.round import Round


class CompoundCues(Proposer):
    """They are made from the events that did best in plain cues."""

    name = "compound cues"
    work = 320_000

    def is_needed(self, now: Round) -> bool:
        return not (now.table.slip_rate and now.is_confirmed and not now.known_slips)

    def propose(self, now: Round) -> Iterator[Proposal]:
        if pool := now.pool:
            for tier in (1, 2):
                pool.deepen(tier)
                yield Proposal(pool.finalists())
