"""The search for a program: decision lists and new cues in turn, while the description gets shorter."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from itertools import islice

import numpy as np

from watchlearn.induction.budget import Budget
from watchlearn.induction.rules.covering import covered_from, of_tree
from watchlearn.induction.rules.decision_list import DecisionList, shortest
from watchlearn.induction.rules.local_search import cues_of, improved, rebuilt, without_value
from watchlearn.induction.rules.new_cues import NewCues
from watchlearn.induction.rules.table import Table
from watchlearn.induction.rules.tests import Columns
from watchlearn.induction.search.additions import earlier_actions
from watchlearn.induction.search.cross_validation import CrossValidator, CVResult, errors_look_random
from watchlearn.programs.cue import Cue

_DECISIVE = 0.15  # the share of a length whose saving ends a round


class RuleSearch:
    """Keeps the shortest list so far, as `best`.

    Args:
        features: the observation's values, the likeliest to be remembered first.
    """

    def __init__(
        self, validator: CrossValidator, features: Sequence[Cue], budget: Budget, random: np.random.Generator
    ) -> None:
        self._validator = validator
        self._settings = validator.settings
        self._features = features
        self._budget = budget
        self._random = random
        self._table = Table(validator, budget)
        self._offered: list[Cue] = []
        self._posed: set[tuple[int, int]] = set()
        self._exhausted: set[frozenset[Cue]] = set()
        self.constant = DecisionList(self._table, [], self._table.commonest(self._table.everywhere)[0])
        self.best = self.constant

    @property
    def is_solved(self) -> bool:
        """Whether the best list leaves nothing to explain but slips."""
        best = self.best
        return not best.wrong or errors_look_random(
            best.cells(), self._table.flags(best.wrong), self._settings
        )

    @property
    def is_done(self) -> bool:
        """Whether the best list solves the log, and is too short to be a patchwork."""
        return self.best.own_length < self._settings.short_length and self.is_solved

    def start_from(self, result: CVResult) -> None:
        """Try lists on the cues of a tree's result."""
        self._offer(result.cues)
        columns = self.columns(self.best)
        of_the_tree = of_tree(self._table, self._validator.fit(result.columns))
        for start in dict.fromkeys([covered_from(columns, self.constant), self.best, of_the_tree]):
            if start:
                self.best = shortest([self.best, improved(columns, start, self.best.length)])

    def extend(self) -> None:
        """Find better cues for the best list, until none helps or the budget is spent."""
        while not self._budget.is_spent():
            before = self.best
            self.best = self._with_new_cues(self.best)
            if self.best is before:
                self.best = rebuilt(self.columns(before), before, self._budget.is_spent)
            if self.best is before and not self.is_done:
                self.best = self._with_a_value_exchanged(before)
            if self.best is before:
                return

    def columns(self, rules: DecisionList) -> Columns:
        """The observation, the previous action, a list's cues, and those that were offered last."""
        previous = earlier_actions(self._validator)[:1]
        return Columns(
            self._table, [*self._validator.present, *previous, *reversed(cues_of(rules)), *self._offered]
        )

    def _offer(self, cues: Iterable[Cue]) -> None:
        self._offered = list(dict.fromkeys([*cues, *self._offered]))[: self._settings.most_new_cues]

    def _with_new_cues(
        self, rules: DecisionList, barred: Collection[Cue] = (), depth: int | None = None
    ) -> DecisionList:
        """A list after one round of proposals. No set of values gets a second."""
        if rules.values in self._exhausted:
            return rules
        self._exhausted.add(rules.values)
        best = rules
        for batch in islice(NewCues(rules, self._features, self._posed, self._random).batches(), depth):
            if set(batch) <= {*self._offered, *best.values}:
                continue
            self._offer(batch)
            columns = self.columns(best).without(barred)
            best = improved(columns, best, self.best.length)
            if best.length < (1 - _DECISIVE) * rules.length or self._budget.is_spent():
                break
        if best.values != rules.values:
            best = shortest([best, improved(columns, self.constant, best.length)])
        return best

    def _with_a_value_exchanged(self, rules: DecisionList) -> DecisionList:
        """Take out each value in turn, and see whether a round then finds a better one."""
        for value in cues_of(rules):
            if self._budget.is_spent():
                break
            if value.inputs:
                in_use = self.columns(rules)
                in_use = in_use.without({value, *set(in_use.cues) - rules.values})
                lacking = improved(in_use, without_value(rules, value), rules.own_length / 2)
                rival = self._with_new_cues(lacking, {value}, depth=3)
                if rival.length < rules.length:
                    return rival
        return rules
