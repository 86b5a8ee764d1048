"""Programs as values: named cues, and ordered rules for each output."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from watchlearn.programs.constants import literal_text
from watchlearn.programs.cue import FORM, Cue
from watchlearn.programs.forms import Output, Setting, modes_of
from watchlearn.programs.holes import Hole
from watchlearn.programs.kinds import State
from watchlearn.programs.meanings import Meanings
from watchlearn.programs.operators import arithmetic, logic
from watchlearn.programs.operators.logic import ALWAYS
from watchlearn.programs.printer import Names, is_plain_name, text_of
from watchlearn.programs.sections import CUES_HEADING, INDENT, block_sections, cue_sections
from watchlearn.runs.schema import Feature

WITH_ODDS = "with log odds"
UNLESS_MISSING = "unless missing"
LEARN = "learn"
NUMBERS_HEADING = "all numbers"
ALL_NUMBERS = ""  # the output that this heading stands for
_BY_CHANCE = 0.1  # the share of a rule's cases against it, from which on its odds are shown
_ALIGNED = 90  # characters of a rule, up to which the comments stand in one column


@dataclass(frozen=True)
class Learn:
    """A model of the runs as a last rule's result, such as `learn trees(speed, since(stop), min_leaf=3)`."""

    kind: str
    columns: tuple[Cue, ...]
    options: tuple[tuple[str, Any], ...] = ()

    def text(self, names: Names) -> str:
        arguments = [text_of(cue, names) for cue in self.columns]
        arguments += [f"{name}={literal_text(value)}" for name, value in self.options]
        return f"{LEARN} {self.kind}({', '.join(arguments)})"


@dataclass(frozen=True)
class Rule:
    """What an output is where a condition holds, unless an earlier rule applies.

    Attributes:
        result: a value of the output, a cue that gives one, or a `Learn`. Where the cue gives no value, the
            rule is skipped.
        log_odds: in place of a condition. The results' chances are in proportion to e to these.
        cases, against: at how many recorded steps it applies, and at how many of those the expert differed.
        off: for a number, its median error at those steps.
        runs: in how many runs it applies, where those are few.
    """

    result: Any
    condition: Cue = ALWAYS
    cases: int | None = field(default=None, compare=False)
    against: int = field(default=0, compare=False)
    log_odds: Cue | None = None
    off: float | None = field(default=None, compare=False)
    runs: int | None = field(default=None, compare=False)

    @property
    def cues(self) -> list[Cue]:
        """Its condition or its log odds, and the cues of its result."""
        if isinstance(self.result, Learn):
            return list(self.result.columns)
        return [self.log_odds or self.condition, *([self.result] if isinstance(self.result, Cue) else [])]

    @property
    def is_final(self) -> bool:
        """Whether it always gives an answer."""
        return self.condition == ALWAYS and not self.may_be_missing and not self.log_odds

    @property
    def may_be_missing(self) -> bool:
        return isinstance(self.result, Cue) and not modes_of(self.result)

    def text(self, names: Names) -> str:
        return f"{self.result_text(names)} {self.condition_text(names)}".rstrip()

    def result_text(self, names: Names) -> str:
        if isinstance(self.result, Learn):
            return self.result.text(names)
        return text_of(self.result, names) if isinstance(self.result, Cue) else literal_text(self.result)

    def condition_text(self, names: Names) -> str:
        if isinstance(self.result, Learn):
            return ""
        if self.log_odds:
            return f"{WITH_ODDS} {text_of(self.log_odds, names)}"
        if self.condition != ALWAYS:
            return f"if {text_of(self.condition, names)}"
        return UNLESS_MISSING if self.may_be_missing else "otherwise"


