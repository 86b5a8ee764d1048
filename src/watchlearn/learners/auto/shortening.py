"""A plan whose program has at most so many characters."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from watchlearn._base.messages import InputError
from watchlearn.induction.front import Front
from watchlearn.induction.laws.following import linked
from watchlearn.learners.auto.model_selection import ModelSelection
from watchlearn.learners.auto.number_selection import NumberSelection
from watchlearn.learners.auto.plan import LawPlan, NumberPlans, Plan, RulePlan, split
from watchlearn.programs.naming import size_of_rules
from watchlearn.programs.program import RuleList

Shorten = Callable[[int], RuleList]  # gives an output's best rules within a size, or else its shortest


def within_size(
    plan: Plan, names: Sequence[ModelSelection], numbers: NumberSelection | None, size: int
) -> Plan:
    """A plan of rules alone. While it is too long, its longest output gives way."""
    lists = [each.induced.rules.written for each in names]
    shorteners: list[Shorten] = [partial(_shorter_list, Front(each.rows, each.induced)) for each in names]
    owners: list[str] = []
    for name, trials in numbers.names.items() if numbers else ():
        assert isinstance(plan.numbers, NumberPlans)
        for law in split(trials.shown(plan.numbers.by_name[name]))[0].values():
            lists.append(replace(law, of=name if len(plan.numbers.by_name) > 1 else None))
            shorteners.append(partial(trials.rules.shortened, lists[-1]))
            owners.append(name)
    fixed: set[int] = set()
    while (excess := size_of_rules(lists) - size) > 0:
        sizes = {place: size_of_rules([each]) for place, each in enumerate(lists) if place not in fixed}
        if not sizes:
            raise InputError(
                f"Even a constant for each output takes {size + excess:,} characters. Raise max_size."
            )
        place = max(sizes, key=sizes.__getitem__)
        least = (
            sizes[place] - excess if len(sizes) == 1 else max(sizes[place] - excess, 3 * sizes[place] // 4)
        )
        lists[place] = shorteners[place](least)
        fixed |= {place} if size_of_rules([lists[place]]) >= sizes[place] else set()
    by_name: dict[str, list[RuleList]] = {name: [] for name in owners}
    for name, law in zip(owners, lists[len(names) :], strict=True):
        by_name[name].append(replace(law, of=None))
    laws = NumberPlans({name: LawPlan(tuple(linked(own))) for name, own in by_name.items()}, {})
    return Plan(tuple(map(RulePlan, lists[: len(names)])) or plan.names, laws if numbers else None)


def _shorter_list(front: Front, size: int) -> RuleList:
    return front.within(size).written
