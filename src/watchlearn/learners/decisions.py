"""What a model answers: a prediction for each output, at one step or at many.

At one step a code is an int and probabilities are a vector. At many, both gain a first axis for the steps.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from watchlearn.runs.action_schema import UNKNOWN, ActionSchema

_LISTED_COMBINATIONS = 256  # of outputs' values; the likeliest so many get a probability by name


class Prediction(NamedTuple):
    """One output's value, and the probability of each of its values.

    The probabilities are never reweighted. The rule that picks the code may be, as to favour rare actions.
    """

    code: Any
    probabilities: np.ndarray


class Decision(ABC):
    """The names that a model picks, seen output by output or as one joint name.

    Attributes:
        code: the joint code; UNKNOWN where training never saw the outputs' values together.
        probabilities: of each joint code. What they lack of 1 belongs to combinations never seen.
        outputs: a prediction for each of `ActionSchema.outputs`.
    """

    __slots__ = ()
    actions: ActionSchema
    code: Any
    probabilities: np.ndarray
    outputs: tuple[Prediction, ...]

    @property
    @abstractmethod
    def codes(self) -> np.ndarray:
        """Each output's code, along the last axis."""

    @abstractmethod
    def at(self, steps: int | slice | np.ndarray) -> Self:
        """One or some of many steps."""

    @abstractmethod
    def joined(self, later: Sequence[Self]) -> Self:
        """These steps, and those of later decisions after them. A decision of one step counts as a row."""

    @abstractmethod
    def probability_of(self, codes: np.ndarray) -> np.ndarray:
        """The probability of an action at each of many steps, given as (steps, outputs) codes."""

    @abstractmethod
    def picking(self, codes: Sequence[int]) -> Self:
        """One step's decision with other codes for its outputs."""

    @abstractmethod
    def drawn(self, random: np.random.Generator) -> Self:
        """One step's decision with its codes drawn from its probabilities."""

    def by_name(self) -> dict[Any, float]:
        """One step's probabilities by the action's name."""
        return dict(zip(self.actions.names, self.probabilities.tolist(), strict=True))


class Joint(Decision):
    """The decision of a model that picks among the combinations of outputs that training saw."""

    __slots__ = ("actions", "code", "probabilities")

    def __init__(self, actions: ActionSchema, code: Any, probabilities: np.ndarray) -> None:
        self.actions = actions
        self.code = code
        self.probabilities = probabilities

    @property
    def codes(self) -> np.ndarray:
        return self.actions.output_codes[self.code]

    @property
    def outputs(self) -> tuple[Prediction, ...]:  # type: ignore[override]
        if len(self.actions.outputs) == 1:
            return (Prediction(self.code, self.probabilities),)
        return tuple(map(self._marginal, range(len(self.actions.outputs))))

    def _marginal(self, place: int) -> Prediction:
        codes = self.actions.output_codes[:, place]
        has_value = codes[:, None] == np.arange(len(self.actions.outputs[place].values))
        return Prediction(codes[self.code], self.probabilities @ has_value)

    def at(self, steps: int | slice | np.ndarray) -> Joint:
        return Joint(self.actions, self.code[steps], self.probabilities[steps])

    def joined(self, later: Sequence[Joint]) -> Joint:
        return Joint(self.actions, *_joined([Prediction(d.code, d.probabilities) for d in (self, *later)]))

    def probability_of(self, codes: np.ndarray) -> np.ndarray:
        return _picked(self.probabilities, _joint_codes(self.actions, codes))

    def picking(self, codes: Sequence[int]) -> Joint:
        return Joint(self.actions, self.actions.joint_code(codes), self.probabilities)

    def drawn(self, random: np.random.Generator) -> Joint:
        return Joint(self.actions, _draw(self.probabilities, random), self.probabilities)


