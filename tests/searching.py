"""The parts of a search, set up on some runs."""

import math

import numpy as np

from watchlearn.clone.fitted import cases_of
from watchlearn.induction.budget import Budget
from watchlearn.induction.round import Round
from watchlearn.induction.rows import Rows
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.starting import first_rules
from watchlearn.induction.rules.table import Table
from watchlearn.induction.sample import Sample
from watchlearn.induction.selection.cross_validation import CrossValidator
from watchlearn.induction.settings import Settings
from watchlearn.induction.target import Target
from watchlearn.models.likelihood import CONCENTRATION
from watchlearn.programs.parser import parse
from watchlearn.runs.archive import Archive


def arrays_of(runs):
    return cases_of(Archive.of(runs))


def sample_of(runs, **settings):
    cases = arrays_of(runs)
    return Sample(cases, Target.of_joint_name(cases), Settings(**settings), np.random.default_rng(0))


def rows_of(runs, **settings):
    return Rows(sample_of(runs, **settings), np.random.default_rng(0))


def table_of(runs, effort=1, **settings):
    rows = rows_of(runs, **settings)
    return Table(rows, Budget(effort, len(rows.sample), rows.settings))


def validator_of(runs, **settings):
    table = table_of(runs, **settings)
    return CrossValidator(table.rows, table.budget)


def list_of(table, default, *rules):
    """A decision list. Each rule is a result, followed by the text of each test."""
    label = table.sample.target.values.index
    clauses = [table.clause(label(result), tuple(map(parse, tests))) for result, *tests in rules]
    return DecisionList(table, clauses, label(default))


def first_round(runs, effort=1, given=(), **settings):
    """The round that a search begins with."""
    rules, columns = first_rules(table_of(runs, effort, **settings), [*map(parse, given)])
    return Round(rules, columns, np.random.default_rng(0))


def code_length(labels):
    """Each of two labels in turn, by the counts of those before it."""
    return -sum(
        math.log((labels[:t].count(x) + CONCENTRATION / 2) / (t + CONCENTRATION))
        for t, x in enumerate(labels)
    )


def saving(values, labels):
    """The slow twin of the screen: the nats that some values save in coding two labels within one cell."""
    levels = np.unique(values)

    def length(groups):
        return sum(code_length(labels[groups == each].tolist()) for each in np.unique(groups))

    splits = [length(values), *(length(values > level) + math.log(len(levels)) for level in levels)]
    return max(code_length(labels.tolist()) - min(splits) - 1, 0)
