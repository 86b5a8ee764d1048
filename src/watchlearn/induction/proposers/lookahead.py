"""The rules that a small search finds from a list that is too long to be kept."""

from __future__ import annotations

from collections.abc import Iterator

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.proposers.new_list import loosened
from watchlearn.induction.proposers.small_search import small_search
from watchlearn.induction.round import Round


class Lookahead(Proposer):
    """A first cue with a slightly wrong bound may not pay. It can be mended only once some rule tests it."""

    name = "lookahead"
    work = 340_000

    def is_needed(self, now: Round) -> bool:
        return not (now.rules.is_solved or any(cue.is_derived for cue in now.cues))

    def propose(self, now: Round) -> Iterator[Proposal]:
        longer = loosened(now)
        if any(cue.is_derived for cue in longer.cues):
            yield Proposal(rules=small_search(now.next(longer, now.columns)).rules)
