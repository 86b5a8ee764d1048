"""Programs from their text. Nothing in it is run."""

import ast
from typing import Any

from watchlearn._base.messages import InputError
from watchlearn.programs.blocks import Blocks
from watchlearn.programs.cue import Cue
from watchlearn.programs.definitions import Definitions, check_expansions, event_of, expression_of
from watchlearn.programs.expressions import Expression
from watchlearn.programs.holes import HOLE, Hole
from watchlearn.programs.literals import holes_in, is_literal, literal
from watchlearn.programs.program import (
    ALL_NUMBERS,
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
from watchlearn.programs.sections import BLOCK_HEADING, CUES_HEADING, FOR_EACH, MODES_HEADING
from watchlearn.programs.statements import Statement, sections

MAX_RULES = 200  # of one output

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
    scope.blocks = blocks = Blocks()
    definitions = Definitions(scope)
    for heading, lines in sections(text):
        words = heading.words if heading else [CUES_HEADING]
        if heading and words[0] == BLOCK_HEADING and words[2:3] == ["("]:
            scope.blocks = blocks = blocks.with_block(heading, lines)
        elif words == [CUES_HEADING] or words[:3] == [CUES_HEADING, *FOR_EACH.split()]:
            key = heading[3:] if heading and words[1:] else None
            for line in lines:
                with line.locating():
                    definitions.add_cue(line, key)
        elif heading and words[0] == MODES_HEADING and words[1:] and words[2:4] in ([], FOR_EACH.split()):
            with heading.locating():
                modes = definitions.add_modes(heading[1:2], heading[4:] if words[2:] else None)
            for line in lines:
                with line.locating():
                    modes.add_line(line, scope)
        elif heading:
            definitions.resolve()
            with heading.locating():
                output = _heading(heading, scope)
            for line in lines:
                with line.locating():
                    _add(line, output[0], rules.setdefault(output, []), scope)
            if output[1] is None:
                scope.outputs[output[0]] = rules.get(output, [])
    definitions.resolve()
    outputs = (RuleList(output, tuple(own), of) for (output, of), own in rules.items())
    return Program(tuple(scope.names.items()), tuple(outputs))


def _heading(statement: Statement, scope: Scope) -> Heading:
    """The output that a heading names."""
    place = statement.find("of")
    if not place:
        return scope.heading(_output(statement, scope), None)
    of = literal(Expression(statement[place + 1 :].text, scope).tree)
    if isinstance(of, dict) or holes_in(of):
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
            f"Only {CUES_HEADING!r} or an output's name can begin a line, or else {MODES_HEADING!r} or "
            f"{BLOCK_HEADING!r} with a name. Indent each cue and rule below one."
        )
    return name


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
    check_expansions(rule.cues)
    rules.append(scope.rule(output, rule))


def _rule(statement: Statement, scope: Scope) -> Rule:
    if statement.words[-1] == "otherwise":
        return Rule(_result(statement[:-1], scope))
    if statement.words[-2:] == UNLESS_MISSING.split():
        return Rule(_result(statement[:-2], scope))
    place = statement.find("with")
    if place and statement.words[place : place + 3] == WITH_ODDS.split():
        result = _result(statement[:place], scope)
        if isinstance(result, Cue | Hole):
            raise InputError("Log odds are those of one action. Give its name in quotes.")
        return Rule(result, log_odds=event_of(statement[place + 3 :], scope))
    place = statement.find("if")
    if not place:
        raise InputError(
            f"Write a rule as result if condition, or as result otherwise. Cues go below {CUES_HEADING!r}."
        )
    return Rule(_result(statement[:place], scope), event_of(statement[place + 1 :], scope))


def _result(statement: Statement, scope: Scope) -> Any:
    expression = expression_of(statement, scope)
    if not is_literal(expression.tree):
        return expression.cue()
    value = literal(expression.tree)
    if isinstance(value, dict) or value is ... or (isinstance(value, tuple) and holes_in(value)):
        raise InputError("A rule's result is a name in quotes, a number or a cue. Write one of those.")
    return value


def _learn(statement: Statement, scope: Scope) -> Learn:
    with statement.locating():
        if HOLE in statement.words:
            raise InputError("A model's holes are not fitted. Give each number.")
        expression = expression_of(statement, scope)
        match expression.tree:
            case ast.Call(ast.Name(kind), arguments, keywords):
                options = tuple((str(each.arg), literal(each.value)) for each in keywords)
                return Learn(kind, tuple(map(expression.cue, arguments)), options)
        raise InputError(f"Write it as in {LEARN} trees(speed, since(stop), min_leaf=3).")
