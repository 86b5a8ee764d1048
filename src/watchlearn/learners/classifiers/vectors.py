"""Observations as vectors of one length, for learners that cannot take categories or object sets."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import xxhash

from watchlearn._base.messages import InputError, notice, unknown
from watchlearn._base.options import check_flag, check_number, check_whole
from watchlearn.learners.baselines import Majority
from watchlearn.learners.model import Learned, Model, Recipe, multiplied
from watchlearn.runs.action import NAME
from watchlearn.runs.arrays import Arrays, Moment
from watchlearn.runs.schema import PERIODS, Feature, ObjectSet
from watchlearn.similarity.scale import training_range

PADDING = -1.0
MAX_CELLS = 500_000_000  # 2 GB
_OVERSHOOT = 0.5  # how far outside 0-1 a number may lie, so that none is taken for padding


class _Value:
    """The columns of one feature or attribute: one for a number, and one for each value of a category."""

    def __init__(self, feature: Feature, values: np.ndarray) -> None:
        self._feature = feature
        self._is_category = feature.kind == "category"
        low, high = (0.0, 1.0) if self._is_category else training_range(self._wrapped(values))
        self._low = low
        self._span = high - low or 1.0
        names = [f"{feature.name}={each}" for each in feature.values] if self._is_category else [feature.name]
        self.columns = [(name, self._low, self._span) for name in names]

    def __call__(self, values: np.ndarray) -> np.ndarray:
        if self._is_category:
            return values[:, None] == np.arange(len(self.columns))
        scaled = ((self._wrapped(values) - self._low) / self._span).clip(-_OVERSHOOT, 1 + _OVERSHOOT)
        return np.where(np.isnan(scaled), PADDING, scaled)[:, None]

    def _wrapped(self, values: np.ndarray) -> np.ndarray:
        """Numbers as they are, and angles from minus to plus half a turn."""
        values = np.asarray(values, np.float64)
        period = PERIODS.get(self._feature.kind)
        if period is None:
            return values
        return (np.where(np.isinf(values), np.nan, values) + period / 2) % period - period / 2


class _Slots:
    """The columns of one object set: a slot for each of the most objects that training saw at once."""

    def __init__(self, described: ObjectSet, objects: tuple[np.ndarray, np.ndarray], labels: bool) -> None:
        offsets, rows = objects
        self._size = int(np.diff(offsets).max())
        self._attributes = {
            place: _Value(each, rows[:, place])
            for place, each in enumerate(described.attributes)
            if labels or each.kind != "category"
        }
        # Equally near objects are ordered by their other attributes, so the order in the log never matters.
        self._order = sorted(self._attributes, key=lambda place: place != described.nearness)
        slot = [column for each in self._attributes.values() for column in each.columns]
        self._bare = not slot
        self.columns = [
            (f"{described.name}.{rank}.{name}", low, span)
            for rank in range(1, self._size + 1)
            for name, low, span in slot or [("seen", 0.0, 1.0)]
        ]

    def __call__(self, objects: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        offsets, rows = objects
        count = len(offsets) - 1
        steps = np.repeat(np.arange(count), np.diff(offsets))
        ranks = np.arange(len(rows)) - offsets[steps]
        rows = rows[np.lexsort([*(rows[:, place] for place in reversed(self._order)), steps])]
        parts = [each(rows[:, place]) for place, each in self._attributes.items()]
        values = np.ones((len(rows), 1)) if self._bare else np.hstack(parts)
        slots = np.full((count, self._size, values.shape[1]), PADDING, np.float32)
        kept = ranks < self._size
        slots[steps[kept], ranks[kept]] = values[kept]
        return slots.reshape(count, len(self.columns))


class _Part(NamedTuple):
    """The columns of one feature, object set or part of the previous action."""

    source: int  # its place in `_sources`
    weight: float
    encode: _Value | _Slots


class Layout:
    """Which columns an observation and the action before it take, and their scales.

    Attributes:
        columns: each column's name, the value that becomes 0, and the span that becomes 1.
        order: the features and object sets, in the order of their columns.
        present: how many of the first columns are the observation's.
    """

    def __init__(
        self,
        cases: Arrays,
        weights: Mapping[str, float],
        labels: bool,
        actions: bool,
        order: Sequence[str] | None = None,
    ) -> None:
        """`order` names every feature and object set. By default they come as the schema has them."""
        schema = cases.schema
        for name in weights:
            if name != NAME and name not in schema.names:
                raise unknown("feature in weights:", name, [*schema.names, NAME])
        sources = _sources(cases)
        described: list[Feature | ObjectSet] = [*schema.features, *schema.sets]
        places = {name: place for place, name in enumerate(schema.names)}
        self._parts: list[_Part] = []
        self.order = list(schema.names if order is None else order)
        for name in self.order:
            self._add(described[places[name]], places[name], sources, weights.get(name, 1), labels)
        self.present = sum(len(part.encode.columns) for part in self._parts)
        if actions:
            named = Feature(NAME, "category", schema.actions.names)
            parameters = map(Feature, schema.actions.parameters, schema.actions.kinds)
            for place, each in enumerate([named, *parameters], len(described)):
                self._add(each, place, sources, weights.get(NAME, 1), labels)
        self.columns = [column for part in self._parts for column in part.encode.columns]

    def _add(
        self, what: Feature | ObjectSet, place: int, sources: list[Any], weight: float, labels: bool
    ) -> None:
        if weight:
            data = sources[place]
            encode = _Slots(what, data, labels) if isinstance(what, ObjectSet) else _Value(what, data)
            self._parts.append(_Part(place, float(weight), encode))

    def of_runs(self, arrays: Arrays) -> np.ndarray:
        """A row for each step of some runs."""
        return self._rows(_sources(arrays), len(arrays))

    def of_moment(self, moment: Moment) -> np.ndarray:
        """The row of one step."""
        sets = [(np.array([0, len(rows)]), rows) for rows in moment.objects]
        action = np.r_[moment.previous, moment.previous_parameters]
        return self._rows([*moment.values[:, None], *sets, *action[:, None]], 1)[0]

    def _rows(self, sources: Sequence[Any], count: int) -> np.ndarray:
        check_size(count, len(self.columns))
        rows = np.empty((count, len(self.columns)), np.float32)
        first = 0
        for source, weight, encode in self._parts:
            stop = first + len(encode.columns)
            rows[:, first:stop] = encode(sources[source]) * weight
            first = stop
        return rows


def _sources(arrays: Arrays) -> list[Any]:
    """The values of each feature, each object set, the previous action's name, and its parameters."""
    return [*arrays.columns, *arrays.sets, arrays.previous, *arrays.earlier(arrays.done_parameters, np.nan).T]


