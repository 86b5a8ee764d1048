"""A second list, from cues that were selected without any knowledge of the first.

A wrong cue that explains much is hard to get rid of: every later proposal is judged beside it, and only
patches it. So where a list looks like an imitation, trees select cues once more, from nothing.
"""

from __future__ import annotations

from watchlearn.induction.proposers.small_search import small_search
from watchlearn.induction.round import Round
from watchlearn.induction.rules.covering import covered_from
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.finishing import finished
from watchlearn.induction.rules.local_search import improved
from watchlearn.induction.rules.starting import empty_rules, first_columns
from watchlearn.induction.rules.table import Table
from watchlearn.induction.selection.cross_validation import CrossValidator
from watchlearn.induction.selection.forward import ForwardSelection
from watchlearn.programs.cue import Cue


def second_opinion(rules: DecisionList, first: Round) -> tuple[tuple[Cue, ...], DecisionList]:
    """The cues that help a tree most, and the best list near them. It gets work beyond the first search's."""
    rows = first.rows
    budget = rules.table.budget.part(rows.settings.second_share)
    formulas = [cue for cue in rules.cues if not cue.remembers]
    cues = (
        ForwardSelection(CrossValidator(rows, budget), first.random, rows.observed, formulas).finished().best
    )
    table = Table(rows, rules.table.budget.part(1.0))
    columns = first_columns(table, cues)
    start = improved(columns, covered_from(columns, empty_rules(table)))
    found = small_search(Round(start, columns, first.random)).rules
    return cues, finished(columns.with_cues(found.cues), found)
