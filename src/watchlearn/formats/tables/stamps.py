"""Dates and times of day, written as text, as seconds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

DAY = 86_400.0

_STAMP = re.compile(
    r"\[?(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d\b|\d\d?\.\d\d\.\d\d \d\d?:"
    r"|\d\d?:\d\d([:.,]\d|\s*[AaPp]\.?[Mm]|$)|\d{8}T\d{4}"
    r"|(\w{3,9},? )?\d\d?[- /][A-Za-z]{3,9}[- /]\d{2,4}|(\w{3,9},? )?[A-Za-z]{3,9}\.? +\d\d?,? (\d{4}|\d\d:))"
)
_PLAIN_ISO = re.compile(r"(\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d{1,9})?)?)?\n)+")
_ZONE = r"(?:\s*(?:Z|UTC|GMT|[A-Z]{1,3}[SD]?T)?\s*(?:(?P<sign>[-+])(?P<zone>\d\d:?(?:\d\d)?))?)"
_TIME = re.compile(
    r"(?<!\d)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?(?:[.,:](?P<fraction>\d+))?"
    rf"\s*(?:(?P<half>[AaPp])\.?[Mm]\b\.?)?{_ZONE}"
)
_COMPACT = re.compile(r"^(\d{4})(\d\d)(\d\d)T?(\d\d)(\d\d)(\d\d)?")
_BARE_HOUR = re.compile(r"^(\d+[-/.]\d+[-/.]\d+[ T]\d\d?)$")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*", re.IGNORECASE)
_MONTH_FIRST = ("%m %d %Y", "%m %d %y")
_DAY_FIRST = ("%d %m %Y", "%d %m %y")
_UNAMBIGUOUS = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y", "%B %d %Y")
_SAMPLE = 100


@dataclass(frozen=True)
class Stamps:
    """Parsed stamps. Each array has NaN where a text could not be read."""

    seconds: np.ndarray  # on the wall clock: since 1970 if `dated`, and else since midnight
    offsets: np.ndarray | float  # seconds by which the wall clock is ahead of UTC
    dated: bool


def are_stamps(values: Sequence[object]) -> bool:
    """Whether most of a column's first values are dates or times of day."""
    sample = values[:_SAMPLE]
    return 2 * sum(isinstance(each, str) and bool(_STAMP.match(each)) for each in sample) > len(sample)


def parse_stamps(texts: Sequence[str]) -> Stamps:
    """The seconds of some stamps, which are given in the order of the log."""
    if _PLAIN_ISO.fullmatch("\n".join(texts) + "\n"):
        try:
            return Stamps(np.array(texts, "datetime64[us]").astype(np.int64) / 1e6, 0.0, dated=True)
        except ValueError:
            pass  # a day that no calendar has, which is left unknown below
    dates, clock, offsets = zip(*map(_split, texts), strict=True)
    dated = 2 * sum(map(bool, dates)) > len(dates)
    days = _midnights(dates) if dated else np.where(list(map(bool, dates)), np.nan, 0)
    return Stamps(days + np.array(clock), np.array(offsets), dated)


def _split(text: str) -> tuple[str, float, float]:
    """A stamp's date as text, its seconds since midnight, and its zone's offset."""
    time = _TIME.search(text)
    if time is None:
        text = _COMPACT.sub(lambda m: f"{m[1]}-{m[2]}-{m[3]} {m[4]}:{m[5]}:{m[6] or '00'}", text)
        text = _BARE_HOUR.sub(r"\1:00", text)
        time = _TIME.search(text)
    if time is None:
        return text, 0.0, 0.0
    date = text[: time.start()].rstrip("T_:") + " " + text[time.end() :]
    return date.strip(" []"), _since_midnight(time), _offset(time)


def _since_midnight(time: re.Match[str]) -> float:
    hour = int(time["hour"])
    fraction = float(f"0.{time['fraction'] or 0}")
    if time["fraction"] and not time["second"]:  # as on a stopwatch: minutes, seconds and a fraction
        return hour * 60 + int(time["minute"]) + fraction
    if time["half"]:
        hour = hour % 12 + (12 if time["half"] in "Pp" else 0)
    return hour * 3600 + int(time["minute"]) * 60 + int(time["second"] or 0) + fraction


def _offset(time: re.Match[str]) -> float:
    if not time["sign"]:
        return 0.0
    digits = time["zone"].replace(":", "")
    seconds = int(digits[:2]) * 3600 + int(digits[2:] or 0) * 60
    return seconds if time["sign"] == "+" else -seconds


def _midnights(dates: Sequence[str]) -> np.ndarray:
    """Each date's start in seconds. Of day-first and month-first, the reading that jumps less is taken."""
    distinct = list(dict.fromkeys(dates))
    words = [" ".join(re.findall(r"[A-Za-z]+|\d+", _WEEKDAY.sub("", date))) for date in distinct]
    orders = (_DAY_FIRST, _MONTH_FIRST) if "." in distinct[0] else (_MONTH_FIRST, _DAY_FIRST)
    readings = [np.array([_midnight(each, (*order, *_UNAMBIGUOUS)) for each in words]) for order in orders]
    best = min(readings, key=lambda days: (np.isnan(days).sum(), np.nansum(np.abs(np.diff(days)))))
    by_date = dict(zip(distinct, best.tolist(), strict=True))
    return np.array([by_date[date] for date in dates])


def _midnight(words: str, layouts: Sequence[str]) -> float:
    # A system log gives no year, so a leap year stands in.
    attempts = [*((words, layout) for layout in layouts), (f"{words} 2000", "%b %d %Y")]
    for text, layout in attempts:
        try:
            return datetime.strptime(text, layout).replace(tzinfo=UTC).timestamp()
        except ValueError:
            continue
    return np.nan
