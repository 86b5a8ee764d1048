"""An action's numbers: for each name, rules, a kernel, a local fit or a forest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from watchlearn.learners.auto.heads.base import Basis, NumberHead, Regressor, alike, by_distance
from watchlearn.learners.auto.heads.given import GivenNumbers
from watchlearn.learners.auto.heads.kernel import KernelNumbers
from watchlearn.learners.auto.heads.laws import LawNumbers
from watchlearn.learners.auto.plan import (
    ForestPlan,
    GivenPlan,
    KernelPlan,
    LawPlan,
    LocalPlan,
    NumberPlan,
    NumberPlans,
    cues_of,
    texts_of,
)
from watchlearn.learners.model import Learned
from watchlearn.models.kernel.inputs import coordinates
from watchlearn.models.kernel.ridge import evenly
from watchlearn.models.numbers.forest import LineForest
from watchlearn.models.numbers.local import LocalFit
from watchlearn.models.numbers.ranges import Ranges
from watchlearn.models.trees.leaves import LeafIndex
from watchlearn.models.trees.trees import filled
from watchlearn.programs.coverage import Coverage
from watchlearn.programs.inputs import present
from watchlearn.programs.operators.logic import NEVER
from watchlearn.programs.program import Rule
from watchlearn.programs.signals import Signals
from watchlearn.runs.arrays import Arrays

_FOREST_CASES = 20_000
_FAR = 1.0  # standard deviations from the nearest case, beyond which a step is novel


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
        self._names = cases.schema.actions.names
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
        if code not in self.regressors:
            return Basis(alike(np.empty(0, np.int64)))
        regressor, places = self.regressors[code]
        return regressor.basis(values[places])

    def spread(self, code: int) -> Sequence[float]:
        return self._spreads.get(code, ())

    def coverage(self) -> list[Coverage]:
        by_code = {code: each.coverage() for code, (each, _) in self.regressors.items()}
        if not all(by_code.values()):
            return []
        names = {code: self._names[code] if len(by_code) > 1 else None for code in by_code}
        return [
            each._replace(rules=replace(each.rules, of=names[code]))
            for code, own in by_code.items()
            for each in own
        ]

    def rules_at(self, values: np.ndarray) -> list[Rule]:
        (only, places), *others = self.regressors.values()
        return [] if others else only.rules_at(values[places])

    def learned(self) -> Learned:
        return {str(code): each.learned() for code, (each, _) in self.regressors.items()}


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
        self.fit = LocalFit(values, self.ranges.standard(cases.label_parameters[rows]), cases.weights[rows])

    def predict(self, values: np.ndarray) -> np.ndarray:
        return self.ranges.numbers(self.fit.scores(values))

    def basis(self, values: np.ndarray) -> Basis:
        (apart,), (near,) = self.fit.nearest(values[:, None])
        return Basis(by_distance(self._rows[near], apart), is_novel=bool(apart[0] > _FAR))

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


def _regressor(
    plan: NumberPlan, cases: Arrays, rows: np.ndarray, seed: int, learned: Learned | None
) -> Regressor:
    if isinstance(plan, GivenPlan):
        return GivenNumbers(plan, cases, rows, lambda own: _regressor(plan.rest, cases, own, seed, learned))
    if isinstance(plan, LawPlan):
        return LawNumbers(plan, cases, rows)
    if isinstance(plan, KernelPlan):
        return KernelNumbers(plan, cases, rows, learned)
    if isinstance(plan, LocalPlan):
        return LocalNumbers(plan, cases, rows, learned)
    return ForestNumbers(plan, cases, rows, seed, learned)
