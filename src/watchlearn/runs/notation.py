"""How a log wrote a feature's numbers, so that a player reads a value as the reader did."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import inf, nan
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.runs.cells import (
    is_no_number,
    is_status,
    number_under,
    numbers_among,
    tidy,
    truth_of,
    unit_and_figure,
)
from watchlearn.runs.columns import frozen, number, without
from watchlearn.runs.labels import folded
from watchlearn.runs.stamps import DAY, are_stamps, parse_stamps

_HOUR = 3_600.0  # seconds
_HOURS_A_DAY = 24


@dataclass(frozen=True)
class Notation:
    """The way in which one feature's numbers were written. The default is plain numbers."""

    unit: str = ""
    decimal: str = "."
    missing: tuple[str, ...] = ()  # words and numbers that stood for no reading
    # For an hour of the day that was logged as a time: the seconds in one of its units, or 0 for text.
    clock: float | None = None

    @classmethod
    def of_document(cls, saved: Mapping[str, Any]) -> Notation:
        return cls(**{key: frozen(value) for key, value in saved.items()})

    @cached_property
    def missing_numbers(self) -> frozenset[float]:
        return numbers_among(self.missing)

    @cached_property
    def keeps_numbers(self) -> bool:
        """Whether every number stands for itself."""
        return not self.missing_numbers and not self.clock

    def read(self, value: Any, name: str) -> float:
        """The number that a value of the feature `name` stands for, or NaN for none."""
        found = self._read_text(value, name) if isinstance(value, str) else number(value, name)
        if found in self.missing_numbers:
            return nan
        return self._hour(found) if self.clock and _HOURS_A_DAY < found < inf else found

    def read_all(self, numbers: np.ndarray) -> np.ndarray:
        """`read` of each number."""
        numbers = without(numbers, self.missing_numbers)
        if not self.clock:
            return numbers
        hours = numbers.astype(np.float64)
        are_times = (numbers > _HOURS_A_DAY) & (numbers < inf)
        hours[are_times] = self._hour(hours[are_times])
        return hours

    def _hour(self, time: Any) -> Any:
        return time * self.clock % DAY / _HOUR

    def _read_text(self, cell: str, name: str) -> float:
        text = tidy(cell)
        if self.unit and (quantity := unit_and_figure(text)) and quantity[0] == self.unit:
            text = quantity[1]
        found = number_under(text, self.decimal)
        if found is not None:
            return found
        if is_no_number(text) or is_status(text) or folded(text) in map(folded, self.missing):
            return nan
        if self.clock is not None and are_stamps([text]):
            return _hour_in(text)
        truth = truth_of(text)
        return number(cell if truth is None else truth, name)


def _hour_in(stamp: str) -> float:
    """The hour that a stamp shows. One without a date may pass 24, as a countdown from 45:00 does."""
    parsed = parse_stamps([stamp])
    seconds = float(parsed.seconds[0])
    return (seconds % DAY if parsed.dated else seconds) / _HOUR


def check_unit(where: str, name: str, unit: str, expected: str) -> None:
    """Refuse a feature that comes in another unit than the expected one, where both are known."""
    if unit and expected and unit != expected:
        raise InputError(
            f"{where} gives {name!r} in {unit!r}, but the other logs in {expected!r}. Convert it."
        )
