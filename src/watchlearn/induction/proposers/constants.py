"""Better constants for the blocks that the rules test."""

from __future__ import annotations

from collections.abc import Iterator

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.round import Round
from watchlearn.induction.signatures.refitting import refitted


class Constants(Proposer):
    """A block's constants were chosen for other rules, which may have hidden a few of its errors."""

    name = "constants"
    work = 120_000
    needs_memory = False

    def propose(self, now: Round) -> Iterator[Proposal]:
        yield Proposal(refitted(now.rules, now.settings.blocks, now.random))
