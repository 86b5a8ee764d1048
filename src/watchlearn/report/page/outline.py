"""The outline of a program: its rules, cues and states as plain values for a page's script.

Each test and each value in the outline has the number of a column. `traces.py` fills those columns, so the
script can tell why the program acted at any step without running the program itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from math import isfinite
from typing import Any

from watchlearn.programs.constants import literal_text
from watchlearn.programs.cue import FORM, Cue
from watchlearn.programs.forms import (
    Aspect,
    Equation,
    ForEach,
    Local,
    Loop,
    Member,
    Output,
    Overall,
    Setting,
    expanded_parts,
)
from watchlearn.programs.kinds import State
from watchlearn.programs.mealy import MealyMachine
from watchlearn.programs.meanings import Meanings
from watchlearn.programs.operators import arithmetic, log, logic, machines
from watchlearn.programs.printer import definition_of, text_of, written_operands
from watchlearn.programs.program import Program, Rule, RuleList
from watchlearn.programs.sections import ANY_MODE
from watchlearn.report.text import action_text, clipped
from watchlearn.runs.schema import Feature, Schema

MOST_READS = 10  # values that are printed beside one line
MOST_STATES = 300
_LONGEST = 600  # characters of a test or a definition

# Makes a part of a loop, or of a cue that is kept for each key, into a cue that can be computed by itself.
Context = Callable[[Cue], Cue]


def _outermost(cue: Cue) -> Cue:
    return cue


@dataclass
class Column:
    """A cue whose values the page holds.

    Attributes:
        is_action: whether its values are the expert's actions, which have their own colours.
    """

    cue: Cue
    text: str
    is_action: bool = False


class Outline:
    """A program as the page's script reads it.

    Attributes:
        columns: the cues that the other attributes refer to, by their places in this list.
        lists: each output's rules.
        cues: the named cues, with their definitions.
        charts: the states and the transitions of each machine and of each set of modes.
    """

    def __init__(self, program: Program | None, schema: Schema) -> None:
        self.columns: list[Column] = []
        self.cues: list[dict[str, Any]] = []
        self.charts: list[dict[str, Any]] = []
        self._meanings = Meanings(schema)
        self._names = program.names if program else {}
        self._places: dict[Cue, int] = {}
        self._inputs: dict[int, list[int]] = {}
        self._defined: set[Any] = set()
        self.lists = [self._list(each) for each in (program.outputs if program else ())]

    def value(self, cue: Cue, context: Context = _outermost) -> int:
        """The column of a feature or a cue. Its definition, if it has one, joins the outline."""
        if isinstance(cue.form, Local) and cue.form.aspect is Aspect.VALUE:
            cue = next((each for each in self._names if self._is_member(each, cue.form)), cue)
        if cue in self._names or cue.operator is log.feature:
            context = _outermost
        place = self._column(context(cue), self._title(cue))
        if place not in self._inputs:
            self._inputs[place] = []  # a cue may read its own last value
            self._inputs[place] = self._define(cue, place, context)
        return place

    def _list(self, rules: RuleList) -> dict[str, Any]:
        return {
            "title": clipped(rules.title),
            "output": rules.output,
            "of": None if rules.of is None else clipped(action_text(rules.of, 4)),
            "rules": list(map(self._rule, rules.rules)),
            "place": self._column(self._place_of_rule(rules), "the rule that applies"),
        }

    def _rule(self, rule: Rule) -> dict[str, Any]:
        tests = self._tests(rule.condition, _outermost)
        reads = self._reads(rule.cues, _outermost)
        if isinstance(rule.result, Cue) and rule.result in self._places:
            self.columns[self._places[rule.result]].is_action = True
        return {
            "result": clipped(rule.result_text(self._names), _LONGEST),
            "condition": "" if tests else clipped(rule.condition_text(self._names), _LONGEST),
            "tests": tests,
            "odds": self._column(rule.log_odds, "log odds") if rule.log_odds else None,
            "reads": reads[:MOST_READS],
            "signals": self._with_inputs(reads),
            "bounds": sorted(set(self._bounds(rule.cues))),
        }

    def _bounds(self, cues: Iterable[Cue]) -> Iterator[tuple[int, float]]:
        """Each column that some cues compare with a constant, and that constant."""
        for test in expanded_parts(cues):
            if test.operator in logic.OPPOSITES:
                value, bound = test.inputs[0], test.constants[0]
                if value.operator is arithmetic.minus and (other := _constant(value.inputs[1])) is not None:
                    value, bound = value.inputs[0], bound + other
                if value in self._places and isfinite(bound):
                    yield self._places[value], bound

    def _place_of_rule(self, rules: RuleList) -> Cue:
        """The cue for the place of the rule that applies. It is the number of rules where none does."""
        plain = rules.without_models()
        actions = self._meanings.schema.actions
        if rules.output in actions.parameters or not rules.output:
            return plain.ending(Rule(0.0)).as_numbers()[0]
        values = next((each.values for each in actions.outputs if each.name == rules.output), actions.names)
        events, _ = plain.events_and_codes(Feature(rules.output, "category", values), self._meanings)
        odds = [arithmetic.default(each.log_odds, 0.0) for each in rules.rules if each.log_odds]
        events += [
            logic.all_of(logic.at_least(arithmetic.minus(own, each), 0.0) for each in odds) for own in odds
        ]
        return _first_place(events)

    def _tests(self, condition: Cue, context: Context) -> list[dict[str, Any]]:
        """The parts of a condition that must all hold."""
        parts = [] if condition is logic.ALWAYS else list(self._conjuncts(condition))
        tests = []
        for each in parts:
            text = clipped(text_of(each, self._names), _LONGEST)
            is_bracketed = len(parts) > 1 and " or " in text and each.operator is logic.or_
            tests.append(
                {"text": f"({text})" if is_bracketed else text, "column": self._column(context(each))}
            )
        return tests

    def _conjuncts(self, cue: Cue) -> Iterator[Cue]:
        waiting = [cue]
        while waiting:
            part = waiting.pop()
            if part.operator is logic.and_ and part not in self._names:
                waiting += part.inputs[::-1]
            else:
                yield part

    def _reads(self, cues: Iterable[Cue], context: Context) -> list[int]:
        """The columns of the features, named cues and memories that some expressions are made of."""
        found: list[int] = []
        waiting = list(cues)[::-1]
        while waiting:
            cue = waiting.pop()
            if isinstance(cue.form, Setting):
                continue
            if isinstance(cue.form, Overall):
                found += self._reads([cue.form.cue], _outermost)
            elif (
                cue in self._names or cue.form or cue.operator.source or cue.operator.state is not State.NONE
            ):
                found.append(self.value(cue, context))
            else:
                waiting += cue.operands[::-1]
        return list(dict.fromkeys(found))

    def _with_inputs(self, places: Sequence[int]) -> list[int]:
        """Some columns, and then those that they are computed from, the nearest first."""
        found = list(places)
        for place in found:
            found += [each for each in self._inputs[place] if each not in found]
        return found

    def _define(self, cue: Cue, place: int, context: Context) -> list[int]:
        """Add a cue's definition or its chart, and give the columns that it reads."""
        match cue.form:
            case Member(loop, name, _) if loop.by_name[name].modes:
                return self._modes(loop, loop.by_name[name], context)
            case Member(loop, name, _):
                equation = loop.by_name[name]
                definition = text_of(equation.cue, self._names, equation.key is not None)
                reads = self._in_loop(loop, equation, [equation.cue], context)
            case ForEach(key, inner):
                definition = definition_of(cue, self._names)
                reads = self._reads([key], context) + self._reads(
                    [inner] if inner.operator.state is State.NONE else written_operands(inner),
                    lambda part: context(FORM(ForEach(key, part))),
                )
            case Output(_, inner):
                return self._reads([inner], context)
            case _:
                definition = definition_of(cue, self._names)
                reads = self._reads(written_operands(cue), context)
        if cue.operator is machines.machine:
            self._machine(cue, context)
        elif cue in self._names:
            self.cues.append(
                {"column": place, "definition": clipped(definition, _LONGEST), "reads": reads[:MOST_READS]}
            )
        return reads

    def _in_loop(self, loop: Loop, equation: Equation, cues: Sequence[Cue], outer: Context) -> list[int]:
        keys = self._reads([equation.key], outer) if equation.key else []
        return keys + self._reads(cues, _loop_context(loop, equation, outer))

    def _modes(self, loop: Loop, equation: Equation, outer: Context) -> list[int]:
        assert equation.modes
        if (loop, equation.name) not in self._defined:
            self._defined.add((loop, equation.name))
            modes = list(equation.modes.values)
            has_any = not all(each.sources for each in equation.transitions)
            arcs = [
                {
                    "from": source,
                    "to": modes.index(each.target),
                    "tests": self._tests(each.guard, _loop_context(loop, equation, outer)),
                    "reads": self._in_loop(loop, equation, [each.guard], outer)[:MOST_READS],
                }
                for each in equation.transitions
                for source in [modes.index(one) for one in each.sources] or [len(modes)]
            ]
            before = outer(FORM(Member(loop, equation.name, Aspect.VALUE_BEFORE)))
            self.charts.append(
                {
                    "name": clipped(equation.name),
                    "states": [clipped(each) for each in modes] + [ANY_MODE] * has_any,
                    "any": len(modes) if has_any else None,
                    "arcs": arcs,
                    "before": self._column(before),
                    "column": self._column(outer(FORM(Member(loop, equation.name))), clipped(equation.name)),
                }
            )
        own = self.value(FORM(Member(loop, equation.name)), outer)
        return [own, *self._in_loop(loop, equation, [each.guard for each in equation.transitions], outer)]

    def _machine(self, cue: Cue, context: Context) -> None:
        machine: MealyMachine = cue.constants[0]
        if len(machine) > MOST_STATES:
            return
        numbers = count()
        arcs = [
            {"from": state, "to": target, "label": _edge_text(symbols, output)}
            for state in range(len(machine))
            for symbols, output, target in machine.edges(state)
        ]
        self.charts.append(
            {
                "name": clipped(self._names.get(cue, "machine")),
                "states": list(map(str, range(len(machine)))),
                "arcs": arcs,
                "reads": self._reads(cue.operands, context)[:MOST_READS],
                "taken": self._column(
                    context(cue.with_constant(0, machine.telling_edges(lambda *edge: next(numbers))))
                ),
                "column": self._places[context(cue)],
            }
        )

    def _column(self, cue: Cue, text: str = "") -> int:
        if cue not in self._places:
            self._places[cue] = len(self.columns)
            is_action = cue.origin.operator.reads_actions
            self.columns.append(Column(cue, text, is_action))
        column = self.columns[self._places[cue]]
        column.text = column.text or text
        return self._places[cue]

    def _title(self, cue: Cue) -> str:
        """What a value is called. The language's `action` is the previous one, so its title says that."""
        if cue.operator.reads_actions and cue not in self._names:
            return clipped(f"previous {cue.constants[0] if cue.constants else 'action'}")
        if cue.operator is log.feature:
            return clipped(self._names.get(cue, cue.constants[0]))
        if isinstance(cue.form, Local) and cue.form.aspect is Aspect.VALUE_BEFORE:
            return clipped(f"{cue.form.name} before this step")
        return clipped(text_of(cue, self._names), 80)

    @staticmethod
    def _is_member(cue: Cue, local: Local) -> bool:
        form = cue.form
        return (
            isinstance(form, Member) and Local(form.loop.owner, form.name, form.aspect, local.modes) == local
        )


