"""Scoring a recipe on parts of its own training runs that it is kept from."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from watchlearn.learners.model import Recipe
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.schema import PERIODS
from watchlearn.scoring.metrics import absolute_error, macro_f1
from watchlearn.scoring.splits import block_folds, run_folds

FOLDS = 5
MOST_STEPS = 5_000
STRETCH = 250  # steps that are sampled together, for a learner that looks back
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

    def __call__(self, recipe: Recipe) -> float:
        decisions = []
        for train, queries in self.folds:
            model = recipe.learn(train)
            decisions += [each for query in queries for each in model.decisions(query)]
        codes, _, parameters = zip(*decisions, strict=True)
        if len(self._actions.keys) > 1 or not self._actions.parameters:
            return macro_f1(self._labels, np.array(codes)[self._scored])
        columns = zip(
            self._parameters.T, np.array(parameters)[self._scored].T, self._actions.kinds, strict=True
        )
        return -float(np.mean([_error(*column) for column in columns]))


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


def _error(truth: np.ndarray, predicted: np.ndarray, kind: str) -> float:
    known = np.isfinite(truth)
    if not known.any():
        return 0.0
    span = PERIODS.get(kind) or np.ptp(truth[known]) or 1.0
    return float(np.fmin(absolute_error(truth, predicted, PERIODS.get(kind))[known] / span, 1).mean())