def order_by_values(cases: Arrays) -> list[str]:
    """The features, then the object sets, in an order that does not follow that of a log's columns.

    A tree breaks ties between columns by their places, and a network's first weights go by place too.
    """
    features = {
        each.name: xxhash.xxh3_64_intdigest(np.ascontiguousarray(column, np.float64).data)
        for each, column in zip(cases.schema.features, cases.columns, strict=True)
    }
    sets = [each.name for each in cases.schema.sets]
    return [*sorted(features, key=lambda name: (features[name], name)), *sorted(sets)]


def saved_order(cases: Arrays, learned: Learned) -> list[str]:
    """The order of a model in a file. Files of format 1 hold none, and keep the schema's."""
    order = list(learned.get("order", cases.schema.names))
    if sorted(order) != sorted(cases.schema.names):
        raise ValueError("its columns are not the runs' features")
    return order


def check_size(steps: int, width: int) -> None:
    """Refuse vectors that would take too much memory."""
    if steps * width > MAX_CELLS:
        raise InputError(
            f"{steps:,} steps of {width:,} numbers each are more than the limit of {MAX_CELLS:,} numbers. "
            "Give fewer steps or a shorter window, or leave out features with many values (--ignore)."
        )


def without_a_choice(cases: Arrays) -> Model:
    """The model where there is one action's name to give, or nothing to choose by."""
    if cases.schema.actions.parameters and len(cases.schema.actions.keys) == 1:
        notice(
            "A classifier chooses among actions' names, but these actions differ only in their numbers, so "
            "it always answers with their median. Use a case-based learner, such as auto."
        )
    return Majority().learn(cases)


@dataclass(frozen=True)
class OnVectors(Recipe):
    """The options that every learner on vectors has.

    Attributes:
        weights: multiply the columns of a feature, an object set or "action"; 0 leaves them out.
        labels: whether objects' labels (attributes that are categories) get columns.
    """

    weights: Mapping[str, float] = field(default_factory=dict)
    labels: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.weights, Mapping):
            raise InputError("weights takes a value for each feature, as in weights.FEATURE=VALUE or a dict.")
        for name, weight in self.weights.items():
            check_number(f"The weight of {name!r}", weight, 0, 1e12)
        check_flag("labels", self.labels)
        check_whole("seed", self.seed, 0, 2**32 - 1)

    def weighing(self, factors: Mapping[str, float]) -> Self:
        return replace(self, weights=multiplied(self.weights, factors))
