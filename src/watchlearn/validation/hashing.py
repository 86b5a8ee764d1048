"""64-bit hashes of steps and of stretches of steps, which are equal wherever their content is."""

import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from watchlearn.runs.columns import Categories, Column, Objects
from watchlearn.runs.run import Steps

_GOLDEN = 0x9E3779B97F4A7C15  # odd, so it has an inverse modulo 2**64
_ROUND = 8  # a multiple of an eighth is a setting or a code, not a measurement


class StepHasher:
    """Hashes each step's observation and action, whatever the order of columns or the coding of categories.

    A missing value adds nothing, and numbers are compared as 32-bit floats, as some formats store them.
    """

    def __init__(self) -> None:
        # The runs of one log share their categories. Each tuple is kept, so that its id stays its own.
        self._tables: dict[int, tuple[Sequence[Any], np.ndarray]] = {}

    def __call__(self, steps: Steps) -> np.ndarray:
        hashes = np.zeros(len(steps), np.uint64)
        for name, column in _named_columns(steps):
            hashes += self._column(name, column)
        return hashes

    def _column(self, name: str, column: Column) -> np.ndarray:
        if isinstance(column, Objects):
            objects = np.zeros(column.offsets[-1], np.uint64)
            for attribute, values in column.attributes.items():
                objects += self._column(f"{name}.{attribute}", values)
            return np.diff(_running_sum(mixed(objects))[column.offsets])
        if isinstance(column, Categories):
            codes = self._table(column.values)[column.codes]
        else:
            codes = _number_codes(column)
        return mixed(codes * np.uint64(_text_code(name) | 1))

    def _table(self, values: Sequence[Any]) -> np.ndarray:
        """A code for each category, and a last one of 0 for a missing value."""
        if id(values) not in self._tables:
            table = np.array([*map(_category_code, values), 0], np.uint64)
            self._tables[id(values)] = (values, table)
        return self._tables[id(values)][1]


def has_measurement(steps: Steps) -> np.ndarray:
    """Whether each step holds a number that is not round, and so is unlikely to come again by chance."""
    found = np.zeros(len(steps), bool)
    for _, column in _named_columns(steps):
        if isinstance(column, np.ndarray):
            with np.errstate(invalid="ignore", over="ignore"):
                scaled = column * _ROUND
                found |= np.floor(scaled) < scaled
    return found


def stretch_hashes(hashes: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """For each step t, a polynomial hash of `hashes[firsts[t] : t + 1]` (Rabin and Karp, 1987)."""
    powers = np.cumprod(np.full(len(hashes), _GOLDEN, np.uint64))
    inverses = np.cumprod(np.full(len(hashes), pow(_GOLDEN, -1, 2**64), np.uint64))
    totals = _running_sum(hashes * powers)
    return (totals[1:] - totals[firsts]) * inverses[firsts]


def mixed(codes: np.ndarray) -> np.ndarray:
    """The codes with their bits scrambled, one to one. 0 stays 0."""
    codes = (codes ^ (codes >> np.uint64(32))) * np.uint64(_GOLDEN)
    return codes ^ (codes >> np.uint64(29))


def _named_columns(steps: Steps) -> Iterator[tuple[str, Column]]:
    yield from steps.columns.items()
    for name, column in steps.actions.parts.items():
        yield f"action {name}", column


def _running_sum(codes: np.ndarray) -> np.ndarray:
    return np.concatenate([np.zeros(1, np.uint64), np.cumsum(codes)])


def _number_codes(numbers: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        single = numbers.astype(np.float32) + np.float32(0)  # adding 0 turns -0.0 into 0.0
    codes = single.view(np.uint32).astype(np.uint64) + np.uint64(1)
    codes[np.isnan(single)] = 0
    return codes


def _category_code(value: Any) -> int:
    """A category that spells a number has that number's code."""
    try:
        return int(_number_codes(np.array([float(value)]))[0])
    except (TypeError, ValueError, OverflowError):
        return _text_code(str(value))


def _text_code(text: str) -> int:
    return (zlib.crc32(text.encode(errors="surrogatepass")) + 1) * _GOLDEN % 2**64
