"""`auto`'s parameters: trees for each name, whose leaves hold the neighbours that they are adapted from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

import numpy as np

from watchlearn.induction.search.judge import Judge
from watchlearn.induction.search.sample import Sample
from watchlearn.induction.search.search import Search
from watchlearn.induction.trees.forests import forest
from watchlearn.induction.trees.trees import Trees, filled
from watchlearn.learners.auto.leaves import Members
from watchlearn.learners.neighbours.parameters import ADAPTATIONS, Adapter, best_adaptation, is_clearly_less
from watchlearn.programs.circuit import Program
from watchlearn.programs.cue import Cue
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.schema import PERIODS

_TREES, _LEAST = 12, 3
_MAX_CASES = 20_000  # for each name
_PER_LEAF = 16
_GRADES = 5
_MAX_GIVEN = 4
_QUERIES, _GROWN_CASES, _RANKED_CASES = 600, 10_000, 2_000
_OVER_SHUFFLED, _LEAST_IMPORTANCE = 3, 0.005
# What share of the error may be left for other columns to win. A smooth controller's last output predicts its
# next one well on logs, and yet a clone that leans on it drifts; so cues on actions must do far better.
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
        self.members = {
            code: Members(trees, filled(values.take(kept, axis=1)), kept, cases.weights[kept])
            for code, (trees, kept) in grown.items()
        }
        self.adapter = Adapter(cases, lambda: values[self._ordered])

    @classmethod
    def grow(cls, cases: Arrays, values: np.ndarray, nominal: Sequence[bool], seed: int) -> Regression:
        grown = {}
        for code, kept in _by_name(cases, _MAX_CASES):
            known = filled(values.take(kept, axis=1))
            grown[code] = forest(known, nominal, targets(cases, kept), _TREES, _LEAST, seed), kept
        return cls(cases, values, nominal, grown)

    def __call__(self, method: str, code: int, query: np.ndarray) -> np.ndarray:
        return self.adapter(method, code, *self.neighbours(code, query))

    def neighbours(self, code: int, query: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What the adapter takes: cases, the nearest first; their weights; and the query's numbers."""
        cases, _, votes = self.members[code].sharing(filled(query)[:, None], _PER_LEAF)
        order = np.argsort(-votes, kind="stable")
        return cases[order], votes[order], query[self._ordered]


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
    """Columns and adaptations as fields of a plan, the best on held-out runs first.

    The name's cues are `known`.
    """
    judge = Judge(sample, random)
    given = [cue for cue in known if cue.remembers and not cue.uses_actions][:_MAX_GIVEN]
    findings = Search(judge, budget, random).run(given)
    trial = _Trial(sample, judge.rows, seed)
    choices: list[dict[str, Any]] = []
    least: list[float] = []
    for verdict in dict.fromkeys([findings.memoryless, findings.observed, findings.best]):
        for columns in dict.fromkeys([verdict.columns, trial.relevant(verdict.columns)]):
            errors = trial.errors(columns)
            method = best_adaptation(errors)
            chosen = {"parameter_columns": columns, "adapt": method}
            share = _WITH_ACTIONS if any(cue.uses_actions for cue in columns) else _WITH_CUES
            if not choices or is_clearly_less(errors[method], least, share):
                others = [chosen | {"adapt": each} for each in ADAPTATIONS if each != method]
                choices, least = [chosen, *others, *choices[:1]], errors[method]
            elif chosen not in choices:
                choices.append(chosen)
    return choices


class _Trial:
    """Tries columns on held-out parts of a sample. A small sample gives each of its folds a turn."""

    def __init__(self, sample: Sample, rows: np.ndarray, seed: int) -> None:
        self._cases, self._seed = sample.cases.part(sample.steps, sample.starts), seed
        folds = list(dict.fromkeys(sample.folds[rows].tolist()))[: max(_GROWN_CASES // len(sample), 1)]
        self._folds = []
        for held in (sample.folds == fold for fold in folds):
            cases = self._cases.with_weights(self._cases.weights * ~held)
            asked = rows[held[rows] & np.isin(cases.labels[rows], cases.labels[cases.weights > 0])]
            if len(asked):
                self._folds.append((cases, asked[:: 1 + len(asked) * len(folds) // _QUERIES]))

    def errors(self, columns: Sequence[Cue]) -> dict[str, list[float]]:
        program = Program(columns, self._cases.schema)
        values = program.columns(self._cases)
        errors: dict[str, list[float]] = {method: [] for method in ADAPTATIONS}
        for cases, asked in self._folds:
            regression = Regression.grow(cases, values, program.nominal, self._seed)
            for row, code in zip(asked, cases.labels[asked].tolist(), strict=True):
                neighbours = regression.neighbours(code, values[:, row])
                for method, each in errors.items():
                    found = regression.adapter(method, code, *neighbours)
                    each.append(regression.adapter.error(code, found, cases.label_parameters[row]))
        return errors

    def relevant(self, columns: tuple[Cue, ...]) -> tuple[Cue, ...]:
        """The columns that tell more of some name's parameters than shuffled ones do."""
        from scipy.stats import rankdata
        from sklearn.ensemble import ExtraTreesRegressor

        cases, random = self._cases, np.random.default_rng(self._seed)
        values, kept = filled(Program(columns, cases.schema).columns(cases)), np.zeros(len(columns), bool)
        for _, rows in _by_name(cases, _RANKED_CASES):
            ranks = rankdata(values[:, rows], "dense", axis=1)
            table = np.vstack([ranks, random.permuted(ranks, axis=1)]).T
            model = ExtraTreesRegressor(_TREES, min_samples_leaf=_LEAST, random_state=self._seed)
            wanted = targets(cases, rows)
            model.fit(table, wanted[:, 0] if wanted.shape[1] == 1 else wanted)
            real, shuffled = model.feature_importances_.reshape(2, -1)
            kept |= real > max(_OVER_SHUFFLED * shuffled.max(), _LEAST_IMPORTANCE)
        return tuple(compress(columns, kept)) or columns


def _by_name(cases: Arrays, most: int) -> Iterator[tuple[int, np.ndarray]]:
    """Each name's code, with up to `most` of its cases, evenly spread."""
    for code in np.unique(cases.labels[cases.weights > 0]).tolist():
        named = np.flatnonzero((cases.labels == code) & (cases.weights > 0))
        yield code, named[:: 1 + len(named) // most]
