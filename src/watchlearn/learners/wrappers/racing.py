"""Racing: candidates are scored on a few held-out steps first, and in full only if they could still win."""

from typing import NamedTuple

import numpy as np

from watchlearn.learners.cross_validation import CrossValidation, Queries
from watchlearn.learners.model import Recipe
from watchlearn.validation.significance import resampled_gain

_STRIDE = 5  # one step in so many is tried first
_RARE = 100  # steps; an action with fewer keeps them all
_LEAST_STEPS = 1_000  # with fewer, the first score says too little
_LEAST_LAG = 0.05
_STANDARD_ERRORS = 5


class _Scores(NamedTuple):
    first: np.ndarray
    full: np.ndarray


class Race:
    """Scores recipes one after another, and remembers the best so far.

    Args:
        looks_back: whether the recipes need the steps before a query. Leaving steps out then saves nothing.
    """

    def __init__(self, validation: CrossValidation, looks_back: bool) -> None:
        self._validation = validation
        self._few = None if looks_back else _thinned(validation.queries)
        self._leader: _Scores | None = None

    def score(self, recipe: Recipe) -> np.ndarray:
        """As `CrossValidation.resampled` gives it. For a recipe that is far behind, an estimate."""
        validation = self._validation
        if not self._few:
            return validation.resampled(validation.models(recipe))
        models = list(validation.models(recipe))
        first = validation.scored(models, *self._few)
        if leader := self._leader:
            lag, error = resampled_gain(leader.first, first)
            if lag > max(_LEAST_LAG, _STANDARD_ERRORS * error):
                return leader.full - (leader.first - first)
        full = validation.resampled(models)
        if not leader or full.mean() > leader.full.mean():
            self._leader = _Scores(first, full)
        return full


def _thinned(queries: Queries) -> tuple[Queries, np.ndarray] | None:
    """Some of each action's steps from every fold, and how many each stands for. None if there are few."""
    labels = np.concatenate([query.labels for own in queries for query in own])
    if len(labels) < _LEAST_STEPS:
        return None
    strides = np.where(np.bincount(labels) < _RARE, 1, _STRIDE)
    thinned: Queries = []
    for own in queries:
        # Not every fifth in a row, which an expert with a period of five would always answer alike.
        draws = (np.random.default_rng(0).random(len(query)) * strides[query.labels] for query in own)
        places = [np.flatnonzero(each < 1) for each in draws]
        parts = zip(own, places, strict=True)
        thinned.append([query.part(kept, np.array([0, len(kept)])) for query, kept in parts if len(kept)])
    return thinned, strides[np.concatenate([query.labels for own in thinned for query in own])]