class Separate(Decision):
    """The decision of a model that picks each output on its own, so that their probabilities multiply."""

    __slots__ = ("actions", "outputs")

    def __init__(self, actions: ActionSchema, outputs: Sequence[Prediction]) -> None:
        self.actions = actions
        self.outputs = tuple(outputs)

    @property
    def codes(self) -> np.ndarray:
        return np.array([each.code for each in self.outputs]).T

    @property
    def code(self) -> Any:
        codes = self.codes
        if codes.ndim == 1:
            return self.actions.joint_code(codes.tolist())
        return _joint_codes(self.actions, codes)

    @property
    def probabilities(self) -> np.ndarray:  # type: ignore[override]
        product: Any = 1.0
        for output, codes in zip(self.outputs, self.actions.output_codes.T, strict=True):
            product = product * output.probabilities[..., codes]
        return product

    def at(self, steps: int | slice | np.ndarray) -> Separate:
        return Separate(
            self.actions, [Prediction(p.code[steps], p.probabilities[steps]) for p in self.outputs]
        )

    def joined(self, later: Sequence[Separate]) -> Separate:
        by_output = zip(self.outputs, *(each.outputs for each in later), strict=True)
        return Separate(self.actions, [_joined(each) for each in by_output])

    def probability_of(self, codes: np.ndarray) -> np.ndarray:
        pairs = zip(self.outputs, codes.T, strict=True)
        return np.prod([_picked(output.probabilities, own) for output, own in pairs], axis=0)

    def picking(self, codes: Sequence[int]) -> Separate:
        pairs = zip(codes, self.outputs, strict=True)
        return Separate(self.actions, [Prediction(code, each.probabilities) for code, each in pairs])

    def drawn(self, random: np.random.Generator) -> Separate:
        return self.picking([_draw(each.probabilities, random) for each in self.outputs])

    def by_name(self) -> dict[Any, float]:
        named = super().by_name()
        parameters = np.zeros(len(self.actions.parameters))
        for codes, probability in self._likeliest():
            if self.actions.joint_code(codes) == UNKNOWN:
                named[self.actions.name_of(self.actions.decode_outputs(codes, parameters))] = probability
        return named

    def _likeliest(self) -> list[tuple[tuple[int, ...], float]]:
        """The likeliest combinations of one step, and the one picked, with their probabilities."""
        found: list[tuple[tuple[int, ...], float]] = [((), 1.0)]
        for output in self.outputs:
            possible = [(code, p) for code, p in enumerate(output.probabilities.tolist()) if p]
            found = [((*codes, code), so_far * p) for codes, so_far in found for code, p in possible]
            found = sorted(found, key=lambda pair: -pair[1])[:_LISTED_COMBINATIONS]
        picked = float(np.prod([each.probabilities[each.code] for each in self.outputs]))
        return [*found, (tuple(self.codes.tolist()), picked)]


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's answers at many steps."""

    decision: Decision
    parameters: np.ndarray  # (steps, parameters), for the names picked

    @classmethod
    def join(cls, many: Sequence[Predictions]) -> Predictions:
        """Several in order as one."""
        first, *later = (each.decision for each in many)
        return cls(first.joined(later), np.concatenate([each.parameters for each in many]))

    @classmethod
    def of_steps(cls, steps: Sequence[tuple[Decision, np.ndarray]]) -> Predictions:
        """The predictions that join each step's decision and parameters."""
        (first, *later), parameters = zip(*steps, strict=True)
        return cls(first.joined(later), np.array(parameters))

    def __len__(self) -> int:
        return len(self.parameters)

    def actions(self) -> list[Any]:
        """The actions in the form in which the training runs gave theirs."""
        schema = self.decision.actions
        codes = self.decision.code
        if (codes != UNKNOWN).all():
            return list(map(schema.decode, codes.tolist(), self.parameters))
        return list(map(schema.decode_outputs, self.decision.codes.tolist(), self.parameters))


def _joined(many: Sequence[Prediction]) -> Prediction:
    codes, probabilities = zip(*many, strict=True)
    if np.ndim(codes[0]):
        return Prediction(np.concatenate(codes), np.concatenate(probabilities))
    return Prediction(np.array(codes), np.array(probabilities))


def _joint_codes(actions: ActionSchema, codes: np.ndarray) -> np.ndarray:
    if codes.shape[1] == 1:
        return codes[:, 0]
    distinct, which = np.unique(codes, axis=0, return_inverse=True)
    return np.array([actions.joint_code(row) for row in distinct.tolist()], np.int64)[which.ravel()]


def _picked(probabilities: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Each row's probability of its code; 0 for a value never seen."""
    return np.where(codes >= 0, probabilities[np.arange(len(codes)), np.maximum(codes, 0)], 0.0)


def _draw(probabilities: np.ndarray, random: np.random.Generator) -> int:
    return int(random.choice(len(probabilities), p=probabilities))
