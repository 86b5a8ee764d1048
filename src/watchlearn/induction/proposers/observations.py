"""Rules that read no earlier action, from a small search of their own."""

from __future__ import annotations

from collections.abc import Iterator

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.proposers.small_search import small_search
from watchlearn.induction.round import Round
from watchlearn.induction.rules.local_search import improved
from watchlearn.induction.rules.starting import empty_rules, first_columns
from watchlearn.induction.rules.table import Table

_SHARES = (0.012, 0.03)  # of the budget: for a first look, and for more if that beats the previous action


class Observations(Proposer):
    """An expert's last actions betray what it remembers, so cues on them can imitate that and hide it."""

    name = "observations"
    work = 100_000

    def __init__(self) -> None:
        self._is_done = False

    def is_needed(self, now: Round) -> bool:
        return not self._is_done and any(cue.uses_actions and cue.is_derived for cue in now.cues)

    def propose(self, now: Round) -> Iterator[Proposal]:
        self._is_done = True
        table = Table(now.rows.without_actions(), now.budget, now.table.slip_rate)
        columns = first_columns(table, [cue for cue in now.cues if not cue.remembers])
        own = Round(improved(columns, empty_rules(table)), columns, now.random)
        for share in _SHARES:
            own = small_search(own, share)
            yield Proposal(rules=own.rules.on_table(now.table))
            yield Proposal(own.cues)
            if own.rules.is_solved or own.rules.errors > now.first.rules.errors:
                return
