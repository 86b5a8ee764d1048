"""The two learners that any other must beat."""

from dataclasses import dataclass

import numpy as np

from watchlearn.learners.decisions import Decision, Joint
from watchlearn.learners.model import Model, Recipe, Runner, State
from watchlearn.runs.arrays import Arrays, Moment


@dataclass(frozen=True)
class Majority(Recipe):
    """Always the most common action."""

    def learn(self, cases: Arrays) -> Model:
        return _Baseline(cases, repeats=False)


@dataclass(frozen=True)
class Repeat(Recipe):
    """The action of the step before; the most common one at a run's start, or after one that is unknown.

    Its probability is the share of the training steps that repeated the action before.
    """

    def learn(self, cases: Arrays) -> Model:
        return _Baseline(cases, repeats=True)


def typical_parameters(cases: Arrays) -> np.ndarray:
    """For each name, the median of each parameter that it has."""
    typical = np.full((len(cases.schema.actions.keys), cases.label_parameters.shape[1]), np.nan)
    for place, column in enumerate(cases.label_parameters.T):
        known = (cases.weights > 0) & ~np.isnan(column)
        for code in np.unique(cases.labels[known]):
            typical[code, place] = np.quantile(column[known & (cases.labels == code)], 0.5, method="lower")
    return typical


class _Baseline(Model):
    def __init__(self, cases: Arrays, repeats: bool) -> None:
        actions = cases.schema.actions
        totals = np.bincount(cases.labels, cases.weights, len(actions.keys))
        self.majority = Joint(actions, int(totals.argmax()), totals / totals.sum())
        self.typical = typical_parameters(cases)
        self.repeats = repeats
        self.staying = (cases.weights @ (cases.labels == cases.previous) + 1) / (cases.weights.sum() + 2)
        self.reach = 1 if repeats else 0

    def start(self, state: State | None = None) -> Runner:
        runner = _BaselineRunner(self)
        if state:
            runner.observe(state.moments[-1])
        return runner


class _BaselineRunner(Runner):
    def __init__(self, model: _Baseline) -> None:
        self._model = model
        self._repeated: Moment | None = None  # the latest step, if the action before it is to be repeated

    def observe(self, moment: Moment) -> None:
        self._repeated = moment if self._model.repeats and moment.previous >= 0 else None

    def decide(self) -> Decision:
        majority = self._model.majority
        if self._repeated is None:
            return majority
        others = majority.probabilities * (np.arange(len(majority.probabilities)) != self._repeated.previous)
        probabilities = (1 - self._model.staying) * others / (others.sum() or 1)
        probabilities[self._repeated.previous] = 1 - probabilities.sum()
        return Joint(majority.actions, self._repeated.previous, probabilities)

    def parameters(self, decision: Decision) -> np.ndarray:
        if self._repeated is None:
            return self._model.typical[decision.code]
        return self._repeated.previous_parameters
