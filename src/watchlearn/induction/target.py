"""The target of a search: the label that it must explain at each case."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from watchlearn.programs import inputs
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators.log import ACTION
from watchlearn.runs.action import NAME
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.schema import Feature


@dataclass(frozen=True, eq=False)
class Target:
    """A label for each case.

    Attributes:
        name: the name of the output that the labels belong to.
        values: what each label stands for.
        previous: the cue that gives the label of the step before; None where the labels are not names.
    """

    name: str
    labels: np.ndarray
    values: tuple[Any, ...]
    previous: Cue | None = None

    @property
    def meaning(self) -> Feature:
        """The feature that encodes its values as labels."""
        return Feature(self.name, "category", self.values)

    def name_of(self, label: int) -> str:
        """A label in words."""
        value = self.values[label]
        return " ".join(map(str, value)) if isinstance(value, tuple) else str(value)

    @classmethod
    def of_output(cls, cases: Arrays, place: int) -> Target:
        """The names of one of the action's outputs."""
        output = cases.schema.actions.outputs[place]
        previous = inputs.previous_name(cases.schema, place)
        return cls(output.name, cases.label_outputs[:, place], output.values, previous)

    @classmethod
    def of_joint_name(cls, cases: Arrays) -> Target:
        """The names of all outputs together, which is the action's name where it has one output."""
        return cls(NAME, cases.labels, cases.schema.actions.names, ACTION)


def name_targets(cases: Arrays) -> list[Target]:
    """A target for each output that is a name. An action of only numbers has one target, with one label."""
    outputs = cases.schema.actions.outputs
    if len(outputs) == 1:
        return [Target.of_joint_name(cases)]
    return [Target.of_output(cases, place) for place, output in enumerate(outputs) if output.is_named]
