"""Each learner's object types, and the case-based learner's options, from steps that are never scored."""

from functools import cache
from typing import Any

import watchlearn as wl
from watchlearn.runs.run import Run
from watchlearn.studies.soccer.samples import TYPES, pooled_f, shuffled_folds

DISTANCES = ("scaled", "plane", "ranked")
OPTIONS = {"neighbours": (1, 3, 5, 9), "penalty": (1.0, 0.5, 0.25)}


def selected(spec: str, run: Run, search: str = "true") -> Any:
    """The learner with a weight for every type, as selection finds them."""
    kept = wl.learner(spec, select=search).fit(run).selected
    return wl.learner(spec, weights={kind: kept.get(kind, 0) for kind in TYPES})


def tuned(run: Run) -> Any:
    """The distance with its weights, then one option after another. Of equals, the first listed wins."""
    folds = shuffled_folds(run, seed=0)
    score = cache(lambda learner: pooled_f(learner, folds))
    best = max((selected(f"reactive:distance={each}", run, "weights") for each in DISTANCES), key=score)
    for option, values in OPTIONS.items():
        best = max([wl.learner(best, **{option: value}) for value in values], key=score)
    return best
