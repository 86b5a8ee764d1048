"""Which part of an action is its name, and which parts are its parameters."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.runs.action import (
    NAME,
    NAMED,
    VALUE,
    Action,
    Actions,
    Form,
    assemble,
    join_actions,
    part_of,
    take_apart,
)
from watchlearn.runs.columns import Categories, Plain, as_categories, as_numbers, number, spelling, value_at
from watchlearn.runs.run import Steps

FEW_NAMES = 20  # whole numbers with at most this many values are names
MAX_NAMES = 10_000
UNKNOWN = -2  # the code of a name that training never saw
NO_ACTION = -1  # the code of the action before a run's first step


@dataclass(frozen=True)
class ActionSchema:
    """Actions as a code for the name and a row of parameters. Purely numeric ones share one name."""

    form: Form
    naming: tuple[str, ...]  # the parts that together make the name
    keys: tuple[tuple[Any, ...], ...]  # those parts' values, by code
    parameters: tuple[str, ...]
    kinds: tuple[str, ...]  # of the parameters: "number", "angle" or "radians"

    @classmethod
    def infer(cls, steps: Steps) -> ActionSchema:
        actions = steps.actions if steps.labels is None else join_actions([steps.actions, steps.labels])
        naming, kinds = [], {}
        for name, part in actions.parts.items():
            kind = steps.kinds.get(name, None if actions.form == NAMED else steps.kinds.get(NAME))
            if _is_a_name(name, part, actions.form, kind):
                naming.append(name)
            else:
                kinds[name] = kind or "number"
        _, keys = _joint([actions.parts[name] for name in naming], len(actions))
        if len(keys) > MAX_NAMES:
            raise InputError(
                f"There are {len(keys):,} different actions; the limit is {MAX_NAMES:,}. "
                "If the action is a quantity, declare it a number."
            )
        return cls(actions.form, tuple(naming), keys, tuple(kinds), tuple(kinds.values()))

    @cached_property
    def names(self) -> tuple[Any, ...]:
        """Each code's name: a value, a tuple where several parts make it, or None where there is none."""
        return tuple(key[0] if len(key) == 1 else key or None for key in self.keys)

    @cached_property
    def _codes(self) -> dict[tuple[str, ...], int]:
        return {tuple(map(spelling, key)): code for code, key in enumerate(self.keys)}

    def name_of(self, action: Any) -> Any:
        """An action's name as in `names`, whether or not training saw it."""
        parts = take_apart(NAMED if isinstance(action, Action) else self.form, action)
        key = tuple(parts.get(name) for name in self.naming)
        return key[0] if len(key) == 1 else key or None

    def encode(self, action: Any) -> tuple[int, np.ndarray]:
        parts = take_apart(self.form, action)
        code = self._codes.get(tuple(spelling(parts[name]) for name in self.naming), UNKNOWN)
        return code, np.array([number(parts.get(name), name) for name in self.parameters], np.float64)

    def encode_column(self, actions: Actions) -> tuple[np.ndarray, np.ndarray]:
        """Each step's code, and its parameters with NaN for those that it lacks."""
        if self.form != NAMED and not {*self.naming, *self.parameters} <= actions.parts.keys():
            raise InputError("The run's actions have another form than the training runs'. Give them alike.")
        joint, keys = _joint([part_of(actions, name) for name in self.naming], len(actions))
        codes = np.array([self._codes.get(tuple(map(spelling, key)), UNKNOWN) for key in keys], np.int16)
        parameters = np.empty((len(actions), len(self.parameters)))
        for place, name in enumerate(self.parameters):
            parameters[:, place] = as_numbers(part_of(actions, name), name)
        return codes[joint], parameters

    def decode(self, code: int, parameters: np.ndarray) -> Any:
        """The action in the form in which the training runs gave theirs."""
        if self.form == VALUE and self.naming:
            return self.keys[code][0]
        parts = dict(zip(self.naming, self.keys[code], strict=True))
        for name, value in zip(self.parameters, parameters.tolist(), strict=True):
            parts[name] = None if value != value else value
        return assemble(self.form, parts)


def _is_a_name(name: str, part: Plain, form: Form, kind: str | None) -> bool:
    if form == NAMED:
        return name == NAME
    if kind is not None or isinstance(part, Categories):
        return kind in (None, "category")
    return form == VALUE and bool((part == np.rint(part)).all()) and len(np.unique(part)) <= FEW_NAMES


def _joint(parts: list[Plain], steps: int) -> tuple[np.ndarray, tuple[tuple[Any, ...], ...]]:
    """A code a step for the parts' values together, and the values of each code, in order of appearance."""
    coded = [as_categories(part) for part in parts]
    joint: np.ndarray = np.zeros(steps, np.int32)
    first = np.zeros(1, np.int64)
    for place, part in enumerate(coded):
        if place:
            joint = np.unique(joint * np.int64(len(part.values) + 1) + part.codes, return_inverse=True)[1]
        else:
            joint = part.codes + 1
    if coded:
        first = np.full(joint.max() + 1, steps)
        np.minimum.at(first, joint, np.arange(steps))
    order = np.argsort(first, kind="stable")
    keys = tuple(tuple(value_at(part, step) for part in coded) for step in first[order] if step < steps)
    return np.argsort(order).astype(np.int32)[joint], keys
