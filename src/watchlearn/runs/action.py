"""Actions in any form, taken apart into columns and put together again."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf, prod
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.runs.columns import Plain, categories_of, is_missing, join_plain, plain_of, value_at
from watchlearn.runs.joined_names import NameColumns, merge_name_columns
from watchlearn.runs.labels import merge_twins
from watchlearn.runs.observations import scalar

NAME = "action"

# How an action was given, as JSON: VALUE, NAMED, {"array": dtype, "shape": [...]}, or a {"tuple": [...]},
# {"list": [...]} or {"dict": {...}} of further forms.
Form = Any
VALUE = "value"
NAMED = "named"


@dataclass(frozen=True)
class Action:
    """An action with a name, numeric parameters, or both: `Action("kick", {"power": 100})`."""

    name: str | int | None = None
    parameters: Mapping[str, float] = field(default_factory=dict)

    def __hash__(self) -> int:
        return hash((self.name, frozenset(self.parameters.items())))

    def __str__(self) -> str:
        numbers = [f"{value:.10g}" for value in self.parameters.values()]
        return " ".join(numbers if self.name is None else [str(self.name), *numbers])


@dataclass(frozen=True, eq=False)
class Actions:
    """One action a step, as a column for each part. In the form NAMED, the part NAME holds the names."""

    form: Form
    parts: dict[str, Plain]
    name_columns: NameColumns = field(default_factory=dict)  # the log's columns that make the part NAME

    def __len__(self) -> int:
        return len(next(iter(self.parts.values())))

    def __getitem__(self, steps: slice | np.ndarray) -> Actions:
        return replace(self, parts={name: part[steps] for name, part in self.parts.items()})

    def at(self, step: int) -> Any:
        """One step's action, in the form in which it was given."""
        return assemble(self.form, {name: value_at(part, step) for name, part in self.parts.items()})


def actions_of(actions: Any) -> Actions:
    """Actions as users give them, one a step, as columns."""
    if isinstance(actions, Actions):
        return actions
    if hasattr(actions, "to_numpy"):
        actions = actions.to_numpy()
    if isinstance(actions, np.ndarray) and actions.dtype.kind in "iubf" and actions.ndim and actions.size:
        return _from_array(actions)
    if isinstance(actions, str | Mapping) or not hasattr(actions, "__iter__"):
        raise InputError(f"The actions are a {type(actions).__name__}. Give a list with one action a step.")
    return _from_steps(list(actions))


def _from_array(actions: np.ndarray) -> Actions:
    form = form_of(actions[0])
    table = actions.reshape(len(actions), -1)
    if not np.isfinite(table).all():
        raise _no_action(int(np.flatnonzero(~np.isfinite(table).all(axis=1))[0]))
    parts: dict[str, Plain] = {}
    for name, values in zip(take_apart(form, actions[0]), table.T, strict=True):
        if actions.dtype.kind == "f":
            parts[name] = values.astype(np.float64)
        else:
            distinct = np.unique(values)
            parts[name] = categories_of(distinct.tolist())[np.searchsorted(distinct, values)]
    return Actions(form, parts)


def _from_steps(actions: list[Any]) -> Actions:
    form = _common_form(actions)
    rows = [take_apart(form, action) for action in actions]
    for step, row in enumerate(rows):
        if not _is_complete(row, form):
            raise _no_action(step)
    parts: dict[str, Plain] = {}
    for name in dict.fromkeys(name for row in rows for name in row) or [NAME]:
        values = [row.get(name) for row in rows]
        parts[name] = plain_of(values, name) if _are_numbers(values, name, form) else categories_of(values)
    return Actions(form, parts)


def _common_form(actions: list[Any]) -> Form:
    if any(isinstance(action, Action) for action in actions):
        return NAMED
    return form_of(actions[0]) if actions else VALUE


def _is_complete(parts: Mapping[str, Any], form: Form) -> bool:
    """Whether an action is finite and has all its parts. An `Action` needs only one."""
    if inf in parts.values() or -inf in parts.values():
        return False
    missing = [is_missing(value) for value in parts.values()]
    return not all(missing) if form == NAMED else not any(missing)


def _are_numbers(values: list[Any], name: str, form: Form) -> bool:
    """Whether a part holds quantities: an `Action`'s parameter, or numbers of which one is a float."""
    if form == NAMED:
        return name != NAME
    types = set(map(type, values))
    return float in types and types <= {int, float}


