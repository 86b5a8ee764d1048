"""A list on a past in which the likely slips are put right."""

from watchlearn.induction import slips
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.writing import answers

_MENDING_WORK = 50_000


def with_mended_past(rules: DecisionList) -> DecisionList:
    """The same rules on a past under which they err less, if there is one."""
    table = rules.table
    table.budget.spend(_MENDING_WORK)
    sample = slips.mended(table.sample, answers(rules))
    return rules if sample is table.sample else rules.on_table(table.with_past(sample.done))
