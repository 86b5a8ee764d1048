"""Choosing the columns and the adaptation for an action's numbers."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

import numpy as np

from watchlearn.induction.search.cross_validation import CrossValidator
from watchlearn.induction.search.selection import SearchResult
from watchlearn.induction.target import Target
from watchlearn.induction.trees.trees import filled
from watchlearn.learners.auto.numbers import MIN_LEAF, N_TREES, NumberHead, cases_by_name, scaled_numbers
from watchlearn.learners.auto.plan import NumberPlan
from watchlearn.learners.neighbours.parameters import ADAPTATIONS, best_adaptation, is_clearly_less
from watchlearn.programs.cue import Cue
from watchlearn.runs.arrays import Arrays

_GRADES = 5  # along one direction
_GRADES_OF_TWO = 3
_SECOND_DIRECTION = 0.2  # of the first's variance, for it to be graded too
_QUERIES = 600
_GROWN_CASES = 10_000  # over all folds
_RANKED_CASES = 2_000
_OVER_SHUFFLED = 3  # times the importance of any shuffled column, for a column to be relevant
_LEAST_IMPORTANCE = 0.005


def graded_target(cases: Arrays) -> Target:
    """Each name divided by the size of its numbers, so that the search for cues sees those too."""
    labels = cases.labels.astype(np.int64) * (_GRADES + 1) ** 2
    for code in np.unique(cases.labels):
        rows = np.flatnonzero(cases.labels == code)
        components = _principal_components(scaled_numbers(cases, rows))
        n_grades = _GRADES if len(components) == 1 else _GRADES_OF_TWO
        for place, component in enumerate(components):
            labels[rows] += _grades(component, n_grades) * (_GRADES + 1) ** place
    distinct, labels = np.unique(labels, return_inverse=True)
    return Target("grade", labels, tuple(range(len(distinct))))


def _principal_components(points: np.ndarray) -> np.ndarray:
    """Points along their first direction and, if it varies enough, their second."""
    points = points - points.mean(axis=0)
    variances, axes = np.linalg.eigh(points.T @ points)
    count = min(int((variances > _SECOND_DIRECTION * variances[-1]).sum()), 2)
    return np.round(points @ axes[:, ::-1][:, :count], 9).T


def _grades(values: np.ndarray, count: int) -> np.ndarray:
    levels = np.unique(values)
    edges = levels if len(levels) <= count else np.unique(np.quantile(values, np.arange(1, count) / count))
    return np.searchsorted(edges[edges < levels[-1]], values)


def number_plans(validator: CrossValidator, search: SearchResult, seed: int) -> list[NumberPlan]:
    """Plans from a search for the graded target, the best on held-out runs first."""
    settings = validator.settings
    trial = _HeldOutErrors(validator, seed)
    plans: list[NumberPlan] = []
    least: list[float] = []
    for result in dict.fromkeys([search.memoryless, search.observed, search.best]):
        for columns in dict.fromkeys([result.columns, trial.relevant(result.columns)]):
            errors = trial.errors(columns)
            plan = NumberPlan(columns, best_adaptation(errors))
            uses_actions = any(cue.uses_actions for cue in columns)
            share = settings.action_cues_error_share if uses_actions else settings.cues_error_share
            if not plans or is_clearly_less(errors[plan.adapt], least, share):
                others = [NumberPlan(columns, each) for each in ADAPTATIONS if each != plan.adapt]
                plans = [plan, *others, *plans[:1]]
                least = errors[plan.adapt]
            elif plan not in plans:
                plans.append(plan)
    return plans


class _HeldOutErrors:
    """Tries columns on held-out parts of a sample. A small sample gives each of its folds a turn."""

    def __init__(self, validator: CrossValidator, seed: int) -> None:
        sample = validator.sample
        rows = validator.rows
        self._signals = sample.signals
        self._seed = seed
        self._cases = sample.as_cases()
        self._folds = []
        folds = list(dict.fromkeys(sample.folds[rows].tolist()))[: max(_GROWN_CASES // len(sample), 1)]
        for held in (sample.folds == fold for fold in folds):
            cases = self._cases.with_weights(self._cases.weights * ~held)
            is_known = np.isin(cases.labels[rows], cases.labels[cases.weights > 0])
            asked = rows[held[rows] & is_known]
            if len(asked):
                self._folds.append((cases, asked[:: 1 + len(asked) * len(folds) // _QUERIES]))

    def errors(self, columns: tuple[Cue, ...]) -> dict[str, list[float]]:
        """Each way of adapting numbers, with its error at each held-out step."""
        values = self._signals.stacked(columns)
        errors: dict[str, list[float]] = {method: [] for method in ADAPTATIONS}
        for cases, asked in self._folds:
            head = NumberHead(NumberPlan(columns), cases, self._seed, values=values)
            for row, code in zip(asked, cases.labels[asked].tolist(), strict=True):
                neighbours = head.to_adapt(code, values[:, row])
                for method, own in errors.items():
                    found = head.adapter(method, code, *neighbours)
                    own.append(head.adapter.error(code, found, cases.label_parameters[row]))
        return errors

    def relevant(self, columns: Sequence[Cue]) -> tuple[Cue, ...]:
        """The columns that tell more of some name's numbers than shuffled ones do."""
        from scipy.stats import rankdata
        from sklearn.ensemble import ExtraTreesRegressor

        random = np.random.default_rng(self._seed)
        values = filled(self._signals.stacked(columns))
        is_relevant = np.zeros(len(columns), bool)
        for _, rows in cases_by_name(self._cases, _RANKED_CASES):
            ranks = rankdata(values[:, rows], "dense", axis=1)
            table = np.vstack([ranks, random.permuted(ranks, axis=1)]).T
            wanted = scaled_numbers(self._cases, rows)
            model = ExtraTreesRegressor(N_TREES, min_samples_leaf=MIN_LEAF, random_state=self._seed)
            model.fit(table, wanted[:, 0] if wanted.shape[1] == 1 else wanted)
            real, shuffled = model.feature_importances_.reshape(2, -1)
            is_relevant |= real > max(_OVER_SHUFFLED * shuffled.max(), _LEAST_IMPORTANCE)
        return tuple(compress(columns, is_relevant)) or tuple(columns)
