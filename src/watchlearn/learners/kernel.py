"""The learner `kernel`: kernel ridge regression over the cases, on the present observation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from watchlearn._base.messages import InputError
from watchlearn.induction.target import name_targets
from watchlearn.learners.auto.heads.numbers import for_numbers
from watchlearn.learners.auto.model_selection import constant_plan
from watchlearn.learners.auto.number_selection import NumberSelection
from watchlearn.learners.auto.plan import KernelPlan, Plan
from watchlearn.learners.auto.recipe import Auto, AutoModel, Planning
from watchlearn.learners.model import Recipe
from watchlearn.programs.inputs import present
from watchlearn.runs.arrays import Arrays

MOST_NAMES = 200


@dataclass(frozen=True)
class Kernel(Planning):
    """It chooses its metric, its width and its ridge on held-out runs, and so has no options."""

    @property
    def looks_back(self) -> bool:
        return False

    def weighing(self, factors: Mapping[str, float]) -> Recipe:
        raise InputError("The kernel's metric already finds out which features matter. Leave select out.")

    def learn(self, cases: Arrays) -> AutoModel:
        targets = name_targets(cases)
        if (most := max(len(each.values) for each in targets)) > MOST_NAMES:
            raise InputError(
                f"There are {most:,} different actions; the limit for kernel is {MOST_NAMES}. Use auto."
            )
        plan = KernelPlan(tuple(sorted(present(cases.schema), key=repr)))
        names = tuple(plan if len(each.values) > 1 else constant_plan(each) for each in targets)
        if not cases.schema.actions.parameters:
            return AutoModel(cases, [Plan(names)], 0)
        selection = NumberSelection(for_numbers(cases), Auto().settings, 0, 0)
        trials = {name: each.of_kernel(plan.columns) for name, each in selection.names.items()}
        return AutoModel(cases, [Plan(names, selection.joined(trials))], 0)
