"""One schema and one set of training ranges for all shards, as if one machine had read every log."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from operator import attrgetter
from typing import Any, Literal

import numpy as np

from watchlearn._base.messages import InputError, listing
from watchlearn.runs.action import VALUE
from watchlearn.runs.action_schema import FEW_NAMES, MAX_NAMES, ActionSchema
from watchlearn.runs.columns import categories_of, spelling, value_at
from watchlearn.runs.labels import merge_twins
from watchlearn.runs.notation import check_unit
from watchlearn.runs.schema import MAX_CATEGORIES, Feature, ObjectSet, Schema, in_spelled_order

_PIVOTS = 1024


def joint_schema(schemas: Sequence[Schema], declared: bool) -> Schema:
    """The schema of all the shards together. `declared` says that the user gave the kind of the action."""
    names = [{each.name for each in schema.features} for schema in schemas]
    if odd := set.union(*names) - set.intersection(*names):
        raise InputError(
            f"Only some workers' logs have the features {listing(sorted(odd))}. "
            "Give them to ignore= or keep=, so that all logs are read alike."
        )
    sets = [_joint_set(name, same) for name, same in _by_name([each.sets for each in schemas]).items()]
    actions = _joint_actions([schema.actions for schema in schemas], declared)
    return Schema(tuple(_joint([schema.features for schema in schemas])), tuple(sets), actions)


def _joint_set(name: str, same: Sequence[ObjectSet]) -> ObjectSet:
    attributes = map(in_spelled_order, _joint([each.attributes for each in same]))
    return ObjectSet(name, tuple(sorted(attributes, key=attrgetter("name"))))


def _by_name(many: Sequence[Sequence[Any]]) -> dict[str, list[Any]]:
    named: dict[str, list[Any]] = {}
    for each in chain(*many):
        named.setdefault(each.name, []).append(each)
    return named


def _joint(many: Sequence[Sequence[Feature]]) -> Iterator[Feature]:
    """Each feature of any shard, with the categories of all."""
    for name, same in _by_name(many).items():
        # A column that is blank in one shard fits any kind.
        kinds = {each.kind for each in same if each.values or each.kind != "category"} or {"category"}
        exact = any(each.exact for each in same)
        labels = _spelled_alike([each.values for each in same], exact)
        values = {spelling(value): value for value in labels}
        if len(kinds) > 1 or len(values) > MAX_CATEGORIES:
            raise InputError(
                f"The workers read {name!r} as {listing(sorted(kinds))}, with {len(values):,} categories. "
                f"Declare one kind with category= or number=, and at most {MAX_CATEGORIES:,} values."
            )
        notation = next((each.notation for each in same if each.notation.unit), same[0].notation)
        for each in same:
            check_unit("One worker's log", name, each.notation.unit, notation.unit)
        yield replace(
            same[0],
            kind=kinds.pop(),
            values=tuple(values.values()),
            optional=any(each.optional for each in same),
            exact=exact,
            notation=notation,
        )


def _spelled_alike(labels_by_shard: Sequence[Sequence[Any]], exact: bool) -> list[Any]:
    """The shards' labels end to end, each in the spelling that one machine would have chosen for it."""
    if exact:
        return list(chain(*labels_by_shard))
    merged = merge_twins([categories_of(labels) for labels in labels_by_shard])
    return [value_at(part, place) for part in merged for place in range(len(part))]


def _joint_actions(many: Sequence[ActionSchema], declared: bool) -> ActionSchema:
    exact = any(each.exact for each in many)
    keys = _joint_keys(many, exact)
    is_whole = many[0].form == VALUE and all(type(part) is int for key in keys for part in key)
    # Each worker took its few whole numbers for names, but one machine would judge them all together.
    named_for_being_few = is_whole and not declared and all(len(each.keys) <= FEW_NAMES for each in many)
    most = FEW_NAMES if named_for_being_few else MAX_NAMES
    # Parameters are the nearest case's, so none needs rounding to the values that one shard has.
    joint = replace(many[0], keys=keys, exact=exact, roundings=())
    if any(replace(each, keys=keys, exact=exact) != joint for each in many) or len(keys) > most:
        raise InputError(
            f"The workers read the action in different forms, or found over {most:,} names together. "
            "Declare its columns with category= or number=."
        )
    return joint


def _joint_keys(many: Sequence[ActionSchema], exact: bool) -> tuple[tuple[Any, ...], ...]:
    """The names of all the shards' actions, each once."""
    width = min(len(each.naming) for each in many)  # shards that differ in this are refused afterwards
    parts = [_spelled_alike([[key[j] for key in each.keys] for each in many], exact) for j in range(width)]
    keys = zip(*parts, strict=True) if parts else [()]
    return tuple({tuple(map(spelling, key)): key for key in keys}.values())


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
        """The value at a place, by narrowing a range with samples from the workers."""
        # The value is above one, and at most the other.
        low = -np.inf
        high = np.inf
        while len(pivots := np.unique(np.concatenate(self._ask(_some_between, low, high)))):
            first = self.searchsorted(pivots, "right").searchsorted(place, "right")
            low, high = np.r_[low, pivots, high][first : first + 2]
        return float(high)


def _some_between(ordered: np.ndarray, low: float, high: float) -> np.ndarray:
    between = ordered[ordered.searchsorted(low, "right") : ordered.searchsorted(high)]
    return between[:: len(between) // _PIVOTS + 1].copy()
