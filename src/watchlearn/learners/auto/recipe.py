"""`auto` from end to end: sample the runs, search for cues, hold the contest, carry out the plan."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.options import check_number, check_whole
from watchlearn.induction.search.judge import Judge
from watchlearn.induction.search.sample import Sample
from watchlearn.induction.search.search import Search
from watchlearn.learners.auto import regression
from watchlearn.learners.auto.contest import Contest
from watchlearn.learners.auto.model import LeafVote
from watchlearn.learners.auto.papers import paper_recipe
from watchlearn.learners.auto.plan import Plan
from watchlearn.learners.model import Learned, Model, Recipe, Wrapping
from watchlearn.programs.inputs import present
from watchlearn.runs.arrays import Arrays

SEARCHED_STEPS = 20_000
_FINALISTS = 6


@dataclass(frozen=True)
class Auto(Recipe):
    """`budget` multiplies the work that the search may do; at 0 it looks for no cue."""

    budget: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        check_number("budget", self.budget, 0, 1_000)
        check_whole("seed", self.seed, 0, 2**32 - 1)

    def weighing(self, factors: Mapping[str, float]) -> Recipe:
        raise InputError("auto already finds out which features matter. Leave select out.")

    def contest(self, cases: Arrays, labels: np.ndarray) -> Contest:
        """The search for what explains some labels of the cases, and the choice among its results."""
        random = np.random.default_rng(self.seed)
        judge = Judge(Sample(cases, labels, SEARCHED_STEPS, random), random)
        return Contest(judge, Search(judge, self.budget, random).run(), self.seed)

    def learn(self, cases: Arrays) -> Model:
        contest = self.contest(cases, cases.labels)
        plans = [entry.plan for entry in contest.entries[:_FINALISTS]]
        plans[0] = replace(plans[0], balance=contest.balance())
        if cases.schema.actions.parameters:
            random = np.random.default_rng(self.seed)
            sample = Sample(cases, regression.graded_labels(cases), SEARCHED_STEPS // 2, random)
            budget = self.budget if len(cases.schema.actions.keys) == 1 else self.budget / 3
            choices = regression.choose(sample, plans[0].columns, budget, random, self.seed)
            plans = [replace(plan, **choices[0]) for plan in plans] + [
                replace(plans[0], **each) for each in choices[1:]
            ]
        return self.carry_out(cases, plans)

    def restore(self, cases: Arrays, learned: Learned) -> Model:
        return self.carry_out(cases, [Plan.from_json(each) for each in learned["plans"]], learned["model"])

    def extend(self, cases: Arrays, model: Model) -> Model:
        assert isinstance(model, Planned)
        plan, inner = model.plans[0], model.inner
        # Taught cases may turn on a feature that had not mattered. Where there are slips, pruning then has to
        # keep the tree from learning noise.
        unused = tuple(cue for cue in present(cases.schema) if cue not in plan.columns)
        if unused and isinstance(inner, LeafVote) and not plan.least and not cases.schema.sets:
            slips = (np.count_nonzero(inner.tallied, axis=1) > 1).any()
            plan = replace(plan, columns=plan.columns + unused, strictness=1.0 if slips else plan.strictness)
        return self.carry_out(cases, [plan, *model.plans[1:]])

    def carry_out(self, cases: Arrays, plans: Sequence[Plan], learned: Learned | None = None) -> Planned:
        if not plans[0].spec:
            return Planned(LeafVote(cases, plans[0], learned, self.seed), plans, self, cases)
        recipe = paper_recipe(plans[0])
        inner = recipe.learn(cases) if learned is None else recipe.restore(cases, learned)
        return Planned(inner, plans, self, cases)


class Planned(Wrapping):
    """The model of the first plan, with the runners-up."""

    def __init__(self, inner: Model, plans: Sequence[Plan], recipe: Auto, cases: Arrays) -> None:
        super().__init__(inner)
        self._recipe = recipe
        self._cases = cases
        self.plans = tuple(plans)
        if plans[0].spec and plans[0].remembers:
            self.cues = (f"the past as the similarity {plans[0].spec} compares it",)

    def alternatives(self) -> Sequence[Model]:
        return [self._recipe.carry_out(self._cases, [plan]) for plan in self.plans[1:]]

    def learned(self) -> Learned:
        return super().learned() | {"plans": [plan.to_json() for plan in self.plans]}
