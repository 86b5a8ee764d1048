"""The screen's best cues of one value or one event, such as a timer, a count or a latch."""

from __future__ import annotations

from collections.abc import Iterator

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.round import Round
from watchlearn.induction.screening.pool import GAIN_PER_NAT

_PLAINEST = 30  # candidates, of which few may share an operator
_PER_OPERATOR = 4


class PlainCues(Proposer):
    """The cheapest candidates come first, since each is often one piece of the truth."""

    name = "plain cues"
    work = 160_000

    def propose(self, now: Round) -> Iterator[Proposal]:
        if pool := now.pool:
            pool.deepen(0)
            plainest = pool.best(_PLAINEST, GAIN_PER_NAT, _PER_OPERATOR, now.settings.plainest_cost)
            yield Proposal([each.cue for each in plainest])
            yield Proposal(pool.finalists())
