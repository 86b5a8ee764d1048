"""What a recorded table says of itself in one cell, since its columns' names cannot.

`action.1` and `action.2` may be an array or a tuple, and a vector environment takes the two in transposed
batches. Nor do the columns show the shapes of the observation's arrays.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from watchlearn._base.messages import InputError
from watchlearn.formats.log import OBSERVED, Log
from watchlearn.runs.action import NAME, Actions, Form, assemble, take_apart
from watchlearn.runs.columns import Categories, Plain, as_categories, as_numbers
from watchlearn.runs.run import Steps


def description(steps: Steps) -> str:
    """The text for the first cell of the column OBSERVED."""
    described: dict[str, Any] = {"shapes": dict(steps.shapes)}
    if _is_nested(steps.actions.form) and steps.labels is None:
        parts = steps.actions.parts
        described["action"] = steps.actions.form
        described["names"] = [name for name, part in parts.items() if _is_a_name(name, part, steps)]
    return json.dumps(described)


def as_described(steps: Steps, log: Log, action: Sequence[str]) -> Steps:
    """The log's steps with the shapes and the form of action that were recorded.

    The form is passed over where the user has chosen other columns as the `action`, or added labels.
    """
    text = _description_in(log)
    if text is None:
        return steps
    try:
        described = json.loads(text)
        shapes = {name: tuple(map(int, shape)) for name, shape in described["shapes"].items()}
        steps = replace(steps, shapes=shapes)
        form = described.get("action")
        if form is None or steps.labels is not None or not _is_made_of(form, action):
            return steps
        kinds = {name: "category" if name in described["names"] else "number" for name in action}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{log.name}: {OBSERVED!r} is not as `record` wrote it. Record again, or empty its cells."
        ) from None
    parts = {name: _of_kind(log.plain(name), name, kind) for name, kind in kinds.items()}
    kept = {name: kind for name, kind in steps.kinds.items() if name in steps.columns or "." in name}
    return replace(steps, actions=Actions(form, parts), kinds=kept | kinds)


def _description_in(log: Log) -> str | None:
    """A log's description, if it has one."""
    column = log.columns.get(OBSERVED)
    cells = column.values if isinstance(column, Categories) else ()
    return next((cell for cell in cells if isinstance(cell, str) and cell.startswith("{")), None)


def _is_nested(form: Form) -> bool:
    return isinstance(form, dict) and ("tuple" in form or "dict" in form)


def _is_a_name(name: str, part: Plain, steps: Steps) -> bool:
    kind = steps.kinds.get(name, steps.kinds.get(NAME))
    return isinstance(part, Categories) if kind is None else kind == "category"


def _is_made_of(form: Form, columns: Sequence[str]) -> bool:
    try:
        action = assemble(form, dict.fromkeys(columns, 0))
    except KeyError:
        return False
    return take_apart(form, action).keys() == set(columns)


def _of_kind(column: Plain, name: str, kind: str) -> Plain:
    return as_categories(column) if kind == "category" else as_numbers(column, name)
