"""How one feature's values over many steps are held: numbers, categories or object sets."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError

MISSING = -1


@dataclass(frozen=True, eq=False)
class Categories:
    """`values[codes[t]]` at step t; the code -1 is a missing value."""

    codes: np.ndarray
    values: tuple[Any, ...]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, steps: slice | np.ndarray) -> Categories:
        return Categories(self.codes[steps], self.values)


@dataclass(frozen=True, eq=False)
class Objects:
    """Step t holds the rows `offsets[t]:offsets[t + 1]` of each attribute. `offsets` starts at 0."""

    offsets: np.ndarray
    attributes: dict[str, np.ndarray | Categories]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, steps: slice | np.ndarray) -> Objects:
        offsets, rows = gather(self.offsets, steps)
        return Objects(offsets, {name: column[rows] for name, column in self.attributes.items()})


# Numbers are a float32 or float64 array, with NaN where the value is missing.
Plain = np.ndarray | Categories
Column = Plain | Objects


def gather(offsets: np.ndarray, steps: slice | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The offsets and the rows of some steps of a ragged array."""
    first = offsets[:-1][steps]
    counts = offsets[1:][steps] - first
    kept = offsets_of(counts)
    return kept, np.repeat(first - kept[:-1], counts) + np.arange(kept[-1])


def offsets_of(counts: Sequence[int] | np.ndarray) -> np.ndarray:
    """Where each of some consecutive parts starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def frozen(value: Any) -> Any:
    """A value from JSON, with its lists as tuples."""
    return tuple(map(frozen, value)) if isinstance(value, list | tuple) else value


def is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and value != value)


def spelling(value: Any) -> str:
    """A category's value as text, the same for 5, 5.0 and "5"."""
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    return str(value)


def categories_of(values: Iterable[Any]) -> Categories:
    """The values as categories, coded in the order of their first appearance."""
    codes: dict[str, int] = {}
    distinct: list[Any] = []

    def code(value: Any) -> int:
        if is_missing(value):
            return MISSING
        found = codes.setdefault(spelling(value), len(codes))
        if found == len(distinct):
            distinct.append(value)
        return found

    return Categories(np.fromiter(map(code, values), np.int32), tuple(distinct))


def recoded(column: Categories, change: Callable[[Any], Any]) -> Categories:
    """The column with each distinct value changed; values that become equal are merged."""
    changed = categories_of(map(change, column.values))
    return Categories(np.append(changed.codes, np.int32(MISSING))[column.codes], changed.values)


def as_categories(column: Plain) -> Categories:
    """The column as categories. Whole numbers become ints."""
    if isinstance(column, Categories):
        return column
    known = ~np.isnan(column)
    values, inverse = np.unique(column[known], return_inverse=True)
    codes = np.full(len(column), MISSING, np.int32)
    codes[known] = inverse
    return Categories(codes, tuple(int(v) if v.is_integer() else v for v in values.tolist()))


def as_numbers(column: Plain, name: str) -> np.ndarray:
    """The column of the feature `name` as numbers."""
    return numbers_by(column, partial(number, name=name))


def numbers_by(column: Plain, read: Callable[[Any], float]) -> np.ndarray:
    """The column as numbers, where `read` gives the number for a category's value."""
    if isinstance(column, np.ndarray):
        return column
    numbers = np.full(len(column.values) + 1, np.nan)
    for code in np.unique(column.codes[column.codes >= 0]):
        numbers[code] = read(column.values[code])
    return numbers[column.codes]


def number(value: Any, name: str) -> float:
    """A value of the feature `name` as a float, with NaN for None."""
    try:
        return np.nan if value is None else float(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"{name!r} is {value!r} here, but it is a number elsewhere. "
            "Fix that value, or declare the feature a category."
        ) from None


def without(numbers: np.ndarray, unwanted: Collection[float]) -> np.ndarray:
    """The numbers with NaN in the place of the unwanted ones."""
    if not unwanted:
        return numbers
    return np.where(np.isin(numbers, np.array(list(unwanted), numbers.dtype)), np.nan, numbers)


def plain_of(values: Sequence[Any], name: str) -> Plain:
    """Numbers if every value that is present is one, and categories otherwise."""
    types = set(map(type, values)) - {type(None)}
    if types <= {int, float}:
        return np.array([number(value, name) for value in values] if int in types else values, np.float64)
    if not types <= {str, int, float, bool}:
        raise InputError(f"{name!r} holds a list at some steps and a single value at others. Use one form.")
    return categories_of(values)


def column_of(values: Sequence[Any], name: str) -> Column:
    """A column from one value a step, where a list of dicts is an object set."""
    if set(map(type, values)) - {type(None)} != {list}:
        return plain_of(values, name)
    objects = [each for value in values for each in value or ()]
    names = dict.fromkeys(key for each in objects for key in each)
    return Objects(
        offsets_of([len(value or ()) for value in values]),
        {key: plain_of([each.get(key) for each in objects], f"{name}.{key}") for key in names},
    )


