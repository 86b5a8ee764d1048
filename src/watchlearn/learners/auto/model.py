"""A plan carried out: heads that decide names and numbers, on the values of shared cues."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from watchlearn.induction.target import Target, name_targets
from watchlearn.induction.trees.leaves import Neighbours
from watchlearn.learners.auto.heads import Head, RuleHead, TreeHead
from watchlearn.learners.auto.history import NeededPast
from watchlearn.learners.auto.numbers import NumberHead
from watchlearn.learners.auto.plan import NamePlan, Plan, RulePlan, TreePlan
from watchlearn.learners.decisions import Decision, Joint, Prediction, Predictions, Separate
from watchlearn.learners.model import NO_PARAMETERS, Evidence, History, Learned, Memory, Model, Runner, State
from watchlearn.programs.circuit import Circuit, Tracker
from watchlearn.programs.naming import named
from watchlearn.programs.program import Program
from watchlearn.programs.wording import phrase
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.novelty import Novelty
from watchlearn.runs.arrays import Arrays, Moment
from watchlearn.runs.schema import Feature
from watchlearn.similarity.elements import Elements

_BLOCK_PROBABILITIES = 1 << 20
_NUMBERS_NOTE = "The action's numbers are adapted from the most similar cases."


class CueModel(Model):
    """Decides from cues. Its methods take their values in the order of `circuit.cues`.

    Attributes:
        tested: the features and cues that its decisions rest on.
    """

    def __init__(self, cases: Arrays, plan: Plan, seed: int, learned: Learned | None = None) -> None:
        self.cases = cases
        self.plan = plan
        self._is_joint = len(plan.names) == 1
        targets = [Target.of_joint_name(cases)] if self._is_joint else name_targets(cases)
        saved = learned["names"] if learned else [None] * len(targets)
        self.heads = [_head(*each, cases, seed) for each in zip(plan.names, targets, saved, strict=True)]
        self.numbers = self._number_head(seed, learned)
        parts: list[Head | NumberHead] = [*self.heads, self.numbers] if self.numbers else [*self.heads]
        self.tested = list(dict.fromkeys(cue for part in parts for cue in part.tested))
        inputs = dict.fromkeys([*self.tested, *(cue for part in parts for cue in part.inputs)])
        self.circuit = Circuit(list(inputs), cases.schema)
        self._places = [
            np.array([self.circuit.cues.index(cue) for cue in part.inputs], int) for part in parts
        ]
        self._remembered = [place for place, cue in enumerate(self.tested) if cue.remembers]
        self.cues = tuple(phrase(self.tested[place]) for place in self._remembered)
        self.needs_time = any(cue.needs_time for cue in inputs)

    def start(self, state: State | None = None) -> Runner:
        return _CueRunner(self, state)

    def predict_blocks(self, query: Arrays, steps: np.ndarray, parameters: bool) -> Iterator[Predictions]:
        columns = self.circuit.columns(query)
        size = _BLOCK_PROBABILITIES // len(query.schema.actions.keys)
        for first in range(0, len(steps), size):
            values = columns.take(steps[first : first + size], axis=1)
            decision = self._decision([head.predict(values[places]) for head, places in self._each_head()])
            numbers = np.empty((values.shape[1], 0))
            if parameters and self.numbers:
                numbers = np.array([self.parameters(decision.at(t), each) for t, each in enumerate(values.T)])
            yield Predictions(decision, numbers)

    def decide(self, values: np.ndarray) -> Decision:
        """The names at one step."""
        return self._decision([head.predict_one(values[places]) for head, places in self._each_head()])

    def parameters(self, decision: Decision, values: np.ndarray) -> np.ndarray:
        """The numbers at one step."""
        if not self.numbers:
            return NO_PARAMETERS
        return self.numbers.predict(int(decision.code) if self._is_joint else 0, values[self._places[-1]])

    def evidence(self, values: np.ndarray) -> Evidence:
        """The cases behind one step's decision, the most similar first, with its cues and rules."""
        cases, similarities, votes = self._neighbours(values)
        base, novelty = self._closeness
        tested = values[: len(self.tested)]
        order = np.lexsort((-base.per_case(base.scores(tested, []))[cases], -similarities))
        return Evidence(
            cases[order],
            similarities[order],
            votes[order] / votes.sum(),
            novel=novelty(tested, []),
            cues=self._cue_values(values),
            rule=self._rule_text(values),
        )

    def program(self) -> Program | None:
        return self._program

    def cues_at(self, case: int) -> dict[str, Any]:
        return self._cue_values(self._tested_values[:, case])

    def history_needed(self) -> History:
        needed = NeededPast(self.cases, [cue for cue in self.tested if cue.remembers])
        # Validation chose what rules or one tree take for noise. A forest takes nothing for it.
        has_forest = any(isinstance(each, TreePlan) and each.min_leaf for each in self.plan.names)
        return History(
            needed.steps(), self.cases.weights, needed.met, is_quick=True, ignores_noise=not has_forest
        )

    def learned(self) -> Learned:
        numbers = self.numbers.learned() if self.numbers else None
        return {"names": [head.learned() for head in self.heads], "numbers": numbers}

    def _each_head(self) -> Iterator[tuple[Head, np.ndarray]]:
        """Each head for a name, with the places of its inputs among the values."""
        return zip(self.heads, self._places, strict=False)

    def _number_head(self, seed: int, learned: Learned | None) -> NumberHead | None:
        if not self.cases.schema.actions.parameters:
            return None
        if not self.plan.numbers:
            raise ValueError("it has no plan for its actions' numbers")
        cases = self.cases if self._is_joint else without_names(self.cases)
        return NumberHead(self.plan.numbers, cases, seed, learned["numbers"] if learned else None)

    def _decision(self, predictions: list[Prediction]) -> Decision:
        actions = self.cases.schema.actions
        if self._is_joint:
            return Joint(actions, *predictions[0])
        if self.numbers:  # the last output, whose one name is certain
            code = predictions[0].code * 0
            predictions.append(Prediction(code, np.ones((*np.shape(code), 1))))
        return Separate(actions, predictions)

    def _neighbours(self, values: np.ndarray) -> Neighbours:
        """The cases behind the names. Where there is only one name, those behind the numbers."""
        if self.numbers and len(self.cases.schema.actions.keys) == 1:
            return self.numbers.neighbours(0, values[self._places[-1]])
        return _pooled([head.neighbours(values[places]) for head, places in self._each_head()])

    def _cue_values(self, values: np.ndarray) -> dict[str, Any]:
        decode = self.circuit.meanings.decode
        decoded = (decode(self.tested[place], float(values[place])) for place in self._remembered)
        return dict(zip(self.cues, decoded, strict=True))

    def _rule_text(self, values: np.ndarray) -> str | None:
        """The rule that applies, as the program writes it; a line for each output if there are several."""
        if not self._program:
            return None
        names = self._program.names
        lines = []
        for (head, places), output in zip(self._each_head(), self._program.outputs, strict=True):
            rule = head.rule_at(values[places])
            assert rule
            heading = "" if self._is_joint else f"{output.output}: "
            lines.append(f"{heading}{rule.result_text(names)} {rule.condition_text(names)}")
        return "\n".join(lines)

    @cached_property
    def _program(self) -> Program | None:
        outputs = [rules for head in self.heads if (rules := head.rules())]
        has_names = any(output.is_named for output in self.cases.schema.actions.outputs)
        if len(outputs) < len(self.heads) or not has_names:
            return None
        program = named(outputs, self.cases.schema.names)
        return replace(program, notes=(_NUMBERS_NOTE,)) if self.numbers else program

    @cached_property
    def _tested_values(self) -> np.ndarray:
        """(tested, cases). They are needed only to explain."""
        return Circuit(self.tested, self.cases.schema).columns(self.cases)

    @cached_property
    def _closeness(self) -> tuple[CaseBase, Novelty]:
        """Plain similarity on the tested values, to order the cases that vote and to tell what is new."""
        nominal = self.circuit.nominal[: len(self.tested)]
        features = tuple(Feature(str(n), "category" if each else "number") for n, each in enumerate(nominal))
        schema = replace(self.cases.schema, features=features, sets=())
        base = CaseBase(
            replace(self.cases, schema=schema, columns=tuple(self._tested_values), sets=()), Elements()
        )
        return base, Novelty(base)


