"""Rules that are learned for one mode at a time, such as each colour of a traffic light."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import numpy as np

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.proposers.small_search import small_search
from watchlearn.induction.round import Round
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.local_search import improved
from watchlearn.induction.rules.starting import empty_rules, first_columns
from watchlearn.induction.rules.table import Clause, RowSet, Table
from watchlearn.programs.cue import Cue

_SHARE = 0.16  # of the budget, for all modes together


class EachMode(Proposer):
    """It runs a small search on the steps of each mode, where the guards of the others cannot mislead it.

    A mode is a value of the category that the rules test most, which is often the previous action.
    """

    name = "each mode"
    work = 950_000

    def __init__(self) -> None:
        self._tried: set[Cue] = set()

    def propose(self, now: Round) -> Iterator[Proposal]:
        table = now.table
        tested = Counter(table.test(test).value for _, test in now.rules.slots())
        keys = [
            cue
            for cue, count in tested.most_common()
            if count > 1
            and now.vocabulary.is_nominal(cue)
            and len(table.levels(cue)) <= now.settings.few_values
        ]
        if not (keys and now.rules.wrong) or keys[0] in self._tried:
            return
        self._tried.add(keys[0])
        clauses: list[Clause] = []
        cues: list[Cue] = []
        for level in table.levels(keys[0]).tolist():
            mode = now.vocabulary.equal(keys[0], level)
            rules = _searched(now, table.test(mode).holds, cues, _SHARE / len(table.levels(keys[0])))
            clauses += _within(table, mode, rules)
            cues += rules.cues
        left = table.rows_of(np.isnan(table.rows.signal(keys[0])))
        whole = now.rules.with_clauses(clauses, table.commonest(left or table.everywhere)[0])
        yield Proposal(rules=improved(now.columns.with_cues(cues), whole))
        yield Proposal(cues)


def _searched(now: Round, rows: RowSet, given: list[Cue], share: float) -> DecisionList:
    """The best rules for some of the rows."""
    table = Table(now.rows.where(now.table.flags(rows)), now.budget, now.table.slip_rate)
    rules = empty_rules(table)
    if not rules.wrong:
        return rules
    columns = first_columns(table, given)
    return small_search(Round(improved(columns, rules), columns, now.random), share).rules


def _within(table: Table, mode: Cue, rules: DecisionList) -> Iterator[Clause]:
    """The clauses of one mode's list, for a table of all the rows."""
    for result, tests in [*((each.result, each.tests) for each in rules.clauses), (rules.default, ())]:
        own = (
            result
            if isinstance(result, Cue)
            else int(table.rows.classes.searchsorted(rules.table.rows.classes[result]))
        )
        yield table.clause(own, (mode, *tests))
