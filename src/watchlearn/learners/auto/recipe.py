"""`auto` from end to end: search the runs, choose a plan, and carry it out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from watchlearn._base.messages import InputError
from watchlearn._base.options import check_number, check_whole
from watchlearn.induction.induce import induce
from watchlearn.induction.rules.local_search import cues_of
from watchlearn.induction.settings import Settings
from watchlearn.induction.target import Target, name_targets
from watchlearn.learners.auto.extending import extended
from watchlearn.learners.auto.heads.numbers import for_numbers
from watchlearn.learners.auto.model import CueModel
from watchlearn.learners.auto.model_selection import ModelSelection, constant_plan
from watchlearn.learners.auto.number_selection import NumberSelection
from watchlearn.learners.auto.plan import NamePlan, NeighbourPlan, Plan
from watchlearn.learners.model import Evidence, Learned, Model, Recipe, Wrapping
from watchlearn.programs.cue import Cue
from watchlearn.runs.arrays import Arrays

_FINALISTS = 6  # plans for the names, that `choose` may try in an environment
_MOST_GIVEN = 4  # cues of other outputs, that a search starts from


class Planning(Recipe["AutoModel"]):
    """A recipe that makes plans. Restoring or extending its model carries those out, with no new search."""

    seed = 0

    def restore(self, cases: Arrays, learned: Learned) -> AutoModel:
        plans = [Plan.from_json(each) for each in learned["plans"]]
        return AutoModel(cases, plans, self.seed, learned["model"])

    def extend(self, cases: Arrays, model: AutoModel) -> AutoModel:
        return self.refit(cases, model)

    def refit(self, cases: Arrays, model: AutoModel) -> AutoModel:
        return AutoModel(cases, model.plans, self.seed)


@dataclass(frozen=True)
class Auto(Planning):
    """`budget` multiplies the work that the search may do; at 0 it looks for no cue."""

    budget: float = 1.0
    seed: int = 0
    settings: ClassVar[Settings] = Settings()

    def __post_init__(self) -> None:
        check_number("budget", self.budget, 0, 1_000)
        check_whole("seed", self.seed, 0, 2**32 - 1)

    def weighing(self, factors: Mapping[str, float]) -> Recipe:
        raise InputError("auto already finds out which features matter. Leave select out.")

    def learn(self, cases: Arrays) -> AutoModel:
        return AutoModel(cases, self.plans(cases), self.seed)

    def plans(self, cases: Arrays) -> list[Plan]:
        """The best plan, and then its rivals."""
        if len(cases.schema.actions.keys) == 1:  # one name at every step, so there is nothing to explain
            choices: list[list[NamePlan]] = [[constant_plan(each)] for each in name_targets(cases)]
        else:
            choices = [each.plans()[:_FINALISTS] for each in self.select_each(cases)]
        best = tuple(each[0] for each in choices)
        plans = [Plan(best)]
        for place, own in enumerate(choices):
            plans += [Plan((*best[:place], other, *best[place + 1 :])) for other in own[1:]]
        if cases.schema.actions.parameters:
            first, *others = self.select_numbers(
                cases, [cue for each in best for cue in each.columns]
            ).plans()
            plans = [replace(plan, numbers=first) for plan in plans] + [Plan(best, each) for each in others]
        return plans

    def extend(self, cases: Arrays, model: AutoModel) -> AutoModel:
        first, *others = model.plans
        return AutoModel(cases, [extended(first, model.cases, cases), *others], self.seed)

    def select(self, cases: Arrays, target: Target, given: Sequence[Cue] = ()) -> ModelSelection:
        """The search for what explains a target, and the choice among its results."""
        return ModelSelection(induce(cases, target, self.settings, self.budget, self.seed, given), self.seed)

    def select_each(self, cases: Arrays) -> list[ModelSelection]:
        """The same for each named output. Later ones are given the cues of those that were solved."""
        selections: list[ModelSelection] = []
        for target in name_targets(cases):
            solved = (each.induced.rules for each in selections if each.induced.is_solved)
            given = dict.fromkeys(cue for rules in solved for cue in cues_of(rules) if cue.operands)
            selections.append(self.select(cases, target, list(given)[-_MOST_GIVEN:]))
        return selections

    def select_numbers(self, cases: Arrays, given: Sequence[Cue] = ()) -> NumberSelection:
        """The same for the action's numbers."""
        return NumberSelection(for_numbers(cases), self.settings, self.budget, self.seed, given)


class AutoModel(Wrapping):
    """The model of the first of some plans. The others are its alternatives."""

    def __init__(
        self, cases: Arrays, plans: Sequence[Plan], seed: int, learned: Learned | None = None
    ) -> None:
        first = plans[0].names[0]
        inner: Model
        if isinstance(first, NeighbourPlan):
            inner = first.recipe().restore(cases, learned) if learned else first.recipe().learn(cases)
        else:
            inner = CueModel(cases, plans[0], seed, learned)
        super().__init__(inner)
        if isinstance(first, NeighbourPlan) and first.remembers:
            self.cues = (f"the past as the similarity {first.spec} compares it",)
        self.cases = cases
        self.plans = tuple(plans)
        self._seed = seed

    def alternatives(self) -> Sequence[Model]:
        return [AutoModel(self.cases, [plan], self._seed) for plan in self.plans[1:]]

    def evidence_at(self, query: Arrays, asked: Sequence[tuple[int, str]]) -> Iterator[Evidence]:
        return self.inner.evidence_at(query, asked)

    def features_read(self) -> set[str] | None:
        return self.inner.features_read()

    def on_cues(self) -> Model | None:
        return self.inner.on_cues()

    def learned(self) -> Learned:
        return super().learned() | {"plans": [plan.to_json() for plan in self.plans]}
