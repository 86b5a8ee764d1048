"""What one search says of one output: its verdict, its scores, and the rules and cues to show."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from watchlearn.diagnosis.result import REACTIVE, STATE_BASED, UNPREDICTABLE, Score
from watchlearn.diagnosis.similarities import held_out_votes
from watchlearn.diagnosis.verdicts import behaviour_of
from watchlearn.induction.audit.replay import replays
from watchlearn.induction.audit.verdict import doubt_of
from watchlearn.induction.front import Front, leading, nearly_best
from watchlearn.induction.result import FoundRules
from watchlearn.induction.selection.cross_validation import FittedTree
from watchlearn.learners.auto.model_selection import ModelSelection, Rival
from watchlearn.learners.auto.plan import RulePlan
from watchlearn.programs.cue import Cue
from watchlearn.programs.naming import size_of_rules
from watchlearn.validation.metrics import macro_f1
from watchlearn.validation.significance import paired_z

LONGEST_APPROXIMATION = 600  # characters
_FAR_FEWER = 0.25  # of a short list's errors
_CLEAR = 0.05  # the error rate below which rules stand for the expert


class Finding:
    """A finished search, read for a diagnosis.

    Args:
        max_size: the most characters of the leading rules.

    Attributes:
        majority, present, past: the scores of a blind guess, of the present alone, and of the best model.
    """

    def __init__(self, selection: ModelSelection, max_size: int | None = None) -> None:
        self._max_size = max_size
        self.selection = selection
        self.validator = selection.validator
        self._front = Front(selection.rows, selection.induced)
        actions = self.validator.sample.cases.schema.actions
        name = self.validator.sample.target.name
        self.output = dict(zip(actions.named_outputs, actions.titles, strict=False)).get(name, name)
        self.majority = self._score(selection.blind)
        self.present = self._score(selection.memoryless)
        if selection.winner.plan.remembers and (rules := self._close_memoryless_rules):
            of_rules = self._score(
                selection.rival(RulePlan(rules.written), rules.held_out_shares(selection.rows))
            )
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
            mended = rules.is_wrong * 1.0 - is_wrong
            over_the_present = paired_z(mended[~np.isnan(winner.losses)], 1)
        if selection.induced.is_solved:  # exact rules need their memory, however seldom it matters
            present = -math.inf
        return behaviour_of(present, self.past.explained, winner.lead(selection.blind), over_the_present)

    @cached_property
    def front(self) -> list[FoundRules]:
        """Lists from the shortest to the most exact, with the leading one."""
        return sorted({*self._lists, self.leading}, key=lambda each: (each.own_length, each.errors))

    @property
    def _with_memory(self) -> bool:
        return not (self.behaviour == REACTIVE and self.selection.induced.rules.remembered)

    @cached_property
    def _lists(self) -> list[FoundRules]:
        """The lists of the front that claim no more than the behaviour does."""
        if not self._with_memory:
            return self._front.lists(with_memory=False)
        lists = self._front.lists()
        if self.behaviour == UNPREDICTABLE:
            return lists[:1]
        return [each for each in lists if self.behaviour == STATE_BASED or not each.remembered]

    @cached_property
    def leading(self) -> FoundRules:
        """The list to show first: a short one, unless a machine errs far less. Its table cannot be cut."""
        short, last = self._short, self._lists[-1]
        is_far_ahead = last.errors < _FAR_FEWER * short.errors
        return last if last.is_machine and is_far_ahead and not self._max_size else short

    @property
    def _short(self) -> FoundRules:
        """The front's knee, within the size. For a state-based expert it remembers, if any list does."""
        lists = self._lists
        knee = leading(lists, self.validator.settings)
        longer = lists[lists.index(knee) :] if self.behaviour == STATE_BASED else []
        first = next((each for each in longer if each.remembered), knee)
        size = size_of_rules([first.written])
        if self._max_size is None and (size <= LONGEST_APPROXIMATION or self._is_exact(first)):
            return first
        most = self._max_size or LONGEST_APPROXIMATION
        return first if size <= most else self._front.within(most, self._with_memory)

    def _is_exact(self, rules: FoundRules) -> bool:
        return not any(doubt_of(each, {}) for each in replays([rules.written], self.validator.sample.cases))

    @cached_property
    def rival(self) -> FoundRules | None:
        """Other rules that fit the runs as well as the leading ones, where those leave only slips."""
        return self._front.rival(self.leading) if self.leading.is_solved and self.leading.clauses else None

    @cached_property
    def sums(self) -> RulePlan | None:
        """The largest of a few sums, if that is to be shown in place of rules that only approximate."""
        selection = self.selection
        if self.behaviour != REACTIVE or self.leading.is_solved or self._max_size:
            return None
        of_rules = selection.rival(
            RulePlan(self.leading.written), self.leading.held_out_shares(selection.rows)
        )
        ahead = (each.plan for each in selection.sums if each.loss < of_rules.loss + selection.handicap)
        return next((each for each in ahead if isinstance(each, RulePlan)), None)

    @property
    def lacks_memory(self) -> bool:
        """Whether the past clearly helps, and yet no rules were found that use it."""
        return self.behaviour == STATE_BASED and not self.leading.remembered

    @property
    def _close_memoryless_rules(self) -> FoundRules | None:
        """The best rules without memory, if they seldom err. Trees would only approximate their formulas."""
        rules = self._front.memoryless
        return rules if rules.error_rate < _CLEAR else None

    @property
    def is_clear(self) -> bool:
        """Whether the leading rules stand for the expert."""
        is_close = self.leading.error_rate < _CLEAR
        return self.behaviour != UNPREDICTABLE and not self.sums and (is_close or self.leading.is_solved)

    @cached_property
    def cues(self) -> list[Cue]:
        """What the expert remembers: the cues of clear rules, or else those that help a tree."""
        if self.behaviour != STATE_BASED:
            return []
        of_rules = self.leading.remembered
        of_tree = [cue for cue in self.selection.induced.tree_cues.best if cue.remembers]
        return of_rules if of_rules and (self.is_clear or not of_tree) else of_tree

    @property
    def plainer_cues(self) -> list[Cue]:
        """Other cues, of shorter rules that give most of the gain."""
        plain = nearly_best(self.front, self.validator.settings)[0].remembered
        return [] if self.leading.is_solved or set(plain) <= set(self.cues) else plain

    @cached_property
    def tree(self) -> FittedTree:
        """A tree on the observation, the cues, and the formulas of the leading rules."""
        formulas = sorted((cue for cue in self.leading.values if cue.inputs and not cue.remembers), key=repr)
        return self.validator.fit(self.validator.validate([*formulas, *self.cues]).columns)

    def similarities(self) -> dict[str, float]:
        """The accuracy of each of the paper's similarities, the best first."""
        used = [*self.tree.used, *self.validator.fit(self.selection.memoryless_tree.columns).used]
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
