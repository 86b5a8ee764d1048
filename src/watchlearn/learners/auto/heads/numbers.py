"""An action's numbers: for each name, rules, a kernel, a local fit or a forest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from watchlearn.induction.kernel.inputs import coordinates
from watchlearn.induction.kernel.ridge import evenly
from watchlearn.induction.numbers.forest import LineForest
from watchlearn.induction.numbers.local import LocalFit
from watchlearn.induction.numbers.ranges import Ranges
from watchlearn.induction.trees.leaves import LeafIndex, Neighbours
from watchlearn.induction.trees.trees import filled
from watchlearn.learners.auto.heads.base import Basis, NumberHead, Regressor
from watchlearn.learners.auto.heads.kernel import KernelNumbers
from watchlearn.learners.auto.heads.rules import with_counts
from watchlearn.learners.auto.plan import (
    ForestPlan,
    KernelPlan,
    LawPlan,
    LocalPlan,
    NumberPlan,
    NumberPlans,
    cues_of,
    texts_of,
)
from watchlearn.learners.model import Learned
from watchlearn.programs.inputs import present
from watchlearn.programs.operators.logic import NEVER
from watchlearn.programs.program import Rule, RuleList
from watchlearn.programs.signals import Signals
from watchlearn.runs.arrays import Arrays

_FOREST_CASES = 20_000
_FAR = 1.0  # standard deviations from the nearest case, beyond which a step is novel
_SHOWN = 50  # cases behind a law's number
_AGAINST = 0.05  # standard deviations by which a case must differ from a rule's number, to go against it


class Numbers(NumberHead):
    """Holds a regressor for each name. A name that has no case gets no numbers.

    Attributes:
        regressors: by code, each with the places of its inputs among this head's.
    """

    def __init__(self, plans: NumberPlans, cases: Arrays, seed: int, learned: Learned | None = None) -> None:
        found = {}
        self._spreads = {}
        for code, name, rows in named_rows(cases):
            plan = plans.by_name.get(name) or ForestPlan(tuple(present(cases.schema)) or (NEVER,))
            found[code] = _regressor(plan, cases, rows, seed, learned[str(code)] if learned else None)
            self._spreads[code] = plans.spreads.get(name, [])
        self.inputs = list(dict.fromkeys(cue for each in found.values() for cue in each.inputs))
        self.tested = list(dict.fromkeys(cue for each in found.values() for cue in each.tested))
        self.regressors = {
            code: (each, np.array([self.inputs.index(cue) for cue in each.inputs], int))
            for code, each in found.items()
        }
        self._missing = np.full(len(cases.schema.actions.parameters), np.nan)

    def predict(self, codes: np.ndarray, values: np.ndarray) -> np.ndarray:
        numbers = np.tile(self._missing, (len(codes), 1))
        for code, (regressor, places) in self.regressors.items():
            if len(steps := np.flatnonzero(codes == code)):
                numbers[steps] = regressor.predict(values[np.ix_(places, steps)])
        return numbers

    def predict_one(self, code: int, values: np.ndarray) -> np.ndarray:
        if code not in self.regressors:
            return self._missing
        regressor, places = self.regressors[code]
        return regressor.predict_one(values[places])

    def drawn(self, code: int, values: np.ndarray, random: np.random.Generator) -> np.ndarray:
        if code not in self.regressors:
            return self._missing
        regressor, places = self.regressors[code]
        return regressor.drawn(values[places], random)

    def basis(self, code: int, values: np.ndarray) -> Basis:
        regressor, places = self.regressors[code]
        return regressor.basis(values[places])

    def spread(self, code: int) -> Sequence[float]:
        return self._spreads.get(code, ())

    def rules(self) -> list[RuleList]:
        (only, _), *others = self.regressors.values()
        return [] if others else only.rules()

    def rules_at(self, values: np.ndarray) -> list[Rule]:
        (only, places), *others = self.regressors.values()
        return [] if others else only.rules_at(values[places])

    def learned(self) -> Learned:
        return {str(code): each.learned() for code, (each, _) in self.regressors.items()}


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
        return Basis(_by_distance(self._rows[places[nearest]], apart[nearest]))

    @property
    def errors(self) -> int:
        """The number of cases that go against some rule."""
        return int(np.count_nonzero(self._is_against().any(axis=0)))

    def rules(self) -> list[RuleList]:
        return list(map(with_counts, self.laws, self._recorded[::2].astype(int), self._is_against()))

    def rules_at(self, values: np.ndarray) -> list[Rule]:
        return [each.rules[int(place)] for each, place in zip(self.laws, values[::2], strict=True)]

    def learned(self) -> Learned:
        return {}

    def _is_against(self) -> np.ndarray:
        """Flags of (parameters, cases)."""
        wanted = self._cases.label_parameters[self._rows]
        deviations = Ranges.of(wanted, self._cases.schema.actions.kinds).deviation
        return (np.abs(self.predict(self._recorded) - wanted) > _AGAINST * deviations).T

    @cached_property
    def _recorded(self) -> np.ndarray:
        return Signals.of(self._cases).stacked(self.inputs).take(self._rows, axis=1)


class ForestNumbers(Regressor):
    """Numbers in standard units by the median of some trees, held within the expert's ranges."""

    def __init__(
        self, plan: ForestPlan, cases: Arrays, rows: np.ndarray, seed: int, learned: Learned | None
    ) -> None:
        self.ranges = Ranges.of(cases.label_parameters[rows], cases.schema.actions.kinds)
        self.inputs = plan.columns
        self._cases = cases
        self._rows = evenly(rows, _FOREST_CASES)
        if learned is None:
            nominal = list(map(Signals.of(cases).meanings.is_nominal, plan.columns))
            targets = self.ranges.standard(cases.label_parameters[self._rows])
            self.forest = LineForest.grown(self._recorded(), nominal, targets, seed)
        else:
            self.forest = LineForest.restored(learned, len(plan.columns), len(self.ranges.low))
        self.tested = [plan.columns[place] for place in sorted(self.forest.trees.used())]

    def predict(self, values: np.ndarray) -> np.ndarray:
        return self.ranges.numbers(self.forest.scores(values))

    def drawn(self, values: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return self.ranges.numbers(random.choice(self.forest.answers(values[:, None])[:, 0]))

    def basis(self, values: np.ndarray) -> Basis:
        return Basis(self._index.neighbours(filled(values)[:, None]))

    def learned(self) -> Learned:
        return self.forest.saved()

    def _recorded(self) -> np.ndarray:
        return Signals.of(self._cases).stacked(self.inputs).take(self._rows, axis=1)

    @cached_property
    def _index(self) -> LeafIndex:
        return LeafIndex(
            self.forest.trees, filled(self._recorded()), self._rows, self._cases.weights[self._rows]
        )


class LocalNumbers(Regressor):
    """Numbers in standard units by a linear fit to the nearest cases, held within the expert's ranges."""

    def __init__(self, plan: LocalPlan, cases: Arrays, rows: np.ndarray, learned: Learned | None) -> None:
        signals = Signals.of(cases)
        self.ranges = Ranges.of(cases.label_parameters[rows], cases.schema.actions.kinds)
        self.inputs = cues_of(learned["inputs"]) if learned else coordinates(plan.columns, signals)
        self.tested = plan.columns
        self._rows = rows
        values = signals.stacked(self.inputs).take(rows, axis=1)
        self._fit = LocalFit(values, self.ranges.standard(cases.label_parameters[rows]), cases.weights[rows])

    def predict(self, values: np.ndarray) -> np.ndarray:
        return self.ranges.numbers(self._fit.scores(values))

    def basis(self, values: np.ndarray) -> Basis:
        (apart,), (near,) = self._fit.nearest(values[:, None])
        return Basis(_by_distance(self._rows[near], apart), is_novel=bool(apart[0] > _FAR))

    def learned(self) -> Learned:
        return {"inputs": texts_of(self.inputs)}


def named_rows(cases: Arrays) -> Iterator[tuple[int, str, np.ndarray]]:
    """Each name that has cases: its code, its key in `NumberPlans`, and those cases."""
    for code in np.unique(cases.labels[cases.weights > 0]).tolist():
        rows = np.flatnonzero((cases.labels == code) & (cases.weights > 0))
        yield code, repr(cases.schema.actions.keys[code]), rows


def for_numbers(cases: Arrays) -> Arrays:
    """The cases as numbers are learned from them. Beside several named outputs, all have one label."""
    return (
        replace(cases, labels=np.zeros_like(cases.labels)) if len(cases.schema.actions.outputs) > 1 else cases
    )


def _by_distance(cases: np.ndarray, apart: np.ndarray) -> Neighbours:
    similarities = 1 / (1 + apart)
    return Neighbours(cases, similarities, similarities / similarities.sum())


def _regressor(
    plan: NumberPlan, cases: Arrays, rows: np.ndarray, seed: int, learned: Learned | None
) -> Regressor:
    if isinstance(plan, LawPlan):
        return LawNumbers(plan, cases, rows)
    if isinstance(plan, KernelPlan):
        return KernelNumbers(plan, cases, rows, learned)
    if isinstance(plan, LocalPlan):
        return LocalNumbers(plan, cases, rows, learned)
    return ForestNumbers(plan, cases, rows, seed, learned)
