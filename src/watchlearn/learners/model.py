"""What each kind of learner provides: a `Recipe` learns a `Model`, which starts a `Runner` for each episode.

All three work on codes and arrays. `Learner`, `Clone` and `Player` put names and files around them.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from watchlearn.learners.decisions import Decision, Predictions
from watchlearn.runs.arrays import Arrays, Moment
from watchlearn.runs.schema import Schema

if TYPE_CHECKING:
    from watchlearn.programs.coverage import Coverage
    from watchlearn.programs.cue import Cue
    from watchlearn.programs.program import Program

# Both are JSON values and NumPy arrays, in nested dicts and lists.
Learned = dict[str, Any]  # what a model keeps in the clone file
Memory = dict[str, Any]  # what a runner keeps of its episode

Answer = tuple[Decision, np.ndarray]  # at one step, with its parameters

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
    importances: dict[str, float] = field(default_factory=dict)  # each input's share of a learned metric
    spread: Sequence[float] = ()  # each number's mean absolute error on held-out runs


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
        met: given some cases, and the places among them where runs begin, says which have the past that they
            need. Without it, a case must have its `steps`.
        is_quick: whether deciding at every case costs little.
        ignores_noise: whether a case that the model itself gets wrong is noise.
    """

    steps: np.ndarray
    weights: np.ndarray
    met: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None
    is_quick: bool = False
    ignores_noise: bool = False


@dataclass(frozen=True)
class Written:
    """A person's rules for one output, or for a number of the actions with the name `of`."""

    output: str
    of: Any
    applies: Cue  # the event that one of them does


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

    def drawn_parameters(self, decision: Decision, random: np.random.Generator) -> np.ndarray:
        """The same for a player that samples. Where the expert's answers form clusters, it takes one."""
        return self.parameters(decision)

    def evidence(self) -> Evidence:
        """What lay behind the answer that `decide` gave."""
        return Evidence()

    def evidence_for(self, output: str) -> Evidence:
        """The same for one named output or one number, as far as the model decides that by itself."""
        return self.evidence()

    def state(self) -> Memory:
        """A copy of what it remembers and cannot work out again from the latest `Model.recent_steps`."""
        return {}


class Model(ABC):
    """What a recipe learned. It never changes, so threads can share it."""

    cues: tuple[str, ...] = ()  # in words
    selected: Mapping[str, float] | None = None  # what feature selection kept
    reach: int | None = None  # how many steps before the present can change an answer; None for any
    recent_steps = 1  # how many of the latest steps a `State` must hold
    needs_whole_past = False  # whether it hands `Moment.past` to the user's code, which may read any step
    needs_time = False  # whether every step must come with its time
    reads_actions = True  # whether earlier actions can change an answer

    @abstractmethod
    def start(self, state: State | None = None) -> Runner:
        """A runner for a new episode, or one that stands where another stood, its last step observed.

        ValueError or KeyError says that the state does not fit this model.
        """

    def predict(self, query: Arrays, steps: np.ndarray | None = None, parameters: bool = True) -> Predictions:
        """The answers at the steps of some runs, each with the actions done in its run as its past.

        Args:
            query: the runs.
            steps: those to answer at, in rising order, and at least one; by default all.
            parameters: if false, only names are asked for, and the answers' parameters mean nothing.
        """
        if steps is None:
            steps = np.arange(len(query))
        elif self.reach is not None:
            query, steps = within_reach(query, steps, self.reach)
        return Predictions.join(list(self.predict_blocks(query, steps, parameters)))

    def predict_blocks(self, query: Arrays, steps: np.ndarray, parameters: bool) -> Iterator[Predictions]:
        """`predict` in consecutive parts, to bound memory. A model that is faster on arrays overrides it."""
        parameters = parameters and bool(query.schema.actions.parameters)
        return in_blocks(self._answers(query, steps, parameters), query)

    def evidence_at(self, query: Arrays, asked: Sequence[tuple[int, str]]) -> Iterator[Evidence]:
        """`Runner.evidence_for` at some steps of one run, in rising order, each for some output."""
        runner = self.start()
        moments = query.moments()
        for step, output in asked:
            for moment in moments:
                runner.observe(moment)
                if moment.step == step:
                    break
            runner.decide()
            yield runner.evidence_for(output)

    def features_read(self) -> set[str] | None:
        """The features that can change an answer; None for all."""
        return None

    def learned(self) -> Learned:
        """What the clone file must hold, besides the runs, for `Recipe.restore`."""
        return {}

    def cues_at(self, case: int) -> dict[str, Any]:
        """Each cue's value at a stored case."""
        return {}

    def history_needed(self) -> History | None:
        """How much of their pasts its cases need; None if it does not answer from its cases."""
        return None

    def program(self) -> Program | None:
        """The `Program` that it runs; None if it is no program."""
        return None

    def coverage(self) -> list[Coverage]:
        """The cases of each list of rules in its program."""
        return []

    def on_cues(self) -> Model | None:
        """The `CueModel` that alone makes its decisions, and so can be exported; None if none does."""
        return None

    def alternatives(self) -> Sequence[Model]:
        """The other models of the same cases that its recipe weighed, the best first."""
        return ()

    def _answers(self, query: Arrays, steps: np.ndarray, parameters: bool) -> Iterator[Answer]:
        for run, wanted in by_run(query, steps):
            runner = self.start()
            for is_wanted, moment in zip(wanted, query.moments(run), strict=False):
                runner.observe(moment)
                if is_wanted:
                    decision = runner.decide()
                    yield decision, runner.parameters(decision) if parameters else NO_PARAMETERS


