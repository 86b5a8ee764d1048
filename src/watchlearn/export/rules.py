"""A model as a program's text, with a line `learn kind(...)` for each part that has no rules."""

from dataclasses import replace

from watchlearn.learners.auto.heads.numbers import for_numbers, named_rows
from watchlearn.learners.auto.model import CueModel
from watchlearn.learners.auto.plan import NumberPlans
from watchlearn.learners.program.models import with_seed
from watchlearn.programs.program import ALL_NUMBERS, Learn, Program, RuleList

_NOTE = "A line that begins with `learn` is fitted on the runs, and gives the same answers on the same runs."


def whole_program(model: CueModel) -> Program:
    """The program that says how every part of the action is decided."""
    lists = [with_seed(each, model.seed) for each in (*_names(model), *_numbers(model))]
    program = model.with_names(lists)
    has_models = any(isinstance(each.rules[-1].result, Learn) for each in lists)
    return replace(program, notes=(_NOTE,)) if has_models else program


def _names(model: CueModel) -> list[RuleList]:
    if not model.cases.schema.actions.naming:
        return []
    lists: list[RuleList] = []
    for head, plan, target in zip(model.heads, model.plan.names, model.targets, strict=True):
        lists += [each.counted() for each in head.coverage()] or plan.written(target.name)  # type: ignore[union-attr]
    return lists


def _numbers(model: CueModel) -> list[RuleList]:
    plans = model.plan.numbers
    if not (model.numbers and isinstance(plans, NumberPlans)):
        return []
    if counted := [each.counted() for each in model.numbers.coverage()]:
        return counted
    named = list(named_rows(for_numbers(model.cases)))
    names = model.cases.schema.actions.names
    return [
        replace(each, of=names[code] if len(named) > 1 else None)
        for code, name, _ in named
        if name in plans.by_name
        for each in plans.by_name[name].written(ALL_NUMBERS)
    ]
