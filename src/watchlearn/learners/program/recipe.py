"""A program's text as a plan. `auto` learns whatever the text leaves open."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError, notice
from watchlearn.induction.target import Target, name_targets
from watchlearn.learners.auto.heads.given import open_rows, open_steps, weighted_at
from watchlearn.learners.auto.heads.numbers import for_numbers, named_rows
from watchlearn.learners.auto.model_selection import constant_plan
from watchlearn.learners.auto.plan import (
    GivenPlan,
    LawPlan,
    NamePlan,
    NumberPlan,
    NumberPlans,
    Plan,
    RulePlan,
)
from watchlearn.learners.auto.recipe import Auto, AutoModel, Planning
from watchlearn.learners.model import Recipe
from watchlearn.learners.program.checking import LogScope
from watchlearn.learners.program.models import plan_of, seed_of
from watchlearn.learners.program.new_actions import with_results
from watchlearn.programs.cue import Cue
from watchlearn.programs.program import ALL_NUMBERS, Learn, Program, Rule, RuleList
from watchlearn.programs.program_parser import parse_draft
from watchlearn.programs.scope import Scope
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.schema import Schema


@dataclass(frozen=True)
class ProgramRecipe(Planning):
    """`file` names the text in messages. `budget` is that of `auto`, for what the text leaves open."""

    text: str = ""
    file: str = ""
    budget: float = 1.0

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise InputError(
                f"A program's text is a string, not a {type(self.text).__name__}. Read it first."
            )
        with self._naming_the_file():
            program = parse_draft(self.text, Scope())
            if not (program.cues or program.outputs):
                raise InputError("The program has no cue and no rule. Give text=, or --program FILE.")
            object.__setattr__(self, "seed", seed_of(program))
        Auto(self.budget)

    def weighing(self, factors: Mapping[str, float]) -> Recipe:
        raise InputError("A program already says which features matter. Leave select out.")

    def schema_for(self, schema: Schema) -> Schema:
        scope = LogScope(schema)
        with self._naming_the_file():
            schema = with_results(schema, parse_draft(self.text, scope))
            # A new action can end a column of flags, in which 1 had stood for 'on'.
            schema = with_results(schema, parse_draft(self.text, LogScope(schema)))
        for doubt in scope.doubts:
            notice(doubt)
        return schema

    def learn(self, cases: Arrays) -> AutoModel:
        with self._naming_the_file():
            program = parse_draft(self.text, LogScope(cases.schema))
        plan = _Completion(program, cases, Auto(self.budget, self.seed)).plan()
        return AutoModel(cases, [plan], self.seed)

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.file}: {error}" if self.file else str(error)) from None


class _Completion:
    """Makes a plan of a program's rules, and of a search for each part that they leave open."""

    def __init__(self, program: Program, cases: Arrays, auto: Auto) -> None:
        self._program = program
        self._cases = cases
        self._auto = auto
        self._lists = {(each.output, each.of): replace(each, of=None) for each in program.outputs}
        self._cues = [cue for _, cue in program.cues]

    def plan(self) -> Plan:
        names = tuple(map(self._for_name, name_targets(self._cases)))
        if not self._cases.schema.actions.parameters:
            return Plan(names, None, self._program.cues)
        cues = [*self._cues, *(cue for each in names for cue in each.columns)]
        return Plan(names, self._for_numbers(cues), self._program.cues)

    def _for_name(self, target: Target) -> NamePlan:
        if not self._cases.schema.actions.naming:
            return constant_plan(target)
        rules = self._lists.get((target.name, None), RuleList(target.name, ())).rules
        odds = tuple(rule for rule in rules if rule.log_odds)
        line = _model_line(rules)
        given = RuleList(target.name, rules[: len(rules) - len(odds) - bool(line)])
        if given.is_complete:
            return RulePlan(given)
        if line:
            rest = plan_of(line, is_for_names=True)
        else:
            rest = RulePlan(RuleList(target.name, odds)) if odds else self._search(given, target)
        if isinstance(rest, RulePlan) and not rest.rules.gives_odds:
            return RulePlan(given.ending(*rest.rules.rules))
        return GivenPlan((given,), rest) if given.rules else rest

    def _search(self, given: RuleList, target: Target) -> NamePlan:
        cases = weighted_at(self._cases, open_steps(given, target, self._cases))
        labels = np.unique(target.labels[cases.weights > 0])
        if len(labels) == 1:
            return RulePlan(RuleList(target.name, (Rule(target.values[labels[0]]),)))
        return self._auto.select(cases, target, self._cues).plans()[0]

    def _for_numbers(self, cues: list[Cue]) -> NumberPlans:
        cases = for_numbers(self._cases)
        actions = cases.schema.actions
        given: dict[str, tuple[RuleList, ...]] = {}
        rests: dict[str, NumberPlan | None] = {}
        is_searched = np.zeros(len(cases), bool)
        for code, name, rows in named_rows(cases):
            given[name] = tuple(self._given_numbers(actions.names[code], cases.label_parameters[rows]))
            line = _model_line(self._list(ALL_NUMBERS, actions.names[code]).rules)
            if sum(each.is_complete for each in given[name]) == len(actions.parameters):
                rests[name] = None
            elif line:
                rests[name] = plan_of(line, is_for_names=False)
            else:
                is_searched[open_rows(given[name], cases, rows)] = True
        found = NumberPlans({}, {})
        if is_searched.any():
            found = self._auto.select_numbers(weighted_at(self._cases, is_searched), cues).plans()[0]
        rests |= found.by_name
        return NumberPlans({name: _beneath(given[name], rests[name]) for name in given}, found.spreads)

    def _given_numbers(self, name: Any, recorded: np.ndarray) -> Iterator[RuleList]:
        """The rules for the numbers of one name. Those for all names leave out a number that it never has."""
        for parameter, column in zip(self._cases.schema.actions.parameters, recorded.T, strict=True):
            rules = self._list(parameter, name)
            if rules.rules and ((parameter, name) in self._lists or not np.isnan(column).all()):
                yield rules
            elif rules.rules:
                yield RuleList(parameter, (Rule(None),))

    def _list(self, output: str, name: Any) -> RuleList:
        return self._lists.get((output, name)) or self._lists.get((output, None)) or RuleList(output, ())


def _model_line(rules: tuple[Rule, ...]) -> Learn | None:
    return rules[-1].result if rules and isinstance(rules[-1].result, Learn) else None


def _beneath(given: tuple[RuleList, ...], rest: NumberPlan | None) -> NumberPlan:
    """One plan for the numbers: the given rules, and then the rest."""
    if rest is None:
        return LawPlan(given)
    if not isinstance(rest, LawPlan):
        return GivenPlan(given, rest) if given else rest
    by_output = {each.output: each for each in given}
    return LawPlan(tuple(by_output.get(law.output, law).ending(*law.rules) for law in rest.laws))
