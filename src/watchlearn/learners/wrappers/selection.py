"""`select=`: any learner, on the features and object sets that help it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.options import check_choice, check_number
from watchlearn.learners.cross_validation import CrossValidation
from watchlearn.learners.model import Learned, Model, Recipe, Wrapping
from watchlearn.learners.wrappers import feature_search
from watchlearn.learners.wrappers.feature_search import Weights
from watchlearn.learners.wrappers.racing import Race
from watchlearn.runs.arrays import Arrays

SEARCHES = {
    "true": feature_search.either,
    "forward": feature_search.forward,
    "backward": feature_search.backward,
    "weights": feature_search.climb,
}
MAX_NAMES = 500


@dataclass(frozen=True)
class Selecting(Recipe["_Selected"]):
    """A recipe on the features that one of the SEARCHES keeps, by cross-validation."""

    recipe: Recipe
    search: str | bool = True

    def __post_init__(self) -> None:
        if self.search is True:
            object.__setattr__(self, "search", "true")
        check_choice("select", self.search, SEARCHES)
        self.recipe.weighing({})  # a learner that cannot be given weights says so now

    @property
    def looks_back(self) -> bool:
        return self.recipe.looks_back

    def weighing(self, factors: Mapping[str, float]) -> Recipe:
        return replace(self, recipe=self.recipe.weighing(factors))

    def learn(self, cases: Arrays) -> _Selected:
        kept = self._select(cases)
        return _Selected(self._keeping(kept, cases).learn(cases), kept)

    def restore(self, cases: Arrays, learned: Learned) -> _Selected:
        kept = dict(learned["selected"])
        for name, weight in kept.items():
            check_number(f"The weight of {name!r}", weight, 0, 1)
        return _Selected(self._keeping(kept, cases).restore(cases, learned["model"]), kept)

    def extend(self, cases: Arrays, model: _Selected) -> _Selected:
        return _Selected(self._keeping(model.selected, cases).extend(cases, model.inner), model.selected)

    def _select(self, cases: Arrays) -> Weights:
        """The weights of the features and object sets to keep."""
        names = cases.schema.names
        if len(names) > MAX_NAMES:
            raise InputError(
                f"There are {len(names):,} features; the limit for select is {MAX_NAMES}. "
                "Leave some out (--ignore), or learn without select."
            )
        if len(names) < 2 or np.count_nonzero(cases.weights) < 2:
            return dict.fromkeys(names, 1.0)
        race = Race(CrossValidation(cases, self.recipe), self.recipe.looks_back)

        @cache
        def score(kept: frozenset[tuple[str, float]]) -> float | np.ndarray:
            return race.score(self._keeping(dict(kept), cases))

        # Sorted, so that the order of a log's columns settles no tie.
        found = SEARCHES[str(self.search)](sorted(names), lambda kept: score(frozenset(kept.items())))
        return {name: found[name] for name in names if name in found}

    def _keeping(self, kept: Mapping[str, float], cases: Arrays) -> Recipe:
        """The recipe with weight 0 for all that is not kept."""
        return self.recipe.weighing({name: kept.get(name, 0.0) for name in cases.schema.names})


class _Selected(Wrapping):
    selected: Mapping[str, float]

    def __init__(self, inner: Model, kept: Mapping[str, float]) -> None:
        super().__init__(inner)
        self.selected = kept

    def learned(self) -> Learned:
        return super().learned() | {"selected": list(self.selected.items())}
