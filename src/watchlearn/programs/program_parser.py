"""Programs from their text. Nothing in it is run."""

import ast
from typing import Any
from unicodedata import normalize

from watchlearn._base.messages import InputError
from watchlearn.programs.cue import Cue
from watchlearn.programs.literals import is_literal, literal
from watchlearn.programs.parser import Expression
from watchlearn.programs.printer import is_plain_name
from watchlearn.programs.program import (
    ALL_NUMBERS,
    CUES_HEADING,
    LEARN,
    NUMBERS_HEADING,
    UNLESS_MISSING,
    WITH_ODDS,
    Learn,
    Program,
    Rule,
    RuleList,
)
from watchlearn.programs.scope import MAX_LENGTH, Scope
from watchlearn.programs.statements import Statement, statements

MAX_RULES = 200  # of one output
MAX_CUES = 1_000

Heading = tuple[str, Any]  # a `RuleList`'s output, and the name that it is of


def parse_program(text: str) -> Program:
    """The program that a text stands for. Raises InputError if it is faulty, or leaves anything open."""
    program = parse_draft(text, Scope())
    if not program.outputs:
        raise InputError("The program has no rules. Write the output's name, and its rules below that.")
    for each in program.outputs:
        if not each.is_complete:
            raise InputError(
                f"The rules for {each.output!r} may give no answer. End them with a value and 'otherwise'."
            )
    return program


def parse_draft(text: str, scope: Scope) -> Program:
    """The cues and rules in a text, which may leave steps or outputs open.

    Raises:
        InputError: with the line and column of a mistake.
    """
    if len(text) > MAX_LENGTH:
        raise InputError(f"The program has {len(text):,} characters; the limit is {MAX_LENGTH:,}.")
    rules: dict[Heading, list[Rule]] = {}
    heading: Heading | None = None
    for statement in statements(text):
        with statement.locating():
            if not statement.is_indented:
                heading = _heading(statement, scope)
            elif heading is None:
                _define(statement, scope)
            else:
                _add(statement, heading[0], rules.setdefault(heading, []), scope)
    outputs = (RuleList(output, tuple(own), of) for (output, of), own in rules.items())
    return Program(tuple(scope.names.items()), tuple(outputs))


def _heading(statement: Statement, scope: Scope) -> Heading | None:
    """What a heading names; None for the heading of the cues."""
    if statement.words[-1] == ":":
        statement = statement[:-1]
    if statement.words == [CUES_HEADING]:
        return None
    place = statement.find("of")
    if not place:
        return scope.heading(_output(statement, scope), None)
    of = literal(Expression(statement[place + 1 :].text, scope).tree)
    if isinstance(of, dict):
        raise InputError("Only an action's name can follow 'of'. Write it as in power of 'kick'.")
    return scope.heading(_output(statement[:place], scope), of)


def _output(statement: Statement, scope: Scope) -> str:
    words = statement.words
    name = "".join(words)
    if words == NUMBERS_HEADING.split():
        return ALL_NUMBERS
    if words[0][0] in "'\"" and len(words) == 1:
        return literal(Expression(name, scope).tree)
    if name != statement.text or not all(map(str.isidentifier, name.split("."))):
        raise InputError(
            f"Only {CUES_HEADING!r} or an output's name can begin a line. Indent each cue and rule below one."
        )
    return name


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


def _add(statement: Statement, output: str, rules: list[Rule], scope: Scope) -> None:
    if rules and rules[-1].is_final:
        raise InputError("This is never reached, as the line before it always answers. Move it up.")
    if len(rules) == MAX_RULES:
        raise InputError(f"{output!r} has more than {MAX_RULES} rules. Join some with 'or'.")
    words = statement.words
    is_model = words[0] == LEARN and words[2:3] == ["("] and words[1] not in ("if", "in")
    rule = Rule(_learn(statement[1:], scope)) if is_model else _rule(statement, scope)
    if rules and rules[-1].log_odds and not rule.log_odds:
        raise InputError(f"The lines {WITH_ODDS} always answer, so this is never reached. Move it up.")
    rules.append(scope.rule(output, rule))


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


def _learn(statement: Statement, scope: Scope) -> Learn:
    with statement.locating():
        expression = Expression(statement.text, scope)
        match expression.tree:
            case ast.Call(ast.Name(kind), arguments, keywords):
                options = tuple((str(each.arg), literal(each.value)) for each in keywords)
                return Learn(kind, tuple(map(expression.cue, arguments)), options)
        raise InputError(f"Write it as in {LEARN} trees(speed, since(stop), min_leaf=3).")
