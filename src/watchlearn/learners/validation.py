"""Scoring a recipe on parts of its own training runs that it is kept from."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from watchlearn.learners.decisions import Predictions
from watchlearn.learners.model import Recipe
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.schema import PERIODS
from watchlearn.validation.metrics import absolute_error
from watchlearn.validation.splits import block_folds, run_folds

FOLDS = 5
MOST_STEPS = 5_000
STRETCH = 250  # steps that are sampled together, for a learner that looks back
_RESAMPLINGS, _BLOCKS = 64, 200
_ENOUGH = 100  # steps of an action; with fewer in a fair sample, it is rare


class Validation:
    """Macro F1 over held-out runs, or over contiguous blocks of a single run, on a capped sample.

    Where actions are only numbers, the score is minus their mean error as a share of their range.
    """

    def __init__(self, cases: Arrays, like: Recipe, most: int = MOST_STEPS) -> None:
        chosen = capped_sample(cases, most, STRETCH if like.looks_back else 1)
        runs = cases.starts.searchsorted(chosen, side="right")
        breaks = (np.diff(runs) > 0) | (like.looks_back & (np.diff(chosen) > 1))
        sample = cases.part(chosen, np.r_[0, np.flatnonzero(breaks) + 1, len(chosen)])
        self.folds = [
            (sample.with_weights(sample.weights * ~held), list(_queries(sample, held, like.looks_back)))
            for held in _held_out(runs, sample.weights)
        ]
        queries = [each for _, queries in self.folds for each in queries]
        self._scored = np.concatenate([each.weights > 0 for each in queries])
        self._labels = np.concatenate([each.labels for each in queries])[self._scored]
        self._parameters = np.concatenate([each.label_parameters for each in queries])[self._scored]
        self._actions = cases.schema.actions
        self._by_name = len(self._actions.keys) > 1 or not self._actions.parameters

    def __call__(self, recipe: Recipe) -> float:
        return float(self._scores(recipe, np.ones((1, len(self._labels))))[0])

    def resampled(self, recipe: Recipe) -> np.ndarray:
        """The score under several random weightings of the steps, the same for every recipe.

        The spread of two recipes' differences is then the standard error of their gap. Neighbouring steps
        are weighed together, since they err together.
        """
        blocks = np.random.default_rng(0).exponential(size=(_RESAMPLINGS, _BLOCKS))
        return self._scores(recipe, blocks[:, np.arange(len(self._labels)) * _BLOCKS // len(self._labels)])

    def _scores(self, recipe: Recipe, weightings: np.ndarray) -> np.ndarray:
        answers: list[Predictions] = []
        for train, queries in self.folds:
            if self._by_name and not recipe.looks_back:
                train, *queries = map(_without_parameters, (train, *queries))
            model = recipe.learn(train)
            answers += map(model.predict, queries)
        codes = np.concatenate([each.decision.code for each in answers])[self._scored]
        parameters = np.concatenate([each.parameters for each in answers])[self._scored]
        if self._by_name:
            return np.array([_macro_f1(self._labels, codes, weights) for weights in weightings])
        columns = zip(self._parameters.T, parameters.T, self._actions.kinds, strict=True)
        return -np.mean([_errors(*column) for column in columns], axis=0) @ weightings.T / weightings.sum(1)


def capped_sample(cases: Arrays, most: int, stretch: int) -> np.ndarray:
    """About `most` cases in order, in stretches of a run. Up to half the room goes first to rare actions."""
    positions, counted = cases.positions, cases.weights > 0
    stretches = np.cumsum(positions % stretch == 0) - 1
    sizes = np.bincount(stretches)
    order = np.random.default_rng(0).permutation(np.unique(stretches[counted]))
    totals = np.bincount(cases.labels[counted])
    rare = np.flatnonzero((totals > 0) & (totals * most < _ENOUGH * sizes[order].sum()))
    urgent = np.zeros(len(sizes), bool)
    for code in rare:
        holding = order[np.isin(order, stretches[counted & (cases.labels == code)])][:_ENOUGH]
        urgent[_filling(holding, sizes, most // (2 * len(rare)))] = True
    order = order[np.argsort(~urgent[order], kind="stable")]
    return np.flatnonzero(np.isin(stretches, _filling(order, sizes, most)))


def _filling(order: np.ndarray, sizes: np.ndarray, room: int) -> np.ndarray:
    """The first stretches that together fill the room."""
    return order[: np.cumsum(sizes[order]).searchsorted(room) + 1]


def _held_out(runs: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
    counted, places = np.unique(runs[weights > 0]), np.arange(len(runs))
    if len(counted) > 1:
        return [np.isin(runs, counted[fold]) for fold in run_folds(counted.tolist(), FOLDS)]
    return [np.isin(places, places[block]) for block in block_folds(weights, FOLDS)]


def _queries(sample: Arrays, held: np.ndarray, with_past: bool) -> Iterator[Arrays]:
    """The held-out steps of each run, after the steps before them at weight 0."""
    scored = sample.with_weights(sample.weights * held)
    for start, stop in pairwise(sample.starts.tolist() if with_past else (0, len(sample))):
        places = start + np.flatnonzero(scored.weights[start:stop])
        if len(places):
            places = np.arange(start, places[-1] + 1) if with_past else places
            yield scored.part(places, np.array([0, len(places)]))


def _without_parameters(cases: Arrays) -> Arrays:
    """Learning and adapting parameters that are not scored would take most of the time."""
    schema = replace(cases.schema, actions=replace(cases.schema.actions, parameters=(), kinds=()))
    none = cases.label_parameters[:, :0]
    return replace(cases, schema=schema, done_parameters=none, label_parameters=none)


def _macro_f1(truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> float:
    true = np.bincount(truth, weights)
    given = np.bincount(predicted, weights, len(true))[: len(true)]
    right = np.bincount(truth, weights * (truth == predicted))
    return float(np.mean(2 * right[true > 0] / (true + given)[true > 0]))


def _errors(truth: np.ndarray, predicted: np.ndarray, kind: str) -> np.ndarray:
    """Each step's error as a share of the range; none where the truth is unknown."""
    known = np.isfinite(truth)
    span = PERIODS.get(kind) or (np.ptp(truth[known]) if known.any() else 0) or 1.0
    return np.where(known, np.fmin(absolute_error(truth, predicted, PERIODS.get(kind)) / span, 1), 0)
