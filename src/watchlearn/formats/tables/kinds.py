"""Whether a column holds numbers or names, judged over all the logs together."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError, listing
from watchlearn.formats.log import Log
from watchlearn.formats.tables.units import drop_unit
from watchlearn.formats.tables.words import Mixture, Parsed
from watchlearn.runs.action_schema import FEW_NAMES
from watchlearn.runs.cells import QUANTITY, is_status, numbers_among, truth_of
from watchlearn.runs.columns import Categories, Objects, as_categories, is_blank, without
from watchlearn.runs.labels import case_matters, merge_twins

_ACCOUNTING = re.compile(r"\d[\d.,]*-|\(\d+\.\d+\)")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")


def settle(logs: Sequence[Log], name: str, kind: str | None, is_reading: bool = True) -> str | None:
    """Give the column one kind in every log and return it; None for an object set or a blank column.

    Args:
        kind: the declared kind, if any.
        is_reading: whether a value may fail, so that a status word in its place is a missing value.
    """
    logs = [log for log in logs if name in log.columns]
    if any(isinstance(log.columns[name], Objects) for log in logs):
        _settle_attributes(logs, name)
        return None
    if kind is None and all(is_blank(log.columns[name]) for log in logs):
        return None
    if kind != "category":
        drop_unit(logs, name)
        mixture = Mixture([Parsed.of(log.plain(name), log.missing) for log in logs])
        if kind or _are_numbers(mixture):
            _make_numbers(logs, name, mixture, is_reading)
            return kind or "number"
    _make_categories(logs, name)
    return "category"


def _are_numbers(mixture: Mixture) -> bool:
    """Whether a column of no declared kind holds numbers, perhaps with words that do not belong there."""
    columns = [part.column for part in mixture.parts]
    values = {value for each in columns if isinstance(each, Categories) for value in each.values}
    if not values:
        return True
    if all(isinstance(value, bool) for value in values):
        return False
    if mixture.words and mixture.has_only_flags and None not in map(truth_of, mixture.words):
        return False
    if mixture.words and mixture.is_category():
        return False
    if len(mixture.numbers) and len(mixture.numbers) >= mixture.words.total():
        return True
    if mixture.has_only_statuses():
        return True
    if len(mixture.numbers) and all(
        _ACCOUNTING.fullmatch(word) and _is_figure(word) for word in mixture.words
    ):
        return True  # however many of them are negative
    if all(_DECIMAL_COMMA.fullmatch(str(value)) for value in values):
        return True  # in a file whose other numbers have points
    # So many different figures are measurements, however they are written.
    return sum(map(_is_figure, values)) > FEW_NAMES


def _is_figure(value: Any) -> bool:
    """Whether the value is a number, or one with a mark or a unit that could not be read."""
    if not isinstance(value, str):
        return True
    has_mark = any(mark in value for mark in "., ")
    return has_mark and bool(QUANTITY.fullmatch(value) or _ACCOUNTING.fullmatch(value))


def _make_numbers(logs: Sequence[Log], name: str, mixture: Mixture, is_reading: bool) -> None:
    """Store the column as numbers in each log, with a note of how they were written."""
    if mixture.words and mixture.has_only_flags:
        mixture = Mixture([Parsed.of(log.plain(name), log.missing, flags=True) for log in logs])
    if mixture.words and not (is_reading and mixture.are_readings()):
        raise _word_among_numbers(logs, name, mixture, is_reading)
    for log, part in zip(logs, mixture.parts, strict=True):
        log.columns[name] = without(part.numbers, numbers_among(log.missing))
        if part.words:
            log.notes.append(
                f"{name!r} has the status words {listing(mixture.words)}, which count as missing."
            )
        if missing := sorted({*log.missing, *mixture.words}):
            log.notations.setdefault(name, {})["missing"] = missing
        if log.decimal == ",":
            log.notations.setdefault(name, {}).setdefault("decimal", ",")


def _word_among_numbers(logs: Sequence[Log], name: str, mixture: Mixture, is_reading: bool) -> InputError:
    """The error for the first word that is no known status, or else for the first status."""
    word = min(mixture.words, key=is_status)
    log, part = next(pair for pair in zip(logs, mixture.parts, strict=True) if word in pair[1].words)
    count = len(mixture.numbers)
    elsewhere = f"is a number on {count:,} other {log.unit}s" if count else "should be a number"
    mark = ", name the mark with --decimal" if re.fullmatch(r"\D?[\d.,]*,\d+\D*", word) else ""
    drop = "pass it to --missing" if is_reading else "remove the row"
    return InputError(
        f"{log.at(part.first_row(word))}: {name!r} is {word[:60]!r}, but it {elsewhere}. "
        f"Fix that cell{mark}, {drop}, or pass --category {repr(name)[1:-1]}."
    )


def _make_categories(logs: Sequence[Log], name: str) -> None:
    """Store the column as categories in each log, with each label spelled in one way."""
    columns = [as_categories(log.plain(name)) for log in logs]
    if not any(name in log.exact for log in logs):
        columns = [as_categories(column) for column in merge_twins(columns)]
    is_exact = case_matters({value for column in columns for value in column.values})
    for log, column in zip(logs, columns, strict=True):
        log.columns[name] = column
        if is_exact:
            log.exact.add(name)  # a shorter log may not show it


def _settle_attributes(logs: Sequence[Log], name: str) -> None:
    """Settle each attribute of an object set as a column of its own."""
    sets = [(log, column) for log in logs if isinstance(column := log.columns[name], Objects)]
    inner = [
        replace(
            log,
            columns={f"{name}.{key}": values for key, values in column.attributes.items()},
            lines=np.repeat(log.lines, np.diff(column.offsets)),
        )
        for log, column in sets
    ]
    for key in dict.fromkeys(key for _, column in sets for key in column.attributes):
        full = f"{name}.{key}"
        declared = (log.kinds.get(full, log.kinds.get(key)) for log, _ in sets)
        settle(inner, full, next(filter(None, declared), None))
    for (log, column), each in zip(sets, inner, strict=True):
        attributes = {key: each.plain(f"{name}.{key}") for key in column.attributes}
        log.columns[name] = Objects(column.offsets, attributes)
