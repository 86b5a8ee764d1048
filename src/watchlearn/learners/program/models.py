"""The lines `learn kind(...)` of a program, and the plans that they stand for."""

from dataclasses import fields, replace
from typing import Any

from watchlearn._base.messages import InputError, unknown
from watchlearn._base.options import check_whole
from watchlearn.learners.auto.plan import ForestPlan, KernelPlan, LocalPlan, TreePlan
from watchlearn.models.numbers.local import MOST_TERMS
from watchlearn.programs.program import Learn, Program, RuleList

SEED = "seed"  # an option of every line, as all models of a clone share one
_FOR_NAMES = {each.kind: each for each in (TreePlan, KernelPlan)}
_FOR_NUMBERS = {each.kind: each for each in (ForestPlan, KernelPlan, LocalPlan)}


def plan_of(line: Learn, is_for_names: bool) -> Any:
    """The plan that a line stands for. Raises InputError if there is no such plan."""
    kinds: dict[str, Any] = _FOR_NAMES if is_for_names else _FOR_NUMBERS
    if line.kind not in kinds:
        raise unknown("model", line.kind, kinds)
    if not line.columns:
        raise InputError(f"{line.kind} needs something to learn from. Give it features or cues.")
    if kinds[line.kind] is LocalPlan and len(line.columns) > MOST_TERMS:
        raise InputError(f"local takes at most {MOST_TERMS} features and cues. Use kernel.")
    options = dict(line.options)
    check_whole(SEED, options.pop(SEED, 0), 0, 2**32 - 1)
    known = [each.name for each in fields(kinds[line.kind])[1:]]
    for name in options:
        if name not in known:
            raise unknown(f"option for {line.kind}:", name, [*known, SEED])
    return kinds[line.kind](line.columns, **options)


def seed_of(program: Program) -> int:
    """The seed that a program's models name; 0 if none does."""
    lines = (rule.result for each in program.outputs for rule in each.rules if isinstance(rule.result, Learn))
    seed = next((value for line in lines for name, value in line.options if name == SEED), 0)
    check_whole(SEED, seed, 0, 2**32 - 1)
    return seed


def with_seed(rule_list: RuleList, seed: int) -> RuleList:
    """The rules with a seed named in their model's line, unless it is 0."""
    *rules, last = rule_list.rules
    if not (seed and isinstance(last.result, Learn)):
        return rule_list
    line = replace(last.result, options=(*last.result.options, (SEED, seed)))
    return replace(rule_list, rules=(*rules, replace(last, result=line)))