def by_run(query: Arrays, steps: np.ndarray) -> Iterator[tuple[int, list[bool]]]:
    """Each run that holds any of some steps, and which of its steps those are, up to the last of them."""
    for run, (first, stop) in enumerate(pairwise(steps.searchsorted(query.starts))):
        if first < stop:
            yield run, (np.bincount(steps[first:stop] - query.starts[run]) > 0).tolist()


def within_reach(query: Arrays, steps: np.ndarray, reach: int) -> tuple[Arrays, np.ndarray]:
    """A query cut down to some steps and the `reach` steps before each, and their places in it."""
    positions = query.positions
    kept = np.flatnonzero(with_past(steps, np.minimum(positions[steps], reach), len(query)))
    # What lies out of reach does not count, so only a run's true start needs a new run.
    starts = np.union1d(np.flatnonzero(positions[kept] == 0), [0, len(kept)])
    return query.part(kept, starts), kept.searchsorted(steps)


def with_past(steps: np.ndarray, past: np.ndarray, length: int) -> np.ndarray:
    """A mask of some steps, each with as many earlier ones as `past` says."""
    edges = np.bincount(steps - past, minlength=length + 1) - np.bincount(steps + 1, minlength=length + 1)
    return edges.cumsum()[:-1] > 0


def in_blocks(answers: Iterable[Answer], query: Arrays) -> Iterator[Predictions]:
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
        self.reach = inner.reach
        self.recent_steps = inner.recent_steps
        self.needs_whole_past = inner.needs_whole_past
        self.needs_time = inner.needs_time
        self.reads_actions = inner.reads_actions

    def start(self, state: State | None = None) -> Runner:
        return self.inner.start(state)

    def predict_blocks(self, query: Arrays, steps: np.ndarray, parameters: bool) -> Iterator[Predictions]:
        return self.inner.predict_blocks(query, steps, parameters)

    def learned(self) -> Learned:
        return {"model": self.inner.learned()}

    def cues_at(self, case: int) -> dict[str, Any]:
        return self.inner.cues_at(case)

    def history_needed(self) -> History | None:
        return self.inner.history_needed()

    def program(self) -> Program | None:
        return self.inner.program()

    def coverage(self) -> list[Coverage]:
        return self.inner.coverage()


M = TypeVar("M", bound=Model)


class Recipe(ABC, Generic[M]):
    """One kind of learner with its options. Its dataclass fields are the options of its spec."""

    @abstractmethod
    def learn(self, cases: Arrays) -> M:
        """A model of the cases."""

    def schema_for(self, schema: Schema) -> Schema:
        """The schema that its cases need, from the one that their runs imply."""
        return schema

    def written(self, model: M) -> list[Written]:
        """Where rules that a person wrote decide an output."""
        return []

    def restore(self, cases: Arrays, learned: Learned) -> M:
        """The model again, from a file. ValueError or KeyError says that `learned` does not fit the cases."""
        return self.learn(cases)

    def extend(self, cases: Arrays, model: M) -> M:
        """A model of other cases than this recipe's `model` had, with no new search."""
        return self.learn(cases)

    def refit(self, cases: Arrays, model: M) -> M:
        """The same for a part of the model's own cases, from which nothing new can be learned."""
        return self.extend(cases, model)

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
