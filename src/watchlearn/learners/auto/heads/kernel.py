"""Names and numbers by kernel ridge regression over the cases."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from watchlearn.induction.target import Target
from watchlearn.learners.auto.heads.base import Basis, Head, Regressor
from watchlearn.learners.auto.plan import KernelPlan, cues_of, texts_of
from watchlearn.learners.decisions import Prediction
from watchlearn.learners.model import Learned
from watchlearn.models.kernel.fitting import MOST_CASES, KernelFit
from watchlearn.models.kernel.inputs import coordinates
from watchlearn.models.kernel.multimodal import NEIGHBOURS, within_cluster
from watchlearn.models.kernel.ridge import distances, evenly, matern
from watchlearn.models.kernel.table import KernelTable
from watchlearn.models.kernel.tuning import THOROUGH
from watchlearn.models.numbers.ranges import Ranges
from watchlearn.models.trees.leaves import Neighbours
from watchlearn.programs.signals import Signals
from watchlearn.runs.arrays import Arrays
from watchlearn.validation.calibration import Calibration
from watchlearn.validation.copies import find_copies
from watchlearn.validation.splits import step_folds

_FOLDS = 4
_SHOWN = 50  # cases that weigh most
_AS_NEAR = 4.0  # times the distance to the nearest case
_FAR = 1.5  # times the distance to the nearest case that few held-out cases exceed


class FittedKernel:
    """A kernel's table, and what explains its answers.

    Attributes:
        centres: the cases that are its centres.
    """

    def __init__(self, saved: Learned, n_scores: int, n_cases: int) -> None:
        self.saved = saved
        self.inputs = cues_of(saved["inputs"])
        self.table = KernelTable.restored(saved["table"], len(self.inputs), n_scores)
        self.centres = saved["centres"]
        if (
            self.centres.shape != self.table.centres.shape[1:]
            or not np.isin(self.centres, range(n_cases)).all()
        ):
            raise ValueError("its kernel does not fit its runs")
        if saved["importances"].shape != (len(self.inputs),):
            raise ValueError("its kernel does not fit its features")

    def basis(self, values: np.ndarray) -> Basis:
        """An answer is a weighted sum of the centres' own. These are the centres that weigh most."""
        apart = self.table.distances(values)
        similarities = matern(apart)
        weights = self._inverse @ similarities
        heaviest = np.argsort(-weights, kind="stable")[:_SHOWN]
        heaviest = np.union1d(heaviest[weights[heaviest] > 0], [apart.argmin()])
        votes = np.maximum(weights[heaviest], 1e-12)
        neighbours = Neighbours(self.centres[heaviest], similarities[heaviest], votes)
        is_novel = bool(apart.min() > _FAR * self.saved["radius"] + 1e-9)
        return Basis(
            neighbours, is_novel, list(zip(self.inputs, self.saved["importances"].tolist(), strict=True))
        )

    @cached_property
    def _inverse(self) -> np.ndarray:
        centres = self.table.centres.T
        return np.linalg.inv(matern(distances(centres, centres)) + self.saved["ridge"] * np.eye(len(centres)))


class KernelHead(Head):
    """Fits a score to each name, 1 where it was the expert's and else 0, and picks the highest."""

    def __init__(self, plan: KernelPlan, target: Target, cases: Arrays, learned: Learned | None) -> None:
        n_labels = len(target.values)
        if learned is None:
            rows = evenly(np.flatnonzero(cases.weights), MOST_CASES)
            labels = target.labels[rows]
            fit, learned = _fitted(plan, cases, rows, labels[:, None] == np.arange(n_labels))
            is_asked = ~np.isnan(fit.tuned.held_out[:, 0])
            held_out = shares_of(fit.tuned.held_out[is_asked])
            learned["calibration"] = list(
                Calibration.fitted(held_out, labels[is_asked], cases.weights[rows][is_asked])
            )
        self.kernel = FittedKernel(learned, n_labels, len(cases))
        self.inputs = self.kernel.inputs
        self.tested = plan.columns
        self._calibration = Calibration(*learned["calibration"])

    def predict(self, values: np.ndarray) -> Prediction:
        scores = self.kernel.table.all_scores(values)
        return Prediction(scores.argmax(axis=1), self._calibration(shares_of(scores)))

    def neighbours(self, values: np.ndarray) -> Neighbours:
        return self.basis(values).neighbours

    def basis(self, values: np.ndarray) -> Basis:
        return self.kernel.basis(values)

    def learned(self) -> Learned:
        return self.kernel.saved


