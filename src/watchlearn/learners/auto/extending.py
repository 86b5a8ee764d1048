"""A plan for more cases than it was made for, with no new search."""

from dataclasses import replace

from watchlearn.induction.target import Target, name_targets
from watchlearn.learners.auto.heads.rules import RuleHead
from watchlearn.learners.auto.heads.trees import TreeHead
from watchlearn.learners.auto.plan import NamePlan, Plan, RulePlan, TreePlan
from watchlearn.programs.inputs import present
from watchlearn.runs.arrays import Arrays


def extended(plan: Plan, before: Arrays, after: Arrays) -> Plan:
    """The plan for the cases `after`, which may have been taught where the plan was wrong."""
    old, new = (_targets(plan, cases) for cases in (before, after))
    names = (
        _extended(each, before, after, *targets) for each, *targets in zip(plan.names, old, new, strict=True)
    )
    return replace(plan, names=tuple(names))


def _targets(plan: Plan, cases: Arrays) -> list[Target]:
    return [Target.of_joint_name(cases)] if len(plan.names) == 1 else name_targets(cases)


def _extended(plan: NamePlan, before: Arrays, after: Arrays, old: Target, new: Target) -> NamePlan:
    """Rules stay while the new cases bear them out. If not, a tree takes over."""
    if isinstance(plan, RulePlan) and not plan.rules.gives_odds:
        errors_before = RuleHead(plan, old, before).errors
        if RuleHead(plan, new, after).errors <= errors_before * max(2 * len(after) / len(before) - 1, 1):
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
