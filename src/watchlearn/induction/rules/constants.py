"""Rounder constants within the memories that a list reads."""

from collections.abc import Iterator

from watchlearn.induction.fitting.rounding import round_values
from watchlearn.induction.rules.columns import Columns
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.local_search import improved
from watchlearn.induction.rules.mending import with_mended_past
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators.arithmetic import number

_LEEWAY = 0.08  # the share of itself by which a constant may move


def with_round_constants(columns: Columns, rules: DecisionList) -> DecisionList:
    """A list in which each number that a memory adds up is as round as pays, such as 45 in place of 46."""
    memories = (part for cue in rules.cues for part in cue.parts() if part.operator.memory)
    for old in dict.fromkeys(part for each in memories for part in each.parts() if part.operator is number):
        for new in _rounder(old):
            rival = rules.with_part(old, new)
            if rules.table.slip_rate:  # the past was mended to suit the old constant
                rival = with_mended_past(rival)
            rival = improved(columns.only(rules.table.rows.present).on_table(rival.table), rival)
            if rival.length < rules.length:
                rules = rival
                break
    return rules


def _rounder(old: Cue) -> Iterator[Cue]:
    (value,) = old.constants
    near = (number(each) for each in round_values(value).tolist() if abs(each - value) < _LEEWAY * abs(value))
    return (each for each in near if cost(each) < cost(old))