def without_names(cases: Arrays) -> Arrays:
    """The cases with one label for all, so that their numbers are learned together."""
    return replace(cases, labels=np.zeros_like(cases.labels))


def _head(plan: NamePlan, target: Target, learned: Learned | None, cases: Arrays, seed: int) -> Head:
    if isinstance(plan, RulePlan):
        return RuleHead(plan, target, cases)
    if isinstance(plan, TreePlan):
        return TreeHead(plan, target, cases, seed, learned)
    raise ValueError("a similarity cannot decide one output among several")


def _pooled(many: Sequence[Neighbours]) -> Neighbours:
    """The neighbours for several outputs as one list, in which each output counts alike."""
    if len(many) == 1:
        return many[0]
    cases, similarities, votes = map(np.concatenate, zip(*many, strict=True))
    distinct, which = np.unique(cases, return_inverse=True)
    return Neighbours(distinct, np.bincount(which, similarities) / len(many), np.bincount(which, votes))


class _CueRunner(Runner):
    def __init__(self, model: CueModel, state: State | None) -> None:
        self._model = model
        self._tracker = Tracker(model.circuit, state.memory["cues"] if state else None)
        self._values = np.zeros(len(model.circuit.cues))
        if state:
            self._values = state.array("values", self._values)

    def observe(self, moment: Moment) -> None:
        self._values = np.array(self._tracker.step(moment), np.float64)

    def decide(self) -> Decision:
        return self._model.decide(self._values)

    def parameters(self, decision: Decision) -> np.ndarray:
        return self._model.parameters(decision, self._values)

    def evidence(self) -> Evidence:
        return self._model.evidence(self._values)

    def state(self) -> Memory:
        return {"cues": self._tracker.state(), "values": self._values.copy()}
