"""What each kind of learner provides: a `Recipe` learns a `Model`, which starts a `Runner` for each episode.

All three work on codes and arrays. `Learner`, `Clone` and `Player` put names and files around them.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Generic, TypeVar

import numpy as np

from watchlearn.learners.decisions import Decision, Predictions
from watchlearn.runs.arrays import Arrays, Moment

# Both are JSON values and NumPy arrays, in nested dicts and lists.
Learned = dict[str, Any]  # what a model keeps in the clone file
Memory = dict[str, Any]  # what a runner keeps of its episode

NO_PARAMETERS = np.empty(0)
_BLOCK_STEPS = 512
_BLOCK_PROBABILITIES = 1 << 20


@dataclass(frozen=True)
class Evidence:
    """The cases and cues behind one decision."""

    cases: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))  # the best first
    similarities: np.ndarray = field(default_factory=lambda: np.empty(0))
    votes: np.ndarray = field(default_factory=lambda: np.empty(0))
    tie: bool = False
    novel: bool = False
    cues: dict[str, Any] = field(default_factory=dict)
    pairs: list[tuple[int, int | None, int | None]] = field(default_factory=list)  # set, query's, case's
    rule: str | None = None  # the rule that applied, where the model is a program


@dataclass(frozen=True)
class State:
    """Where an episode stands after one step or more: all that a new runner needs to go on with it.

    Attributes:
        memory: what `Runner.state` gave. It may come from a file, so check whatever a kernel will index by.
        moments: the latest `Model.recent_steps` steps, oldest first, or all if there were fewer.
    """

    memory: Memory
    moments: Sequence[Moment]

    def array(self, key: str, like: np.ndarray) -> np.ndarray:
        """A copy of a saved array. ValueError says that its shape or type is not that of `like`."""
        saved = self.memory[key]
        if saved.shape != like.shape or saved.dtype != like.dtype:
            raise ValueError(f"{key!r} has another shape or type")
        return saved.copy()


@dataclass(frozen=True)
class History:
    """How much of its past each of a model's cases needs, so that the other steps can be dropped.

    Attributes:
        steps: for each case, a number of earlier steps that is enough.
        weights: weights of the cases that give the same votes, with as many at 0 as can be.
        is_window: whether the model reads a fixed number of steps, so that `steps` is exact.
        met: given some cases, and the places among them where runs begin, says which have the past that they
            need. Without it, a case must have its `steps`.
        is_quick: whether deciding at every case costs little.
        ignores_noise: whether a case that the model itself gets wrong is noise.
    """

    steps: np.ndarray
    weights: np.ndarray
    is_window: bool = False
    met: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None
    is_quick: bool = False
    ignores_noise: bool = False


class Runner(ABC):
    """A model at work in one episode. It observes every step, and its other methods speak of the latest."""

    @abstractmethod
    def observe(self, moment: Moment) -> None:
        """Take in the next step."""

    @abstractmethod
    def decide(self) -> Decision:
        """The names to act on, and their probabilities. Asking changes no later answer."""

    @abstractmethod
    def parameters(self, decision: Decision) -> np.ndarray:
        """The numbers that go with the names that `decide` gave, or with others drawn from its answer."""

    def evidence(self) -> Evidence:
        """What lay behind the answer that `decide` gave."""
        return Evidence()

    def state(self) -> Memory:
        """A copy of what it remembers and cannot work out again from the latest `Model.recent_steps`."""
        return {}


class Model(ABC):
    """What a recipe learned. It never changes, so threads can share it."""

    cues: tuple[str, ...] = ()  # in words
    selected: Mapping[str, float] | None = None  # what feature selection kept
    recent_steps = 1  # how many of the latest steps a `State` must hold
    needs_whole_past = False  # whether it hands `Moment.past` to the user's code, which may read any step
    needs_time = False  # whether every step must come with its time

    @abstractmethod
    def start(self, state: State | None = None) -> Runner:
        """A runner for a new episode, or one that stands where another stood, its last step observed.

        ValueError or KeyError says that the state does not fit this model.
        """

    def predict(self, query: Arrays) -> Predictions:
        """The answers at every step of some runs, each with the actions done in its run as its past."""
        return Predictions.join(list(self.predict_blocks(query)))

    def predict_blocks(self, query: Arrays) -> Iterator[Predictions]:
        """`predict` in consecutive parts, to bound memory. A model that is faster on arrays overrides it."""
        return in_blocks(self._answers(query), query)

    def codes_at(self, query: Arrays, steps: np.ndarray) -> np.ndarray:
        """The joint codes that `predict` gives at some steps, without the cost of deciding at the others."""
        wanted = np.zeros(len(query), bool)
        wanted[steps] = True
        codes = np.zeros(len(query), np.int64)
        for step, runner in enumerate(self._observing(query)):
            if wanted[step]:
                codes[step] = runner.decide().code
        return codes[steps]

    def learned(self) -> Learned:
        """What the clone file must hold, besides the runs, for `Recipe.restore`."""
        return {}

    def cues_at(self, case: int) -> dict[str, Any]:
        """Each cue's value at a stored case."""
        return {}

    def history_needed(self) -> History | None:
        """How much of their pasts its cases need; None if it does not answer from its cases."""
        return None

    def program(self) -> Any:
        """The `Program` that it runs; None if it is no program."""
        return None

    def alternatives(self) -> Sequence[Model]:
        """The other models of the same cases that its recipe weighed, the best first."""
        return ()

    def _answers(self, query: Arrays) -> Iterator[tuple[Decision, np.ndarray]]:
        has_parameters = bool(query.schema.actions.parameters)
        for runner in self._observing(query):
            decision = runner.decide()
            yield decision, runner.parameters(decision) if has_parameters else NO_PARAMETERS

    def _observing(self, query: Arrays) -> Iterator[Runner]:
        """For each step of some runs, a runner that has just observed it."""
        for run in range(len(query.starts) - 1):
            runner = self.start()
            for moment in query.moments(run):
                runner.observe(moment)
                yield runner


