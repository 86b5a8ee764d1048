"""What the features and actions of some runs are, and how their values become numbers."""

from __future__ import annotations

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError, listing
from watchlearn.runs.action_schema import ActionSchema
from watchlearn.runs.cells import (
    is_no_number,
    is_status,
    number_under,
    numbers_among,
    tidy,
    truth_of,
    unit_and_figure,
    value_of,
)
from watchlearn.runs.columns import (
    Categories,
    Column,
    Objects,
    Plain,
    as_categories,
    attribute,
    frozen,
    is_blank,
    is_missing,
    no_objects,
    number,
    numbers_by,
    spelling,
    without,
)
from watchlearn.runs.labels import LabelCodes, folded, label_key
from watchlearn.runs.observations import unnamed
from watchlearn.runs.run import EXACT, Steps

PERIODS = {"angle": 360.0, "radians": 2 * np.pi}
MAX_OBJECTS = 1_000  # of one type at one step
MAX_CATEGORIES = 65_000  # codes are compared at 16 bits


@dataclass(frozen=True)
class Feature:
    """A number, an angle or a category. As an array it is floats, with NaN for a missing value."""

    name: str
    kind: str
    values: tuple[Any, ...] = ()  # a category's values, in the order of their codes
    optional: bool = False  # it was missing at some step, so a query may leave it out
    exact: bool = False  # labels that differ only in case or spaces are different
    # How the logs wrote a number, so that a player reads text as the reader did.
    unit: str = ""
    decimal: str = "."
    missing: tuple[str, ...] = ()  # words and numbers that stood for no reading

    @classmethod
    def infer(
        cls, name: str, column: Plain, kind: str | None, notation: Mapping[str, Any] | None = None
    ) -> Feature:
        """The feature that a column holds. `kind` is the declared one, if any."""
        if kind is None:
            kind = "category" if isinstance(column, Categories) or is_blank(column) else "number"
        if kind not in ("category", EXACT):
            feature = cls.of_document({"name": name, "kind": kind, **(notation or {})})
            return replace(feature, optional=bool(np.isnan(feature.encode_column(column)).any()))
        coded = as_categories(column)
        if len(coded.values) > MAX_CATEGORIES:
            raise InputError(
                f"{name!r} has {len(coded.values):,} different values; the limit for a category is "
                f"{MAX_CATEGORIES:,}. If it is an id, leave it out (--ignore)."
            )
        return cls(name, "category", coded.values, bool((coded.codes < 0).any()), exact=kind == EXACT)

    @classmethod
    def of_document(cls, saved: Mapping[str, Any]) -> Feature:
        return cls(**{key: frozen(value) for key, value in saved.items()})

    def encode(self, value: Any) -> float:
        """A value as a number: itself, a category's code, or NaN if it is missing."""
        if self.kind == "category":
            code = self._known.get(value) if type(value) is not list else None
            return self._encode_label(value) if code is None else code
        if type(value) is float and not self.missing:
            return value
        found = self._read(value) if isinstance(value, str) else number(value, self.name)
        return np.nan if found in self._missing_numbers else found

    def encode_column(self, column: Column) -> np.ndarray:
        """`encode` of every step."""
        if isinstance(column, Objects):
            raise InputError(f"{self.name!r} is an object set here, but a single value in the training runs.")
        if self.kind == "category":
            coded = as_categories(column)
            return np.array([*map(self.encode, coded.values), np.nan], np.float32)[coded.codes]
        numbers = numbers_by(column, self.encode)
        return without(numbers, self._missing_numbers)

    @cached_property
    def _known(self) -> dict[Any, float]:
        """The code of each label as training spelled it, which is how it usually comes."""
        return {value: float(code) for code, value in enumerate(self.values)}

    @cached_property
    def _codes(self) -> LabelCodes:
        return LabelCodes(self.values, self.exact)

    @cached_property
    def _missing_numbers(self) -> frozenset[float]:
        return numbers_among(self.missing)

    def _encode_label(self, value: Any) -> float:
        if is_missing(value):
            return np.nan
        if type(value) is list:
            raise InputError(f"{self.name!r} is a list here, but a single value in the training runs.")
        code = self._codes.find(value)
        if code is not None:
            return float(code)
        read = value_of(value) if isinstance(value, str) else value
        if is_missing(read):
            return np.nan
        # An unseen value gets a negative code of its own, so that it still equals itself a step later.
        key = spelling(value) if self.exact else label_key(read)
        return -1.0 - zlib.crc32(key.encode(errors="replace")) % 2**23

    def _read(self, cell: str) -> float:
        """The number that a cell of the training logs would have given."""
        text = tidy(cell)
        if self.unit and (quantity := unit_and_figure(text)) and quantity[0] == self.unit:
            text = quantity[1]
        found = number_under(text, self.decimal)
        if found is not None:
            return found
        if is_no_number(text) or is_status(text) or folded(text) in map(folded, self.missing):
            return np.nan
        truth = truth_of(text)
        return number(cell if truth is None else truth, self.name)

    def decode(self, code: float) -> Any:
        if code != code:
            return None
        if self.kind != "category":
            return float(code)
        return self.values[int(code)] if code >= 0 else "(unseen)"


