"""The kinds of an operator's constants: how each is checked, written, priced, varied and encoded."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.options import check_number, check_whole
from watchlearn.runs.columns import spelling
from watchlearn.runs.schema import Feature

MAX_REACH = 10_000  # steps of a lag or a window
_FACTORS = (0.5, 0.6, 0.75, 0.8, 0.9, 1.1, 1.2, 1.25, 1.5, 2)


class Row(NamedTuple):
    """A row of an encoded table: its title, and whether it holds codes of the cue's input or result."""

    title: str
    of_input: bool = False
    of_result: bool = False


@dataclass(frozen=True)
class Constant:
    """A kind of constant. `usual` has the values that the search tries first."""

    usual: tuple[Any, ...] = ()

    def read(self, literal: Any, operator: str) -> Any:
        """The constant that a Python literal stands for. Raises InputError if it is none of this kind."""
        raise NotImplementedError

    def text(self, value: Any) -> str:
        """A literal that reads back as the value."""
        return literal_text(value)

    def cost(self, value: Any) -> float:
        """The nats that it takes to name the value."""
        return 0.0

    def neighbours(self, value: Any) -> Iterable[Any]:
        """Other values, for local search."""
        return ()

    def encode(self, value: Any, meaning: Feature) -> Any:
        """The value as a step function takes it. `meaning` is that of the cue's first input."""
        return float(value)

    def labels(self, value: Any) -> Iterable[Any]:
        """The values of the cue's first input that it names."""
        return ()

    def rows(self, encoded: np.ndarray) -> list[Row]:
        """What each row stands for, where `encode` gives a table."""
        return []


@dataclass(frozen=True)
class Whole(Constant):
    """A number of steps or of events. A large one is one of many, so it fits by luck more often."""

    least: int = 1
    most: int = MAX_REACH

    def read(self, literal: Any, operator: str) -> int:
        check_whole(f"The number in {operator}", literal, self.least, self.most)
        return literal

    def cost(self, value: int) -> float:
        if value == self.most:  # it stands for no bound
            return 0.0
        return math.log(max(value / min(self.usual, default=value or 1), 1) if all(self.usual) else 1)

    def neighbours(self, value: int) -> Iterable[int]:
        near = [*range(value - 3, value + 4), value * 2 // 3, value * 3 // 2, 2 * value]
        if value == self.most:
            near = list(range(2, 13))
        return [each for each in near if each != value and self.least <= each <= self.most]


@dataclass(frozen=True)
class Real(Constant):
    """A quantity. Each significant digit after the first costs `digit_cost` nats, and so does a fraction."""

    what: str = "The number"
    least: float = -math.inf
    most: float = math.inf
    digit_cost: float = 1.0

    def read(self, literal: Any, operator: str) -> float:
        check_number(self.what, literal, max(self.least, -1e300), self.most)
        return float(literal)

    def cost(self, value: float) -> float:
        return self.digit_cost * (max(_round_digits(value) - 1, 0) + (value % 1 > 0))

    def neighbours(self, value: float) -> Iterable[float]:
        if not math.isfinite(value):
            return ()
        scaled = [float(f"{value * factor:.2g}") for factor in _FACTORS]
        unit = 10.0 ** Decimal(repr(value)).normalize().adjusted()
        stepped = [float(f"{value + steps * unit:.6g}") for steps in (-1, -0.5, -0.2, -0.1, 0.1, 0.2, 0.5, 1)]
        near = dict.fromkeys(scaled + stepped)
        return [each for each in near if each != value and self.least <= each <= self.most]


@dataclass(frozen=True)
class Label(Constant):
    """One value of the cue's input: a name or a number."""

    def read(self, literal: Any, operator: str) -> Any:
        if isinstance(literal, tuple):
            return tuple(self.read(each, operator) for each in literal)
        if not isinstance(literal, str | int | float | None):
            raise InputError(f"{literal!r} is not a value of a feature. Give a name in quotes, or a number.")
        return literal

    def encode(self, value: Any, meaning: Feature) -> float:
        return meaning.encode(value)

    def labels(self, value: Any) -> Iterable[Any]:
        return (value,)


@dataclass(frozen=True)
class Name(Constant):
    """What a log calls something, such as a feature."""

    def read(self, literal: Any, operator: str) -> str:
        return spelling(literal)


@dataclass(frozen=True)
class Table(Constant):
    """A number for each of some values, as pairs. The value `...` stands for all others."""

    entry_cost: float = 1.5

    def read(self, literal: Any, operator: str) -> tuple[tuple[Any, float], ...]:
        if not isinstance(literal, Mapping):
            raise InputError(f"{operator} needs a number for each value. Write it as {{'a': 1, 'b': -1}}.")
        for number in literal.values():
            check_number(f"A number in {operator}", number, -1e300)
        return tuple((key, float(number)) for key, number in literal.items())

    def text(self, value: tuple[tuple[Any, float], ...]) -> str:
        keys_by_number: dict[float, list[Any]] = {}
        for key, number in value:
            keys_by_number.setdefault(number, []).append(key)
        entries = (f"{alternatives(keys)}: {literal_text(number)}" for number, keys in keys_by_number.items())
        return "{" + ", ".join(entries) + "}"

    def cost(self, value: tuple[tuple[Any, float], ...]) -> float:
        numbers = {number for _, number in value}
        return self.entry_cost * len(value) + sum(_round_digits(each) + (each % 1 > 0) for each in numbers)

    def encode(self, value: tuple[tuple[Any, float], ...], meaning: Feature) -> np.ndarray:
        """Two rows: the codes in order, and their numbers. The last column is for all other values."""
        pairs = sorted((meaning.encode(key), number) for key, number in value if key not in (..., None))
        other = dict(value).get(..., math.nan)
        return np.array([*pairs, (math.inf, other)]).T.copy()

    def labels(self, value: tuple[tuple[Any, float], ...]) -> Iterable[Any]:
        return [key for key, _ in value if key not in (..., None)]

    def rows(self, encoded: np.ndarray) -> list[Row]:
        return [Row("each value, and then any other", of_input=True), Row("what it gives")]


def digits(number: float) -> int:
    """The significant digits of a number's shortest decimal."""
    if not number or not math.isfinite(number):
        return 0
    return len(Decimal(repr(float(number))).normalize().as_tuple().digits)


def _round_digits(number: float) -> float:
    """The same, where a 5 after other digits counts as half of one. People choose 75 more often than 74."""
    count = digits(number)
    return count - 0.5 * (count > 1 and Decimal(repr(float(number))).normalize().as_tuple().digits[-1] == 5)


def literal_text(value: Any) -> str:
    """A value as the parser reads it. Control characters are escaped, so users' text stays on its line."""
    if value is ...:
        return "..."
    if isinstance(value, tuple):
        return f"({', '.join(map(literal_text, value))})"
    if isinstance(value, float) and math.isinf(value):
        return "1e999" if value > 0 else "-1e999"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return repr(value)


def alternatives(values: Iterable[Any]) -> str:
    """Values that share one entry of a table, as in `'a' | 'b'`."""
    return " | ".join(map(literal_text, values))
