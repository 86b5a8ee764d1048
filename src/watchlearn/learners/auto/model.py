"""A plan carried out: heads that decide names and numbers, on the values of shared cues."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from watchlearn.induction.target import Target, name_targets
from watchlearn.learners.auto.heads.adapted import AdaptedNumbers
from watchlearn.learners.auto.heads.base import Basis, Head, NumberHead, Part
from watchlearn.learners.auto.heads.given import GivenHead
from watchlearn.learners.auto.heads.kernel import KernelHead
from watchlearn.learners.auto.heads.numbers import Numbers, for_numbers
from watchlearn.learners.auto.heads.rules import rule_head
from watchlearn.learners.auto.heads.trees import TreeHead
from watchlearn.learners.auto.history import NeededPast
from watchlearn.learners.auto.plan import (
    AdaptedPlan,
    GivenPlan,
    KernelPlan,
    NamePlan,
    Plan,
    RulePlan,
    TreePlan,
)
from watchlearn.learners.decisions import Decision, Joint, Prediction, Predictions, Separate
from watchlearn.learners.model import NO_PARAMETERS, Evidence, History, Learned, Memory, Model, Runner, State
from watchlearn.models.trees.leaves import Neighbours
from watchlearn.programs.circuit import Circuit, Tracker
from watchlearn.programs.coverage import Coverage
from watchlearn.programs.naming import named
from watchlearn.programs.operators import log
from watchlearn.programs.program import Program, RuleList
from watchlearn.programs.wording import phrase, words
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.novelty import Novelty
from watchlearn.runs.arrays import Arrays, Moment
from watchlearn.runs.schema import Feature
from watchlearn.similarity.elements import Elements

_BLOCK_PROBABILITIES = 1 << 20
_BLOCK_STEPS = 1 << 16
_NUMBERS_NOTE = "The action's numbers are learned from the cases."


class CueModel(Model):
    """Decides from cues. Its methods take their values in the order of `circuit.cues`.

    Attributes:
        heads: one for each name that it decides.
        numbers: the head for the action's numbers, if it has any.
        tested: the features and cues that its decisions rest on.
    """

    def __init__(self, cases: Arrays, plan: Plan, seed: int, learned: Learned | None = None) -> None:
        self.cases = cases
        self.plan = plan
        self.seed = seed
        self.is_joint = len(plan.names) == 1
        self.targets = [Target.of_joint_name(cases)] if self.is_joint else name_targets(cases)
        saved = learned["names"] if learned else [None] * len(self.targets)
        self.heads = [_head(*each, cases, seed) for each in zip(plan.names, self.targets, saved, strict=True)]
        self.numbers = self._number_head(seed, learned["numbers"] if learned else None)
        parts: list[Part] = [*self.heads, self.numbers] if self.numbers else [*self.heads]
        self.tested = list(dict.fromkeys(cue for part in parts for cue in part.tested))
        inputs = list(dict.fromkeys([*self.tested, *(cue for part in parts for cue in part.inputs)]))
        self.circuit = Circuit(inputs, cases.schema)
        self._places = {part: np.array([inputs.index(cue) for cue in part.inputs], int) for part in parts}
        self._remembered = [place for place, cue in enumerate(self.tested) if cue.remembers]
        self.cues = tuple(phrase(self.tested[place]) for place in self._remembered)
        self.needs_time = any(cue.needs_time for cue in inputs)
        self.reads_actions = any(cue.uses_actions for cue in inputs)
        actions = cases.schema.actions
        self._only_name = Joint(actions, 0, np.ones(1)) if len(actions.keys) == 1 else None
        weighed = (np.bincount(each.labels, cases.weights, len(each.values)) > 0 for each in self.targets)
        self._with_gaps = {place: has_cases for place, has_cases in enumerate(weighed) if not has_cases.all()}
        self._has_names = any(output.is_named for output in actions.outputs)

    def start(self, state: State | None = None) -> Runner:
        return _CueRunner(self, state)

    def predict_blocks(self, query: Arrays, steps: np.ndarray, parameters: bool) -> Iterator[Predictions]:
        columns = self.circuit.columns(query)
        size = min(_BLOCK_PROBABILITIES // len(query.schema.actions.keys), _BLOCK_STEPS)
        for first in range(0, len(steps), size):
            values = columns.take(steps[first : first + size], axis=1)
            decision = self._decision([head.predict(values[self._places[head]]) for head in self.heads])
            numbers = np.empty((values.shape[1], 0))
            if parameters and self.numbers:
                codes = decision.code if self.is_joint else np.zeros(values.shape[1], int)
                numbers = self.numbers.predict(codes, values[self._places[self.numbers]])
            yield Predictions(decision, numbers)

    def decide(self, values: np.ndarray) -> Decision:
        """The names at one step."""
        return self._only_name or self._decision(
            [head.predict_one(values[self._places[head]]) for head in self.heads]
        )

    def parameters(
        self, decision: Decision, values: np.ndarray, random: np.random.Generator | None = None
    ) -> np.ndarray:
        """The numbers at one step. With `random`, they are those of one cluster of the expert's answers."""
        if not self.numbers:
            return NO_PARAMETERS
        code = int(decision.code) if self.is_joint else 0
        own = values[self._places[self.numbers]]
        return self.numbers.drawn(code, own, random) if random else self.numbers.predict_one(code, own)

    def evidence_at(self, query: Arrays, asked: Sequence[tuple[int, str]]) -> Iterator[Evidence]:
        columns = self.circuit.columns(query)
        return (self.evidence(columns[:, step].copy(), output) for step, output in asked)

    def features_read(self) -> set[str]:
        return {each.name for each in self.cases.schema.features if log.feature(each.name) in self.circuit}

    def evidence(self, values: np.ndarray, output: str | None = None) -> Evidence:
        """The cases behind one step's decision, the most similar first, with its cues and rules.

        Args:
            output: a named output or a number, if only that is asked about.
        """
        bases = self._bases(values, output)
        cases, similarities, votes = _pooled([each.neighbours for each in bases])
        tested = values[: len(self.tested)]
        verdicts = [each.is_novel for each in bases]
        base, novelty = self._closeness
        order = np.lexsort((-base.per_case(base.scores(tested, []))[cases], -similarities))
        importances: Counter[str] = Counter()
        for basis in bases:
            importances.update({words(cue): share / len(bases) for cue, share in basis.importances})
        return Evidence(
            cases[order],
            similarities[order],
            votes[order] / (votes.sum() or 1),
            novel=any(verdicts) or not len(cases) or (None in verdicts and novelty(tested, [])),
            cues=self._cue_values(values),
            rule=self._rule_text(values, output),
            importances=dict(importances.most_common()),
            spread=self.numbers.spread(int(self.decide(values).code) * self.is_joint) if self.numbers else (),
        )

    def program(self) -> Program | None:
        return self._program

    def coverage(self) -> list[Coverage]:
        return [each for part in self._in_program for each in part.coverage()] if self._program else []

    def on_cues(self) -> CueModel:
        return self

    def with_names(self, outputs: Sequence[RuleList]) -> Program:
        """A program of some rules, in which a person's cues keep their names."""
        return named(outputs, self.cases.schema.names, {cue: name for name, cue in self.plan.cue_names})

    def cues_at(self, case: int) -> dict[str, Any]:
        return self._cue_values(self._tested_values[:, case])

    def history_needed(self) -> History:
        needed = NeededPast(self.cases, [cue for cue in self.tested if cue.remembers])
        # Validation chose what rules or one tree take for noise. A forest or a kernel takes nothing for it.
        is_smooth = any(
            isinstance(each, KernelPlan | GivenPlan) or (isinstance(each, TreePlan) and each.min_leaf)
            for each in self.plan.names
        )
        return History(
            needed.steps(), self.cases.weights, needed.met, is_quick=True, ignores_noise=not is_smooth
        )

    def learned(self) -> Learned:
        numbers = self.numbers.learned() if self.numbers else None
        return {"names": [head.learned() for head in self.heads], "numbers": numbers}

    def _number_head(self, seed: int, learned: Learned | None) -> NumberHead | None:
        plan = self.plan.numbers
        if not self.cases.schema.actions.parameters:
            return None
        if not plan:
            raise ValueError("it has no plan for its actions' numbers")
        cases = self.cases if self.is_joint else for_numbers(self.cases)
        if isinstance(plan, AdaptedPlan):
            return AdaptedNumbers(plan, cases, seed, learned)
        return Numbers(plan, cases, seed, learned)

    def _decision(self, predictions: list[Prediction]) -> Decision:
        actions = self.cases.schema.actions
        for place, has_cases in self._with_gaps.items():
            predictions[place] = _among(predictions[place], has_cases)
        if self.is_joint:
            return Joint(actions, *predictions[0])
        if self.numbers:  # the last output, whose one name is certain
            code = predictions[0].code * 0
            predictions.append(Prediction(code, np.ones((*np.shape(code), 1))))
        return Separate(actions, predictions)

    def _bases(self, values: np.ndarray, output: str | None) -> list[Basis]:
        """What the names rest on. Where there is only one name, what the numbers do."""
        if self.numbers and (self._only_name or output in self.cases.schema.actions.parameters):
            code = int(self.decide(values).code) * self.is_joint
            return [self.numbers.basis(code, values[self._places[self.numbers]])]
        asked = [head for head, each in zip(self.heads, self.targets, strict=True) if each.name == output]
        return [head.basis(values[self._places[head]]) for head in asked or self.heads]

    def _cue_values(self, values: np.ndarray) -> dict[str, Any]:
        decode = self.circuit.meanings.decode
        decoded = (decode(self.tested[place], float(values[place])) for place in self._remembered)
        return dict(zip(self.cues, decoded, strict=True))

    def _rule_text(self, values: np.ndarray, output: str | None) -> str | None:
        """The rule that applies, as the program writes it; a line for each output if there are several."""
        if not self._program:
            return None
        names = self._program.names
        outputs = self._program.outputs
        rules = [rule for part in self._in_program for rule in part.rules_at(values[self._places[part]])]
        pairs = zip(outputs, rules, strict=False)  # the numbers of several names come last, and give none
        if output is not None:
            return next((rule.text(names) for each, rule in pairs if each.output == output), None)
        return "\n".join(f"{each.title}: " * (len(rules) > 1) + rule.text(names) for each, rule in pairs)

    @property
    def _in_program(self) -> list[Part]:
        """The parts whose rules a program would show."""
        return [part for part in self._places if self._has_names or part is self.numbers]

    @cached_property
    def _program(self) -> Program | None:
        lists = {part: part.coverage() for part in self._in_program}
        has_open_numbers = self._has_names and self.numbers and not lists[self.numbers]
        if sum(not each for each in lists.values()) > bool(has_open_numbers):
            return None
        program = self.with_names([each.counted() for own in lists.values() for each in own])
        return replace(program, notes=(_NUMBERS_NOTE,)) if has_open_numbers else program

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