def _no_action(step: int) -> InputError:
    return InputError(
        f"Step {step} has no action, or an infinite one. Name it, such as 'none', or leave the step out."
    )


def form_of(action: Any) -> Form:
    """The form of an action that is no `Action`."""
    if isinstance(action, np.ndarray) and action.ndim:
        return {"array": action.dtype.str, "shape": list(action.shape)}
    if isinstance(action, Mapping):
        return {"dict": {str(key): form_of(value) for key, value in action.items()}}
    if isinstance(action, list | tuple):
        return {"list" if isinstance(action, list) else "tuple": [form_of(value) for value in action]}
    return VALUE


def take_apart(form: Form, action: Any) -> dict[str, Any]:
    """An action's parts, as plain values by name."""
    if form == NAMED:
        action = action if isinstance(action, Action) else Action(action)
        if NAME in action.parameters:
            raise InputError(f"A parameter cannot be called {NAME!r}. Rename it.")
    try:
        if form == NAMED:
            numbers = {name: float(value) for name, value in action.parameters.items()}
            return {NAME: scalar(action.name, "An action's name"), **numbers}
        return dict(_parts(form, action, NAME))
    except (TypeError, ValueError, KeyError, IndexError) as error:
        raise InputError(
            f"The action {action!r} cannot be used. Give every action in one form: a string, a number, "
            "an array or tuple of one size, or an Action with numeric parameters."
        ) from error


def _parts(form: Form, action: Any, name: str) -> Iterator[tuple[str, Any]]:
    if form == VALUE:
        yield name, scalar(action[()] if isinstance(action, np.ndarray) else action, "An action")
    elif "array" in form:
        values = np.asarray(action).reshape(form["shape"]).ravel().tolist()
        yield from ((f"{name}.{place}", value) for place, value in enumerate(values, 1))
    elif "dict" in form:
        if len(action) != len(form["dict"]):
            raise ValueError("other keys")
        for key, inner in form["dict"].items():
            yield from _parts(inner, action[key], f"{name}.{key}")
    else:
        (inners,) = form.values()
        for place, (inner, value) in enumerate(zip(inners, action, strict=True), 1):
            yield from _parts(inner, value, f"{name}.{place}")


def assemble(form: Form, parts: Mapping[str, Any], name: str = NAME) -> Any:
    """The reverse of `take_apart`."""
    if form == VALUE:
        return parts[name]
    if form == NAMED:
        numbers = {key: float(value) for key, value in parts.items() if key != NAME and value is not None}
        return Action(parts.get(NAME), numbers)
    if "array" in form:
        values = [parts[f"{name}.{place + 1}"] for place in range(prod(form["shape"]))]
        return _array(values, np.dtype(form["array"])).reshape(form["shape"])
    if "dict" in form:
        return {key: assemble(inner, parts, f"{name}.{key}") for key, inner in form["dict"].items()}
    (inners,) = form.values()
    items = [assemble(inner, parts, f"{name}.{place}") for place, inner in enumerate(inners, 1)]
    return items if "list" in form else tuple(items)


def _array(values: list[Any], dtype: np.dtype[Any]) -> np.ndarray:
    """The values as an array. A number past the end of an integer type is clipped, not wrapped round."""
    if dtype.kind in "iu" and float in map(type, values):
        limits = np.iinfo(dtype)
        values = [min(max(value, limits.min), limits.max) for value in values]
    return np.array(values, dtype)


def join_actions(many: Sequence[Actions], exact: Container[str] = ()) -> Actions:
    """The actions of several runs as one. Bare names may stand beside actions with parameters.

    Each label is spelled in one way, except in the parts named in `exact`, where NAME stands for all.
    """
    if all(each.form in (VALUE, NAMED) for each in many):
        form = NAMED if any(each.form == NAMED for each in many) else VALUE
    elif all(each.parts.keys() == many[0].parts.keys() for each in many):
        form = many[0].form
    else:
        raise InputError("The runs' actions differ in form or size. Give every run's actions in one form.")
    names = dict.fromkeys(name for each in many for name in each.parts)
    parts = {}
    for name in names:
        columns = [part_of(each, name) for each in many]
        parts[name] = join_plain(columns if name in exact or NAME in exact else merge_twins(columns))
    return Actions(form, parts, merge_name_columns([each.name_columns for each in many]))


def part_of(actions: Actions, name: str) -> Plain:
    """One part's column, which is blank if these actions lack the part."""
    return actions.parts[name] if name in actions.parts else np.full(len(actions), np.nan)
