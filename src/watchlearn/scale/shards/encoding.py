"""One schema and one set of training ranges for all shards, as if one machine had read every log."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, Literal

import numpy as np

from watchlearn._base.messages import InputError, listing
from watchlearn.runs.action import VALUE
from watchlearn.runs.action_schema import FEW_NAMES, MAX_NAMES, ActionSchema
from watchlearn.runs.columns import spelling
from watchlearn.runs.schema import MAX_CATEGORIES, Feature, ObjectSet, Schema, in_spelled_order

_PIVOTS = 1024


def joint_schema(schemas: Sequence[Schema], declared: bool) -> Schema:
    """`declared` says that the user gave the kind of the action."""
    names = [{each.name for each in schema.features} for schema in schemas]
    if odd := set.union(*names) - set.intersection(*names):
        raise InputError(
            f"Only some workers' logs have the features {listing(sorted(odd))}. "
            "Give them to ignore= or keep=, so that all logs are read alike."
        )
    sets = [
        ObjectSet(name, tuple(sorted(map(in_spelled_order, _joint([s.attributes for s in same])), key=_name)))
        for name, same in _by_name([schema.sets for schema in schemas]).items()
    ]
    actions = _joint_actions([schema.actions for schema in schemas], declared)
    return Schema(tuple(_joint([schema.features for schema in schemas])), tuple(sets), actions)


def _name(each: Feature) -> str:
    return each.name


def _by_name(many: Sequence[Sequence[Any]]) -> dict[str, list[Any]]:
    named: dict[str, list[Any]] = {}
    for each in chain(*many):
        named.setdefault(each.name, []).append(each)
    return named


def _joint(many: Sequence[Sequence[Feature]]) -> Iterator[Feature]:
    for name, same in _by_name(many).items():
        # A column that is blank in one shard fits any kind.
        kinds = {each.kind for each in same if each.values or each.kind != "category"} or {"category"}
        values = {spelling(value): value for each in same for value in each.values}
        if len(kinds) > 1 or len(values) > MAX_CATEGORIES:
            raise InputError(
                f"The workers read {name!r} as {listing(sorted(kinds))}, with {len(values):,} categories. "
                f"Declare one kind with category= or number=, and at most {MAX_CATEGORIES:,} values."
            )
        yield Feature(name, kinds.pop(), tuple(values.values()), any(each.optional for each in same))


def _joint_actions(many: Sequence[ActionSchema], declared: bool) -> ActionSchema:
    keys = tuple({tuple(map(spelling, key)): key for each in many for key in each.keys}.values())
    whole = many[0].form == VALUE and all(type(part) is int for key in keys for part in key)
    most = FEW_NAMES if whole and not declared else MAX_NAMES
    joint = replace(many[0], keys=keys)
    if any(replace(each, keys=keys) != joint for each in many) or len(keys) > most:
        raise InputError(
            f"The workers read the action in different forms, or found over {most:,} names together. "
            "Declare its columns with category= or number=."
        )
    return joint


class Spread:
    """Sorted values that lie in parts on several workers, read as one sorted array."""

    def __init__(self, ask: Callable[..., list[Any]], parts: list[Any]) -> None:
        self._ask = lambda function, *arguments: ask(function, [parts], *arguments)
        self._length = sum(self._ask(len))
        self._known: dict[int, float] = {}

    def __len__(self) -> int:
        return self._length

    def searchsorted(self, values: Any, side: Literal["left", "right"] = "left") -> Any:
        return sum(self._ask(np.searchsorted, values, side))

    def __getitem__(self, place: int) -> float:
        if place not in self._known:
            self._known[place] = self._find(place)
        return self._known[place]

    def _find(self, place: int) -> float:
        low, high = -np.inf, np.inf  # the value is above one, and at most the other
        while len(pivots := np.unique(np.concatenate(self._ask(_some_between, low, high)))):
            first = self.searchsorted(pivots, "right").searchsorted(place, "right")
            low, high = np.r_[low, pivots, high][first : first + 2]
        return float(high)


def _some_between(ordered: np.ndarray, low: float, high: float) -> np.ndarray:
    between = ordered[ordered.searchsorted(low, "right") : ordered.searchsorted(high)]
    return between[:: len(between) // _PIVOTS + 1].copy()
