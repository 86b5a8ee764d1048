"""Gymnasium's observations and actions as a run holds them, and back."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from gymnasium.vector.utils import iterate

from watchlearn._base.messages import InputError
from watchlearn.runs.action import NAME, VALUE, Action, Form, assemble, form_of, take_apart
from watchlearn.runs.joined_names import NOTHING
from watchlearn.runs.observations import flatten
from watchlearn.runs.shapes import STACKED, Shapes, named_parts

OBJECTS = "objects"  # the set's name where the whole observation is one
CLOSE = 0.05  # numbers agree within this share of their range
_ARRAYS = (spaces.Box, spaces.MultiBinary, spaces.MultiDiscrete)


def observation_of(space: Space, value: Any) -> dict[str, Any]:
    """An observation's features and object sets by name. It is a copy, since environments reuse arrays."""
    return _named(space, _with_objects(space, value))


def shapes_of_space(space: Space, name: str = "") -> Shapes:
    """The shape of each array and scalar in the space's values."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        inner = [shapes_of_space(part, path) for path, part in named_parts(space.spaces, name)]
        return {path: shape for shapes in inner for path, shape in shapes.items()}
    if isinstance(space, spaces.Sequence):
        return {name: STACKED} if space.stack else {}
    return {name: tuple(space.shape or ())}


def kinds_of(observation_space: Space, action_space: Space) -> dict[str, str]:
    """The kind of each feature, attribute and part of an action."""
    kinds: dict[str, str] = {}
    for name, kind in _named(observation_space, _kinds(observation_space)).items():
        if isinstance(kind, list):
            kinds |= {f"{name}.{key}": inner for each in kind for key, inner in each.items()}
        else:
            kinds[name] = kind
    if any(isinstance(each, spaces.Sequence) for each in _leaves(action_space)):
        raise InputError(f"The actions are {action_space}, whose size varies. Give them a fixed size.")
    action = _kinds(action_space)
    return kinds | take_apart(form_of(action), action)


def action_in(space: Space, action: Any) -> Any:
    """The action in the space's own types. It raises ValueError or TypeError if it has no such form."""
    if isinstance(action, Action | str) and isinstance(space, spaces.Dict | spaces.Tuple):
        action = _nested(space, action if isinstance(action, Action) else Action(action))
    elif isinstance(action, Action):
        if action.name is not None and action.parameters:
            raise ValueError("a name with parameters")
        action = list(action.parameters.values()) or action.name
    if isinstance(space, spaces.Dict):
        if not isinstance(action, Mapping) or action.keys() != space.spaces.keys():
            raise ValueError("other keys")
        return {key: action_in(inner, action[key]) for key, inner in space.spaces.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(action_in(inner, each) for inner, each in zip(space.spaces, action, strict=True))
    if _is_text(space):
        return str(action)
    numbers = np.array(action, np.float64).reshape(space.shape or ())
    if not np.isfinite(numbers).all():
        raise ValueError("no number")
    if isinstance(space, spaces.Box):  # its bounds are the environment's to enforce, and most clip
        return (numbers if np.issubdtype(space.dtype, np.floating) else numbers.round()).astype(space.dtype)
    whole = numbers.astype(space.dtype)
    if (whole != numbers).any() or not space.contains(whole):
        raise ValueError("outside the space")
    return int(whole) if isinstance(space, spaces.Discrete) else whole


def agree(space: Space, one: Any, other: Any) -> bool:
    """Whether two of the space's actions have the same names, and numbers that are close."""
    if isinstance(space, spaces.Dict):
        return all(agree(inner, one[key], other[key]) for key, inner in space.spaces.items())
    if isinstance(space, spaces.Tuple):
        return all(map(agree, space.spaces, one, other))
    if not isinstance(space, spaces.Box):
        return np.array_equal(one, other)
    other = other.astype(float)
    span = space.high.astype(float) - space.low
    scale = np.where(np.isfinite(span), span, 1 + abs(other))
    return bool((abs(one - other) <= CLOSE * scale).all())


def unbatch(batch: Any) -> list[Any]:
    """The items of a batch, which has a row for each in every array that it holds."""
    if isinstance(batch, Mapping):
        return [dict(zip(batch, row, strict=True)) for row in unbatch(tuple(batch.values()))]
    if isinstance(batch, tuple):
        return list(zip(*map(unbatch, batch), strict=True))
    return list(batch)


def _nested(space: Space, action: Action) -> Any:
    """A table's action in the space's shape. Parameters go by their columns, and the name fills the gaps."""
    template = _kinds(space)
    form = form_of(template)
    paths = list(take_apart(form, template))
    parts: dict[str, Any] = {f"{NAME}.{key}": value for key, value in action.parameters.items()}
    if not parts.keys() <= set(paths):
        raise ValueError("too many parts")
    gaps = [path for path in paths if path not in parts]
    parts |= _split_name(action.name, gaps)
    return assemble(_untyped(form), parts)


def _split_name(name: Any, paths: Sequence[str]) -> dict[str, Any]:
    """The value at each path, from a name that was joined from their columns, such as "gear=2+horn"."""
    if name is None or len(paths) <= 1:
        return dict(zip(paths, [] if name is None else [name], strict=True))
    words = [] if name == NOTHING else str(name).split("+")
    parts = dict.fromkeys(paths, 0)
    for word in words:
        column, _, value = word.partition("=")
        if f"{NAME}.{column}" not in parts:
            raise ValueError("no such part")
        parts[f"{NAME}.{column}"] = int(value or 1)
    return parts


def _untyped(form: Form) -> Form:
    """The form with arrays that hold any value as it is."""
    if form == VALUE:
        return form
    if "array" in form:
        return form | {"array": "O"}
    if "dict" in form:
        return {"dict": {key: _untyped(inner) for key, inner in form["dict"].items()}}
    return {"tuple": [_untyped(inner) for inner in form["tuple"]]}


def _named(space: Space, value: Any) -> dict[str, Any]:
    return flatten({OBJECTS: value} if isinstance(space, spaces.Sequence) else value)


def _with_objects(space: Space, value: Any) -> Any:
    """The value with each Sequence as a list of dicts."""
    if isinstance(space, spaces.Dict):
        return {key: _with_objects(inner, value[key]) for key, inner in space.spaces.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(map(_with_objects, space.spaces, value))
    if isinstance(space, spaces.Sequence):
        items = iterate(space.stacked_feature_space, value) if space.stack else value
        return [observation_of(space.feature_space, each) for each in items]
    return value


def _kinds(space: Space) -> Any:
    """A value of the space's shape with a kind in each place, so that it is named as real ones are."""
    if isinstance(space, spaces.Dict):
        return {key: _kinds(inner) for key, inner in space.spaces.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(map(_kinds, space.spaces))
    if isinstance(space, spaces.Sequence):
        return [_named(space.feature_space, _kinds(space.feature_space))]
    if isinstance(space, spaces.Discrete) or _is_text(space):
        return "category"
    if isinstance(space, _ARRAYS):
        return np.full(space.shape, "number" if isinstance(space, spaces.Box) else "category")
    raise InputError(
        f"A {type(space).__name__} space cannot be learned from. Wrap the environment to give Box, "
        "Discrete, MultiDiscrete, MultiBinary, Text, Tuple, Dict or Sequence spaces."
    )


def _is_text(space: Space) -> bool:
    """Whether it is a `Text` space, or another package's space of strings, such as MiniGrid's missions."""
    return space.dtype is not None and space.dtype.kind == "U"


def _leaves(space: Space) -> Iterator[Space]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for inner in space.spaces.values() if isinstance(space, spaces.Dict) else space.spaces:
            yield from _leaves(inner)
    else:
        yield space
