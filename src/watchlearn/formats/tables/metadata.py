"""Columns that record when or where a row was logged, not what the expert saw."""

import re
from collections.abc import Sequence

import numpy as np

from watchlearn.formats.log import fold
from watchlearn.formats.tables.splitting import GroupedLog
from watchlearn.formats.text.cells import number_in
from watchlearn.runs.columns import Categories, Objects, as_categories

TIME, COUNTER = "a time stamp", "a step counter"

_TIME_NAME = re.compile(
    r"((sim|game|wall|unix|epoch|elapsed|log|sample|real|system) ?)?"
    r"(t|ts|time|time ?stamp|date|date ?time|clock|elapsed|millis|micros|seconds|epoch)"
    r"( ?[(\[]?(s|secs?|seconds|ms|us|μs|ns|min|utc)[)\]]?)?"
)
_COUNTER_NAME = re.compile(
    r"((time|global|sim|game) ?)?(step|frame|tick|cycle|iter|iteration|row|sample|seq|index|idx|id|#)"
    r"( ?(s|no|nr|num|number|id|idx|index|count|counter))?|unnamed: 0(\.\d+)?"
)
_ID_NAME = re.compile(r"(.* )?(id|uuid|guid)")
_SESSION_NAME = re.compile(r"((session|run|episode|game|match|trial|user|subject|log) ?)?(id|uuid|guid)")
_IMAGE = re.compile(r".*\.(png|jpe?g|bmp|gif|tiff?|webp|p[gp]m|npy)$", re.IGNORECASE | re.DOTALL)
_STAMP = re.compile(
    r"\[?(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d\b|\d\d?:\d\d[:.]\d"
    r"|(\w{3},? )?\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}|(\w{3} )?[A-Za-z]{3,9}\.? \d\d?,? (\d{4}|\d\d:))"
)
_EPOCH = 1e9  # seconds since 1970 have been above this since 2001
_ENOUGH = 10  # rows, before the values alone can prove anything


def purpose_of(splits: Sequence[GroupedLog], name: str) -> str | None:
    """What the column is, if it is no feature. Rising is not enough, since positions and levels rise too."""
    splits = [split for split in splits if name in split.log.columns]
    for split in splits:
        if what := split.log.aside.get(name) or split.log.aside.get(name.partition(".")[0]):
            return what
    columns = [split.log.columns[name] for split in splits]
    if any(isinstance(column, Objects) for column in columns):
        return None
    words = fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    texts = [v for each in columns if isinstance(each, Categories) for v in each.values if isinstance(v, str)]
    for pattern, what in ((_IMAGE, "paths of images"), (_STAMP, TIME)):
        if texts and 2 * sum(bool(pattern.match(text)) for text in texts[:100]) > len(texts[:100]):
            return what
    return _clock(splits, name, words) or _identifier(splits, name, words, texts)


def moves(split: GroupedLog, name: str) -> np.ndarray:
    """The change from each row to the next; NaN across a run's start, and where there is no order."""
    return np.where(split.continues, _differences(_positions(split, name)), np.nan)


def _differences(values: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return np.diff(values)


def _positions(split: GroupedLog, name: str) -> np.ndarray:
    column = split.log.plain(name)
    if not isinstance(column, Categories):
        return column
    texts = [str(value) for value in column.values]
    if all(re.match(r"\d{4}[-/.]\d\d[-/.]\d\d(?![ T]\d:)|\d\d:\d\d", text) for text in texts):
        places = np.argsort(np.argsort(texts)).tolist()  # such stamps sort as text
    else:
        places = [number_in(text) for text in texts]
    return np.array([*places, None], np.float64)[column.codes]


def _clock(splits: Sequence[GroupedLog], name: str, words: str) -> str | None:
    what = TIME if _TIME_NAME.fullmatch(words) else COUNTER if _COUNTER_NAME.fullmatch(words) else None
    first = splits[0].log
    leads = not first.has_header and first.headers[0] == name
    column = first.columns[name]
    is_epoch = isinstance(column, np.ndarray) and column[0] > _EPOCH
    if not (what or leads or (is_epoch and (not first.has_header or words.endswith(" at")))):
        return None
    steps = np.concatenate([moves(split, name) for split in splits])
    steps = steps[~np.isnan(steps)]
    rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
    if what:
        # In a short or shuffled log the name must do, unless it may as well be a temperature.
        return what if rises > 4 * falls or (words != "t" and _all_differ(splits, name)) else None
    if len(steps) < _ENOUGH:
        return None
    if is_epoch:
        return TIME if rises and not falls else None
    start = _positions(splits[0], name)[0]
    restarts = sum(int((_positions(split, name)[1:][split.continues] == start).sum()) for split in splits)
    counts = start in (0, 1) and (steps == 1).sum() + restarts == len(steps) > _ENOUGH * restarts
    return COUNTER if counts else None


def _identifier(splits: Sequence[GroupedLog], name: str, words: str, texts: Sequence[str]) -> str | None:
    rows = sum(len(split.log) for split in splits)
    if _SESSION_NAME.fullmatch(words) or (
        _ID_NAME.fullmatch(words) and rows >= _ENOUGH and _all_differ(splits, name)
    ):
        return "an id"
    # Text that never recurs matches nothing; figures are measurements in a notation that is dealt with later.
    if rows >= 5 * _ENOUGH and len(set(texts)) >= 0.98 * rows and not _are_figures(texts[:100]):
        return "different on every row"
    return None


def _are_figures(texts: Sequence[str]) -> bool:
    return all(re.fullmatch(r"\W{0,2}\d[\d.,e+-]*\D{0,10}", text) for text in texts)


def _all_differ(splits: Sequence[GroupedLog], name: str) -> bool:
    """Whether no value comes twice in a run."""
    keys = (s.runs * np.int64(len(s.log) + 1) + as_categories(s.log.plain(name)).codes for s in splits)
    return any(s.continues.any() for s in splits) and all(len(np.unique(k)) == len(k) for k in keys)
