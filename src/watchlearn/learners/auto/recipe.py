"""`auto` from end to end: search the runs, choose a plan, and carry it out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from watchlearn._base.collector import old_objects_frozen
from watchlearn._base.messages import InputError, notice
from watchlearn._base.options import check_number, check_whole
from watchlearn.induction.induce import induce
from watchlearn.induction.rows import Rows
from watchlearn.induction.schedules import echoes, schedule_of
from watchlearn.induction.settings import Settings
from watchlearn.induction.signatures.calls import searchable_blocks
from watchlearn.induction.target import Target, name_targets
from watchlearn.learners.auto.extending import extended
from watchlearn.learners.auto.heads.numbers import for_numbers
from watchlearn.learners.auto.judging import Judge
from watchlearn.learners.auto.model import CueModel
from watchlearn.learners.auto.model_selection import ModelSelection, constant_plan
from watchlearn.learners.auto.number_selection import NumberSelection
from watchlearn.learners.auto.plan import NamePlan, NeighbourPlan, Plan, RulePlan
from watchlearn.learners.auto.shortening import within_size
from watchlearn.learners.horizons import repeating_text
from watchlearn.learners.model import Evidence, Learned, Model, Recipe, Wrapping
from watchlearn.programs.cue import Cue
from watchlearn.programs.printer import written_parts
from watchlearn.runs.arrays import Arrays

_LEAST_SIZE = 30  # characters
_FINALISTS = 7  # plans for the names, that `choose` may try in an environment
_MOST_GIVEN = 4  # cues of other outputs, that a search starts from


class Choice(NamedTuple):
    """What `auto` chose, with the searches behind it.

    Attributes:
        plans: the best, and then its rivals.
        names: the search for each named output; none if there is only one name.
        repeating: the outputs for which nothing better than repeating the last value was found.
    """

    plans: list[Plan]
    names: list[ModelSelection]
    numbers: NumberSelection | None
    repeating: list[str]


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
    """The default learner.

    Attributes:
        budget: multiplies the work that the search may do. At 0 it looks for no cue.
        blocks: the text of a person's own blocks, which the search tries beside the library's.
        max_size: the most characters that the program may have, without comments and spaces. No learned
            model then takes its place.
        memory: whether the clone may read anything but the present observation.
    """

    budget: float = 1.0
    seed: int = 0
    blocks: str = ""
    max_size: int | None = None
    memory: bool = True

    def __post_init__(self) -> None:
        check_number("budget", self.budget, 0, 1_000)
        check_whole("seed", self.seed, 0, 2**32 - 1)
        if self.max_size is not None:
            check_whole("max_size", self.max_size, _LEAST_SIZE, 10**6)
        if not isinstance(self.memory, bool):
            raise InputError(f"memory is true or false, not {self.memory!r}.")
        if self.blocks != "":
            searchable_blocks(self.blocks)

    @cached_property
    def settings(self) -> Settings:
        settings = Settings(remembers=self.memory, reads_actions=self.memory, tries_machines=self.memory)
        return replace(settings, blocks=searchable_blocks(self.blocks)) if self.blocks else settings

    def weighing(self, factors: Mapping[str, float]) -> Recipe:
        raise InputError("auto already finds out which features matter. Leave select out.")

    def learn(self, cases: Arrays) -> AutoModel:
        choice = self.choose(cases)
        if choice.repeating:
            notice(repeating_text(choice.repeating))
        plans = (
            [within_size(choice.plans[0], choice.names, choice.numbers, self.max_size)]
            if self.max_size
            else choice.plans
        )
        return AutoModel(cases, plans, self.seed)

    @old_objects_frozen()
    def choose(self, cases: Arrays) -> Choice:
        """Search for each output's plan, and then judge the whole by how it acts alone."""
        targets = name_targets(cases)
        has_names = len(cases.schema.actions.keys) > 1  # one name at every step leaves nothing to explain
        names = self._select_each(cases) if has_names else []
        best = tuple(each.plans[0] for each in names) or tuple(map(constant_plan, targets))
        cues = [cue for each in best for cue in each.columns]
        numbers = self.select_numbers(cases, cues) if cases.schema.actions.parameters else None
        first = Plan(best, numbers.plans[0] if numbers else None)
        if not numbers and all(each.induced.is_conclusive for each in names):
            return Choice(_with_rivals(first, names, None), names, None, [])

        others: dict[int, ModelSelection] = {}
        first_numbers = numbers

        def other_name(place: int, is_glance: bool) -> NamePlan:
            others[place] = self.select(cases, targets[place], reads_actions=False, is_glance=is_glance)
            return RulePlan(others[place].induced.rules.written) if is_glance else others[place].plans[0]

        @cache
        def other_numbers() -> NumberSelection:
            return self.select_numbers(cases, cues, reads_actions=False, earlier=first_numbers)

        plan, repeating = Judge(
            cases,
            self.settings,
            self.seed,
            other_name,
            lambda: other_numbers().plans[0],
            numbers.loops if numbers else (),
        ).judged(first)
        names = [
            each if plan.names[place] is best[place] else others[place] for place, each in enumerate(names)
        ]
        numbers = numbers if plan.numbers is first.numbers else other_numbers()
        return Choice(_with_rivals(plan, names, numbers), names, numbers, repeating)

    def extend(self, cases: Arrays, model: AutoModel) -> AutoModel:
        first, *others = model.plans
        return AutoModel(cases, [extended(first, model.cases, cases), *others], self.seed)

    def select(
        self,
        cases: Arrays,
        target: Target,
        given: Sequence[Cue] = (),
        reads_actions: bool = True,
        is_glance: bool = False,
    ) -> ModelSelection:
        """The search for what explains a target, and the choice among its results.

        Args:
            is_glance: whether to spend only a little work, and that on rules alone.
        """
        settings = replace(self.settings, reads_actions=reads_actions and self.memory)
        budget = self.budget * (1 if reads_actions else settings.plainer_budget)
        if is_glance:
            settings = replace(settings, trees_share=0, tries_machines=False)
            budget *= settings.plainer_budget
        rows = Rows.of(cases, target, settings, self.seed)
        scheduled = self._scheduled(rows, budget)
        if scheduled and not scheduled.induced.rules.errors:
            return scheduled
        induced = induce(rows, budget * (settings.plainer_budget if scheduled else 1), self.seed, given)
        if scheduled and not (
            induced.is_well_founded and set(echoes(rows)).isdisjoint(written_parts(induced.rules.values))
        ):
            return scheduled
        return ModelSelection(rows, induced, budget > 0 and self.memory, self.seed)

    def _scheduled(self, rows: Rows, budget: float) -> ModelSelection | None:
        """The search on one feature alone, if the target follows that feature after a delay."""
        sample = rows.sample
        if not (budget and self.memory and (schedule := schedule_of(rows, sample.labels))):
            return None
        settings = replace(
            rows.settings,
            features=(schedule,),
            reads_calendar=False,
            reads_actions=False,
            tries_machines=False,
        )
        rows = Rows.of(sample.cases, sample.target, settings, self.seed)
        induced = induce(rows, budget * settings.plainer_budget, self.seed)
        # A delay that is no whole number of steps costs up to one error at each change.
        is_enough = induced.rules.errors <= np.count_nonzero(np.diff(sample.labels))
        return ModelSelection(rows, induced, True, self.seed) if is_enough else None

    def select_numbers(
        self,
        cases: Arrays,
        given: Sequence[Cue] = (),
        reads_actions: bool = True,
        earlier: NumberSelection | None = None,
    ) -> NumberSelection:
        """The same for the action's numbers."""
        settings = replace(self.settings, reads_actions=reads_actions and self.memory)
        return NumberSelection(for_numbers(cases), settings, self.budget, self.seed, given, earlier)

    def _select_each(self, cases: Arrays) -> list[ModelSelection]:
        """The same for each named output. Later ones are given the cues of those that were solved."""
        selections: list[ModelSelection] = []
        for target in name_targets(cases):
            solved = (each.induced.rules for each in selections if each.induced.is_solved)
            given = dict.fromkeys(cue for rules in solved for cue in rules.values if cue.is_derived)
            selections.append(self.select(cases, target, list(given)[-_MOST_GIVEN:]))
        return selections


def _with_rivals(best: Plan, names: Sequence[ModelSelection], numbers: NumberSelection | None) -> list[Plan]:
    """A plan, and then the others that differ from it in one output."""
    plans = [best]
    for place, selection in enumerate(names):
        before, after = best.names[:place], best.names[place + 1 :]
        plans += [replace(best, names=(*before, other, *after)) for other in selection.plans[1:_FINALISTS]]
    return plans + [replace(best, numbers=other) for other in (numbers.plans[1:] if numbers else ())]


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
