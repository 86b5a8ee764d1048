"""An action's numbers: a regression forest for each name, whose leaves hold the cases to adapt them from."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from watchlearn.induction.trees.leaves import LeafIndex, Neighbours
from watchlearn.induction.trees.regression import regression_forest
from watchlearn.induction.trees.trees import Trees, filled
from watchlearn.learners.auto.plan import NumberPlan
from watchlearn.learners.model import Learned
from watchlearn.learners.neighbours.parameters import Adapter
from watchlearn.programs.circuit import Circuit
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.schema import PERIODS

N_TREES = 12
MIN_LEAF = 3
_MOST_CASES = 20_000  # for each name
_PER_LEAF = 16  # neighbours


class NumberHead:
    """Decides the numbers that go with a name.

    Attributes:
        inputs: the cues whose values its methods take, in this order.
        tested: those of them that its trees test.
    """

    def __init__(
        self,
        plan: NumberPlan,
        cases: Arrays,
        seed: int,
        learned: Learned | None = None,
        values: np.ndarray | None = None,
    ) -> None:
        """`values` are those of the plan's columns at the cases, if they are at hand."""
        circuit = Circuit(plan.columns, cases.schema)
        values = circuit.columns(cases) if values is None else values
        self._adapt = plan.adapt
        self._forests = (
            _restored(learned, cases, len(values)) if learned else _grown(cases, values, circuit, seed)
        )
        self._indexes = {
            code: LeafIndex(trees, filled(values.take(kept, axis=1)), kept, cases.weights[kept])
            for code, (trees, kept) in self._forests.items()
        }
        self._ordered = np.flatnonzero(~np.array(circuit.nominal, bool))
        self.adapter = Adapter(cases, lambda: _usable(values[self._ordered]))
        self.inputs = plan.columns
        used = {place for trees, _ in self._forests.values() for place in trees.used()}
        self.tested = [plan.columns[place] for place in sorted(used)]

    def predict(self, code: int, values: np.ndarray) -> np.ndarray:
        """The numbers for a name at one step."""
        return self.adapter(self._adapt, code, *self.to_adapt(code, values))

    def to_adapt(self, code: int, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What the adapter takes: cases, the nearest first; their weights; and the query's quantities."""
        cases, _, votes = self._indexes[code].neighbours(filled(values)[:, None], _PER_LEAF)
        order = np.argsort(-votes, kind="stable")
        return cases[order], votes[order], _usable(values[self._ordered])

    def neighbours(self, code: int, values: np.ndarray) -> Neighbours:
        return self._indexes[code].neighbours(filled(values)[:, None])

    def learned(self) -> Learned:
        forests = self._forests.items()
        return {
            "forests": [{"name": code, "trees": t._asdict(), "cases": kept} for code, (t, kept) in forests]
        }


def scaled_numbers(cases: Arrays, rows: np.ndarray) -> np.ndarray:
    """Some cases' numbers on one scale, as (rows, columns), with an angle as a point on the circle."""
    columns = []
    for column, kind in zip(cases.label_parameters[rows].T, cases.schema.actions.kinds, strict=True):
        column = np.nan_to_num(column, posinf=0, neginf=0)
        if kind in PERIODS:
            turn = column * 2 * np.pi / PERIODS[kind]
            point = np.array([np.sin(turn), np.cos(turn)])
            columns += list(point / (point.std(axis=1).max() or 1))
        else:
            columns.append(column / (column.std() or 1))
    return np.array(columns).T


def cases_by_name(cases: Arrays, most: int) -> Iterator[tuple[int, np.ndarray]]:
    """Each name's code, with up to `most` of its cases, evenly spread."""
    for code in np.unique(cases.labels[cases.weights > 0]).tolist():
        named = np.flatnonzero((cases.labels == code) & (cases.weights > 0))
        yield code, named[:: 1 + len(named) // most]


def _grown(
    cases: Arrays, values: np.ndarray, circuit: Circuit, seed: int
) -> dict[int, tuple[Trees, np.ndarray]]:
    """Each name's forest, and the cases in it."""
    forests = {}
    for code, kept in cases_by_name(cases, _MOST_CASES):
        known = filled(values.take(kept, axis=1))
        trees = regression_forest(
            known, circuit.nominal, scaled_numbers(cases, kept), N_TREES, MIN_LEAF, seed
        )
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
