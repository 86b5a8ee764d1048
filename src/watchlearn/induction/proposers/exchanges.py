"""Other cues in place of the longest that the rules test."""

from __future__ import annotations

from collections.abc import Iterator

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.proposers.small_search import small_search
from watchlearn.induction.round import Round
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue


class Exchanges(Proposer):
    """A long cue often imitates a plain one, and hides the errors that would point to that one."""

    name = "exchanges"
    work = 1_000_000
    needs_memory = False

    def __init__(self) -> None:
        self._tried: set[Cue] = set()

    def propose(self, now: Round) -> Iterator[Proposal]:
        for cue in now.cues[:1]:
            if cue not in self._tried and cost(cue) > now.settings.plain_cost:
                self._tried.add(cue)
                columns = now.columns.only(now.rules.values.union(now.rows.present)).without({cue})
                found = small_search(now.next(now.rules.without_value(cue), columns))
                yield Proposal(rules=found.rules)
