"""Programs as values: named cues, and ordered rules for each output."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from watchlearn.programs.constants import literal_text
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import State
from watchlearn.programs.meanings import Meanings
from watchlearn.programs.operators import arithmetic, logic
from watchlearn.programs.operators.logic import ALWAYS
from watchlearn.programs.printer import Names, definition_of, is_plain_name, text_of
from watchlearn.runs.schema import Feature

CUES_HEADING = "remember"
WITH_ODDS = "with log odds"
UNLESS_MISSING = "unless missing"
INDENT = "  "
_BY_CHANCE = 0.1  # the share of a rule's cases against it, from which on its odds are shown
_ALIGNED = 90  # characters of a rule, up to which the comments stand in one column


@dataclass(frozen=True)
class Rule:
    """What an output is where a condition holds, unless an earlier rule applies.

    Attributes:
        result: a value of the output, or a cue that gives one. Where the cue gives none, the rule is skipped.
        log_odds: in place of a condition. The results' chances are in proportion to e to these.
        cases, against: at how many recorded steps it applies, and at how many of those the expert differed.
    """

    result: Any
    condition: Cue = ALWAYS
    cases: int | None = field(default=None, compare=False)
    against: int = field(default=0, compare=False)
    log_odds: Cue | None = None

    @property
    def cues(self) -> list[Cue]:
        """Its condition or its log odds, and its result if that is a cue."""
        return [self.log_odds or self.condition, *([self.result] if isinstance(self.result, Cue) else [])]

    def result_text(self, names: Names) -> str:
        return text_of(self.result, names) if isinstance(self.result, Cue) else literal_text(self.result)

    def condition_text(self, names: Names) -> str:
        if self.log_odds:
            return f"{WITH_ODDS} {text_of(self.log_odds, names)}"
        if self.condition != ALWAYS:
            return f"if {text_of(self.condition, names)}"
        return UNLESS_MISSING if isinstance(self.result, Cue) else "otherwise"


@dataclass(frozen=True)
class RuleList:
    """The rules of one output. The first that applies decides, and the last always applies."""

    output: str
    rules: tuple[Rule, ...]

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
        place = arithmetic.number(len(self.rules) - 1.0)
        value = _as_cue(self.rules[-1].result)
        for number, rule in reversed(list(enumerate(self.rules[:-1]))):
            applies = logic.and_(rule.condition, logic.not_(logic.missing(_as_cue(rule.result))))
            place = arithmetic.choice(applies, arithmetic.number(float(number)), place)
            value = arithmetic.choice(applies, _as_cue(rule.result), value)
        return place, value

    def as_cues(self, output: Feature, meanings: Meanings) -> tuple[Cue, Cue]:
        """Two cues that run the rules: the place of the rule that applies, and the code of its result."""
        place = arithmetic.number(len(self.rules) - 1.0)
        code = arithmetic.number(output.encode(self.rules[-1].result))
        for number, rule in reversed(list(enumerate(self.rules[:-1]))):
            if isinstance(rule.result, Cue):
                result = meanings.recoded(rule.result, output)
                applies = logic.and_(rule.condition, logic.at_least(result, 0.0))
            else:
                result = arithmetic.number(output.encode(rule.result))
                applies = rule.condition
            place = arithmetic.choice(applies, arithmetic.number(float(number)), place)
            code = arithmetic.choice(applies, result, code)
        return place, code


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

    def __str__(self) -> str:
        names = self.names
        sections = [[CUES_HEADING, *self._cue_lines(names)]] if self.cues else []
        sections += [[_heading(each.output), *_rule_lines(each, names)] for each in self.outputs]
        if self.notes:
            sections.append([f"# {note}" for note in self.notes])
        return "\n\n".join("\n".join(lines) for lines in sections) + "\n"

    def _cue_lines(self, names: Names) -> Iterator[str]:
        for name, cue in self.cues:
            yield from (INDENT + line for line in f"{name} = {definition_of(cue, names)}".split("\n"))


def tested_in(condition: Cue) -> list[Cue]:
    """The values that a condition compares, below its logic and its comparisons."""
    if condition in (ALWAYS, logic.NEVER):
        return []
    if condition.is_event and condition.operator.state is State.NONE:
        return [value for operand in condition.operands for value in tested_in(operand)]
    return [condition]


def _variables(cue: Cue) -> list[Cue]:
    """The values that a formula reads, below its arithmetic."""
    if cue.operator.state is State.NONE and (cue.operands or cue.operator is arithmetic.number):
        return [value for operand in cue.operands for value in _variables(operand)]
    return [cue]


def _as_cue(result: Any) -> Cue:
    return (
        result
        if isinstance(result, Cue)
        else arithmetic.number(math.nan if result is None else float(result))
    )


def _heading(output: str) -> str:
    is_plain = output == "action" or (is_plain_name(output) and output != CUES_HEADING)
    return output if is_plain else literal_text(output)


def _rule_lines(rule_list: RuleList, names: Names) -> Iterator[str]:
    """The rules in columns: the result, the condition, and the number of cases."""
    rules = rule_list.rules
    results = [rule.result_text(names) for rule in rules]
    width = max((len(each) for each in results if len(each) <= _ALIGNED // 2), default=0)
    lines = [
        f"{result:{width}} {rule.condition_text(names)}" for result, rule in zip(results, rules, strict=True)
    ]
    column = max((len(line) for line in lines if len(line) <= _ALIGNED), default=0)
    digits = max(len(f"{rule.cases or 0:,}") for rule in rules)
    for line, rule in zip(lines, rules, strict=True):
        if rule.cases is None:
            yield INDENT + line
            continue
        cases = f"{rule.cases:{digits},} {'case' if rule.cases == 1 else 'cases'}"
        against = f", {rule.against:,} against" if rule.against else ""
        if rule.against > _BY_CHANCE * rule.cases and not rule.log_odds:
            against += f": a chance of {1 - rule.against / rule.cases:.0%}"
        yield f"{INDENT}{line:{column}}  # {cases}{against}"
