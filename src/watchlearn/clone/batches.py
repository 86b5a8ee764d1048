"""Observations and actions as vector environments batch them, read without their spaces.

Gymnasium batches a Dict or a Tuple part by part. Arrays gain a first axis, while Text and Sequence become a
tuple with an item for each environment. Stable-Baselines3 does the same for the spaces that it has.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.runs.observations import flatten, unnamed
from watchlearn.runs.schema import Feature, Schema
from watchlearn.runs.shapes import STACKED, Shapes, array_shapes, named_parts
from watchlearn.runs.spaces import OBJECTS, unbatch


class Unbatcher:
    """Tells one observation from a batch, by which of the two gives the features that a clone knows."""

    def __init__(self, schema: Schema, shapes: Shapes) -> None:
        self._schema = schema
        self._shapes = shapes
        self._sets = {each.name: each.attributes for each in schema.sets}

    def single(self, given: Any, name: str = "") -> Any:
        """One observation as a player takes it: with each Sequence as a list of dicts."""
        if not self._sets:
            return given
        if self._is_a_set(given, name):
            objects = self._objects(given, name)
            return objects if name else {OBJECTS: objects}
        if not isinstance(given, Mapping | tuple):
            return given
        parts = {path: self.single(part, path) for path, part in named_parts(given, name)}
        return {path.removeprefix(f"{name}."): part for path, part in parts.items()}

    def batch(self, given: Any, episode_starts: Any) -> list[Any] | None:
        """The observation of each environment, or None if `given` is a single one."""
        try:
            observations = [self.single(each) for each in self._split(given, "")]
            checked = observations if self._sets else observations[:1]  # only sets can differ in form
            fits = bool(checked) and all(map(self._fits, checked))
        except (TypeError, ValueError):
            return None
        if not fits:
            return None
        if self._may_be_single(given, len(observations)):
            return observations if self._prefers_batch(given, len(observations), episode_starts) else None
        return observations

    def _is_a_set(self, given: Any, name: str) -> bool:
        if name:
            return name in self._sets
        is_named = isinstance(given, Mapping) and OBJECTS in given
        return self._schema.names == (OBJECTS,) and OBJECTS in self._sets and not is_named

    def _objects(self, given: Any, name: str) -> list[dict[str, Any]] | None:
        if given is None:
            return None
        if isinstance(given, str):
            raise InputError(f"{name or OBJECTS!r} is an object set in the training runs, but a text here.")
        is_stacked = isinstance(given, Mapping) or self._shapes.get(name) == STACKED
        return [flatten(each) for each in (unbatch(given) if is_stacked else given)]

    def _split(self, given: Any, name: str) -> list[Any]:
        """A batch's items. Raises TypeError or ValueError for what is no batch."""
        if self._is_a_set(given, name):
            if not isinstance(given, tuple):
                raise TypeError("a batch of sequences is a tuple")
            return list(given)
        if isinstance(given, str):
            raise TypeError("one text")
        is_texts = isinstance(given, tuple) and all(isinstance(each, str) for each in given)
        if is_texts or not isinstance(given, Mapping | tuple):
            return list(given)
        rows = zip(*(self._split(part, path) for path, part in named_parts(given, name)), strict=True)
        if isinstance(given, Mapping):
            return [dict(zip(given, row, strict=True)) for row in rows]
        return list(rows)

    def _fits(self, observation: Any) -> bool:
        values = flatten(observation)
        features = self._schema.features
        if not self._sets:
            return list(values) == unnamed(len(features)) or _has_features(values, features)
        plain = [name for name, value in values.items() if name not in self._sets and type(value) is not list]
        return _has_features(plain, features) and all(
            _has_features(each, attributes)
            for name, attributes in self._sets.items()
            for each in values.get(name) or ()
        )

    def _may_be_single(self, given: Any, count: int) -> bool:
        if count > 1 and not self._sets:
            return False
        try:
            return self._fits(self.single(given))
        except (TypeError, ValueError):
            return False

    def _prefers_batch(self, given: Any, count: int, episode_starts: Any) -> bool:
        """Decide where both readings fit, as they do for an array whose first axis is 1."""
        if episode_starts is not None and np.size(episode_starts) != count:
            return False
        if self._shapes.get("", STACKED) != STACKED:
            return np.shape(given) != self._shapes[""]
        shapes = dict(array_shapes(given))
        if self._shapes and not self._sets:
            return any(shapes.get(name, shape) != shape for name, shape in self._shapes.items())
        if STACKED in self._shapes.values():
            return True
        # Without the recorded shapes, take the likelier. An array of one value is a Box's observation, or
        # a batch of one from a Discrete space.
        features = [*self._schema.features, *(each for many in self._sets.values() for each in many)]
        has_axes = not self._sets and any(len(shape) > 1 for shape in shapes.values())
        return has_axes or np.ndim(episode_starts) > 0 or any(f.kind == "category" for f in features)


def _has_features(names: Iterable[str], features: Sequence[Feature]) -> bool:
    required = {each.name for each in features if not each.optional}
    return required <= set(names) <= {each.name for each in features}


def batch_actions(actions: Sequence[Any]) -> Any:
    """The environments' actions as one batch."""
    first = actions[0]
    if isinstance(first, Mapping):
        return {key: batch_actions([each[key] for each in actions]) for key in first}
    if isinstance(first, tuple):
        return tuple(map(batch_actions, zip(*actions, strict=True)))
    return np.array(actions)
