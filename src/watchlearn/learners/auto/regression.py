"""`auto`'s parameters: trees for each name, whose leaves hold the neighbours that they are adapted from."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from watchlearn.learners.auto.leaves import Members
from watchlearn.learners.parameters import ADAPTATIONS, Adapter, simplest_that_is_best
from watchlearn.memory.circuit import Program
from watchlearn.memory.cue import Cue
from watchlearn.memory.forests import forest
from watchlearn.memory.judge import Judge
from watchlearn.memory.sample import Sample
from watchlearn.memory.search import Search
from watchlearn.memory.trees import Trees, filled
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.schema import PERIODS

_TREES, _LEAST = 12, 3
_MAX_CASES = 20_000  # for each name
_PER_LEAF = 16
_GRADES = 5
_QUERIES = 240
# What share of the error may be left for cues to be kept. A smooth controller's last output predicts its next
# one well on logs, and yet a clone that leans on it drifts; so cues on actions must do far better.
_WITH_CUES, _WITH_ACTIONS = 0.75, 0.4


class Regression:
    def __init__(
        self,
        cases: Arrays,
        values: np.ndarray,
        nominal: Sequence[bool],
        grown: dict[int, tuple[Trees, np.ndarray]],
    ) -> None:
        """`values` is (columns, cases), not filled; `grown` has each name's trees and the cases in them."""
        self.grown, self._ordered = grown, np.flatnonzero(~np.array(nominal, bool))
        self._members = {
            code: Members(trees, filled(values.take(kept, axis=1)), kept, cases.weights[kept])
            for code, (trees, kept) in grown.items()
        }
        self.adapter = Adapter(cases, lambda: values[self._ordered])

    @classmethod
    def grow(cls, cases: Arrays, values: np.ndarray, nominal: Sequence[bool], seed: int) -> Regression:
        grown = {}
        for code in np.unique(cases.labels[cases.weights > 0]).tolist():
            named = np.flatnonzero((cases.labels == code) & (cases.weights > 0))
            kept = named[:: 1 + len(named) // _MAX_CASES]
            known = filled(values.take(kept, axis=1))
            grown[code] = forest(known, nominal, targets(cases, kept), _TREES, _LEAST, seed), kept
        return cls(cases, values, nominal, grown)

    def __call__(self, method: str, code: int, query: np.ndarray) -> np.ndarray:
        cases, _, votes = self._members[code].sharing(filled(query)[:, None], _PER_LEAF)
        order = np.argsort(-votes, kind="stable")
        return self.adapter(method, code, cases[order], votes[order], query[self._ordered])


def targets(cases: Arrays, rows: np.ndarray) -> np.ndarray:
    """The rows' parameters on one scale, with an angle as a point on the circle."""
    columns = []
    for column, kind in zip(cases.label_parameters[rows].T, cases.schema.actions.kinds, strict=True):
        column = np.nan_to_num(column, posinf=0, neginf=0)
        if kind in PERIODS:
            turn = column * 2 * np.pi / PERIODS[kind]
            parts = np.array([np.sin(turn), np.cos(turn)])
            columns += list(parts / (parts.std(axis=1).max() or 1))
        else:
            columns.append(column / (column.std() or 1))
    return np.array(columns).T


def graded_labels(cases: Arrays) -> np.ndarray:
    """Each name divided by the size of its parameters, so that the search for cues sees them too."""
    labels = cases.labels.astype(np.int64) * (_GRADES + 1) ** 2
    for code in np.unique(cases.labels):
        rows = np.flatnonzero(cases.labels == code)
        points = targets(cases, rows)
        points -= points.mean(axis=0)
        sizes, axes = np.linalg.eigh(points.T @ points)
        axes = axes[:, ::-1][:, : min(int((sizes > 0.2 * sizes[-1]).sum()), 2)]
        for place, along in enumerate(np.round(points @ axes, 9).T):
            grades = _GRADES if axes.shape[1] == 1 else 3
            levels = np.unique(along)
            edges = (
                levels[:-1]
                if len(levels) <= grades
                else np.unique(np.quantile(along, np.arange(1, grades) / grades))
            )
            labels[rows] += np.searchsorted(edges[edges < levels[-1]], along) * (_GRADES + 1) ** place
    return np.unique(labels, return_inverse=True)[1]


def choose(
    sample: Sample, known: Sequence[Cue], budget: float, random: np.random.Generator, seed: int
) -> list[dict[str, Any]]:
    """Columns and adaptations as fields of a plan, the best on held-out runs first. The name's cues are `known`."""
    judge = Judge(sample, random)
    findings = Search(judge, budget, random).run(
        [cue for cue in known if cue.remembers and not cue.uses_actions][:4]
    )
    cases = sample.cases.part(sample.steps, sample.starts)
    held = sample.folds == sample.folds[judge.rows[0]]
    cases = cases.with_weights(cases.weights * ~held)
    rows = judge.rows[held[judge.rows] & np.isin(cases.labels[judge.rows], cases.labels[cases.weights > 0])]
    rows = rows[:: 1 + len(rows) // _QUERIES]
    choices: list[dict[str, Any]] = []
    least = np.inf
    for verdict in (
        dict.fromkeys([findings.memoryless, findings.observed, findings.best]) if len(rows) else ()
    ):
        program = Program(verdict.columns, cases.schema)
        values = program.columns(cases)
        regression = Regression.grow(cases, values, program.nominal, seed)
        errors = {
            method: [
                regression.adapter.error(
                    code, regression(method, code, values[:, row]), cases.label_parameters[row]
                )
                for row, code in zip(rows, cases.labels[rows].tolist(), strict=True)
            ]
            for method in ADAPTATIONS
        }
        method = simplest_that_is_best(errors)
        choices += [
            {"parameter_columns": verdict.columns, "adapt": each} for each in ADAPTATIONS if each != method
        ]
        chosen = {"parameter_columns": verdict.columns, "adapt": method}
        if sum(errors[method]) < least * (
            _WITH_ACTIONS if any(c.uses_actions for c in verdict.cues) else _WITH_CUES
        ):
            choices, least = [chosen, *choices], sum(errors[method])
    return choices or [{"parameter_columns": findings.memoryless.columns}]
