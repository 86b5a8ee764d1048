"""Programs from their text. Nothing in it is run."""

import ast
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from unicodedata import normalize

from watchlearn._base.messages import InputError
from watchlearn.programs.cue import Cue
from watchlearn.programs.literals import is_literal, literal
from watchlearn.programs.operators.logic import ALWAYS
from watchlearn.programs.parser import Expression
from watchlearn.programs.printer import is_plain_name
from watchlearn.programs.program import CUES_HEADING, UNLESS_MISSING, WITH_ODDS, Program, Rule, RuleList
from watchlearn.programs.scope import MAX_LENGTH, Scope
from watchlearn.programs.statements import Statement, statements

MAX_RULES = 200  # of one output
MAX_CUES = 1_000
LEARN = "learn"  # begins a line that leaves an output to a model of the runs


class ModelCall(NamedTuple):
    """A line such as `learn forest(speed, since(stop), min_leaf=3)`."""

    kind: str
    columns: tuple[Cue, ...]
    options: dict[str, Any]
    statement: Statement


@dataclass
class Draft:
    """What a text says, which may leave some or all of the rules to be learned."""

    cues: dict[str, Cue]
    rules: dict[str, list[Rule]] = field(default_factory=dict)  # by output
    models: dict[str, ModelCall] = field(default_factory=dict)  # by output


def parse_program(text: str) -> Program:
    """The program that a text stands for. Raises InputError if it is faulty, or leaves anything open."""
    draft = parse_draft(text, Scope())
    if not draft.rules:
        raise InputError("The program has no rules. Write the output's name, and its rules below that.")
    for output, rules in draft.rules.items():
        if not rules or not (rules[-1].log_odds or is_final(rules[-1])):
            raise InputError(
                f"The rules for {output!r} may give no answer. End them with a value and 'otherwise'."
            )
    outputs = (RuleList(output, tuple(rules)) for output, rules in draft.rules.items())
    return Program(tuple(draft.cues.items()), tuple(outputs))


def parse_draft(text: str, scope: Scope) -> Draft:
    """The cues and rules in a text. Raises InputError, with the line and column, if it is faulty."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"The program has {len(text):,} characters; the limit is {MAX_LENGTH:,}.")
    draft = Draft(scope.names)
    output: str | None = None
    for statement in statements(text):
        with statement.locating():
            if not statement.is_indented:
                output = _heading(statement, scope)
                if output is not None:
                    draft.rules.setdefault(output, [])
            elif output is None:
                _define(statement, scope)
            else:
                _add(statement, output, draft, scope)
    return draft


def is_final(rule: Rule) -> bool:
    """Whether a rule always gives an answer."""
    return rule.condition == ALWAYS and not isinstance(rule.result, Cue) and not rule.log_odds


def _heading(statement: Statement, scope: Scope) -> str | None:
    """The output that a heading names; None for the heading of the cues."""
    words = statement.words
    name = "".join(words).removesuffix(":")
    if name == CUES_HEADING:
        return None
    if words[0][0] in "'\"" and name == words[0]:
        return scope.output(literal(Expression(name, scope).tree))
    if name != statement.text.removesuffix(":") or not all(map(str.isidentifier, name.split("."))):
        raise InputError(
            f"Only {CUES_HEADING!r} or an output's name can begin a line. Indent each cue and rule below one."
        )
    return scope.output(name)


def _define(statement: Statement, scope: Scope) -> None:
    name, *rest = statement.words
    name = normalize("NFKC", name)
    if rest[:1] != ["="]:
        raise InputError("Write a cue as name = expression, or put the output's name above its rules.")
    if not is_plain_name(name):
        raise InputError(f"{name!r} cannot name a cue. Choose another word.")
    if name in scope.names:
        raise InputError(f"{name!r} is defined twice. Rename one.")
    if len(scope.names) == MAX_CUES:
        raise InputError(f"There are more than {MAX_CUES:,} named cues. Make the program shorter.")
    scope.names[name] = _cue(statement[2:], scope)


def _add(statement: Statement, output: str, draft: Draft, scope: Scope) -> None:
    rules = draft.rules[output]
    if output in draft.models or (rules and is_final(rules[-1])):
        raise InputError("This is never reached, as the line before it always answers. Move it up.")
    if len(rules) == MAX_RULES:
        raise InputError(f"{output!r} has more than {MAX_RULES} rules. Join some with 'or'.")
    words = statement.words
    if words[0] == LEARN and words[2:3] == ["("] and words[1] != "if":
        if rules:
            raise InputError(
                f"{LEARN!r} cannot follow rules. Leave it out, and the rest is learned as rules."
            )
        draft.models[output] = _model_call(statement[1:], scope)
    else:
        rules.append(scope.rule(output, _rule(statement, scope)))
        if bool(rules[0].log_odds) != bool(rules[-1].log_odds):
            raise InputError(f"Either every rule of {output!r} is {WITH_ODDS}, or none is. Write them alike.")


def _rule(statement: Statement, scope: Scope) -> Rule:
    if statement.words[-1] == "otherwise":
        return Rule(_result(statement[:-1], scope))
    if statement.words[-2:] == UNLESS_MISSING.split():
        return Rule(_result(statement[:-2], scope))
    place = statement.find("with")
    if place and statement.words[place : place + 3] == WITH_ODDS.split():
        result = _result(statement[:place], scope)
        if isinstance(result, Cue):
            raise InputError("Log odds are those of one action. Give its name in quotes.")
        with statement[place + 3 :].locating():
            return Rule(result, log_odds=scope.event(_cue(statement[place + 3 :], scope)))
    place = statement.find("if")
    if not place:
        raise InputError(
            f"Write a rule as result if condition, or as result otherwise. Cues go below {CUES_HEADING!r}."
        )
    result = _result(statement[:place], scope)
    condition = statement[place + 1 :]
    with condition.locating():
        return Rule(result, scope.event(_cue(condition, scope)))


def _result(statement: Statement, scope: Scope) -> Any:
    expression = Expression(statement.text, scope)
    if not is_literal(expression.tree):
        return expression.cue()
    value = literal(expression.tree)
    if isinstance(value, dict) or value is ...:
        raise InputError("A rule's result is a name in quotes, a number or a cue. Write one of those.")
    return value


def _cue(statement: Statement, scope: Scope) -> Cue:
    with statement.locating():
        return Expression(statement.text, scope).cue()


def _model_call(statement: Statement, scope: Scope) -> ModelCall:
    with statement.locating():
        expression = Expression(statement.text, scope)
        match expression.tree:
            case ast.Call(ast.Name(kind), arguments, keywords):
                options = {str(each.arg): literal(each.value) for each in keywords}
                return ModelCall(kind, tuple(map(expression.cue, arguments)), options, statement)
        raise InputError(f"Write it as in {LEARN} forest(speed, since(stop), min_leaf=3).")
