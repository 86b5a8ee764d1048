"""`cues=`: any learner, with cues that the user names or writes as further features."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.learners import spec
from watchlearn.learners.decisions import Decision, Predictions
from watchlearn.learners.model import (
    Evidence,
    History,
    Learned,
    Memory,
    Model,
    Recipe,
    Runner,
    State,
    Wrapping,
)
from watchlearn.programs.circuit import Program, Tracker
from watchlearn.programs.language import parse
from watchlearn.runs.arrays import Arrays, Moment
from watchlearn.runs.columns import plain_of
from watchlearn.runs.observations import scalar
from watchlearn.runs.past import Past
from watchlearn.runs.schema import Feature

Function = Callable[[Past], Any]


@dataclass(frozen=True)
class WithCues(Recipe):
    recipe: Recipe
    cues: Any  # texts and functions of a Past; in a spec, texts with semicolons between them

    def __post_init__(self) -> None:
        given = spec.split(self.cues, ";") if isinstance(self.cues, str) else self.cues
        given = given if isinstance(given, Sequence) else [given]
        for each in given:
            if isinstance(each, str):
                parse(each)
            elif not callable(each):
                raise InputError(
                    f"The cue {each!r} is neither a text nor a function of a Past. Give one of those."
                )
        object.__setattr__(self, "cues", tuple(dict.fromkeys(given)))

    def learn(self, cases: Arrays) -> Model:
        added = _Added(self.cues, cases)
        return _Cued(self.recipe.learn(added.cases), added)

    def restore(self, cases: Arrays, learned: Learned) -> Model:
        added = _Added(self.cues, cases)
        return _Cued(self.recipe.restore(added.cases, learned["model"]), added)

    def extend(self, cases: Arrays, model: Model) -> Model:
        assert isinstance(model, _Cued)
        added = _Added(self.cues, cases)
        return _Cued(self.recipe.extend(added.cases, model.inner), added)


class _Added:
    """The cues as features, each named by its text or its function's name. The texts come first."""

    def __init__(self, cues: Sequence[str | Function], cases: Arrays) -> None:
        texts = [each for each in cues if isinstance(each, str)]
        self.functions = [each for each in cues if not isinstance(each, str)]
        self.program = Program([parse(text) for text in texts], cases.schema)
        self.names = [*texts]
        for function in self.functions:
            name = getattr(function, "__name__", type(function).__name__)
            self.names.append(f"{name} {len(self.names) + 1}" if name in self.names else name)
        if clash := [name for name in self.names if name in cases.schema.names]:
            raise InputError(f"The cue {clash[0]!r} has the name of a feature. Rename it, or leave it out.")
        meanings = map(self.program.circuit.meaning, self.program.cues)
        self.features = [replace(meaning, name=text) for meaning, text in zip(meanings, texts, strict=True)]
        given = self._called(cases)
        self._own = [
            Feature.infer(name, column, None)
            for name, column in zip(self.names[len(texts) :], given, strict=True)
        ]
        self.features += self._own
        self.cases = self.add_to(cases, given)

    def add_to(self, cases: Arrays, given: Sequence[Any] | None = None) -> Arrays:
        own = map(Feature.encode_column, self._own, self._called(cases) if given is None else given)
        return cases.with_features(self.features, [*self.program.columns(cases), *own])

    def own_values(self, moment: Moment) -> list[float]:
        return [
            each.encode(_value(f, moment.past)) for each, f in zip(self._own, self.functions, strict=True)
        ]

    def decode(self, values: np.ndarray) -> dict[str, Any]:
        """The cues by name, from all of a step's values."""
        values = values[len(values) - len(self.names) :]
        texts = len(self.program.cues)
        decoded = [*self.program.decode(values[:texts]), *map(Feature.decode, self._own, values[texts:])]
        return dict(zip(self.names, decoded, strict=True))

    def _called(self, cases: Arrays) -> list[Any]:
        runs = range(len(cases.starts) - 1)
        return [
            plain_of(
                [_value(function, moment.past) for run in runs for moment in cases.moments(run)], "a cue"
            )
            for function in self.functions
        ]


def _value(function: Function, past: Past) -> Any:
    return scalar(function(past), "The value of your cue")


class _Cued(Wrapping):
    def __init__(self, inner: Model, added: _Added) -> None:
        super().__init__(inner)
        self.added, self.cues = added, (*added.names, *inner.cues)
        self.reach = None  # a given cue may read any step
        self.needs_whole_past = inner.needs_whole_past or bool(added.functions)

    def start(self, state: State | None = None) -> Runner:
        return _Cueing(self.inner, self.added, state)

    def cues_at(self, case: int) -> dict[str, Any]:
        return self.added.decode(self.added.cases.values(case)) | self.inner.cues_at(case)

    def predict_blocks(self, query: Arrays, steps: np.ndarray, parameters: bool) -> Iterator[Predictions]:
        return self.inner.predict_blocks(self.added.add_to(query), steps, parameters)

    def history_needed(self) -> History | None:
        cases = self.added.cases
        return self.inner.history_needed() and History(cases.positions, cases.weights)


class _Cueing(Runner):
    def __init__(self, inner: Model, added: _Added, state: State | None) -> None:
        self._added = added
        self._tracker = Tracker(added.program)
        self._recent: deque[np.ndarray] = deque(maxlen=inner.recent_steps)  # the cues' values
        if state is None:
            self._inner = inner.start()
            return
        self._tracker._state = state.array("cues", self._tracker._state)
        self._recent.extend(state.array("values", np.empty((len(state.moments), len(added.names)))))
        moments = list(map(_with_values, state.moments, self._recent))
        self._inner = inner.start(State(state.memory["model"], moments))

    def observe(self, moment: Moment) -> None:
        values = np.concatenate(
            [self._tracker.step(moment), self._added.own_values(moment)], dtype=np.float64
        )
        self._recent.append(values)
        self._inner.observe(_with_values(moment, values))

    def decide(self) -> Decision:
        return self._inner.decide()

    def parameters(self, decision: Decision) -> np.ndarray:
        return self._inner.parameters(decision)

    def evidence(self) -> Evidence:
        evidence = self._inner.evidence()
        return replace(evidence, cues=self._added.decode(self._recent[-1]) | evidence.cues)

    def state(self) -> Memory:
        return {
            "cues": self._tracker._state.copy(),
            "values": np.array(self._recent),
            "model": self._inner.state(),
        }


def _with_values(moment: Moment, values: np.ndarray) -> Moment:
    return replace(moment, values=np.concatenate([moment.values, values]))
