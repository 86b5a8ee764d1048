"""`watchlearn.learner`: a learner from a spec, or from the user's own function or estimator."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.clone.clone import Learner, configured_of
from watchlearn.learners import spec as specs
from watchlearn.learners.registry import DEFAULT, Configured


def learner(spec: Any = None, /, **options: Any) -> Learner:
    """A learner from a spec such as "k-ordered:k=11", with further options as keywords.

    In place of a spec, give your own similarity, as a function of two `Past`s, or a scikit-learn classifier.
    """
    name, given = _name_and_options(DEFAULT if spec is None else spec)
    return Learner(Configured.of(name, {key: _own_copy(value) for key, value in (given | options).items()}))


def _name_and_options(spec: Any) -> tuple[str, dict[str, Any]]:
    if isinstance(spec, str):
        return specs.parse(spec)
    if isinstance(spec, Learner):
        configured = configured_of(spec)
        return configured.name, dict(configured.options)
    if hasattr(spec, "fit") and hasattr(spec, "predict"):
        return "estimator", {"estimator": spec}
    if callable(spec):
        return "own", {"similarity": spec}
    raise InputError(f"{spec!r} is not a learner. Give a spec such as 'k-ordered:k=11', or a function.")


def _own_copy(value: Any) -> Any:
    """A copy in plain containers and numbers, so that the caller's later changes do not reach the learner."""
    if isinstance(value, Mapping):
        if value and all(isinstance(key, tuple) for key in value):
            return [[*pair, _own_copy(score)] for pair, score in value.items()]
        return {key: _own_copy(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_own_copy(each) for each in value]
    return value.item() if isinstance(value, np.generic) else value
