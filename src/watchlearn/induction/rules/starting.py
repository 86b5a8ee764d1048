"""The rules that a search starts from."""

from __future__ import annotations

from collections.abc import Sequence

from watchlearn.induction import slips
from watchlearn.induction.conditions import Conditions
from watchlearn.induction.rules.columns import Columns
from watchlearn.induction.rules.covering import covered_from
from watchlearn.induction.rules.decision_list import DecisionList, shortest
from watchlearn.induction.rules.local_search import improved
from watchlearn.induction.rules.table import Table
from watchlearn.induction.selection.cross_validation import CrossValidator
from watchlearn.programs.cue import Cue


def empty_rules(table: Table) -> DecisionList:
    scale = max(table.settings.error_scale, table.settings.label_scale * len(table.labelled))
    return DecisionList(table, [], table.commonest(table.everywhere)[0], scale)


def first_columns(table: Table, given: Sequence[Cue]) -> Columns:
    """The observation, the previous action, what the clock tells, and any cues that were given."""
    rows = table.rows
    conditions = Conditions(rows.sample)
    times = [*conditions.calendar, *conditions.deadlines(rows.present)]
    return Columns.of(table, [*rows.present, *rows.earlier_actions[:1], *times, *given])


def first_rules(table: Table, given: Sequence[Cue]) -> tuple[DecisionList, Columns]:
    """The best rules without new cues, on a past that lacks the plain slips."""
    columns = first_columns(table, given)
    empty = empty_rules(table)
    rules = shortest(improved(columns, start) for start in (covered_from(columns, empty), empty))
    rows = table.rows
    may_mend = rows.sample.target.previous and rows.settings.mends_slips and not table.budget.is_empty
    if not (may_mend and slips.slip_rate(rules.cells(), rows.labels)):
        return rules, columns
    # A tree's leaves are purer than a list's cells, so they tell slips from rare rules better.
    leaves = CrossValidator(rows, table.budget).fit((*rows.present, *rows.earlier_actions[:1])).leaves
    rate = slips.slip_rate(leaves, rows.labels)
    if not 0 < rate < rows.settings.slip_share:
        return rules, columns
    done = rows.sample.done.copy()
    done[rows.steps] = rows.classes[slips.without_plain_slips(leaves, rows.labels, rate)]
    table = Table(rows.with_past(done), table.budget, rate)
    columns = columns.on_table(table)
    return improved(columns, rules.on_table(table)), columns
