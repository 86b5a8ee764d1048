"""An action's numbers as clone files of format 1 have them: adapted from the cases in a forest's leaves."""

from __future__ import annotations

import numpy as np

from watchlearn.learners.auto.heads.base import Basis, NumberHead
from watchlearn.learners.auto.plan import AdaptedPlan
from watchlearn.learners.model import Learned
from watchlearn.learners.neighbours.parameters import Adapter
from watchlearn.models.kernel.ridge import evenly
from watchlearn.models.numbers.ranges import Ranges
from watchlearn.models.trees.leaves import LeafIndex
from watchlearn.models.trees.regression import regression_forest
from watchlearn.models.trees.trees import Trees, filled
from watchlearn.programs.circuit import Circuit
from watchlearn.runs.arrays import Arrays

_TREES = 12
_MIN_LEAF = 3
_MOST_CASES = 20_000  # for each name
_PER_LEAF = 16  # neighbours


class AdaptedNumbers(NumberHead):
    """Holds a regression forest for each name."""

    def __init__(self, plan: AdaptedPlan, cases: Arrays, seed: int, learned: Learned | None = None) -> None:
        circuit = Circuit(plan.columns, cases.schema)
        values = circuit.columns(cases)
        self._adapt = plan.adapt
        self._forests = (
            _restored(learned, cases, len(values)) if learned else _grown(cases, values, circuit, seed)
        )
        self._indexes = {
            code: LeafIndex(trees, filled(values.take(kept, axis=1)), kept, cases.weights[kept])
            for code, (trees, kept) in self._forests.items()
        }
        self._ordered = np.flatnonzero(~np.array(circuit.nominal, bool))
        self._adapter = Adapter(cases, lambda: _usable(values[self._ordered]))
        self.inputs = plan.columns
        used = {place for trees, _ in self._forests.values() for place in trees.used()}
        self.tested = [plan.columns[place] for place in sorted(used)]

    def predict_one(self, code: int, values: np.ndarray) -> np.ndarray:
        cases, _, votes = self._indexes[code].neighbours(filled(values)[:, None], _PER_LEAF)
        order = np.argsort(-votes, kind="stable")
        return self._adapter(self._adapt, code, cases[order], votes[order], _usable(values[self._ordered]))

    def predict(self, codes: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.array([self.predict_one(*each) for each in zip(codes.tolist(), values.T, strict=True)])

    def basis(self, code: int, values: np.ndarray) -> Basis:
        return Basis(self._indexes[code].neighbours(filled(values)[:, None]))

    def learned(self) -> Learned:
        forests = self._forests.items()
        return {
            "forests": [{"name": code, "trees": t._asdict(), "cases": kept} for code, (t, kept) in forests]
        }


def _grown(
    cases: Arrays, values: np.ndarray, circuit: Circuit, seed: int
) -> dict[int, tuple[Trees, np.ndarray]]:
    """Each name's forest, and the cases in it."""
    forests = {}
    for code in np.unique(cases.labels[cases.weights > 0]).tolist():
        kept = evenly(np.flatnonzero((cases.labels == code) & (cases.weights > 0)), _MOST_CASES)
        numbers = cases.label_parameters[kept]
        targets = Ranges.of(numbers, cases.schema.actions.kinds).standard(numbers)
        known = filled(values.take(kept, axis=1))
        trees = regression_forest(known, circuit.nominal, targets, _TREES, _MIN_LEAF, seed)
        forests[code] = trees, kept
    return forests


def _restored(learned: Learned, cases: Arrays, n_columns: int) -> dict[int, tuple[Trees, np.ndarray]]:
    forests = {each["name"]: (Trees(**each["trees"]), each["cases"]) for each in learned["forests"]}
    for trees, _ in forests.values():
        trees.check(n_columns)
    names = set(cases.labels[cases.weights > 0].tolist())
    if not names <= forests.keys() or any(kept.ndim != 1 for _, kept in forests.values()):
        raise ValueError("its trees for the numbers do not fit its actions")
    return forests


def _usable(values: np.ndarray) -> np.ndarray:
    """Values for a linear fit, in which an infinite one says nothing about a slope."""
    return np.where(np.isfinite(values), values, np.nan)