def in_blocks(answers: Iterable[tuple[Decision, np.ndarray]], query: Arrays) -> Iterator[Predictions]:
    """The decisions and parameters at a query's steps, gathered into arrays of a bounded size."""
    size = min(_BLOCK_STEPS, _BLOCK_PROBABILITIES // len(query.schema.actions.keys))
    answers = iter(answers)
    while block := list(islice(answers, size)):
        yield Predictions.of_steps(block)


class Wrapping(Model):
    """A model that adds something to another, and otherwise acts as that one does."""

    def __init__(self, inner: Model) -> None:
        self.inner = inner
        self.cues = inner.cues
        self.selected = inner.selected
        self.recent_steps = inner.recent_steps
        self.needs_whole_past = inner.needs_whole_past
        self.needs_time = inner.needs_time

    def start(self, state: State | None = None) -> Runner:
        return self.inner.start(state)

    def predict_blocks(self, query: Arrays) -> Iterator[Predictions]:
        return self.inner.predict_blocks(query)

    def codes_at(self, query: Arrays, steps: np.ndarray) -> np.ndarray:
        return self.inner.codes_at(query, steps)

    def learned(self) -> Learned:
        return {"model": self.inner.learned()}

    def cues_at(self, case: int) -> dict[str, Any]:
        return self.inner.cues_at(case)

    def history_needed(self) -> History | None:
        return self.inner.history_needed()

    def program(self) -> Any:
        return self.inner.program()


M = TypeVar("M", bound=Model)


class Recipe(ABC, Generic[M]):
    """One kind of learner with its options. Its dataclass fields are the options of its spec."""

    @abstractmethod
    def learn(self, cases: Arrays) -> M:
        """A model of the cases."""

    def restore(self, cases: Arrays, learned: Learned) -> M:
        """The model again, from a file. ValueError or KeyError says that `learned` does not fit the cases."""
        return self.learn(cases)

    def extend(self, cases: Arrays, model: M) -> M:
        """A model of other cases than this recipe's `model` had, with no new search."""
        return self.learn(cases)

    @property
    def looks_back(self) -> bool:
        """Whether a decision may depend on earlier steps. If not, a sample of steps needs no past."""
        return True

    def weighing(self, factors: Mapping[str, float]) -> Recipe:
        """This recipe with the weights of features and object sets multiplied, for feature selection."""
        return self


def multiplied(weights: Mapping[str, float], factors: Mapping[str, float]) -> dict[str, float]:
    """The products of weights and factors by name, where one that is not given is 1."""
    return {name: weights.get(name, 1) * factors.get(name, 1) for name in (*weights, *factors)}
