"""The cues that help a decision tree, and lists that are made from its leaves."""

from __future__ import annotations

from collections.abc import Iterator

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.round import Round
from watchlearn.induction.rules.columns import Columns
from watchlearn.induction.rules.covering import covered_from, of_tree
from watchlearn.induction.selection.cross_validation import CrossValidator
from watchlearn.induction.selection.forward import ForwardSelection

_PROMISING = 1.5  # times the rules' errors, that a tree may make on held-out rows


class Trees(Proposer):
    """A tree finds cues that help only a little, or only together, where no short rule can use them yet.

    Attributes:
        selection: None until it is first asked. Its results also serve a clone for which no rules are found.
    """

    name = "trees"
    work = 1_100_000

    def __init__(self) -> None:
        self.selection: ForwardSelection | None = None

    def is_needed(self, now: Round) -> bool:
        return bool(now.settings.trees_share) and not now.rules.is_settled

    def propose(self, now: Round) -> Iterator[Proposal]:
        if self.selection is None:
            budget = now.budget.part(now.settings.trees_share)
            self.selection = ForwardSelection(
                CrossValidator(now.rows, budget), now.random, now.features, now.cues
            )
        empty = now.rules.emptied()
        for result in self.selection.steps:
            yield Proposal(result.cues)
            if result.error_rate < _PROMISING * now.rules.errors / now.table.size + now.settings.exact_share:
                # A list that has the old cues at hand often has no use for better ones.
                others = [cue for cue in now.columns.cues if cue.is_derived and cue not in result.cues]
                yield Proposal(
                    result.cues, covered_from(Columns.of(now.table, result.columns), empty), others
                )
                if leaves := of_tree(empty, self.selection.validator.fit(result.columns)):
                    yield Proposal(result.cues, leaves, others)
