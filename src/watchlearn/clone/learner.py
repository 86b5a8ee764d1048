"""A recipe that turns runs into a clone."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.clone.clone import Clone, cases_of
from watchlearn.learners import registry
from watchlearn.learners import spec as specs
from watchlearn.runs.archive import Archive
from watchlearn.runs.run import Run, as_runs


class Learner:
    """An immutable recipe, made by `watchlearn.learner`."""

    def __init__(self, name: str, options: Mapping[str, Any]) -> None:
        self._name, self._options = name, {key: _own_copy(value) for key, value in options.items()}
        self._recipe = registry.recipe(name, self._options)

    @property
    def spec(self) -> str:
        """The learner as text. A function or an estimator shows as its name in angle brackets."""
        return specs.spell(self._name, self._options)

    def fit(self, runs: Run | Iterable[Run]) -> Clone:
        archive = Archive.of(as_runs(runs))
        cases = cases_of(archive)
        return Clone(self, archive, cases, self._recipe.learn(cases))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Learner) and (self._name, self._options) == (other._name, other._options)

    def __hash__(self) -> int:
        return hash(self._name)

    def __reduce__(self) -> tuple[Any, ...]:
        return Learner, (self._name, self._options)

    def __repr__(self) -> str:
        return f"watchlearn.learner({self.spec!r})"


def learner(spec: Any = None, /, **options: Any) -> Learner:
    """A learner from a spec such as "k-ordered:k=11", with further options as keywords.

    In place of a spec, give your own similarity, as a function of two `Past`s, or a scikit-learn classifier.
    """
    if spec is None or isinstance(spec, str):
        name, given = specs.parse(registry.DEFAULT if spec is None else spec)
    elif isinstance(spec, Learner):
        name, given = spec._name, spec._options
    elif hasattr(spec, "fit") and hasattr(spec, "predict"):
        name, given = "estimator", {"estimator": spec}
    elif callable(spec):
        name, given = "own", {"similarity": spec}
    else:
        raise InputError(f"{spec!r} is not a learner. Give a spec such as 'k-ordered:k=11', or a function.")
    return Learner(name, given | options)


def _own_copy(value: Any) -> Any:
    """Plain containers and numbers, so that the caller's later changes do not reach the learner."""
    if isinstance(value, Mapping):
        if value and all(isinstance(key, tuple) for key in value):
            return [[*pair, _own_copy(score)] for pair, score in value.items()]
        return {key: _own_copy(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_own_copy(each) for each in value]
    return value.item() if isinstance(value, np.generic) else value
