"""A list that is built from nothing, on all the cues that are at hand."""

from __future__ import annotations

import math
from collections.abc import Iterator

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.round import Round
from watchlearn.induction.rules.covering import covered_from
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.local_search import improved

_LOOSER = 6  # times the scale of errors


class NewList(Proposer):
    """Rules that were written before a cue was found often have the wrong order for it."""

    name = "new list"
    work = 200_000
    needs_memory = False

    def propose(self, now: Round) -> Iterator[Proposal]:
        rules = now.rules
        if rules.wrong:
            yield Proposal(rules=loosened(now, rules.length))
        yield Proposal(rules=covered_from(now.columns, rules.emptied(), to_beat=rules.length))
        yield Proposal(rules=rules.emptied())


def loosened(now: Round, to_beat: float = math.inf) -> DecisionList:
    """The best list if each error counted for more. A first rule may pay only together with a second."""
    scale = now.rules.scale
    return improved(now.columns, now.rules.on_scale(_LOOSER * scale), to_beat).on_scale(scale)
