"""Actions from one column or several."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError, listing
from watchlearn.formats.log import LABEL, Log, missing_in
from watchlearn.formats.tables.codes import SAMPLE, are_few_codes, are_many_codes
from watchlearn.formats.tables.kinds import settle
from watchlearn.runs.action import NAME, NAMED, VALUE, Actions
from watchlearn.runs.action_schema import FEW_NAMES
from watchlearn.runs.cells import truth_of
from watchlearn.runs.columns import (
    MISSING,
    Categories,
    Plain,
    as_categories,
    categories_of,
    join,
    join_plain,
    joint_codes,
    spelling,
)
from watchlearn.runs.joined_names import JoinedNames, NameColumns
from watchlearn.runs.rounding import is_whole

_PRESENT = 0.9  # the share of rows that have a value in a column that is part of every action
_MOST_COMBINATIONS = 1_000


def settle_actions(
    logs: Sequence[Log], names: Sequence[str], declared: dict[str, str], features: Sequence[str]
) -> dict[str, str]:
    """Decide which of the action's columns are names ("category") and which are numbers.

    Numbers that are codes come back as numbers beside others, but are added to each log's `codes`.

    Args:
        features: the settled columns that the action may follow from.
    """
    kinds = {}
    for name in names:
        kind = declared.get(name) or ("category" if len(names) == 1 and _is_text(logs, name) else None)
        kinds[name] = settle(logs, name, kind, is_reading=False) or "number"
    open_names = [name for name in names if name not in declared or kinds[name] == "category"]
    few = {name: values for name in open_names if (values := _few_values(logs, name)) is not None}
    naming = _naming(few, names, "category" in kinds.values())
    undecided = [name for name in open_names if kinds[name] == "number" and name not in naming]
    codes = _codes_among(logs, undecided, features)
    if len(names) == 1 or (_is_list(names) and len(codes) == len(names)):
        naming += codes
    elif _fit_together(logs, [*codes, *naming, *(name for name in names if kinds[name] == "category")]):
        for log in logs:
            log.codes.update(codes)
    for name in naming:
        kinds[name] = "category"
        settle(logs, name, "category")
    if len(names) == 1 and undecided and _whole_numbers(logs, names[0]) is not None:
        logs[0].notes.append(_many_values_note(names[0], are_codes=bool(codes)))
    return kinds


def _codes_among(logs: Sequence[Log], names: Sequence[str], features: Sequence[str]) -> list[str]:
    """Those of the columns of numbers that hold codes."""
    codes = []
    for name in names:
        values = _whole_numbers(logs, name)
        if values is None:
            continue
        if len(np.unique(values)) <= FEW_NAMES:
            are_codes = are_few_codes(name, values)
        else:
            are_codes = are_many_codes(name, values, _signals(logs, name, features))
        if are_codes:
            codes.append(name)
    return codes


def _whole_numbers(logs: Sequence[Log], name: str) -> np.ndarray | None:
    """The column's values over all the logs, if they are whole numbers and each action has one."""
    values = _numbers(logs, name, name)
    present = np.isfinite(values)
    # A run's last row may lack its action. A column that is often empty is a parameter of some names.
    if present.sum() < max(_PRESENT * len(values), 1):
        return None
    return values[present] if is_whole(values[present]) else None


def _signals(logs: Sequence[Log], action: str, features: Sequence[str]) -> Iterator[np.ndarray]:
    """Each feature as numbers, on the first rows that have the action."""
    rows = np.flatnonzero(np.isfinite(_numbers(logs, action, action)))[:SAMPLE]
    for name in features:
        yield _numbers(logs, name, action)[rows]


def _numbers(logs: Sequence[Log], name: str, action: str) -> np.ndarray:
    """A column over the logs that have the action: its numbers, its categories' codes, or else NaN."""
    parts = []
    for log in logs:
        if action not in log.columns:
            continue
        column = log.columns.get(name)
        if isinstance(column, Categories):
            column = column.codes
        parts.append(column if isinstance(column, np.ndarray) else np.full(len(log), np.nan))
    return np.concatenate([np.empty(0), *parts])


def _fit_together(logs: Sequence[Log], names: Sequence[str]) -> bool:
    """Whether the columns' values come in few enough combinations for each to be a name."""
    having = [log for log in logs if all(name in log.columns for name in names)]
    if not names or not having:
        return False
    columns = [join_plain([log.plain(name) for log in having]) for name in names]
    return len(joint_codes(columns)[1]) <= _MOST_COMBINATIONS


def _many_values_note(name: str, are_codes: bool) -> str:
    typed = repr(name)[1:-1]
    if are_codes:
        return f"the action's whole numbers are read as codes. If they are a quantity, pass --number {typed}."
    return f"the action's whole numbers are read as a quantity. If they are codes, pass --category {typed}."


def _is_text(logs: Sequence[Log], name: str) -> bool:
    """Whether the column is names that only look like numbers, such as "010"."""
    columns = [log.columns.get(name) for log in logs]
    values = {value for each in columns if isinstance(each, Categories) for value in each.values}
    are_digits = all(spelling(value).lstrip("-").isdecimal() for value in values)
    return are_digits and any(isinstance(value, str) and value.isdecimal() for value in values)


