"""Cross-validation of recipes on their own training cases, as `select=` and `adapt=` use it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from watchlearn.learners.model import Model, Recipe
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.schema import PERIODS
from watchlearn.validation.copies import find_copies
from watchlearn.validation.metrics import macro_f1, relative_error
from watchlearn.validation.sampling import sample_stretches, with_earlier_steps
from watchlearn.validation.significance import bootstrap_weights
from watchlearn.validation.splits import FOLDS, contiguous_folds

MOST_STEPS = 5_000
STRETCH = 250  # steps that are sampled together, for a learner that looks back

Queries = list[list[Arrays]]  # for each fold


class CrossValidation:
    """Cross-validation on a sample of the cases: by runs and their copies, or by blocks of a single one.

    The score is macro F1. Where actions are only numbers, it is minus their mean error as a share of their
    range.

    Attributes:
        folds: for each, the cases to learn from, and the queries whose steps with weight are scored.
        queries: the folds' queries, as they are asked.
    """

    def __init__(self, cases: Arrays, like: Recipe, most: int = MOST_STEPS) -> None:
        chosen = _sampled(cases, most, like.looks_back)
        is_break = np.diff(cases.starts.searchsorted(chosen, side="right")) > 0
        if like.looks_back:
            is_break |= np.diff(chosen) > 1
        sample = cases.part(chosen, np.r_[0, np.flatnonzero(is_break) + 1, len(chosen)])
        counted = np.zeros(len(cases), bool)
        counted[chosen] = sample.weights > 0
        folds = contiguous_folds(cases.starts, counted, find_copies(cases), FOLDS)[chosen]
        self.folds = [
            (sample.with_weights(sample.weights * ~held), list(_queries(sample, held, like.looks_back)))
            for held in (folds == fold for fold in np.unique(folds[counted[chosen]]))
        ]
        self._actions = cases.schema.actions
        self._by_name = len(self._actions.keys) > 1 or not self._actions.parameters
        self._drops_parameters = self._by_name and not like.looks_back
        self.queries = [[self._as_needed(query) for query in own] for _, own in self.folds]

    def models(self, recipe: Recipe) -> Iterator[Model]:
        """The recipe, learned for each fold."""
        return (recipe.learn(self._as_needed(train)) for train, _ in self.folds)

    def resampled(self, models: Iterable[Model]) -> np.ndarray:
        """The models' score under several random weightings of the steps, the same for all models."""
        return self.scored(models, self.queries)

    def scored(self, models: Iterable[Model], queries: Queries, counts: np.ndarray | int = 1) -> np.ndarray:
        """The same on other queries, whose steps with weight each stand for `counts` steps."""
        answers = [
            model.predict(query, np.flatnonzero(query.weights), parameters=not self._by_name)
            for model, own in zip(models, queries, strict=True)
            for query in own
        ]
        asked = [query for own in queries for query in own]
        labels = np.concatenate([each.labels[each.weights > 0] for each in asked])
        weightings = bootstrap_weights(len(labels)) * counts
        if self._by_name:
            codes = np.concatenate([each.decision.code for each in answers])
            codes = np.where(codes < 0, len(self._actions.keys), codes)  # a combination never seen
            return np.array([macro_f1(labels, codes, weights) for weights in weightings])
        truth = np.concatenate([each.label_parameters[each.weights > 0] for each in asked])
        parameters = np.concatenate([each.parameters for each in answers])
        periods = [PERIODS.get(kind) for kind in self._actions.kinds]
        columns = zip(truth.T, parameters.T, periods, strict=True)
        errors = np.mean([relative_error(*column) for column in columns], axis=0)
        return -(weightings @ errors) / weightings.sum(axis=1)

    def _as_needed(self, cases: Arrays) -> Arrays:
        return _without_parameters(cases) if self._drops_parameters else cases


def _sampled(cases: Arrays, most: int, with_past: bool) -> np.ndarray:
    """`most` cases with weight, keeping rare actions. `with_past` adds those of weight 0 before each."""
    has_weight = cases.weights > 0
    length = STRETCH if with_past else 1
    chosen = sample_stretches(cases.starts, has_weight, most, length, np.random.default_rng(0), cases.labels)
    return with_earlier_steps(chosen, cases.positions, has_weight, STRETCH) if with_past else chosen


def _queries(sample: Arrays, held: np.ndarray, with_past: bool) -> Iterator[Arrays]:
    """The held-out steps of each run, after the steps before them at weight 0."""
    scored = sample.with_weights(sample.weights * held)
    for start, stop in pairwise(sample.starts.tolist() if with_past else (0, len(sample))):
        places = start + np.flatnonzero(scored.weights[start:stop])
        if len(places):
            places = np.arange(start, places[-1] + 1) if with_past else places
            yield scored.part(places, np.array([0, len(places)]))


def _without_parameters(cases: Arrays) -> Arrays:
    """The cases with only their actions' names. Learning parameters would take most of the time."""
    schema = replace(cases.schema, actions=replace(cases.schema.actions, parameters=(), kinds=()))
    none = cases.label_parameters[:, :0]
    return replace(cases, schema=schema, done_parameters=none, label_parameters=none)
