"""What one search says of one output: its verdict, its scores, and the rules and cues to show."""

from __future__ import annotations

import math
from functools import cached_property, reduce

import numpy as np

from watchlearn.diagnosis.result import REACTIVE, STATE_BASED, UNPREDICTABLE, Score
from watchlearn.diagnosis.similarities import held_out_votes
from watchlearn.diagnosis.verdicts import behaviour_of
from watchlearn.induction.rules.decision_list import DecisionList, shortest
from watchlearn.induction.rules.front import front, leading, telling
from watchlearn.induction.rules.local_search import improved, with_round_bounds, without_value
from watchlearn.induction.rules.tests import Columns
from watchlearn.induction.rules.writing import written
from watchlearn.induction.selection.cross_validation import FittedTree
from watchlearn.learners.auto.model_selection import ModelSelection, Rival
from watchlearn.learners.auto.plan import RulePlan
from watchlearn.programs.cue import Cue
from watchlearn.validation.metrics import macro_f1
from watchlearn.validation.significance import paired_z

_CLEAR = 0.05  # the error rate below which rules stand for the expert


class Finding:
    """A finished search, read for a diagnosis.

    Attributes:
        majority, present, past: the scores of a blind guess, of the present alone, and of the best model.
    """

    def __init__(self, selection: ModelSelection) -> None:
        self.selection = selection
        self.validator = selection.validator
        actions = self.validator.sample.cases.schema.actions
        name = self.validator.sample.target.name
        self.output = dict(zip(actions.named_outputs, actions.titles, strict=False)).get(name, name)
        self.majority = self._score(selection.blind)
        self.present = self._score(selection.memoryless)
        if selection.winner.plan.remembers and (rules := self._close_memoryless_rules):
            of_rules = self._score(selection.rival(RulePlan(written(rules)), rules.held_out_shares()))
            self.present = max(self.present, of_rules, key=lambda each: each.explained)
        self.past = self._score(selection.winner)

    @cached_property
    def behaviour(self) -> str:
        selection = self.selection
        if self.validator.n_classes == 1:
            return REACTIVE
        winner = selection.winner
        over_the_present = winner.lead(selection.memoryless) if winner.plan.remembers else 0.0
        present = self.present.explained
        if over_the_present > 0 and (rules := self._close_memoryless_rules):
            is_wrong = winner.probabilities.argmax(axis=1) != self.validator.labels
            mended = rules.table.flags(rules.wrong) * 1.0 - is_wrong
            over_the_present = paired_z(mended[~np.isnan(winner.losses)], 1)
        if selection.induced.is_solved:  # exact rules need their memory, however seldom it matters
            present = -math.inf
        return behaviour_of(present, self.past.explained, winner.lead(selection.blind), over_the_present)

    @cached_property
    def front(self) -> list[DecisionList]:
        """Lists from the shortest to the most exact. None claims more than the verdict does."""
        induced = self.selection.induced
        if self.behaviour == REACTIVE and _remembered(induced.rules):
            return front(self._memoryless_columns, self._memoryless_rules)
        lists = front(induced.columns, induced.rules)
        if self.behaviour == UNPREDICTABLE:
            return lists[:1]
        return [each for each in lists if self.behaviour == STATE_BASED or not _remembered(each)]

    @cached_property
    def leading(self) -> DecisionList:
        """The list to show first. For a state-based expert it is one that remembers, if any does."""
        knee = leading(self.front)
        longer = self.front[self.front.index(knee) :] if self.behaviour == STATE_BASED else []
        return next(filter(_remembered, longer), knee)

    @property
    def lacks_memory(self) -> bool:
        """Whether the past clearly helps, and yet no rules were found that use it."""
        return self.behaviour == STATE_BASED and not _remembered(self.leading)

    @property
    def _close_memoryless_rules(self) -> DecisionList | None:
        """The best rules without memory, if they seldom err. Trees would only approximate their formulas."""
        rules = self._memoryless_rules
        return rules if rules.errors < _CLEAR * rules.table.size else None

    @cached_property
    def _memoryless_columns(self) -> Columns:
        columns = self.selection.induced.columns
        return columns.without({cue for cue in columns.cues if cue.remembers})

    @cached_property
    def _memoryless_rules(self) -> DecisionList:
        """The best list that reads the present alone."""
        rules = self.selection.induced.rules
        starts = [reduce(without_value, _remembered(rules), rules), rules.with_clauses([])]
        return with_round_bounds(shortest(improved(self._memoryless_columns, each) for each in starts))

    @property
    def is_clear(self) -> bool:
        """Whether the leading rules stand for the expert."""
        is_close = self.leading.errors < _CLEAR * self.leading.table.size
        return self.behaviour != UNPREDICTABLE and (is_close or self.leading.is_solved)

    @cached_property
    def cues(self) -> list[Cue]:
        """What the expert remembers: the cues of clear rules, or else those that help a tree."""
        if self.behaviour != STATE_BASED:
            return []
        of_rules = _remembered(self.leading)
        of_tree = [cue for cue in self.selection.search.best.cues if cue.remembers]
        return of_rules if of_rules and (self.is_clear or not of_tree) else of_tree

    @property
    def plainer_cues(self) -> list[Cue]:
        """Other cues, of shorter rules that give most of the gain."""
        plain = _remembered(telling(self.front)[0])
        return [] if self.leading.is_solved or set(plain) <= set(self.cues) else plain

    @cached_property
    def tree(self) -> FittedTree:
        """A tree on the observation, the cues, and the formulas of the leading rules."""
        formulas = sorted((cue for cue in self.leading.values if cue.inputs and not cue.remembers), key=repr)
        return self.validator.fit(self.validator.validate([*formulas, *self.cues]).columns)

    def similarities(self) -> dict[str, float]:
        """The accuracy of each of the paper's similarities, the best first."""
        used = [*self.tree.used, *self.validator.fit(self.selection.search.memoryless.columns).used]
        scores = {
            plan.spec.partition(":")[0]: self._score(self.selection.rival(plan, votes)).accuracy
            for plan, votes in held_out_votes(self.validator, used)
            if not np.isnan(votes).all()
        }
        return dict(sorted(scores.items(), key=lambda pair: -pair[1]))

    def _score(self, rival: Rival) -> Score:
        """A rival's scores on the held-out rows that it was tried on."""
        tried = ~np.isnan(rival.losses)
        weights = self.selection.weights[tried]
        truth = self.validator.labels[tried]
        answers = rival.probabilities[tried].argmax(axis=1)
        blind = float(self.selection.blind.losses[tried].sum())
        explained = max(1 - float(rival.losses[tried].sum()) / blind, 0.0) if blind else 1.0
        accuracy = float(np.average(truth == answers, weights=weights))
        return Score(accuracy, macro_f1(truth, answers, weights), explained)


def _remembered(rules: DecisionList) -> list[Cue]:
    """The values of a list that depend on the past, in the order of its clauses."""
    values = (value for clause in rules.clauses for value in sorted(clause.values, key=repr))
    return [value for value in dict.fromkeys(values) if value.remembers]