@dataclass(frozen=True)
class ObjectSet:
    """A type of object. Its attributes are in the order of their names; categories among them are labels."""

    name: str
    attributes: tuple[Feature, ...]

    @cached_property
    def nearness(self) -> int | None:
        """The attribute that says which object is nearest: `distance`, or else the first number."""
        numbers = [j for j, each in enumerate(self.attributes) if each.kind != "category"]
        return min(numbers, key=lambda j: self.attributes[j].name != "distance", default=None)

    @cached_property
    def bearing(self) -> int | None:
        """What places an object in the plane, with `distance`: `direction`, or else the one angle."""
        kinds = {each.name: each.kind for each in self.attributes}
        angles = [name for name, kind in kinds.items() if kind in PERIODS]
        if kinds.get("direction", "category") != "category":
            angles = ["direction"]
        return (
            list(kinds).index(angles[0]) if kinds.get("distance") == "number" and len(angles) == 1 else None
        )

    def encode(self, objects: Any) -> np.ndarray:
        """One step's objects, a row each."""
        if objects is not None and type(objects) is not list:
            raise self._not_a_set()
        self._check_count(len(objects or ()))
        rows = [[a.encode(each.get(a.name)) for a in self.attributes] for each in objects or ()]
        return np.array(rows, np.float64).reshape(len(rows), len(self.attributes))

    def encode_column(self, column: Column) -> tuple[np.ndarray, np.ndarray]:
        """Every step's objects, as offsets and rows."""
        if not isinstance(column, Objects) and not is_blank(column):
            raise self._not_a_set()
        objects = column if isinstance(column, Objects) else no_objects(len(column))
        self._check_count(np.diff(objects.offsets).max())
        rows = np.empty((objects.offsets[-1], len(self.attributes)))
        for place, each in enumerate(self.attributes):
            rows[:, place] = each.encode_column(attribute(objects, each.name))
        return objects.offsets, rows

    def _check_count(self, count: int) -> None:
        if count > MAX_OBJECTS:
            raise InputError(
                f"{self.name!r} has {count:,} objects at one step; the limit is {MAX_OBJECTS:,}. "
                "Keep the nearest ones."
            )

    def _not_a_set(self) -> InputError:
        return InputError(f"{self.name!r} is an object set in the training runs. Give a list of dicts.")


@dataclass(frozen=True)
class Schema:
    features: tuple[Feature, ...]
    sets: tuple[ObjectSet, ...]
    actions: ActionSchema

    @classmethod
    def infer(cls, steps: Steps) -> Schema:
        features, sets = [], []
        for name, column in steps.columns.items():
            if isinstance(column, Objects):
                attributes = [
                    _attribute(steps, name, key, values) for key, values in sorted(column.attributes.items())
                ]
                sets.append(ObjectSet(name, tuple(map(in_spelled_order, attributes))))
            else:
                notation = steps.notations.get(name)
                features.append(Feature.infer(name, column, steps.kinds.get(name), notation))
        return cls(tuple(features), tuple(sets), ActionSchema.infer(steps))

    @classmethod
    def of_document(cls, saved: Mapping[str, Any]) -> Schema:
        """The reverse of `dataclasses.asdict`. A field that an older file lacks takes its default."""
        sets = [
            ObjectSet(each["name"], tuple(map(Feature.of_document, each["attributes"])))
            for each in saved["sets"]
        ]
        features = tuple(map(Feature.of_document, saved["features"]))
        return cls(features, tuple(sets), ActionSchema.of_document(saved["actions"]))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The features' names, then the object sets'."""
        return tuple(each.name for each in self.features) + tuple(each.name for each in self.sets)

    def check_units(self, notations: Mapping[str, Mapping[str, Any]], where: str) -> None:
        """Refuse a log that gives a feature in another unit than the training logs did."""
        for feature in self.features:
            unit = notations.get(feature.name, {}).get("unit")
            if unit and feature.unit and unit != feature.unit:
                raise other_unit(where, feature.name, unit, feature.unit)

    def align(self, given: Mapping[str, Any], where: str) -> Mapping[str, Any]:
        """A query's values, or columns, under this schema's names. Values without names go by position."""
        if tuple(given) == self.names:
            return given
        if not self.names and all(value is None for value in given.values()):
            return {}
        lacking = [f.name for f in self.features if f.name not in given and not f.optional]
        extra = [name for name, value in given.items() if name not in self.names and _is_a_feature(value)]
        if not lacking and not extra:
            return given
        if list(given) == unnamed(len(self.features)) and not self.sets:
            return dict(zip(self.names, given.values(), strict=True))
        raise other_features(where, lacking, extra, f"the clone, which learned from {listing(self.names)}")


def _attribute(steps: Steps, name: str, key: str, column: Plain) -> Feature:
    """The attribute `key` of the object set `name`. A kind may be declared with or without the set's name."""
    kind = steps.kinds.get(f"{name}.{key}", steps.kinds.get(key))
    return Feature.infer(key, column, kind, steps.notations.get(f"{name}.{key}"))


def other_features(where: str, lacking: Sequence[str], extra: Sequence[str], than: str) -> InputError:
    faults = [f"it {verb} {listing(names)}" for verb, names in (("lacks", lacking), ("adds", extra)) if names]
    return InputError(
        f"{where} has other features than {than}: {', and '.join(faults)}. "
        "Give the same features under the same names, or leave the others out (--ignore)."
    )


def other_unit(where: str, name: str, unit: str, expected: str) -> InputError:
    return InputError(f"{where} gives {name!r} in {unit!r}, but the other logs in {expected!r}. Convert it.")


def in_spelled_order(label: Feature) -> Feature:
    """Labels' codes put objects in order, so they must not follow the order in which a log listed them."""
    return replace(label, values=tuple(sorted(label.values, key=spelling)))


def _is_a_feature(value: Any) -> bool:
    """A type of object that training never saw is passed over; an unknown plain feature is a mistake."""
    return not isinstance(value, list | Objects)
