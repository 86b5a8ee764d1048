"""A person's rules, with a learned model beneath them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from watchlearn.induction.target import Target
from watchlearn.learners.auto.heads.base import Basis, Head, Regressor
from watchlearn.learners.auto.heads.laws import LawNumbers
from watchlearn.learners.auto.heads.rules import RuleHead
from watchlearn.learners.auto.plan import GivenPlan, LawPlan, RulePlan
from watchlearn.learners.decisions import Prediction
from watchlearn.learners.model import Learned
from watchlearn.models.trees.leaves import Neighbours
from watchlearn.programs.coverage import Coverage
from watchlearn.programs.cue import Cue
from watchlearn.programs.meanings import Meanings
from watchlearn.programs.operators import logic
from watchlearn.programs.program import ALL_NUMBERS, Rule, RuleList
from watchlearn.programs.signals import Signals
from watchlearn.runs.arrays import Arrays


class GivenHead(Head):
    """Runs the given rules, and asks another head where none applies.

    Args:
        make_rest: makes that head from the cases that are left to it.
    """

    def __init__(
        self, plan: GivenPlan, target: Target, cases: Arrays, make_rest: Callable[[Arrays], Head]
    ) -> None:
        (self.given,) = plan.given
        is_open = open_steps(self.given, target, cases)
        closed = RulePlan(self.given.ending(Rule(target.values[0])))
        self._first = RuleHead(closed, target, weighted_at(cases, ~is_open))
        self.rest = make_rest(weighted_at(cases, is_open))
        self.inputs = [*self._first.inputs, *self.rest.inputs]
        self.tested = [*self._first.tested, *self.rest.tested]
        (self._written,) = plan.written(target.name)
        self._n_own = len(self._first.inputs)
        self._target = target
        self._cases = cases

    def predict(self, values: np.ndarray) -> Prediction:
        codes, probabilities = self._first.predict(values[: self._n_own])
        if len(steps := np.flatnonzero(self._is_open(values))):
            codes[steps], probabilities[steps] = self.rest.predict(values[self._n_own :].take(steps, axis=1))
        return Prediction(codes, probabilities)

    def neighbours(self, values: np.ndarray) -> Neighbours:
        return self.basis(values).neighbours

    def basis(self, values: np.ndarray) -> Basis:
        if self._is_open(values):
            return self.rest.basis(values[self._n_own :])
        return self._first.basis(values[: self._n_own])

    def coverage(self) -> list[Coverage]:
        cases = np.flatnonzero(self._cases.weights)
        values = Signals.of(self._cases).stacked(self.inputs).take(cases, axis=1)
        places = values[0].astype(int)
        for own in self.rest.coverage():
            is_open = self._is_open(values)
            places[is_open] += own.places[own.cases.searchsorted(cases[is_open])]
        return [
            Coverage(self._written, cases, places, self.predict(values).code != self._target.labels[cases])
        ]

    def rules_at(self, values: np.ndarray) -> list[Rule]:
        own = self.rest.rules_at(values[self._n_own :]) if self._is_open(values) else []
        return own or [self._written.rules[int(values[0])]]

    def learned(self) -> Learned:
        return self.rest.learned()

    def _is_open(self, values: np.ndarray) -> np.ndarray:
        return values[0] == len(self.given.rules)


class GivenNumbers(Regressor):
    """Runs the given rules for some numbers, and takes another regressor's where none applies.

    Args:
        make_rest: makes that regressor from the rows that are left to it.
    """

    def __init__(
        self, plan: GivenPlan, cases: Arrays, rows: np.ndarray, make_rest: Callable[[np.ndarray], Regressor]
    ) -> None:
        self.given = plan.given
        self._first = LawNumbers(for_every_number(plan.given, cases), cases, rows)
        self.rest = make_rest(open_rows(plan.given, cases, rows))
        self.inputs = [*self._first.inputs, *self.rest.inputs]
        self.tested = [*self._first.tested, *self.rest.tested]
        self._model = plan.written(ALL_NUMBERS)[-1]
        self._n_own = len(self._first.inputs)
        self._rows = rows
        self._places = [cases.schema.actions.parameters.index(each.output) for each in plan.given]

    def predict(self, values: np.ndarray) -> np.ndarray:
        return self._before(values, self.rest.predict(values[self._n_own :]))

    def drawn(self, values: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return self._before(values, self.rest.drawn(values[self._n_own :], random))

    def basis(self, values: np.ndarray) -> Basis:
        if np.isnan(self._first.predict(values[: self._n_own])).any():
            return self.rest.basis(values[self._n_own :])
        return self._first.basis(values[: self._n_own])

    def coverage(self) -> list[Coverage]:
        every = self._first.coverage()
        given = []
        for rules, place in zip(self.given, self._places, strict=True):
            _, *arrays = every[place]
            applies = every[place].places < len(rules.rules)
            given.append(Coverage(rules, *(np.asarray(each)[applies] for each in arrays)))
        none = np.zeros(len(self._rows), bool)
        return [*given, Coverage(self._model, self._rows, none.astype(int), none)]

    def rules_at(self, values: np.ndarray) -> list[Rule]:
        (model,) = self._model.rules
        pairs = zip(self.given, self._places, strict=True)
        return [*(rules.ending(model).rules[int(values[2 * place])] for rules, place in pairs), model]

    def learned(self) -> Learned:
        return self.rest.learned()

    def _before(self, values: np.ndarray, learned: np.ndarray) -> np.ndarray:
        given = self._first.predict(values[: self._n_own])
        return np.where(np.isnan(given), learned, given)


def left_open(given: RuleList, target: Target, meanings: Meanings) -> Cue:
    """The event that none of some rules for a name applies."""
    place, _ = given.ending(Rule(target.values[0])).as_cues(target.meaning, meanings)
    return logic.at_least(place, float(len(given.rules)))


def number_left_open(given: RuleList) -> Cue:
    """The event that none of some rules for a number gives one."""
    return logic.missing(given.ending(Rule(None)).as_numbers()[1])


def open_steps(given: RuleList, target: Target, cases: Arrays) -> np.ndarray:
    """Whether no rule for a name applies, at each case."""
    signals = Signals.of(cases)
    return signals[left_open(given, target, signals.meanings)] > 0


def open_rows(given: Sequence[RuleList], cases: Arrays, rows: np.ndarray) -> np.ndarray:
    """Those of some rows at which no override of a number applies, or all if there are none."""
    signals = Signals.of(cases)
    is_open = np.ones(len(rows), bool)
    for each in given:
        if not each.is_complete:
            is_open &= signals[number_left_open(each)][rows] > 0
    return rows[is_open] if is_open.any() else rows


def weighted_at(cases: Arrays, is_kept: np.ndarray) -> Arrays:
    """The cases with weight only at some steps, or as they are if none of those has weight."""
    weights = cases.weights * is_kept
    return replace(cases, weights=weights) if weights.any() else cases


def for_every_number(given: Sequence[RuleList], cases: Arrays) -> LawPlan:
    """The rules as laws, which give no number where the rules leave it open."""
    by_output = {each.output: each for each in given}
    lists = (by_output.get(name, RuleList(name, ())) for name in cases.schema.actions.parameters)
    return LawPlan(tuple(each.ending(Rule(None)) for each in lists))
