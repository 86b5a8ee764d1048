"""The times of steps, as seconds."""

from datetime import UTC, date, datetime, timedelta
from math import isinf, nan
from numbers import Real
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FIRST_DATE, _LAST_DATE = 1e8, 1e11  # seconds: the years 1973 and 5138
_SECOND = np.timedelta64(1, "s")


def seconds_of(time: Any) -> float:
    """One time as seconds, or NaN for None.

    A date counts from 1970. One without a zone is taken as UTC, so that its time of day stays as written.
    """
    if time is None or time != time:
        return nan
    if isinstance(time, np.datetime64 | np.timedelta64):
        return float(_seconds_in(np.asarray(time)))
    if isinstance(time, float | Real) and not isinstance(time, bool) and not isinf(time):
        return float(time)
    if isinstance(time, timedelta):
        return time.total_seconds()
    if isinstance(time, datetime):
        zoned = time if time.tzinfo else time.replace(tzinfo=UTC)
        return (zoned - _EPOCH).total_seconds()
    if isinstance(time, date):
        return (time - _EPOCH.date()).total_seconds()
    raise InputError(f"{time!r} is not a time. Give a finite number of seconds, or a datetime.")


def time_text(seconds: float) -> str:
    """A time as a date, if it is late enough to be one, and else as a duration such as 1:05:30."""
    if _FIRST_DATE <= seconds < _LAST_DATE:
        text = (_EPOCH + timedelta(seconds=round(seconds, 3))).replace(tzinfo=None).isoformat(" ")
    elif 0 <= seconds < _FIRST_DATE:
        text = str(timedelta(seconds=round(seconds, 3)))
    else:
        return f"{seconds:,.10g} s"
    return text.rstrip("0") if "." in text else text


def times_of(times: Any, steps: int) -> np.ndarray | None:
    """A run's times as seconds, with NaN where one is unknown; None if all are."""
    if times is None:
        return None
    given = np.asarray(times if hasattr(times, "__array__") else _objects(times))
    if given.shape != (steps,):
        raise InputError(f"The times must be {steps:,} numbers of seconds or datetimes, one a step.")
    seconds = _seconds_in(given)
    known = np.flatnonzero(~np.isnan(seconds))
    falls = np.flatnonzero(np.diff(seconds[known]) < 0)
    if len(falls):
        raise InputError(
            f"The time of step {known[falls[0] + 1]} is before that of step {known[falls[0]]}. "
            "Put the steps in time order, and give each episode a Run of its own."
        )
    return seconds if len(known) else None


def _objects(times: Any) -> np.ndarray:
    """The items as they are, so that NumPy does not make text or one type of them."""
    return np.fromiter(times, object) if hasattr(times, "__iter__") else np.empty(0)


def _seconds_in(times: np.ndarray) -> np.ndarray:
    if times.dtype.kind == "M":
        return (times - np.datetime64(0, "s")) / _SECOND
    if times.dtype.kind == "m":
        return times / _SECOND
    if times.dtype.kind in "iuf" and not np.isinf(times).any():
        return times.astype(np.float64)
    return np.array([seconds_of(time) for time in times.tolist()])