@dataclass(frozen=True)
class RuleList:
    """The rules of one output. The first that applies decides.

    Attributes:
        of: for a number, the name of the actions that the rules are for; None for all.
    """

    output: str
    rules: tuple[Rule, ...]
    of: Any = None

    @property
    def title(self) -> str:
        """What it decides, in words."""
        output = self.output or NUMBERS_HEADING
        return output if self.of is None else f"{output} of {literal_text(self.of)}"

    @property
    def is_complete(self) -> bool:
        """Whether some rule applies at every step."""
        return bool(self.rules) and (self.rules[-1].is_final or self.rules[-1].log_odds is not None)

    def ending(self, *rules: Rule) -> RuleList:
        """These rules, and then some others for the steps that they leave open."""
        return self if self.is_complete else replace(self, rules=(*self.rules, *rules))

    def rewritten(self, rewrite: Callable[[Cue], Cue]) -> RuleList:
        """The rules with a function applied to all their conditions, log odds and cues for results."""

        def of_rule(rule: Rule) -> Rule:
            result = rewrite(rule.result) if isinstance(rule.result, Cue) else rule.result
            return Rule(result, rewrite(rule.condition), log_odds=rule.log_odds and rewrite(rule.log_odds))

        return replace(self, rules=tuple(map(of_rule, self.rules)))

    def with_rule(self, place: int, *rules: Rule) -> RuleList:
        """The rules with any number of others in the place of one."""
        return replace(self, rules=(*self.rules[:place], *rules, *self.rules[place + 1 :]))

    def without_models(self) -> RuleList:
        """The rules that stand above any log odds or learned model."""
        rules = (each for each in self.rules if not (each.log_odds or isinstance(each.result, Learn)))
        return replace(self, rules=tuple(rules))

    @property
    def gives_odds(self) -> bool:
        return self.rules[0].log_odds is not None

    def tested(self) -> list[Cue]:
        """The features and cues that the rules compare with constants, or make their results and odds of."""
        compared = [value for rule in self.rules for value in tested_in(rule.condition)]
        given = [
            each for rule in self.rules for each in (rule.result, rule.log_odds) if isinstance(each, Cue)
        ]
        return list(dict.fromkeys(compared + [value for cue in given for value in _variables(cue)]))

    def as_numbers(self) -> tuple[Cue, Cue]:
        """Two cues that run the rules for a number: the place of the rule that applies, and its result."""
        results = [_as_cue(rule.result) for rule in self.rules]
        applying = [
            logic.and_(rule.condition, logic.not_(logic.missing(result)))
            for rule, result in zip(self.rules, results, strict=True)
        ]
        return _place_and_result(applying, results)

    def as_output(self) -> Cue:
        """The cue by which the rules of other numbers read this one."""
        return FORM(Output(self.output, self.as_numbers()[1]))

    def as_cues(self, output: Feature, meanings: Meanings) -> tuple[Cue, Cue]:
        """Two cues that run the rules: the place of the rule that applies, and the code of its result."""
        return _place_and_result(*self.events_and_codes(output, meanings))

    def events_and_codes(self, output: Feature, meanings: Meanings) -> tuple[list[Cue], list[Cue]]:
        """For each rule of a name, the event that it would apply, and the code of its result."""
        applying = []
        results = []
        for rule in self.rules:
            if isinstance(rule.result, Cue):
                results.append(meanings.recoded(rule.result, output))
                applying.append(logic.and_(rule.condition, logic.at_least(results[-1], 0.0)))
            else:
                code = rule.result if isinstance(rule.result, Hole) else output.encode(rule.result)
                results.append(arithmetic.number(code))
                applying.append(rule.condition)
        return applying, results


