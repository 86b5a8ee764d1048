"""Numbers by rules."""

from functools import cached_property

import numpy as np

from watchlearn.learners.auto.heads.base import Basis, Regressor, by_distance
from watchlearn.learners.auto.plan import LawPlan
from watchlearn.learners.model import Learned
from watchlearn.models.numbers.ranges import Ranges
from watchlearn.programs.coverage import Coverage
from watchlearn.programs.program import Rule
from watchlearn.programs.signals import Signals
from watchlearn.runs.arrays import Arrays

_SHOWN = 50  # cases behind a law's number
_AGAINST = 0.05  # standard deviations by which a case must differ from a rule's number, to go against it


class LawNumbers(Regressor):
    """Runs rules for each number. Its inputs are, for each in turn, the place of its rule and its value."""

    def __init__(self, plan: LawPlan, cases: Arrays, rows: np.ndarray) -> None:
        if [each.output for each in plan.laws] != list(cases.schema.actions.parameters):
            raise ValueError("its rules for the numbers do not fit its actions")
        self.laws = plan.laws
        self.inputs = [cue for each in plan.laws for cue in each.as_numbers()]
        self.tested = plan.columns
        self._cases = cases
        self._rows = rows

    def predict(self, values: np.ndarray) -> np.ndarray:
        return values[1::2].T

    def basis(self, values: np.ndarray) -> Basis:
        """The cases of the same rules, and of those the ones to which the rules give the nearest numbers."""
        places = np.flatnonzero((values[::2] == self._recorded[::2].T).all(axis=1))
        given = np.nan_to_num(self._recorded[1::2, places].T)
        spread = given.std(axis=0) if len(places) else 1.0
        apart = (np.abs(given - np.nan_to_num(values[1::2])) / np.where(spread, spread, 1)).sum(axis=1)
        nearest = np.argsort(apart, kind="stable")[: max(_SHOWN, np.count_nonzero(apart == 0))]
        return Basis(by_distance(self._rows[places[nearest]], apart[nearest]))

    @property
    def errors(self) -> int:
        """The number of cases that go against some rule."""
        return int(np.count_nonzero(self._is_against().any(axis=0)))

    def coverage(self) -> list[Coverage]:
        by_law = zip(
            self.laws, self._recorded[::2].astype(int), self._is_against(), self._errors().T, strict=True
        )
        return [Coverage(rules, self._rows, *arrays) for rules, *arrays in by_law]

    def rules_at(self, values: np.ndarray) -> list[Rule]:
        return [each.rules[int(place)] for each, place in zip(self.laws, values[::2], strict=True)]

    def learned(self) -> Learned:
        return {}

    def _is_against(self) -> np.ndarray:
        """Flags of (parameters, cases)."""
        wanted = self._cases.label_parameters[self._rows]
        deviations = Ranges.of(wanted, self._cases.schema.actions.kinds).deviation
        return (self._errors() > _AGAINST * deviations).T

    def _errors(self) -> np.ndarray:
        return np.abs(self.predict(self._recorded) - self._cases.label_parameters[self._rows])

    @cached_property
    def _recorded(self) -> np.ndarray:
        return Signals.of(self._cases).stacked(self.inputs).take(self._rows, axis=1)
