"""Names by ordered rules, or by log odds."""

from __future__ import annotations

import math

import numpy as np

from watchlearn.induction.target import Target
from watchlearn.learners.auto.heads.base import Head, alike
from watchlearn.learners.auto.plan import RulePlan
from watchlearn.learners.decisions import Prediction
from watchlearn.models.odds import as_odds, softmax
from watchlearn.models.trees.leaves import Neighbours
from watchlearn.programs.costs import joint_cost, own_cost, parts_of
from watchlearn.programs.coverage import Coverage
from watchlearn.programs.cue import Cue
from watchlearn.programs.program import Rule, RuleList
from watchlearn.programs.signals import Signals
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.schema import Feature

_PRIOR_CASES = 2.0  # the weight, in one rule, of how often all rules together are right
_DOUBTS = 0.25  # errors for each rule that its cases were too few to show
_HIDDEN_AN_ERROR = 3  # the most that are taken to be hidden for each that shows
_LONGEST_PART = 20.0  # nats. A machine's table is long, but each entry rests on many cases


class RuleHead(Head):
    """Runs ordered rules. The cases to which the same rule gives the same result make the probabilities."""

    def __init__(self, plan: RulePlan, target: Target, cases: Arrays) -> None:
        signals = Signals.of(cases)
        output = Feature(target.name, "category", target.values)
        _check_results(plan.rules, output)
        self.rules = plan.rules
        self.inputs = plan.rules.as_cues(output, signals.meanings)
        self.tested = plan.columns
        self._n_classes = len(target.values)
        self._cases = np.flatnonzero(cases.weights)
        self._weights = cases.weights[self._cases].astype(np.float64)
        places, codes = signals.stacked(self.inputs).take(self._cases, axis=1).astype(np.int64)
        labels = target.labels[self._cases]
        self._cells, self._cell_of_case = np.unique(places * self._n_classes + codes, return_inverse=True)
        totals = np.zeros((len(self._cells), self._n_classes))
        np.add.at(totals, (self._cell_of_case, labels), self._weights)
        is_against = codes != labels
        self._error_rate = (self._weights @ is_against + 1) / (self._weights.sum() + 2)
        self.errors = int(np.count_nonzero(is_against))
        hidden = _hidden_errors(plan.rules, self.errors, len(labels))
        self._doubt = min(hidden / len(labels) * self._n_classes / max(self._n_classes - 1, 1), 0.5)
        self._shares = self._probabilities(totals, self._cells % self._n_classes)
        self._rows = dict(zip(self._cells.tolist(), self._shares, strict=True))
        self._coverage = Coverage(plan.rules, self._cases, places.astype(np.int16), is_against)

    def predict(self, values: np.ndarray) -> Prediction:
        places, codes = values.astype(np.int64)
        cells = places * self._n_classes + codes
        rows = np.minimum(np.searchsorted(self._cells, cells), len(self._cells) - 1)
        probabilities = self._shares[rows]
        without_cases = np.flatnonzero(self._cells[rows] != cells)
        none = np.zeros((len(without_cases), self._n_classes))
        probabilities[without_cases] = self._probabilities(none, codes[without_cases])
        return Prediction(codes, probabilities)

    def predict_one(self, values: np.ndarray) -> Prediction:
        place, code = values.tolist()
        shares = self._rows.get(place * self._n_classes + code)
        return super().predict_one(values) if shares is None else Prediction(int(code), shares)

    def neighbours(self, values: np.ndarray) -> Neighbours:
        place, code = values.tolist()
        is_alike = (self._cells == place * self._n_classes + code)[self._cell_of_case]
        weights = self._weights[is_alike]
        return Neighbours(self._cases[is_alike], np.ones(len(weights)), weights / (weights.sum() or 1))

    def coverage(self) -> list[Coverage]:
        return [self._coverage]

    def rules_at(self, values: np.ndarray) -> list[Rule]:
        return [self.rules.rules[int(values[0])]]

    def _probabilities(self, totals: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """From the weight of each label among some cells' cases, and the code that each cell gives."""
        prior = np.full(totals.shape, self._error_rate / self._n_classes)
        prior[np.arange(len(codes)), codes] += 1 - self._error_rate
        shrunk = totals + _PRIOR_CASES * prior
        return (1 - self._doubt) * shrunk / shrunk.sum(axis=1, keepdims=True) + self._doubt / self._n_classes


class OddsHead(Head):
    """Gives each name a probability in proportion to e to its log odds, and picks the likeliest.

    Attributes:
        codes: of the names, in the order of their lines.
    """

    def __init__(self, plan: RulePlan, target: Target, cases: Arrays) -> None:
        _check_results(plan.rules, target.meaning)
        self.rules = plan.rules
        self.inputs = [rule.log_odds for rule in plan.rules.rules if rule.log_odds]
        self.tested = plan.columns
        self.codes = np.array([int(target.meaning.encode(rule.result)) for rule in plan.rules.rules])
        self._has_code = self.codes[:, None] == np.arange(len(target.values))
        self._cases = np.flatnonzero(cases.weights)
        self._doubt = 1 / (len(self._cases) + 2)
        self._places = _scores(Signals.of(cases).stacked(self.inputs).take(self._cases, axis=1)).argmax(
            axis=1
        )
        is_against = self.codes[self._places] != target.labels[self._cases]
        self._coverage = Coverage(plan.rules, self._cases, self._places, is_against)

    def predict(self, values: np.ndarray) -> Prediction:
        scores = _scores(values)
        probabilities = (1 - self._doubt) * softmax(scores) @ self._has_code
        return Prediction(
            self.codes[scores.argmax(axis=1)], probabilities + self._doubt / probabilities.shape[1]
        )

    def neighbours(self, values: np.ndarray) -> Neighbours:
        return alike(self._cases[self._places == _scores(values).argmax()])

    def coverage(self) -> list[Coverage]:
        return [self._coverage]

    def rules_at(self, values: np.ndarray) -> list[Rule]:
        return [self.rules.rules[_scores(values).argmax()]]


def rule_head(plan: RulePlan, target: Target, cases: Arrays) -> RuleHead | OddsHead:
    return (OddsHead if plan.rules.gives_odds else RuleHead)(plan, target, cases)


def _hidden_errors(rules: RuleList, errors: int, cases: int) -> float:
    """The errors that rules would make on as many new cases, beyond those on their own.

    A search keeps a test only if it pays for its length, and one error less pays log(cases / errors) nats.
    So the length bounds the errors that were mended by luck. Rules that leave no error had no noise to fit.
    """
    cues = [cue for rule in rules.rules for cue in rule.cues]
    length = joint_cost(cues) - sum(max(own_cost(part) - _LONGEST_PART, 0) for part in parts_of(cues))
    by_luck = min(length / max(math.log(cases / (errors + 1)), 1), _HIDDEN_AN_ERROR * errors)
    return by_luck + _DOUBTS * len(rules.rules)


def _scores(values: np.ndarray) -> np.ndarray:
    """Log odds as (steps, lines), with 0 for one that is missing."""
    return as_odds(values.T)


def _check_results(rule_list: RuleList, output: Feature) -> None:
    constants = [rule.result for rule in rule_list.rules if not isinstance(rule.result, Cue)]
    if not all(output.encode(each) >= 0 for each in constants):
        raise ValueError("a rule gives an action that the runs never show")
