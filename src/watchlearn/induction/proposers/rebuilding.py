"""Lists that lack a part of the best one, which the loop then builds again."""

from __future__ import annotations

from collections.abc import Iterator

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.round import Round
from watchlearn.induction.rules.covering import covered_from
from watchlearn.programs.cue import Cue

_SHORTENINGS = 6  # places at which a list is cut off


class Rebuilding(Proposer):
    """It gets past a list that no single change improves."""

    name = "rebuilding"
    work = 450_000
    needs_memory = False

    def propose(self, now: Round) -> Iterator[Proposal]:
        rules = now.rules
        for value in now.cues:
            yield Proposal(rules=rules.without_value(value), barred={value})
        for result in dict.fromkeys(clause.result for clause in rules.clauses):
            yield Proposal(rules=(shorter := rules.without_result(result)))
            if not isinstance(result, Cue):
                yield Proposal(rules=rules.with_clauses(shorter.clauses, default=result))
        in_use = now.columns.only(rules.values)
        for n_kept in range(
            0, len(rules.clauses) if rules.values else 0, 1 + len(rules.clauses) // _SHORTENINGS
        ):
            yield Proposal(rules=covered_from(in_use, rules, n_kept, rules.length))
