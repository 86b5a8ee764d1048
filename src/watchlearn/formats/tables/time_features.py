"""Times as features: where the user keeps one, and where nothing else explains the action."""

from collections.abc import Sequence

import numpy as np

from watchlearn.formats.log import missing_in
from watchlearn.formats.tables.grouped import GroupedLog
from watchlearn.formats.tables.outcomes import is_event_log
from watchlearn.formats.tables.timelines import Form, Timeline
from watchlearn.runs.columns import Categories, Objects, Plain, as_categories, join_plain
from watchlearn.runs.stamps import DAY

_HOUR = 3_600.0
_SAMPLE = 5_000  # rows
_ENOUGH = 40  # rows
_BINS = 48  # into which a number's range is cut, at most
_ROWS_A_BIN = 8
_CLASSES = 20  # values of an action, above which it is taken as a quantity
_DECISIVE = 0.5  # the share of the best feature's error that the time must get below
_EXPLAINED = 0.2  # the share of a guess's error below which a feature explains the action
_USELESS = 0.9  # the share of a guess's error above which a feature explains nothing


def keep_explaining_time(
    logs: Sequence[GroupedLog], stamps: Sequence[str], features: Sequence[str]
) -> str | None:
    """The time stamp, if any, that predicts the action far better than any feature. It is marked as kept."""
    rows = sum(len(each.log) for each in logs)
    if rows < _ENOUGH or any(each.roles.resolved or is_event_log(each.roles) for each in logs):
        return None
    for name in stamps:
        if all(name in each.timelines for each in logs) and _explains_action(logs, name, features):
            for each in logs:
                _keep(each, name)
            return name
    return None


def convert_times(grouped: GroupedLog, features: Sequence[str]) -> None:
    """Turn the features that are times into numbers: the hour of the day, from 0 to 24."""
    roles = grouped.roles
    for name, timeline in grouped.timelines.items():
        is_free = name in features and roles.kinds.get(name) != "category"
        if is_free and _spells_hours(grouped.log.plain(name), timeline):
            roles.time_of_day.append(name)
    for name in dict.fromkeys(roles.time_of_day):
        grouped.log.columns[name] = _as_feature(grouped, name)
        grouped.log.notations[name] = {"clock": grouped.timelines[name].unit}  # so a player reads it alike


def _spells_hours(column: Plain, timeline: Timeline) -> bool:
    """Whether the column is text with a time of day. A score such as "15:30" has other values, too."""
    if timeline.form == Form.TIME_OF_DAY:
        return bool((np.isnan(timeline.seconds) == missing_in(column)).all())
    return timeline.form == Form.DATE and bool((timeline.seconds % DAY > 0).any())


def _keep(grouped: GroupedLog, name: str) -> None:
    is_plain = grouped.timelines[name].form == Form.NUMBER
    grouped.roles.keep.add(name)
    if not is_plain:
        grouped.roles.time_of_day.append(name)
    form = "" if is_plain else ", as the hour of the day from 0 to 24"
    grouped.log.notes.append(
        f"{name!r} explains the action better than any other column, so it is a feature{form}. "
        "To leave it out, pass it to --ignore."
    )


def _as_feature(grouped: GroupedLog, name: str) -> np.ndarray:
    timeline = grouped.timelines[name]
    if timeline.form == Form.TIME_OF_DAY:
        return timeline.seconds / _HOUR  # a countdown from 45:00 is not cut to a day
    return timeline.seconds % DAY / _HOUR


def _explains_action(logs: Sequence[GroupedLog], name: str, features: Sequence[str]) -> bool:
    """Whether a lookup by the time alone, tested on other days or runs, halves any other column's error."""
    is_plain = logs[0].timelines[name].form == Form.NUMBER
    times = [each.timelines[name].seconds if is_plain else _as_feature(each, name) for each in logs]
    starts = [each.starts | np.append(False, np.diff(own) < 0) for each, own in zip(logs, times, strict=True)]
    days = np.cumsum(np.concatenate(starts))
    is_one_day = days[-1] == 1
    if is_one_day and (is_plain or np.ptp(times[0]) < 12):
        return False
    rows = np.random.default_rng(0).choice(len(days), min(len(days), _SAMPLE), replace=False)
    folds = rows % 2 if is_one_day else days[rows] % 2
    targets = _targets(logs, rows)
    if targets is None or folds.min() == folds.max():
        return False
    guess = _error(np.zeros(len(rows), np.int64), targets, folds)
    by_time = _error(_bins(np.concatenate(times)[rows]), targets, folds)
    if by_time >= _DECISIVE * guess:
        return False
    columns = (_joined(logs, feature) for feature in features)
    errors = [_error(_bins(column[rows]), targets, folds) for column in columns if column is not None]
    best = min([guess, *errors])
    # Within one day, the time also stands in for any slow state, so it is the last resort.
    if is_one_day:
        return best > _USELESS * guess
    return best > _EXPLAINED * guess and by_time < _DECISIVE * best


def _joined(logs: Sequence[GroupedLog], name: str) -> Plain | None:
    columns = [each.log.columns.get(name) for each in logs]
    plain = [column for column in columns if column is not None and not isinstance(column, Objects)]
    return join_plain(plain) if len(plain) == len(logs) else None


def _targets(logs: Sequence[GroupedLog], rows: np.ndarray) -> np.ndarray | None:
    """The action at some rows as a table of numbers: names one-hot, and quantities standardised."""
    targets = []
    for name in logs[0].roles.action:
        if (column := _joined(logs, name)) is None:
            return None
        values = column[rows]
        codes = np.unique(as_categories(values).codes, return_inverse=True)[1]
        if isinstance(values, Categories) or codes.max() < _CLASSES:
            commonest = np.argsort(-np.bincount(codes), kind="stable")[:_CLASSES]
            targets.append(codes[:, None] == commonest)
        else:
            finite = np.where(np.isfinite(values), values, np.nan)
            targets.append(np.nan_to_num((finite - np.nanmean(finite)) / np.nanstd(finite))[:, None])
    return np.hstack(targets).astype(np.float64) if targets else None


def _bins(column: Plain) -> np.ndarray:
    """A small whole number for each row: its category, or its quantile."""
    if isinstance(column, Categories):
        return np.unique(column.codes, return_inverse=True)[1]
    ordered = np.sort(column)
    count = min(_BINS, len(column) // _ROWS_A_BIN)
    return np.searchsorted(ordered[:: len(column) // count], column, side="right")


def _error(bins: np.ndarray, targets: np.ndarray, folds: np.ndarray) -> float:
    """The squared error of predicting each fold's targets by the other fold's mean in the same bin."""
    error = 0.0
    for fold in (0, 1):
        train = folds != fold
        # One row of the overall mean in each bin answers for the bins that training lacks.
        sums = np.tile(targets[train].mean(axis=0), (bins.max() + 1, 1))
        np.add.at(sums, bins[train], targets[train])
        means = sums / (np.bincount(bins[train], minlength=len(sums)) + 1)[:, None]
        error += float(np.square(targets[~train] - means[bins[~train]]).sum())
    return error