@dataclass(frozen=True)
class Program:
    """An expert as named cues and ordered rules. `str` gives its text.

    Attributes:
        cues: names and their cues, each after those that it is made of.
        notes: comments that follow the rules.
    """

    cues: tuple[tuple[str, Cue], ...]
    outputs: tuple[RuleList, ...]
    notes: tuple[str, ...] = field(default=(), compare=False)

    @property
    def names(self) -> Names:
        return {cue: name for name, cue in self.cues}

    @property
    def blocks(self) -> list[list[str]]:
        """The lines of each of a person's own blocks that it calls."""
        used = (cue for each in self.outputs for rule in each.rules for cue in rule.cues)
        return block_sections([*self.names, *used])

    def __str__(self) -> str:
        names = self.names
        sections = [*self.blocks, *cue_sections(self.cues, names)]
        sections += [[_heading(each), *_rule_lines(each, names)] for each in self.outputs]
        if self.notes:
            sections.append([f"# {note}" for note in self.notes])
        return "\n\n".join("\n".join(lines) for lines in sections) + "\n"


def size_of(text: str) -> int:
    """The characters of a program's text, without comments and spaces."""
    return len(re.sub(r"(^|  )# .*|\s", "", text, flags=re.MULTILINE))


def tested_in(condition: Cue) -> list[Cue]:
    """The values that a condition compares, below its logic and its comparisons."""
    if condition in (ALWAYS, logic.NEVER):
        return []
    if condition.is_event and condition.operator.state is State.NONE:
        return [value for operand in condition.operands for value in tested_in(operand)]
    return [condition]


def _variables(cue: Cue) -> list[Cue]:
    """The values that a formula reads, below its arithmetic."""
    if isinstance(cue.form, Setting):
        return []
    if isinstance(cue.form, Output):
        return _variables(cue.form.cue)
    if cue.operator.state is State.NONE and (cue.operands or cue.operator is arithmetic.number):
        return [value for operand in cue.operands for value in _variables(operand)]
    return [cue]


def _place_and_result(applying: list[Cue], results: list[Cue]) -> tuple[Cue, Cue]:
    places = [arithmetic.number(float(place)) for place in range(len(results))]
    return arithmetic.first_of(applying, places), arithmetic.first_of(applying, results)


def _as_cue(result: Any) -> Cue:
    if isinstance(result, Cue):
        return result
    return arithmetic.number(
        result if isinstance(result, Hole) else math.nan if result is None else float(result)
    )


def _heading(rule_list: RuleList) -> str:
    output = rule_list.output
    if output == ALL_NUMBERS:
        output = NUMBERS_HEADING
    elif output != "action" and (not is_plain_name(output) or output == CUES_HEADING):
        output = literal_text(output)
    return output if rule_list.of is None else f"{output} of {literal_text(rule_list.of)}"


def _rule_lines(rule_list: RuleList, names: Names) -> Iterator[str]:
    """The rules in columns: the result, the condition, and the number of cases."""
    rules = rule_list.rules
    results = [rule.result_text(names) for rule in rules]
    width = max((len(each) for each in results if len(each) <= _ALIGNED // 2), default=0)
    lines = [
        f"{result:{width}} {rule.condition_text(names)}".rstrip()
        for result, rule in zip(results, rules, strict=True)
    ]
    column = max((len(line) for line in lines if len(line) <= _ALIGNED), default=0)
    digits = max(len(f"{rule.cases or 0:,}") for rule in rules) if rules else 0
    for line, rule in zip(lines, rules, strict=True):
        if rule.cases is None:
            yield INDENT + line
            continue
        cases = f"{rule.cases:{digits},} {'case' if rule.cases == 1 else 'cases'}"
        cases += f" in only {rule.runs} {'run' if rule.runs == 1 else 'runs'}" if rule.runs else ""
        against = f", {rule.against:,} against" if rule.against else ""
        if rule.against > _BY_CHANCE * rule.cases and rule.off is not None:
            against += f": typically off by {rule.off:.2g}"
        elif rule.against > _BY_CHANCE * rule.cases and not rule.log_odds:
            against += f": a chance of {1 - rule.against / rule.cases:.0%}"
        is_fallback = rule is rules[-1] and any(
            each.condition is ALWAYS and each.may_be_missing for each in rules
        )
        never = "" if rule.cases else ": only for a missing value" if is_fallback else ": never applies"
        yield f"{INDENT}{line:{column}}  # {cases}{against}{never}"