def value_at(column: Column, step: int) -> Any:
    """One step's value as plain Python: None if missing, and a list of dicts for an object set."""
    if isinstance(column, Categories):
        code = column.codes[step]
        return None if code == MISSING else column.values[code]
    if isinstance(column, Objects):
        return [
            {name: v for name, each in column.attributes.items() if (v := value_at(each, row)) is not None}
            for row in range(column.offsets[step], column.offsets[step + 1])
        ]
    value = float(column[step])
    return None if value != value else value


def joint_codes(columns: Sequence[Plain]) -> tuple[np.ndarray, tuple[tuple[Any, ...], ...]]:
    """A code a step for the columns' values together, and the values of each code, in order of appearance."""
    coded = [as_categories(column) for column in columns]
    steps = len(coded[0])
    joint = coded[0].codes + 1
    for column in coded[1:]:
        pairs = joint * np.int64(len(column.values) + 1) + column.codes
        joint = np.unique(pairs, return_inverse=True)[1]
    first = np.full(joint.max(initial=0) + 1, steps)
    np.minimum.at(first, joint, np.arange(steps))
    order = np.argsort(first, kind="stable")
    keys = tuple(tuple(value_at(each, step) for each in coded) for step in first[order] if step < steps)
    return np.argsort(order).astype(np.int32)[joint], keys


def is_blank(column: Column) -> bool:
    """Whether the column has no value at all, so that it fits any kind."""
    if isinstance(column, Objects):
        return bool(column.offsets[-1] == 0)
    if isinstance(column, Categories):
        return bool((column.codes == MISSING).all())
    return bool(np.isnan(column).all())


def no_objects(steps: int) -> Objects:
    """An object set that is empty at every step."""
    return Objects(np.zeros(steps + 1, np.int64), {})


def join(parts: Sequence[Column], name: str) -> Column:
    """One column from the same feature's columns in several runs."""
    if not any(isinstance(part, Objects) for part in parts):
        return join_plain([part for part in parts if not isinstance(part, Objects)])
    if not all(isinstance(part, Objects) or is_blank(part) for part in parts):
        raise InputError(f"{name!r} is an object set in some runs and a value in others. Rename one.")
    sets = [part if isinstance(part, Objects) else no_objects(len(part)) for part in parts]
    names = dict.fromkeys(key for each in sets for key in each.attributes)
    return Objects(
        offsets_of(np.concatenate([np.diff(each.offsets) for each in sets])),
        {key: join_plain([attribute(each, key) for each in sets]) for key in names},
    )


def attribute(objects: Objects, name: str) -> Plain:
    """One attribute's column, which is blank if these objects lack it."""
    if name in objects.attributes:
        return objects.attributes[name]
    return np.full(objects.offsets[-1], np.nan, np.float32)


def join_plain(parts: Sequence[Plain]) -> Plain:
    """The parts end to end: numbers if all are, and categories otherwise."""
    numbers = [part for part in parts if isinstance(part, np.ndarray)]
    if len(numbers) == len(parts):
        return numbers[0] if len(parts) == 1 else np.concatenate(numbers)
    # A slice of a run still lists the whole run's categories; those that it lacks must not be learned.
    if isinstance(parts[0], Categories) and all(
        getattr(part, "values", None) is parts[0].values for part in parts
    ):
        return _join_slices(list(map(as_categories, parts)))
    coded = [_used(as_categories(part)) for part in parts]
    every = categories_of(value for part in coded for value in part.values)
    tables = np.split(every.codes, np.cumsum([len(part.values) for part in coded])[:-1])
    codes = [np.append(t, np.int32(MISSING))[part.codes] for t, part in zip(tables, coded, strict=True)]
    return Categories(np.concatenate(codes), every.values)


def _join_slices(parts: Sequence[Categories]) -> Categories:
    """`join_plain` of slices of one column, at a cost that hardly grows with their number."""
    codes = np.concatenate([part.codes for part in parts])
    firsts = np.full(len(parts[0].values) + 1, len(parts))  # the first part that has each value
    np.minimum.at(firsts, codes, np.repeat(np.arange(len(parts)), [len(part) for part in parts]))
    order = np.argsort(firsts[:-1], kind="stable")[: np.count_nonzero(firsts[:-1] < len(parts))]
    used = categories_of(parts[0].values[code] for code in order.tolist())
    table = np.full(len(firsts), MISSING, np.int32)
    table[order] = used.codes
    return Categories(table[codes], used.values)


def _used(column: Categories) -> Categories:
    """The column without the values that no step has."""
    used = np.bincount(column.codes + 1, minlength=len(column.values) + 1)[1:] > 0
    if used.all():
        return column
    table = np.append(np.cumsum(used) - 1, MISSING).astype(np.int32)
    return Categories(table[column.codes], tuple(column.values[code] for code in np.flatnonzero(used)))
