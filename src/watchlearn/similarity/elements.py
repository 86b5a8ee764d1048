"""How alike two elements of a run are: two observations, or two actions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import gcd

import numpy as np

from watchlearn._base.messages import InputError, unknown
from watchlearn._base.options import check_number
from watchlearn.runs.action import NAME
from watchlearn.runs.schema import PERIODS, Feature, Schema
from watchlearn.similarity.features import ValueSimilarity
from watchlearn.similarity.objects import Matching
from watchlearn.similarity.scale import ANGLE, CATEGORY, NUMBER, Range, in_order, range_of, training_range

_RESOLUTION = 840  # whole steps up to the greatest weight; simple ratios stay exact
_ROOM = 28_000  # the whole weights of an observation and an action, times ONE, fit 32 bits, decayed sums too


@dataclass(frozen=True)
class Elements:
    """An observation scores the weighted mean of its features and object sets.

    By default two numbers score 1 - |difference| / training range, not below 0; two angles 1 - the shorter
    arc / half a turn; two categories or two actions' names 1 if equal, and 0 otherwise. A missing value
    matches only a missing one.

    Attributes:
        weights: by feature or object set, 1 where not given. "action" weighs actions against observations.
        compare: similarities in place of the default, by feature or for "action".
        ranges: training ranges, by (feature,) or (object set, attribute), where the cases are only a shard.
        format_1: whether to compare as clones in files of format 1 do, where infinity is unlike any number.
    """

    weights: Mapping[str, float] = field(default_factory=dict)
    compare: Mapping[str, ValueSimilarity] = field(default_factory=dict)
    matching: Matching = field(default_factory=Matching)
    ranges: Mapping[tuple[str, ...], Range] = field(default_factory=dict)
    format_1: bool = False

    def __post_init__(self) -> None:
        for name, weight in self.weights.items():
            check_number(f"The weight of {name!r}", weight, 0, 100 if name == NAME else 1e12)

    @property
    def action_weight(self) -> float:
        """What an action counts for beside an observation."""
        return self.weights.get(NAME, 1.0)

    def range_of(self, key: tuple[str, ...], values: np.ndarray) -> Range:
        """The range over which a feature or attribute is compared, by its key in `ranges` or its values."""
        if key in self.ranges:
            return self.ranges[key]
        return training_range(values) if self.format_1 else range_of(in_order(values))

    def scale_of(
        self, feature: Feature, key: tuple[str, ...], values: np.ndarray
    ) -> tuple[int, float, float]:
        """A feature's kind of comparison, the value of its code 0, and the width of ONE codes."""
        if feature.kind == "category":
            return CATEGORY, 0.0, 0.0
        if feature.kind in PERIODS:
            return ANGLE, 0.0, PERIODS[feature.kind]
        low, high = self.range_of(key, values)
        return NUMBER, low, high - low

    def whole_weights(self, schema: Schema) -> dict[str, int]:
        """The weights that are not 0, as small whole numbers in the same proportions."""
        self._check_names(schema)
        given = {name: weight for name in schema.names if (weight := self.weights.get(name, 1)) > 0}
        if not given:
            return {}
        steps = min(_RESOLUTION, int(_ROOM / (1 + self.action_weight) / len(given)))
        if not steps:
            raise InputError(f"The weight of 'action' is too great for {len(given):,} features. Lower it.")
        top = max(given.values())
        whole = {name: max(round(weight / top * steps), 1) for name, weight in given.items()}
        common = gcd(*whole.values())
        return {name: weight // common for name, weight in whole.items()}

    def _check_names(self, schema: Schema) -> None:
        kinds = {feature.name: feature.kind for feature in schema.features} | {NAME: "category"}
        for name in self.weights:
            if name != NAME and name not in schema.names:
                raise unknown("feature in weights:", name, [*schema.names, NAME])
        for name, similarity in self.compare.items():
            if name not in kinds:
                raise unknown("feature in compare:", name, kinds)
            if similarity.for_numbers and kinds[name] == "category":
                raise InputError(f"{name!r} is a category, so it has no difference. Compare it by a table.")
