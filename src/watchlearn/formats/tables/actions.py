"""Actions from one column or several."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError, listing
from watchlearn.formats.log import LABEL, Log, missing_in
from watchlearn.formats.tables.kinds import settle
from watchlearn.runs.action import NAME, NAMED, VALUE, Actions
from watchlearn.runs.action_schema import FEW_NAMES
from watchlearn.runs.cells import truth_of
from watchlearn.runs.columns import (
    Categories,
    Plain,
    as_categories,
    categories_of,
    join,
    joint_codes,
    spelling,
)
from watchlearn.runs.joined_names import JoinedNames, NameColumns


def settle_actions(logs: Sequence[Log], names: Sequence[str], declared: dict[str, str]) -> dict[str, str]:
    """Decide which of the action's columns are names ("category") and which are numbers."""
    kinds = {}
    for name in names:
        kind = declared.get(name) or ("category" if len(names) == 1 and _is_text(logs, name) else None)
        kinds[name] = settle(logs, name, kind) or "number"
    few = {
        name: _few_values(logs, name) for name in names if name not in declared or kinds[name] == "category"
    }
    whole = {name: values for name, values in few.items() if values is not None}
    for name in _naming(whole, names, "category" in kinds.values()):
        kinds[name] = "category"
        settle(logs, name, "category")
    if len(names) == 1 and few.get(names[0], ()) is None and _is_whole(logs, names[0]):
        logs[0].notes.append(
            f"the action has over {FEW_NAMES} whole values, so it is read as a quantity, and answers may lie "
            f"between them. If they are names, pass --category {repr(names[0])[1:-1]}."
        )
    return kinds


def _is_whole(logs: Sequence[Log], name: str) -> bool:
    columns = (log.columns[name] for log in logs if name in log.columns)
    return all(isinstance(each, np.ndarray) and not (each % 1 > 0).any() for each in columns)


def _is_text(logs: Sequence[Log], name: str) -> bool:
    """Whether the column is names that only look like numbers, such as "010"."""
    columns = [log.columns.get(name) for log in logs]
    values = {value for each in columns if isinstance(each, Categories) for value in each.values}
    return any(isinstance(value, str) and value.isdecimal() for value in values) and all(
        spelling(value).lstrip("-").isdecimal() for value in values
    )


def _few_values(logs: Sequence[Log], name: str) -> set[Any] | None:
    """The column's values, if they are few and none is a fraction."""
    values: set[Any] = set()
    for column in (log.plain(name) for log in logs if name in log.columns):
        if isinstance(column, np.ndarray):
            column = np.unique(column)[: FEW_NAMES + 1]
        values.update(as_categories(column).values)
    return values if len(values) <= FEW_NAMES and not any(isinstance(v, float) for v in values) else None


def _naming(whole: dict[str, set[Any]], names: Sequence[str], has_text: bool) -> list[str]:
    """Which of the columns with few whole values make the action's name."""
    if NAME in names:
        return [NAME] if NAME in whole else []
    if _is_list(names) or (len(names) == 1 and names[0] == part_name(names[0])):
        return list(whole) if len(whole) == len(names) else []
    flags = [name for name, values in whole.items() if all(truth_of(value) is not None for value in values)]
    if len(flags) == len(names) > 1:
        return flags
    leads = names[0] in whole and names[0] not in flags and not has_text
    return [names[0]] if leads and len(whole) < len(names) else []


def _is_list(names: Sequence[str]) -> bool:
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
    numbers: dict[str, Plain] = {part_name(n): c for n, c in columns.items() if isinstance(c, np.ndarray)}
    if NAME in numbers:
        raise InputError(f"{log.name}: 'action' is the name among {listing(names)}. Pass --category action.")
    if NAME in naming and len(naming) > 1:
        log.notes.append(f"text in the action is part of its name, which is made of {listing(naming)}.")
    name_columns = {name: _values_of(column) for name, column in naming.items()} if len(names) > 1 else {}
    name = _joined(naming, name_columns) if len(naming) > 1 else next(iter(naming.values()), None)
    if name is not None and not numbers and not log.has_action_objects:
        return Actions(VALUE, {NAME: name}, name_columns)
    return Actions(
        NAMED,
        {NAME: Categories(np.full(len(log), -1, np.int32), ()) if name is None else name} | numbers,
        name_columns,
    )


def part_name(column: str) -> str:
    return column.removeprefix(f"{NAME}.")


def _values_of(column: Categories) -> tuple[Any, ...]:
    return (*column.values, None) if missing_in(column).any() else column.values


def _joined(naming: dict[str, Categories], name_columns: NameColumns) -> Categories:
    """One name from several columns: "up+fire" for the keys held down, and "none" for no key."""
    codes, rows = joint_codes(list(naming.values()))
    return categories_of(map(JoinedNames(name_columns).join, rows))[codes]


def lacking(actions: Actions) -> np.ndarray:
    """The rows that have no action, or only a part of one that must be whole."""
    missing = np.array([missing_in(part) for part in actions.parts.values()])
    if actions.form != NAMED:
        return np.logical_or.reduce(missing)
    unnamed = missing_in(actions.parts[NAME])
    return np.logical_and.reduce(missing) if unnamed.all() else unnamed


def labels_in(log: Log, names: Sequence[str], kinds: dict[str, str]) -> Actions | None:
    """The actions to learn, if the log has labels. A row without one is labelled with its action."""
    given = log.family(LABEL)
    if not given:
        return None
    own = {NAME + name.removeprefix(LABEL): name for name in given}
    if len(names) == 1 and list(own) == [NAME]:
        own = {names[0]: LABEL}
    labelled = ~np.all([missing_in(log.plain(name)) for name in given], axis=0)
    rows = np.arange(len(log)) + len(log) * labelled
    blank = np.full(len(log), np.nan)
    merged = Log(log.name, {}, log.lines, log.unit, has_action_objects=log.has_action_objects)
    for name in dict.fromkeys([*names, *own]):
        if name in own:
            settle([log], own[name], kinds.get(name))
        done, label = log.columns.get(name, blank), log.columns.get(own.get(name, ""), blank)
        merged.columns[name] = join([done, label], name)[rows]
    return actions_in(merged, list(merged.columns))