def _few_values(logs: Sequence[Log], name: str) -> set[Any] | None:
    """The column's values, if they are few and none is a fraction."""
    values: set[Any] = set()
    for column in (log.plain(name) for log in logs if name in log.columns):
        if isinstance(column, np.ndarray):
            column = np.unique(column)[: FEW_NAMES + 1]
        values.update(as_categories(column).values)
    return values if len(values) <= FEW_NAMES and not any(isinstance(v, float) for v in values) else None


def _naming(few: dict[str, set[Any]], names: Sequence[str], has_text: bool) -> list[str]:
    """Which of the columns with few whole values make the action's name."""
    first = names[0]
    if NAME in names:
        return [NAME] if NAME in few else []
    if _is_list(names) or list(names) == [part_name(first)]:
        return list(few) if len(few) == len(names) else []
    flags = [name for name, values in few.items() if None not in map(truth_of, values)]
    if len(flags) == len(names) > 1:
        return flags
    # As in "3, 0.5": a code, and then its parameters.
    has_parameters = len(few) < len(names)
    is_code = first in few and first not in flags
    return [first] if is_code and has_parameters and not has_text else []


def _is_list(names: Sequence[str]) -> bool:
    """Whether the columns were spread from one whose cells are lists: "at.1", "at.2" and so on."""
    stem = names[0].rpartition(".")[0]
    return list(names) == [f"{stem}.{place}" for place in range(1, len(names) + 1)]


def actions_in(log: Log, names: Sequence[str]) -> Actions:
    """The log's actions, from columns whose kinds are settled. A row may lack its action."""
    columns = {name: log.plain(name) for name in names}
    if _is_list(names):
        parts = {f"{NAME}.{place}": column for place, column in enumerate(columns.values(), 1)}
        return Actions({"list": [VALUE] * len(names)}, parts)
    if list(names) == [part_name(names[0])] and not log.has_action_objects:
        return Actions(VALUE, {NAME: columns[names[0]]})
    naming = {part_name(name): each for name, each in columns.items() if isinstance(each, Categories)}
    numbers: dict[str, Plain] = {
        part_name(name): as_categories(column) if name in log.codes else column
        for name, column in columns.items()
        if isinstance(column, np.ndarray)
    }
    if NAME in numbers:
        raise InputError(f"{log.name}: 'action' is the name among {listing(names)}. Pass --category action.")
    if NAME in naming and len(naming) > 1:
        log.notes.append(f"text in the action is part of its name, which is made of {listing(naming)}.")
    if not naming:
        return Actions(NAMED, {NAME: Categories(np.full(len(log), MISSING, np.int32), ())} | numbers)
    name_columns = {name: _values_of(column) for name, column in naming.items()}
    name = _joined(naming, name_columns) if len(naming) > 1 else next(iter(naming.values()))
    form = NAMED if numbers or log.has_action_objects else VALUE
    return Actions(form, {NAME: name} | numbers, name_columns if len(names) > 1 else {})


def part_name(column: str) -> str:
    """What an `Action` calls a column: "power" for "action.power"."""
    return column.removeprefix(f"{NAME}.")


def _values_of(column: Categories) -> tuple[Any, ...]:
    return (*column.values, None) if missing_in(column).any() else column.values


def _joined(naming: dict[str, Categories], name_columns: NameColumns) -> Categories:
    """One name from several columns: "up+fire" for the keys held down, and "none" for no key."""
    codes, rows = joint_codes(list(naming.values()))
    return categories_of(map(JoinedNames(name_columns).join, rows))[codes]


def lacking(actions: Actions) -> np.ndarray:
    """The rows that have no action, an infinite one, or only a part of one that must be whole."""
    missing = np.array([missing_in(part) for part in actions.parts.values()])
    infinite = np.any(
        [np.isinf(part) for part in actions.parts.values() if isinstance(part, np.ndarray)], axis=0
    )
    if actions.form != NAMED:
        return missing.any(axis=0) | infinite
    unnamed = missing_in(actions.parts[NAME])
    return (missing.all(axis=0) if unnamed.all() else unnamed) | infinite


def labels_in(log: Log, names: Sequence[str], kinds: dict[str, str]) -> Actions | None:
    """The actions to learn, if the log has labels. A row without one is labelled with its action."""
    given = log.family(LABEL)
    if not given:
        return None
    own = {NAME + name.removeprefix(LABEL): name for name in given}
    if len(names) == 1 and list(own) == [NAME]:
        own = {names[0]: LABEL}
    labelled = ~np.all([missing_in(log.plain(name)) for name in given], axis=0)
    # The labels follow the actions in each joined column.
    rows = np.arange(len(log)) + np.where(labelled, len(log), 0)
    blank = np.full(len(log), np.nan)
    merged = replace(log, columns={})
    for name in dict.fromkeys([*names, *own]):
        if name in own:
            settle([log], own[name], kinds.get(name), is_reading=False)
        done = log.columns.get(name, blank)
        label = log.columns[own[name]] if name in own else blank
        merged.columns[name] = join([done, label], name)[rows]
    return actions_in(merged, list(merged.columns))
