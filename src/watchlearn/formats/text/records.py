"""Steps given as nested values, from JSON or a data frame, as columns."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.formats.log import LABEL, check_size
from watchlearn.formats.text.cells import coded
from watchlearn.runs.action import NAME, Action
from watchlearn.runs.cells import fold, tidy
from watchlearn.runs.columns import Categories, Column, Objects, categories_of, column_of, is_blank, recoded
from watchlearn.runs.observations import flatten
from watchlearn.runs.schema import MAX_OBJECTS

MAX_ATTRIBUTES = 100


def columns_from(records: Sequence[Mapping[str, Any]], place: Callable[[int], str]) -> dict[str, Column]:
    """A column for each value in the records. `place` says where a record stands."""
    rows = []
    names: dict[str, Any] = {}
    for row, record in enumerate(records):
        rows.append(flattened(record, row, place))
        if not rows[-1].keys() <= names.keys():
            names.update(rows[-1])
            check_size(place(row), len(records), len(names))
    return {name: column_from_values([row.get(name) for row in rows], name, place) for name in names}


def without_blank_parents(columns: dict[str, Column]) -> dict[str, Column]:
    """The columns without those made by a null in place of a list or a dict, whose parts are then missing."""
    parents = {name.rpartition(".")[0] for name in columns}
    return {name: column for name, column in columns.items() if not (name in parents and is_blank(column))}


def flattened(record: Mapping[str, Any], row: int, place: Callable[[int], str]) -> dict[str, Any]:
    try:
        return flatten(record)
    except InputError as error:
        raise InputError(f"{place(row)}: {error}") from None


def column_from_values(values: Sequence[Any], name: str, place: Callable[[int], str]) -> Column:
    types = set(map(type, values)) - {type(None)}
    if types == {str}:
        return _tidy(coded(values))
    if types == {int} and any(abs(each or 0) >= 2**53 for each in values):
        return categories_of(None if each is None else str(each) for each in values)  # floats would merge ids
    if list in types:
        _check_sets(values, name, place)
    try:
        column = column_of(values, name)
    except InputError as error:
        raise InputError(f"{place(0)} or below: {error}") from None
    if isinstance(column, Objects):
        return Objects(column.offsets, {key: _tidy(each) for key, each in column.attributes.items()})
    return _tidy(column)


def action_cells(name: str, action: Any) -> dict[str, Any]:
    """An action, or a label, as the cells that a table would have for it."""
    if isinstance(action, Action):
        action = {"name": action.name, **action.parameters}
    if isinstance(action, Mapping):
        return {name if fold(str(k)) == "name" else f"{name}.{k}": value for k, value in action.items()}
    if isinstance(action, list | tuple | np.ndarray) and all(isinstance(key, str) for key in action):
        return {name: "+".join(sorted(action)) or "none"}
    return {name: action}


def is_action(name: str) -> bool:
    return fold(name) in (NAME, fold(LABEL))


def _tidy(column: Any) -> Any:
    if not isinstance(column, Categories):
        return column
    return recoded(column, lambda v: tidy(v) or None if type(v) is str else v)


def _check_sets(values: Sequence[Any], name: str, place: Callable[[int], str]) -> None:
    attributes: set[str] = set()
    for row, objects in enumerate(values):
        if objects is None:
            continue
        if type(objects) is not list:
            raise InputError(
                f"{place(row)}: {name!r} is {objects!r}, but a list of objects elsewhere. "
                "Use one form, with [] for no objects."
            )
        attributes.update(*objects)
        if len(objects) > MAX_OBJECTS or len(attributes) > MAX_ATTRIBUTES:
            raise InputError(
                f"{place(row)}: {name!r} is past the limit of {MAX_OBJECTS:,} objects a step, with "
                f"{MAX_ATTRIBUTES} attributes. Keep only those that the expert could act on."
            )