def _head(plan: NamePlan, target: Target, learned: Learned | None, cases: Arrays, seed: int) -> Head:
    if isinstance(plan, GivenPlan):
        return GivenHead(plan, target, cases, lambda own: _head(plan.rest, target, learned, own, seed))
    if isinstance(plan, RulePlan):
        return rule_head(plan, target, cases)
    if isinstance(plan, TreePlan):
        return TreeHead(plan, target, cases, seed, learned)
    if isinstance(plan, KernelPlan):
        return KernelHead(plan, target, cases, learned)
    raise ValueError("a similarity cannot decide one output among several")


def _among(prediction: Prediction, has_cases: np.ndarray) -> Prediction:
    """A prediction that gives no chance to names without a case, unless a rule picked one."""
    code, probabilities = prediction
    kept = probabilities * (has_cases | (np.arange(len(has_cases)) == np.expand_dims(code, -1)))
    return Prediction(code, kept / kept.sum(axis=-1, keepdims=True))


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

    def drawn_parameters(self, decision: Decision, random: np.random.Generator) -> np.ndarray:
        return self._model.parameters(decision, self._values, random)

    def evidence(self) -> Evidence:
        return self._model.evidence(self._values)

    def evidence_for(self, output: str) -> Evidence:
        return self._model.evidence(self._values, output)

    def state(self) -> Memory:
        return {"cues": self._tracker.state(), "values": self._values.copy()}
