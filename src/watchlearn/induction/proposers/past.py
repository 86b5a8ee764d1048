"""Another past for the cues to read, in which the likely slips are put right."""

from __future__ import annotations

from collections.abc import Iterator

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.round import Round
from watchlearn.induction.rules.mending import with_mended_past

_NEAR = 2.5  # times the slips, that the errors may be after mending


class Past(Proposer):
    """A cue on earlier actions goes wrong after each slip. The rules so far tell what was meant there."""

    name = "past"
    work = 10_000

    def is_needed(self, now: Round) -> bool:
        rules = now.rules
        may_have_slips = now.table.slip_rate or rules.errors < now.settings.slip_share * now.table.size
        reads_actions = any(value.uses_actions for value in rules.values)
        return bool(now.settings.mends_slips and rules.wrong and may_have_slips and reads_actions)

    def propose(self, now: Round) -> Iterator[Proposal]:
        rules = now.rules
        table = now.table
        mended = with_mended_past(rules)
        # Rules that are still far off would change right actions too, and so hide the cue that they lack.
        if mended is not rules and (mended.is_solved or mended.errors < _NEAR * table.slip_rate * table.size):
            yield Proposal(rules=mended)
