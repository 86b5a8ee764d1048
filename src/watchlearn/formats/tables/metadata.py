"""Metadata columns: those that record where a row was logged, and not what the expert saw."""

import re
from collections.abc import Sequence

import numpy as np

from watchlearn.formats.log import words_of
from watchlearn.formats.tables.grouped import GroupedLog
from watchlearn.runs.columns import Categories, Objects, as_categories, is_blank
from watchlearn.runs.stamps import are_stamps

_ID_NAME = re.compile(r"(.* )?(id|uuid|guid)")
_SESSION_NAME = re.compile(
    r"((session|run|episode|game|match|trial|case|user|subject|log) ?)?(id|uuid|guid)|case concept name"
)
_IMAGE = re.compile(r".*\.(png|jpe?g|bmp|gif|tiff?|webp|p[gp]m|npy)$", re.IGNORECASE | re.DOTALL)
_FIGURE = re.compile(r"\W{0,2}\d[\d.,e+-]*\D{0,10}")
_ENOUGH = 10  # rows, before the values alone can prove anything
_SAMPLE = 100  # texts


def purpose_of(logs: Sequence[GroupedLog], name: str) -> str | None:
    """What the column is, if it is no feature. Clocks are found in `clocks`."""
    logs = [each for each in logs if name in each.log.columns]
    for each in logs:
        if what := each.log.aside.get(name) or each.log.aside.get(name.partition(".")[0]):
            return what
    columns = [each.log.columns[name] for each in logs]
    if any(isinstance(column, Objects) for column in columns):
        return None
    if all(map(is_blank, columns)):
        # Other logs may fill in a feature. This column has values only on rows that were not chosen.
        return "empty" if any(each.roles.where for each in logs) else None
    texts = [text for each in columns if isinstance(each, Categories) for text in _texts_in_use(each)]
    if 2 * sum(bool(_IMAGE.match(text)) for text in texts[:_SAMPLE]) > len(texts[:_SAMPLE]):
        return "paths of images"
    if are_stamps(texts) and not any(name in each.timelines for each in logs):
        return "a time stamp"
    if _is_id(logs, name):
        return "an id"
    return "different on every row" if _never_recurs(logs, texts) else None


def is_session_id(name: str) -> bool:
    """Whether the name is that of an id, whose values are names even where they are a feature."""
    return bool(_SESSION_NAME.fullmatch(words_of(name)))


def _texts_in_use(column: Categories) -> list[str]:
    used = np.flatnonzero(np.bincount(column.codes + 1)[1:]).tolist()
    return [value for code in used if isinstance(value := column.values[code], str)]


def _is_id(logs: Sequence[GroupedLog], name: str) -> bool:
    """Whether the column names each run or each row. An id that varies and recurs in a run is a feature."""
    if is_session_id(name):
        return _is_constant_in_runs(logs, name) or _all_differ(logs, name)
    rows = sum(len(each.log) for each in logs)
    return bool(_ID_NAME.fullmatch(words_of(name))) and rows >= _ENOUGH and _all_differ(logs, name)


def _is_constant_in_runs(logs: Sequence[GroupedLog], name: str) -> bool:
    return not any((np.abs(each.moves(as_categories(each.log.plain(name)).codes)) > 0).any() for each in logs)


def _all_differ(logs: Sequence[GroupedLog], name: str) -> bool:
    """Whether no value comes twice in a run."""
    for each in logs:
        column = as_categories(each.log.plain(name))
        keys = each.runs * np.int64(len(column.values) + 1) + column.codes
        if len(np.unique(keys)) < len(keys):
            return False
    return any(each.continues.any() for each in logs)


def _never_recurs(logs: Sequence[GroupedLog], texts: Sequence[str]) -> bool:
    """Whether the texts would match nothing. Figures are measurements, in a notation that is read later."""
    rows = sum(len(each.log) for each in logs)
    are_figures = all(_FIGURE.fullmatch(text) for text in texts[:_SAMPLE])
    return rows >= 5 * _ENOUGH and len(set(texts)) >= 0.98 * rows and not are_figures