class KernelNumbers(Regressor):
    """Numbers in standard units, held within the expert's ranges.

    Attributes:
        gap: the distance between two clusters of the expert's answers; 0 if there is one.
        targets: the centres' own numbers, in standard units.
    """

    def __init__(self, plan: KernelPlan, cases: Arrays, rows: np.ndarray, learned: Learned | None) -> None:
        self.ranges = Ranges.of(cases.label_parameters[rows], cases.schema.actions.kinds)
        if learned is None:
            rows = evenly(rows, MOST_CASES)
            fit, learned = _fitted(plan, cases, rows, self.ranges.standard(cases.label_parameters[rows]))
            learned["gap"] = fit.clustered[0]
        self.kernel = FittedKernel(learned, len(self.ranges.low), len(cases))
        self.inputs = self.kernel.inputs
        self.tested = plan.columns
        self.gap = float(learned["gap"])
        self.targets = self.ranges.standard(cases.label_parameters[self.kernel.centres])

    def predict(self, values: np.ndarray) -> np.ndarray:
        if self.gap:
            return np.array([self.predict_one(each) for each in np.ascontiguousarray(values.T)])
        return self.ranges.numbers(self.kernel.table.all_scores(values))

    def predict_one(self, values: np.ndarray) -> np.ndarray:
        return self._of_way(values, 0)

    def drawn(self, values: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """The numbers of any of the cases that are about as near as the nearest, so that it keeps its way."""
        apart = np.sort(self.kernel.table.distances(values))[:NEIGHBOURS]
        return self._of_way(
            values, int(random.integers(np.count_nonzero(apart <= _AS_NEAR * apart[0] + 1e-6)))
        )

    def basis(self, values: np.ndarray) -> Basis:
        return self.kernel.basis(values)

    def learned(self) -> Learned:
        return self.kernel.saved

    def _of_way(self, values: np.ndarray, leader: int) -> np.ndarray:
        """The numbers that agree with one of the nearest cases, counted from the nearest."""
        scores = self.kernel.table.scores(values)
        if self.gap:
            nearest = np.argsort(self.kernel.table.distances(values), kind="stable")[:NEIGHBOURS]
            scores = within_cluster(scores, self.targets[nearest], self.gap, leader)
        return self.ranges.numbers(scores)


def shares_of(scores: np.ndarray) -> np.ndarray:
    """Names' scores as the shares of a vote."""
    positive = np.maximum(scores, 1e-9)
    return positive / positive.sum(axis=1, keepdims=True)


def _fitted(
    plan: KernelPlan, cases: Arrays, rows: np.ndarray, targets: np.ndarray
) -> tuple[KernelFit, Learned]:
    """A kernel for some cases' targets, and what `FittedKernel` takes of it."""
    signals = Signals.of(cases)
    inputs = coordinates(plan.columns, signals)
    values = np.array([signals[cue][rows] for cue in inputs])
    folds = step_folds(cases.starts, cases.weights > 0, find_copies(cases), _FOLDS)[rows]
    weights = cases.weights[rows].astype(np.float64)
    fit = KernelFit(values, targets.astype(np.float64), weights, folds, THOROUGH)
    return fit, {
        "inputs": texts_of(inputs),
        "table": fit.table()._asdict(),
        "centres": rows[fit.centres],
        "ridge": fit.tuned.ridge,
        "radius": fit.tuned.radius,
        "importances": fit.importances(),
    }