def _first_place(events: Sequence[Cue]) -> Cue:
    places = [arithmetic.number(float(place)) for place in range(len(events) + 1)]
    return arithmetic.first_of([*events, logic.ALWAYS], places)


def _loop_context(loop: Loop, equation: Equation, outer: Context) -> Context:
    """The context of an equation's parts. A part is computed as if it were one more equation of the loop."""

    def within(part: Cue) -> Cue:
        if isinstance(part.form, Local) and part.form.name == equation.name:
            return outer(FORM(Member(loop, part.form.name, part.form.aspect)))
        if not any(isinstance(each.form, Local) for each in _written(part)):
            return outer(FORM(ForEach(equation.key, part)) if equation.key and part.remembers else part)
        added = Equation("", equation.key, part)
        return outer(FORM(Member(replace(loop, equations=(*loop.equations, added)), added.name)))

    return within


def _written(cue: Cue) -> Iterator[Cue]:
    """A cue and its parts, without those of the loops that it names."""
    yield cue
    if not isinstance(cue.form, Member):
        for each in written_operands(cue):
            yield from _written(each)


def _constant(cue: Cue) -> float | None:
    if isinstance(cue.form, Setting):
        return cue.form.value
    return cue.constants[0] if cue.operator is arithmetic.number else None


def _edge_text(symbols: Sequence[Any], output: Any) -> str:
    texts = ("any other" if each is ... else _bare(each) for each in symbols)
    return f"{clipped(' | '.join(texts), 200)} / {clipped(_bare(output), 100)}"


def _bare(value: Any) -> str:
    return value if isinstance(value, str) else literal_text(value)
