"""What each kind of learner provides. `Learner`, `Clone` and `Player` put names and files around it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from watchlearn.runs.arrays import Arrays, Moment

# JSON values and NumPy arrays, in nested dicts and lists.
Learned = dict[str, Any]


@dataclass(frozen=True)
class Evidence:
    """What lay behind one decision, in indexes."""

    cases: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))  # the best first
    similarities: np.ndarray = field(default_factory=lambda: np.empty(0))
    votes: np.ndarray = field(default_factory=lambda: np.empty(0))
    tie: bool = False
    novel: bool = False
    cues: dict[str, Any] = field(default_factory=dict)
    pairs: list[tuple[int, int | None, int | None]] = field(default_factory=list)  # set, query's, case's


class Episode(ABC):
    """A model at work on one run. The other methods speak of the step that was observed last."""

    @abstractmethod
    def observe(self, moment: Moment) -> None: ...

    @abstractmethod
    def vote(self) -> tuple[int, np.ndarray]:
        """The code of the winning name, and each name's share of the vote."""

    @abstractmethod
    def parameters(self, code: int) -> np.ndarray:
        """The parameters that go with a name. It is called after `vote`, for a name that had a share."""

    def evidence(self) -> Evidence:
        return Evidence()


class Model(ABC):
    """What a recipe learned. It never changes, so threads can share it."""

    cues: tuple[str, ...] = ()  # in words
    selected: Mapping[str, float] | None = None  # what feature selection kept
    needs_whole_past = False  # a player must then keep every observation as it was given

    @abstractmethod
    def start(self) -> Episode: ...

    def learned(self) -> Learned:
        """What the clone file must hold, besides the runs, for `Recipe.restore`."""
        return {}

    def cues_at(self, case: int) -> dict[str, Any]:
        return {}

    def decisions(self, query: Arrays) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """The code, the shares and the parameters at each step of one run."""
        episode, none = self.start(), np.empty(0)
        for moment in query.moments():
            episode.observe(moment)
            code, shares = episode.vote()
            yield code, shares, episode.parameters(code) if query.schema.actions.parameters else none


class Wrapping(Model):
    """A model that adds something to another, and otherwise acts as that one does."""

    def __init__(self, inner: Model) -> None:
        self.inner, self.cues = inner, inner.cues
        self.selected, self.needs_whole_past = inner.selected, inner.needs_whole_past

    def start(self) -> Episode:
        return self.inner.start()

    def learned(self) -> Learned:
        return {"model": self.inner.learned()}

    def cues_at(self, case: int) -> dict[str, Any]:
        return self.inner.cues_at(case)

    def decisions(self, query: Arrays) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        return self.inner.decisions(query)


class Recipe(ABC):
    """One kind of learner with its options. Its dataclass fields are the options of its spec."""

    @abstractmethod
    def learn(self, cases: Arrays) -> Model: ...

    def restore(self, cases: Arrays, learned: Learned) -> Model:
        """The model again, from a file. ValueError or KeyError says that `learned` does not fit the cases."""
        return self.learn(cases)

    def extend(self, cases: Arrays, model: Model) -> Model:
        """A model of more cases than `model` had, with no new search."""
        return self.learn(cases)

    @property
    def looks_back(self) -> bool:
        """Whether a decision may depend on earlier steps. If not, a sample of steps needs no past."""
        return True

    def weighing(self, factors: Mapping[str, float]) -> Recipe:
        """This recipe with the weights of features and object sets multiplied, for feature selection."""
        return self


def multiplied(weights: Mapping[str, float], factors: Mapping[str, float]) -> dict[str, float]:
    return {name: weights.get(name, 1) * factors.get(name, 1) for name in (*weights, *factors)}
