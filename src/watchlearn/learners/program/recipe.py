"""A program's text as a plan. `auto` learns whatever the text leaves open."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError, notice
from watchlearn.induction.fitting.fitter import fit_holes
from watchlearn.induction.fitting.local_search import SLIPS
from watchlearn.induction.target import Target, name_targets
from watchlearn.learners.auto.heads.given import (
    left_open,
    number_left_open,
    open_rows,
    open_steps,
    weighted_at,
)
from watchlearn.learners.auto.heads.numbers import for_numbers, named_rows
from watchlearn.learners.auto.judging import Judge
from watchlearn.learners.auto.model_selection import constant_plan
from watchlearn.learners.auto.plan import (
    GivenPlan,
    NamePlan,
    NumberPlan,
    NumberPlans,
    Plan,
    RulePlan,
    beneath,
)
from watchlearn.learners.auto.recipe import Auto, AutoModel, Planning
from watchlearn.learners.horizons import repeating_text
from watchlearn.learners.model import Recipe, Written
from watchlearn.learners.program.checking import LogScope
from watchlearn.learners.program.models import plan_of, seed_of
from watchlearn.learners.program.new_actions import with_results
from watchlearn.programs.holes import filled
from watchlearn.programs.meanings import Meanings
from watchlearn.programs.operators import logic
from watchlearn.programs.program import ALL_NUMBERS, Learn, Program, Rule, RuleList
from watchlearn.programs.program_parser import parse_draft
from watchlearn.programs.scope import Scope
from watchlearn.programs.signals import Signals
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.schema import Schema

_FEW_OPEN = 0.05  # the share of the steps at which a whole formula may lack an input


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
            text = self._filled(cases)
            program = parse_draft(text, LogScope(cases.schema))
        auto = Auto(self.budget, self.seed)
        first = _Completion(program, cases, auto)
        plan = first.plan()
        if first.has_searched:
            other = _Completion(program, cases, auto, reads_actions=False)
            judge = Judge(
                cases,
                auto.settings,
                self.seed,
                lambda place, _: other.for_name(place),
                partial(other.for_numbers, plan.names),
            )
            plan, repeating = judge.judged(plan)
            if repeating:
                notice(repeating_text(repeating))
        return AutoModel(cases, [replace(plan, filled=text * (text != self.text))], self.seed)

    def written(self, model: AutoModel) -> list[Written]:
        cases = model.cases
        program = parse_draft(model.plans[0].filled or self.text, LogScope(cases.schema))
        targets = {each.name: each for each in name_targets(cases) if cases.schema.actions.naming}
        found = []
        for rules in map(RuleList.without_models, program.outputs):
            if rules.output in targets:
                is_open = left_open(rules, targets[rules.output], Meanings(cases.schema))
            else:
                is_open = number_left_open(rules)
            found += [Written(rules.output, rules.of, logic.not_(is_open))] * bool(rules.rules)
        return found

    def _filled(self, cases: Arrays) -> str:
        """The text with fitted values in its holes. One that no rule depends on is 1."""
        scope = LogScope(cases.schema)
        sketch = parse_draft(self.text, scope)
        if not scope.holes:
            return self.text
        fit = fit_holes(sketch, cases, self.budget, self.seed)
        if not fit.explains:
            notice(
                f"The sketch does not explain the log: its best fit errs at over {SLIPS:.0%} of the steps. "
                "Revise it where each run first errs."
            )
        return filled(self.text, dict.fromkeys(scope.holes, 1) | fit.values)

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.file}: {error}" if self.file else str(error)) from None


class _Completion:
    """Makes a plan of a program's rules, and of a search for each part that they leave open.

    Attributes:
        has_searched: whether any part of the plan so far comes from a search.
    """

    def __init__(self, program: Program, cases: Arrays, auto: Auto, reads_actions: bool = True) -> None:
        self.has_searched = False
        self._program = program
        self._cases = cases
        self._auto = auto
        self._reads_actions = reads_actions
        self._targets = name_targets(cases)
        self._lists = {(each.output, each.of): replace(each, of=None) for each in program.outputs}
        self._cues = [cue for _, cue in program.cues if reads_actions or not cue.uses_actions]

    def plan(self) -> Plan:
        names = tuple(map(self.for_name, range(len(self._targets))))
        numbers = self.for_numbers(names) if self._cases.schema.actions.parameters else None
        return Plan(names, numbers, self._program.cues)

    def for_name(self, place: int) -> NamePlan:
        """The plan for one of the named outputs."""
        target = self._targets[place]
        if not self._cases.schema.actions.naming:
            return constant_plan(target)
        written = self._lists.get((target.name, None), RuleList(target.name, ()))
        odds = tuple(rule for rule in written.rules if rule.log_odds)
        line = _model_line(written.rules)
        given = written.without_models()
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
        is_open = open_steps(given, target, self._cases)
        cases = weighted_at(self._cases, is_open)
        counts = np.bincount(target.labels[cases.weights > 0])
        if np.count_nonzero(counts) == 1 or _is_whole(given, is_open[self._cases.weights > 0]):
            return RulePlan(RuleList(target.name, (Rule(target.values[counts.argmax()]),)))
        self.has_searched = True
        return self._auto.select(cases, target, self._cues, self._reads_actions).plans[0]

    def for_numbers(self, names: Sequence[NamePlan]) -> NumberPlans:
        """The plan for the numbers, whose search may use the cues of the names' plans."""
        cues = [*self._cues, *(cue for each in names for cue in each.columns)]
        cases = for_numbers(self._cases)
        actions = cases.schema.actions
        given: dict[str, tuple[RuleList, ...]] = {}
        rests: dict[str, NumberPlan | None] = {}
        is_searched = np.zeros(len(cases), bool)
        for code, name, rows in named_rows(cases):
            given[name] = tuple(self._given_numbers(actions.names[code], rows))
            line = _model_line(self._list(ALL_NUMBERS, actions.names[code]).rules)
            if sum(each.is_complete for each in given[name]) == len(actions.parameters):
                rests[name] = None
            elif line:
                rests[name] = plan_of(line, is_for_names=False)
            else:
                is_searched[open_rows(given[name], cases, rows)] = True
        found = NumberPlans({}, {})
        if is_searched.any():
            self.has_searched = True
            searched = weighted_at(self._cases, is_searched)
            found = self._auto.select_numbers(searched, cues, self._reads_actions).plans[0]
        rests |= found.by_name
        return NumberPlans({name: beneath(given[name], rests[name]) for name in given}, found.spreads)

    def _given_numbers(self, name: Any, rows: np.ndarray) -> Iterator[RuleList]:
        """The rules for the numbers of one name. Those for all names leave out a number that it never has."""
        recorded = self._cases.label_parameters[rows]
        for parameter, column in zip(self._cases.schema.actions.parameters, recorded.T, strict=True):
            rules = self._list(parameter, name)
            if rules.rules and ((parameter, name) in self._lists or not np.isnan(column).all()):
                yield self._closed(rules, column, rows)
            elif rules.rules:
                yield RuleList(parameter, (Rule(None),))

    def _closed(self, rules: RuleList, recorded: np.ndarray, rows: np.ndarray) -> RuleList:
        """A whole formula, with the expert's usual number for the steps at which an input is missing."""
        is_open = Signals.of(self._cases)[number_left_open(rules)][rows] > 0
        if not _is_whole(rules, is_open):
            return rules
        usual = recorded[is_open] if is_open.any() else recorded
        known = np.sort(usual[~np.isnan(usual)])
        return rules.ending(Rule(float(known[(len(known) - 1) // 2]) if len(known) else None))

    def _list(self, output: str, name: Any) -> RuleList:
        return self._lists.get((output, name)) or self._lists.get((output, None)) or RuleList(output, ())


def _model_line(rules: tuple[Rule, ...]) -> Learn | None:
    return rules[-1].result if rules and isinstance(rules[-1].result, Learn) else None


def _is_whole(given: RuleList, is_open: np.ndarray) -> bool:
    """Whether rules leave no recorded step open, or only a few at which their last formula has no value."""
    ends_in_a_formula = bool(given.rules) and given.rules[-1].condition is logic.ALWAYS
    return bool(is_open.mean() <= _FEW_OPEN * ends_in_a_formula)
