"""A plan carried out: the cases that share the query's leaves vote."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

import numpy as np

from watchlearn.induction.search.sample import keeping_rare
from watchlearn.induction.trees.trees import Trees, filled
from watchlearn.learners.auto import leaves
from watchlearn.learners.auto.needs import Needs
from watchlearn.learners.auto.plan import Plan
from watchlearn.learners.auto.regression import Regression
from watchlearn.learners.decisions import Decision, Joint, Predictions
from watchlearn.learners.model import Evidence, History, Learned, Memory, Model, Runner, State
from watchlearn.programs.circuit import Program, Tracker
from watchlearn.programs.words import phrase
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.novelty import Novelty
from watchlearn.runs.arrays import Arrays, Moment
from watchlearn.runs.schema import Feature
from watchlearn.similarity.elements import Elements

_TREES = 64
_BLOCK_SHARES = 1 << 20
_TREE_ROWS, _FOREST_ROWS = 100_000, 30_000  # to grow on; every case votes
_MAX_MEMBERS = 16_000_000  # cases times trees


class LeafVote(Model):
    def __init__(self, cases: Arrays, plan: Plan, learned: Learned | None = None, seed: int = 0) -> None:
        self.cases, self.plan, self._seed = cases, plan, seed
        self.cue_program, self._saved = Program(plan.all_columns, cases.schema), learned
        if learned is None:
            self._grow()
        else:
            self.trees, self.tallied, self.factors = (
                Trees(**learned["trees"]),
                learned["tallied"],
                learned["factors"],
            )
            self.trees.check(len(plan.columns))
            names = len(cases.schema.actions.keys)
            if (self.tallied.shape, self.factors.shape) != ((len(self.trees.columns), names), (names,)):
                raise ValueError("its votes do not fit its trees")
        self._even = np.ones(len(self.factors))
        self._for_parameters = [plan.all_columns.index(cue) for cue in plan.parameter_columns]
        self.regression = self._regression() if cases.schema.actions.parameters else None
        grown = self.regression.grown.values() if self.regression else ()
        used = self.trees.used() + [self._for_parameters[f] for trees, _ in grown for f in trees.used()]
        self.used = list(dict.fromkeys(used))
        self._remembered = [f for f in sorted(self.used) if plan.all_columns[f].remembers]
        self.cues = tuple(phrase(plan.all_columns[f]) for f in self._remembered)

    def _grow(self) -> None:
        cases, plan, names = self.cases, self.plan, len(self.cases.schema.actions.keys)
        values, random = filled(self.values[: len(plan.columns)]), np.random.default_rng(self._seed)
        rows = keeping_rare(
            cases.labels, cases.weights > 0, _FOREST_ROWS if plan.least else _TREE_ROWS, random
        )
        count, nominal = (
            min(_TREES, max(_MAX_MEMBERS // len(cases), 8)),
            self.cue_program.nominal[: len(values)],
        )
        self.trees = leaves.grow(
            plan, values.take(rows, axis=1), nominal, cases.labels[rows], count, self._seed
        )
        self.tallied = leaves.tallies(self.trees, values, cases.labels, cases.weights, names)
        totals = np.bincount(cases.labels, cases.weights, names)
        self.factors = np.where(totals > 0, totals, 1) ** -plan.balance

    def _regression(self) -> Regression:
        values, nominal = (
            self.values[self._for_parameters],
            [self.cue_program.nominal[f] for f in self._for_parameters],
        )
        if self._saved is None:
            return Regression.grow(self.cases, values, nominal, self._seed)
        grown = {each["name"]: (Trees(**each["trees"]), each["cases"]) for each in self._saved["parameters"]}
        for trees, _ in grown.values():
            trees.check(len(values))
        names = set(self.cases.labels[self.cases.weights > 0].tolist())
        if not names <= grown.keys() or any(kept.ndim != 1 for _, kept in grown.values()):
            raise ValueError("its trees for the parameters do not fit its actions")
        return Regression(self.cases, values, nominal, grown)

    @cached_property
    def values(self) -> np.ndarray:
        """(columns, cases). A clone from a file needs them only to explain, or for parameters."""
        return self.cue_program.columns(self.cases)

    @cached_property
    def members(self) -> leaves.Members:
        voting = np.flatnonzero(self.cases.weights)
        return leaves.Members(
            self.trees, filled(self.values.take(voting, axis=1)), voting, self.cases.weights[voting]
        )

    @cached_property
    def closeness(self) -> tuple[CaseBase, Novelty]:
        """Plain similarity on the columns that matter, to order a leaf's cases and to tell what is new."""
        kinds = ["category" if self.cue_program.nominal[f] else "number" for f in self.used]
        features = tuple(Feature(str(place), kind) for place, kind in enumerate(kinds))
        schema = replace(self.cases.schema, features=features, sets=())
        base = CaseBase(
            replace(self.cases, schema=schema, columns=tuple(self.values[f] for f in self.used), sets=()),
            Elements(),
        )
        return base, Novelty(base)

    def start(self, state: State | None = None) -> Runner:
        return _Voting(self, state)

    def history_needed(self) -> History:
        needs = Needs(self.cases, [cue for cue in self.plan.all_columns if cue.remembers])
        # Validation chose what one tree takes for noise.
        return History(
            needs.steps(), self.cases.weights, met=needs.met, is_quick=True, ignores_noise=not self.plan.least
        )

    def learned(self) -> Learned:
        grown = self.regression.grown.items() if self.regression else ()
        parameters = [{"name": code, "trees": asdict(trees), "cases": kept} for code, (trees, kept) in grown]
        return {
            "trees": asdict(self.trees),
            "tallied": self.tallied,
            "factors": self.factors,
            "parameters": parameters,
        }

    def cues_at(self, case: int) -> dict[str, Any]:
        return self.cues_of(self.values[:, case])

    def cues_of(self, values: np.ndarray) -> dict[str, Any]:
        decoded = self.cue_program.decode(values)
        return dict(zip(self.cues, (decoded[f] for f in self._remembered), strict=True))

    def decide(self, values: np.ndarray) -> Decision:
        """At each of some steps, given as (columns, steps). The factors weigh the pick, not the shares."""
        shares = leaves.shares(self.trees, self.tallied, self._even, filled(values))
        return Joint(self.cases.schema.actions, (shares * self.factors).argmax(axis=1), shares)

    def parameters(self, code: int, values: np.ndarray) -> np.ndarray:
        return (
            self.regression(self.plan.adapt, code, values[self._for_parameters])
            if self.regression
            else np.empty(0)
        )

    def sharing(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The cases behind a decision. Where there is only one name, those behind its parameters."""
        if self.regression and len(self.factors) == 1:
            return self.regression.members[0].sharing(filled(values[self._for_parameters])[:, None])
        return self.members.sharing(filled(values)[:, None])

    def predict_blocks(self, query: Arrays, steps: np.ndarray, parameters: bool) -> Iterator[Predictions]:
        columns = self.cue_program.columns(query)
        size = _BLOCK_SHARES // len(self.factors)
        for first in range(0, len(steps), size):
            values = columns.take(steps[first : first + size], axis=1)
            decision = self.decide(values)
            numbers = np.empty((values.shape[1], 0))
            if parameters and self.regression:
                numbers = np.array(list(map(self.parameters, decision.code.tolist(), values.T)))
            yield Predictions(decision, numbers)


class _Voting(Runner):
    def __init__(self, model: LeafVote, state: State | None) -> None:
        self._model = model
        self._tracker = Tracker(model.cue_program)
        self._values = np.zeros(len(model.cue_program.cues), np.float32)
        if state:
            self._tracker._state = state.array("cues", self._tracker._state)
            self._values = state.array("values", self._values)

    def observe(self, moment: Moment) -> None:
        self._values = self._tracker.step(moment)

    def decide(self) -> Decision:
        return self._model.decide(self._values[:, None]).at(0)

    def parameters(self, decision: Decision) -> np.ndarray:
        return self._model.parameters(int(decision.code), self._values)

    def state(self) -> Memory:
        return {"cues": self._tracker._state.copy(), "values": self._values.copy()}

    def evidence(self) -> Evidence:
        model, (base, novelty) = self._model, self._model.closeness
        cases, similarities, votes = model.sharing(self._values)
        used = self._values[model.used].astype(np.float64)
        order = np.lexsort((-base.per_case(base.scores(used, []))[cases], -similarities))
        evidence = cases[order], similarities[order], votes[order] / votes.sum()
        return Evidence(*evidence, novel=novelty(used, []), cues=model.cues_of(self._values))
