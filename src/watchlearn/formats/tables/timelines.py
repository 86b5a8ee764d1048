"""A column of times or of step numbers, as positions in time."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from watchlearn.formats.log import TIME, words_of
from watchlearn.runs.cells import number_in
from watchlearn.runs.columns import Categories, Plain, as_categories
from watchlearn.runs.stamps import DAY, are_stamps, parse_stamps

_EPOCH = (1e9, 2.5e9)  # seconds since 1970, from 2001 to 2049
_EPOCH_SCALES = (1.0, 1e3, 1e6, 1e9)
_UNITS = {
    re.compile(r"(ms|msecs?|millis|milliseconds)$"): 1e-3,
    re.compile(r"(\bus|μs|usecs?|micros|microseconds)$"): 1e-6,
    re.compile(r"(\bns|nsecs?|nanos|nanoseconds)$"): 1e-9,
    re.compile(r"\b(mins?|minutes?)$"): 60.0,
    re.compile(r"\b(h|hrs?|hours?)$"): 3600.0,
    re.compile(r"\bdays?$"): DAY,
}
_DIGITS_OF_A_DATE = (1.97e7, 2.1e7)  # as in 20240301
_DIGITS_OF_A_TIME = (1.97e13, 2.1e13)  # as in 20240301083000
_SPREADSHEET_DAYS = (25_569, 60_000)  # a spreadsheet's day numbers, from 1970 to 2064


class Form(Enum):
    """How a column tells the time."""

    DATE = auto()  # text with a date
    EPOCH = auto()  # a number that stands for a date
    TIME_OF_DAY = auto()  # text such as "08:30"
    NUMBER = auto()  # any other number


@dataclass(frozen=True)
class Timeline:
    """One log's column as seconds, with NaN where the time is unknown."""

    form: Form
    seconds: np.ndarray  # on the wall clock
    offsets: np.ndarray | None = None  # from UTC, if they are not the same on all rows
    unit: float = 0.0  # the seconds in one of the column's numbers; 0 if it is read as text
    day_first: bool | None = None  # as in `Stamps`
    is_guess: bool = False

    @property
    def is_absolute(self) -> bool:
        return self.form in (Form.DATE, Form.EPOCH)

    @property
    def positions(self) -> np.ndarray:
        """What puts the rows in order, across time zones."""
        return self.seconds if self.offsets is None else self.seconds - self.offsets

    def __getitem__(self, rows: np.ndarray) -> "Timeline":
        offsets = None if self.offsets is None else self.offsets[rows]
        return replace(self, seconds=self.seconds[rows], offsets=offsets)

    def across_midnight(self) -> "Timeline":
        """A time of day that counts on past midnight. Any other timeline is itself."""
        if self.form != Form.TIME_OF_DAY or np.nanmax(self.seconds) > DAY:
            return self
        known = ~np.isnan(self.seconds)
        seconds = self.seconds.copy()
        seconds[known] = np.unwrap(seconds[known], period=DAY)
        return replace(self, seconds=seconds - np.nanmin(seconds) // DAY * DAY)


def may_be_absolute(column: Plain) -> bool:
    """Whether the column's first values look like stamps or epoch times. It reads only those."""
    if isinstance(column, Categories):
        if are_stamps(column.values):
            return True
        first = [number_in(str(value)) for value in column.values[:5]]
        return _epoch_scale(np.array(first, np.float64)) is not None
    return _epoch_scale(column[:100]) is not None or _all_within(column[:100], *_DIGITS_OF_A_TIME)


def timeline_of(name: str, column: Plain, day_first: bool | None = None) -> Timeline | None:
    """The column as times, or None if most of it cannot be read as such."""
    if isinstance(column, Categories) and are_stamps(column.values):
        timeline = _of_stamps(column, day_first)
    else:
        timeline = _of_numbers(name, _numbers(column))
    present = np.count_nonzero(column.codes >= 0) if isinstance(column, Categories) else 1
    return timeline if 2 * np.count_nonzero(~np.isnan(timeline.seconds)) > present else None


def _of_stamps(column: Categories, day_first: bool | None = None) -> Timeline:
    stamps = parse_stamps([str(value) for value in column.values], day_first)
    seconds = np.append(stamps.seconds, np.nan)[column.codes]
    offsets = np.append(stamps.offsets, 0.0)[column.codes] if np.ptp(stamps.offsets) else None
    form = Form.DATE if stamps.dated else Form.TIME_OF_DAY
    return Timeline(form, seconds, offsets, day_first=stamps.day_first, is_guess=stamps.is_guess)


def _numbers(column: Plain) -> np.ndarray:
    if isinstance(column, Categories):
        texts = (re.sub(r"(?<=\d)\s*s(ec)?$", "", str(value)) for value in column.values)
        column = np.array([*map(number_in, texts), None], np.float64)[column.codes]
    return np.where(np.isfinite(column), column, np.nan).astype(np.float64)


def _of_numbers(name: str, numbers: np.ndarray) -> Timeline:
    words = words_of(name)
    is_date = "date" in words
    if name == TIME:
        return Timeline(Form.NUMBER, numbers, unit=1.0)
    if scale := _epoch_scale(numbers):
        return Timeline(Form.EPOCH, numbers / scale, unit=1 / scale)
    if _all_within(numbers, *_DIGITS_OF_A_TIME) or (is_date and _all_within(numbers, *_DIGITS_OF_A_DATE)):
        return replace(_of_stamps(as_categories(numbers)), form=Form.EPOCH)
    if _all_within(numbers, *_SPREADSHEET_DAYS) and (is_date or _move_by_fractions_of_a_day(numbers)):
        return Timeline(Form.EPOCH, np.round((numbers - _SPREADSHEET_DAYS[0]) * DAY, 3), unit=DAY)
    unit = next((seconds for pattern, seconds in _UNITS.items() if pattern.search(words)), 1.0)
    return Timeline(Form.NUMBER, numbers * unit if unit >= 1 else numbers / round(1 / unit), unit=unit)


def _move_by_fractions_of_a_day(numbers: np.ndarray) -> bool:
    """Whether the numbers' steps are round only when taken as days, as a spreadsheet writes times."""
    steps = np.abs(np.diff(numbers[:1000]))
    steps = steps[steps > 0]
    if not len(steps) or np.allclose(steps, steps.round(4), rtol=0, atol=1e-9):
        return False
    seconds = steps * DAY
    # Sixtieths of a second would pass for multiples of 24 minutes, at which nobody samples.
    are_frames = not (seconds.round() % 1440).any()
    are_whole = np.allclose(seconds, seconds.round(), rtol=0, atol=0.01)
    return not are_frames and bool(are_whole or np.median(seconds) < 60)


def _epoch_scale(numbers: np.ndarray) -> float | None:
    """How many of the numbers' units make a second, if they are all times since 1970."""
    low, high = _EPOCH
    return next((scale for scale in _EPOCH_SCALES if _all_within(numbers, low * scale, high * scale)), None)


def _all_within(numbers: np.ndarray, low: float, high: float) -> bool:
    if not len(numbers) or numbers[0] < low or numbers[0] > high:
        return False
    known = numbers[~np.isnan(numbers)]
    return len(known) > 0 and bool(low <= known.min() and known.max() <= high)
