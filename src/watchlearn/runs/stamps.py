"""Dates and times of day, written as text, as seconds."""

import re
from collections import defaultdict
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
_ZONE = r"\s*(?:Z|UTC|GMT|[A-Z]{1,3}[SD]?T)?\s*(?:(?P<sign>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?"
_TIMES = (
    re.compile(
        r"(?<!\d)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?(?:[.,:](?P<fraction>\d{1,15}))?"
        rf"\s*(?:(?P<half>[AaPp])\.?[Mm]\b\.?)?{_ZONE}"
    ),
    re.compile(rf"(?<=^\d{{8}})T?(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)?{_ZONE}"),  # 20240301T0830
    re.compile(r"(?<=[-/.]\d\d[ T])(?P<hour>\d\d?)$"),  # 01/03/24 08
    re.compile(r"(?<=[-/.]\d{4}[ T])(?P<hour>\d\d?)$"),
)
_TO_SHAPE = bytes.maketrans(b"123456789", b"000000000")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*", re.IGNORECASE)
_MONTH_FIRST = ("%m %d %Y", "%m %d %y")
_DAY_FIRST = ("%d %m %Y", "%d %m %y")
_UNAMBIGUOUS = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y", "%B %d %Y")
_SAMPLE = 100


@dataclass(frozen=True)
class Stamps:
    """Parsed stamps. `seconds` has NaN where a text could not be read."""

    seconds: np.ndarray  # on the wall clock: since 1970 if `dated`, and else since midnight
    offsets: np.ndarray  # seconds by which the wall clock is ahead of UTC
    dated: bool
    day_first: bool | None = None  # None: no date depends on the order of day and month
    is_guess: bool = False  # the dates fit the other order as well


def are_stamps(values: Sequence[object]) -> bool:
    """Whether most of a column's first values are dates or times of day."""
    sample = values[:_SAMPLE]
    return 2 * sum(isinstance(each, str) and bool(_STAMP.match(each)) for each in sample) > len(sample)


def parse_stamps(texts: Sequence[str], day_first: bool | None = None) -> Stamps:
    """The seconds of some stamps, given in the order of the log. Without `day_first`, the dates tell it."""
    every = np.array(texts, object)
    dates = every.copy()
    clock = np.zeros(len(texts))
    offsets = np.zeros(len(texts))
    # Stamps that differ only in their digits have each field in the same place, and are read all at once.
    for shape, places in _by_shape(texts).items():
        rows = np.array(places)
        if time := next(filter(None, (pattern.search(shape.decode()) for pattern in _TIMES)), None):
            alike = every[rows].tolist()
            start, stop = time.span()
            dates[rows] = [f"{text[:start]} {text[stop:]}" for text in alike]
            clock[rows], offsets[rows] = _time_and_offset(time, alike)
    distinct = {date: code for code, date in enumerate(dict.fromkeys(dates))}
    codes = np.array([distinct[date] for date in dates])
    words = [_words(date) for date in distinct]
    has_date = np.array([bool(each) for each in words])
    if 2 * np.count_nonzero(has_date[codes]) <= len(texts):
        return Stamps(np.where(has_date[codes], np.nan, clock), offsets, dated=False)
    readings = {True: _midnights(words, _DAY_FIRST), False: _midnights(words, _MONTH_FIRST)}
    if np.array_equal(readings[True], readings[False], equal_nan=True):
        return Stamps(readings[True][codes] + clock, offsets, dated=True)
    misfits = {order: _misfit(days) for order, days in readings.items()}
    is_guess = day_first is None and misfits[True] == misfits[False]
    if day_first is None:
        day_first = "." in dates[0] if is_guess else misfits[True] < misfits[False]
    return Stamps(readings[day_first][codes] + clock, offsets, True, day_first, is_guess)


def _by_shape(texts: Sequence[str]) -> dict[bytes, list[int]]:
    """The places of the texts by their shape, which is a text with all its digits 0."""
    places = defaultdict(list)
    for place, text in enumerate(texts):
        places[text.encode("ascii", "replace").translate(_TO_SHAPE)].append(place)
    return places


def _time_and_offset(time: re.Match[str], texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The seconds since midnight, and the zone's offset, of texts with their fields where `time` has them."""
    characters = np.frombuffer("".join(texts).encode("ascii", "replace"), np.uint8).reshape(len(texts), -1)
    found = {name: text for name, text in time.groupdict().items() if text}

    def number(name: str) -> np.ndarray:
        if name not in found:
            return np.zeros(len(texts))
        digits = characters[:, slice(*time.span(name))] - ord("0")
        return digits @ 10.0 ** np.arange(digits.shape[1])[::-1]

    offset = number("zone_hour") * 3600 + number("zone_minute") * 60
    if found.get("sign") == "-":
        offset = -offset
    hour = number("hour")
    fraction = number("fraction") / 10.0 ** len(found.get("fraction", ""))
    if "fraction" in found and "second" not in found:  # as on a stopwatch: minutes, seconds and a fraction
        return hour * 60 + number("minute") + fraction, offset
    if "half" in found:
        hour = hour % 12 + (12 if found["half"] in "Pp" else 0)
    return hour * 3600 + number("minute") * 60 + number("second") + fraction, offset


def _words(date: str) -> list[str]:
    """A date's day, month and year in the order written."""
    return [word for word in re.findall(r"[A-Za-z]+|\d+", _WEEKDAY.sub("", date)) if word != "T"]


def _midnights(dates: Sequence[list[str]], layouts: Sequence[str]) -> np.ndarray:
    """Each date's start in seconds, or NaN."""
    return np.array([_midnight(each, (*_UNAMBIGUOUS, *layouts)) for each in dates])


def _misfit(days: np.ndarray) -> tuple[int, float]:
    """How badly a reading fits: the dates that it cannot read, and then how far the others jump."""
    return int(np.isnan(days).sum()), float(np.nansum(np.abs(np.diff(days))))


def _midnight(date: list[str], layouts: Sequence[str]) -> float:
    if len(date) > 3:
        return np.nan
    words = " ".join(date)
    # A system log gives no year, so a leap year stands in.
    attempts = [*((words, layout) for layout in layouts), (f"{words} 2000", "%b %d %Y")]
    for text, layout in attempts:
        try:
            return datetime.strptime(text, layout).replace(tzinfo=UTC).timestamp()
        except ValueError:
            continue
    return np.nan
