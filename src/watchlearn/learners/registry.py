"""Every learner by name."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from importlib import import_module
from typing import TYPE_CHECKING, Any

from watchlearn._base.messages import InputError, unknown
from watchlearn.learners.spec import spell

if TYPE_CHECKING:
    from watchlearn.learners.model import Recipe

DEFAULT = "auto"

# Recipes besides the case-based learner, each imported only when it is asked for.
RECIPES = {
    "auto": "auto.recipe.Auto",
    "program": "program.recipe.ProgramRecipe",
    "kernel": "kernel.Kernel",
    "tree": "classifiers.estimators.Tree",
    "svm": "classifiers.estimators.Svm",
    "naive-bayes": "classifiers.estimators.NaiveBayes",
    "boosting": "classifiers.estimators.Boosting",
    "mlp": "classifiers.estimators.Mlp",
    "estimator": "classifiers.estimators.Estimator",
    "lstm": "classifiers.lstm.Lstm",
    "majority": "baselines.Majority",
    "repeat": "baselines.Repeat",
}
# Options of any learner. Each wraps the recipe, the last one outermost, as Wrapper(recipe, value).
_WRAPPERS = {"select": "wrappers.selection.Selecting", "cues": "wrappers.given_cues.WithCues"}
# Learners that stand for an object of the user's, and the option that holds it.
HOLDERS = {"own": "similarity", "estimator": "estimator"}


@dataclass(frozen=True)
class Configured:
    """A learner's name and options, and the recipe that they make."""

    name: str
    options: Mapping[str, Any]
    recipe: Recipe = field(compare=False, repr=False)

    @classmethod
    def of(cls, name: str, options: Mapping[str, Any]) -> Configured:
        return cls(name, options, recipe(name, options))

    @property
    def spec(self) -> str:
        return spell(self.name, self.options)

    @property
    def holds_code(self) -> bool:
        return not is_data(dict(self.options))

    def __reduce__(self) -> tuple[Any, ...]:
        return Configured.of, (self.name, self.options)


def is_data(value: Any) -> bool:
    """Whether an option is plain data, and none of the user's code."""
    if isinstance(value, dict):
        return all(map(is_data, value.values()))
    if isinstance(value, list):
        return all(map(is_data, value))
    return value is None or isinstance(value, str | int | float)


def recipe(name: str, options: Mapping[str, Any]) -> Recipe:
    """The recipe of a learner, within the wrappers that its options ask for."""
    made = _unwrapped(name, {key: value for key, value in options.items() if key not in _WRAPPERS})
    for key, wrapper in _WRAPPERS.items():
        if options.get(key, False) is not False:
            made = _find(wrapper)(made, options[key])
    return made


def _unwrapped(name: str, options: Mapping[str, Any]) -> Recipe:
    # Imported here, so that naming the default learner loads no kernel.
    from watchlearn.learners.neighbours.case_based import CaseBased
    from watchlearn.learners.neighbours.similarities import SIMILARITIES

    if name in HOLDERS and HOLDERS[name] not in options:
        raise InputError(f"The learner {name!r} needs your {HOLDERS[name]}. Pass it to watchlearn.learner().")
    if name in SIMILARITIES:
        _check_options(name, options, CaseBased.options(name))
        return CaseBased.of(name, options)
    if name not in RECIPES:
        raise unknown("learner", name, [each for each in (*SIMILARITIES, *RECIPES) if each not in HOLDERS])
    kind = _find(RECIPES[name])
    _check_options(name, options, [each.name for each in fields(kind)])
    return kind(**options)


def _check_options(name: str, options: Mapping[str, Any], known: list[str]) -> None:
    for key in options:
        if key not in known:
            raise unknown(f"option for {name}:", key, [*known, *_WRAPPERS])


def _find(path: str) -> Any:
    """The class at a dotted path within this package."""
    module, name = path.rsplit(".", 1)
    return getattr(import_module(f"watchlearn.learners.{module}"), name)
