"""Every learner by name."""

from collections.abc import Mapping
from dataclasses import fields
from importlib import import_module
from typing import TYPE_CHECKING, Any

from watchlearn._base.messages import InputError, unknown

if TYPE_CHECKING:
    from watchlearn.learners.model import Recipe

DEFAULT = "auto"

# Recipes besides the case-based learner, each imported only when it is asked for.
_RECIPES = {
    "auto": "auto.recipe.Auto",
    "tree": "classifiers.estimators.Tree",
    "svm": "classifiers.estimators.Svm",
    "naive-bayes": "classifiers.estimators.NaiveBayes",
    "boosting": "classifiers.estimators.Boosting",
    "estimator": "classifiers.estimators.Estimator",
    "lstm": "classifiers.lstm.Lstm",
    "majority": "baselines.Majority",
    "repeat": "baselines.Repeat",
}
# Options of any learner. Each wraps the recipe, the last one outermost, as Wrapper(recipe, value).
_WRAPPERS = {"select": "wrappers.selection.Selecting", "cues": "wrappers.given_cues.WithCues"}
# Learners that stand for an object of the user's, and the option that holds it.
HOLDERS = {"own": "similarity", "estimator": "estimator"}


def recipe(name: str, options: Mapping[str, Any]) -> "Recipe":
    from watchlearn.learners.neighbours.case_based import SIMILARITIES, CaseBased

    if name not in SIMILARITIES and name not in _RECIPES:
        raise unknown("learner", name, [each for each in (*SIMILARITIES, *_RECIPES) if each not in HOLDERS])
    if name in HOLDERS and HOLDERS[name] not in options:
        raise InputError(f"The learner {name!r} needs your {HOLDERS[name]}. Pass it to watchlearn.learner().")
    kind = None if name in SIMILARITIES else _find(_RECIPES[name])
    known = [*(CaseBased.options(name) if kind is None else (each.name for each in fields(kind))), *_WRAPPERS]
    for key in options:
        if key not in known:
            raise unknown(f"option for {name}:", key, known)
    own = {key: value for key, value in options.items() if key not in _WRAPPERS}
    made: Recipe = CaseBased.of(name, own) if kind is None else kind(**own)
    for key, wrapper in _WRAPPERS.items():
        if options.get(key, False) is not False:
            made = _find(wrapper)(made, options[key])
    return made


def _find(path: str) -> Any:
    module, name = path.rsplit(".", 1)
    return getattr(import_module(f"watchlearn.learners.{module}"), name)
