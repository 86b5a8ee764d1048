"""What every head provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from watchlearn.learners.decisions import Prediction
from watchlearn.learners.model import Learned
from watchlearn.models.trees.leaves import Neighbours
from watchlearn.programs.coverage import Coverage
from watchlearn.programs.cue import Cue
from watchlearn.programs.program import Rule


class Basis(NamedTuple):
    """What one decision rests on."""

    neighbours: Neighbours
    is_novel: bool | None = None  # None where the head has no measure of its own
    importances: Sequence[tuple[Cue, float]] = ()  # each input's share of a learned metric


class Part(ABC):
    """Decides a part of an action.

    Attributes:
        inputs: the cues whose values its methods take, in this order.
        tested: the features and cues that its decisions rest on.
    """

    inputs: Sequence[Cue]
    tested: Sequence[Cue]

    def coverage(self) -> list[Coverage]:
        """The rules for each of its outputs, with their cases; none if it is no program."""
        return []

    def rules_at(self, values: np.ndarray) -> list[Rule]:
        """The one of each list that applies at one step."""
        return []

    @abstractmethod
    def learned(self) -> Learned:
        """What a clone file must hold besides the plan."""


class Head(Part):
    """Decides one name."""

    @abstractmethod
    def predict(self, values: np.ndarray) -> Prediction:
        """The names at some steps, from values of (inputs, steps)."""

    def predict_one(self, values: np.ndarray) -> Prediction:
        """The name at one step."""
        codes, probabilities = self.predict(values[:, None])
        return Prediction(int(codes[0]), probabilities[0])

    @abstractmethod
    def neighbours(self, values: np.ndarray) -> Neighbours:
        """The cases that vote at one step."""

    def basis(self, values: np.ndarray) -> Basis:
        return Basis(self.neighbours(values))

    def learned(self) -> Learned:
        return {}


class Regressor(Part):
    """Decides the numbers that go with one name."""

    @abstractmethod
    def predict(self, values: np.ndarray) -> np.ndarray:
        """(steps, parameters), from values of (inputs, steps)."""

    def predict_one(self, values: np.ndarray) -> np.ndarray:
        return self.predict(values[:, None])[0]

    def drawn(self, values: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """The numbers of one cluster of the expert's answers, each about as often as the expert gives it."""
        return self.predict_one(values)

    @abstractmethod
    def basis(self, values: np.ndarray) -> Basis: ...


class NumberHead(Part):
    """Decides an action's numbers, given the code of its name."""

    @abstractmethod
    def predict(self, codes: np.ndarray, values: np.ndarray) -> np.ndarray:
        """(steps, parameters), from values of (inputs, steps)."""

    @abstractmethod
    def predict_one(self, code: int, values: np.ndarray) -> np.ndarray: ...

    def drawn(self, code: int, values: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return self.predict_one(code, values)

    @abstractmethod
    def basis(self, code: int, values: np.ndarray) -> Basis: ...

    def spread(self, code: int) -> Sequence[float]:
        """Each number's mean absolute error on held-out runs; none if that was not measured."""
        return ()


def alike(cases: np.ndarray) -> Neighbours:
    """Some cases as neighbours that all count the same."""
    return Neighbours(cases, np.ones(len(cases)), np.ones(len(cases)))


def by_distance(cases: np.ndarray, apart: np.ndarray) -> Neighbours:
    """Some cases as neighbours that count less the farther they are."""
    similarities = 1 / (1 + apart)
    return Neighbours(cases, similarities, similarities / (similarities.sum() or 1))
