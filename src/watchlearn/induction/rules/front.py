"""The front of size against error: lists of which none is both shorter and more exact than another."""

import math

from watchlearn.induction.rules.decision_list import DecisionList, shortest
from watchlearn.induction.rules.local_search import improved
from watchlearn.induction.rules.tests import Columns

_SCALES = (1_000, 300, 100, 50, 30, 15, 8)  # of errors; the smaller, the shorter the best list


def front(columns: Columns, most_exact: DecisionList) -> list[DecisionList]:
    """From the shortest to the most exact. Each scale is tried with all columns, and without the cues."""
    plain = columns.without({cue for cue in columns.cues if cue.operands})
    constant = most_exact.with_clauses([], most_exact.table.commonest(most_exact.table.everywhere)[0])
    found = [most_exact, constant]
    for scale in _SCALES:
        found.append(improved(columns, shortest(each.on_scale(scale) for each in found)))
        found.append(improved(plain, constant.on_scale(scale)))
    kept: list[DecisionList] = []
    for each in sorted(found, key=lambda rules: (rules.own_length, rules.errors)):
        if not kept or most_exact.errors <= each.errors < kept[-1].errors:
            kept.append(each.on_scale(math.inf))
    return kept


def telling(lists: list[DecisionList]) -> list[DecisionList]:
    """The lists of a front that mend most of the errors that any does, by more than repeating the action."""
    table = lists[0].table
    gain = lists[0].errors - lists[-1].errors
    most_errors = lists[0].errors - table.settings.telling_share * gain
    repeating = {table.sample.target.previous}
    found = [each for each in lists if each.errors <= most_errors and not each.values <= repeating]
    return found or lists[-1:]


def leading(lists: list[DecisionList]) -> DecisionList:
    """The list of a front to show first: one that solves the log, or else that at the front's knee."""
    if lists[-1].is_solved:
        return lists[-1]
    scale = lists[0].table.settings.leading_scale
    return min(telling(lists), key=lambda each: each.on_scale(scale).length)
