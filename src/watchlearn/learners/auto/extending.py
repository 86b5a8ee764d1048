"""A plan for more cases than it was made for, with no new search."""

from dataclasses import replace

import numpy as np

from watchlearn.induction.target import Target, name_targets
from watchlearn.learners.auto.heads.laws import LawNumbers
from watchlearn.learners.auto.heads.numbers import for_numbers, named_rows
from watchlearn.learners.auto.heads.rules import RuleHead
from watchlearn.learners.auto.heads.trees import TreeHead
from watchlearn.learners.auto.plan import ForestPlan, LawPlan, NamePlan, NumberPlans, Plan, RulePlan, TreePlan
from watchlearn.programs.inputs import present
from watchlearn.runs.arrays import Arrays


def extended(plan: Plan, before: Arrays, after: Arrays) -> Plan:
    """The plan for the cases `after`, which may have been taught where the plan was wrong."""
    old, new = (_targets(plan, cases) for cases in (before, after))
    names = (
        _extended(each, before, after, *targets) for each, *targets in zip(plan.names, old, new, strict=True)
    )
    numbers = plan.numbers
    if isinstance(numbers, NumberPlans):
        numbers = _extended_numbers(numbers, for_numbers(before), for_numbers(after))
    return replace(plan, names=tuple(names), numbers=numbers)


def _extended_numbers(plans: NumberPlans, before: Arrays, after: Arrays) -> NumberPlans:
    """Laws stay while the new cases bear them out. If not, a forest takes over."""
    by_name = dict(plans.by_name)
    earlier = {name: rows for _, name, rows in named_rows(before)}
    for _, name, rows in named_rows(after):
        plan = by_name.get(name)
        if isinstance(plan, LawPlan) and name in earlier:
            errors_before = LawNumbers(plan, before, earlier[name]).errors
            if not _is_borne_out(errors_before, LawNumbers(plan, after, rows).errors, before, after):
                remembered = (cue for cue in plan.columns if cue.remembers)
                by_name[name] = ForestPlan(tuple(dict.fromkeys([*present(after.schema), *remembered])))
    return replace(plans, by_name=by_name)


def _is_borne_out(errors_before: int, errors_after: int, before: Arrays, after: Arrays) -> bool:
    """Whether the new cases go against rules at most twice as often as the old ones did."""
    growth = np.count_nonzero(after.weights) / np.count_nonzero(before.weights)
    return bool(errors_after <= errors_before * max(2 * growth - 1, 1))


def _targets(plan: Plan, cases: Arrays) -> list[Target]:
    return [Target.of_joint_name(cases)] if len(plan.names) == 1 else name_targets(cases)


def _extended(plan: NamePlan, before: Arrays, after: Arrays, old: Target, new: Target) -> NamePlan:
    """Rules stay while the new cases bear them out. If not, a tree takes over."""
    if isinstance(plan, RulePlan) and not plan.rules.gives_odds:
        errors_before = RuleHead(plan, old, before).errors
        if _is_borne_out(errors_before, RuleHead(plan, new, after).errors, before, after):
            return plan
        return _with_all_features(TreePlan(plan.columns, pruning=0.0), after, has_slips=errors_before > 0)
    if isinstance(plan, TreePlan) and not plan.min_leaf:
        return _with_all_features(plan, after, has_slips=TreeHead(plan, old, before, seed=0).has_noise)
    return plan


def _with_all_features(plan: TreePlan, cases: Arrays, has_slips: bool) -> TreePlan:
    """Taught cases may turn on a feature that had not mattered. Pruning then keeps slips from doing so."""
    unused = tuple(cue for cue in present(cases.schema) if cue not in plan.columns)
    if not unused or (cases.schema.sets and plan.columns):
        return plan
    return replace(plan, columns=plan.columns + unused, pruning=1.0 if has_slips else plan.pruning)
