"""Programs from their text. Nothing in it is run."""

import ast
import io
import tokenize
from collections.abc import Iterator
from typing import Any, NamedTuple

from watchlearn._base.messages import InputError
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators.logic import ALWAYS
from watchlearn.programs.parser import MAX_LENGTH, parse
from watchlearn.programs.printer import is_plain_name
from watchlearn.programs.program import CUES_HEADING, Program, Rule, RuleList

MAX_RULES = 200  # of one output
_SKIPPED = (tokenize.COMMENT, tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER)


class _Statement(NamedTuple):
    """One line of a program, or several within brackets, without its comments."""

    line: int
    is_heading: bool
    tokens: list[str]


def parse_program(text: str) -> Program:
    """The program that a text stands for. Raises InputError, with the line, if it is faulty."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"The program has {len(text):,} characters; the limit is {MAX_LENGTH:,}.")
    names: dict[str, Cue] = {}
    outputs: dict[str, list[Rule]] = {}
    rules: list[Rule] | None = None
    for statement in _statements(text):
        try:
            if statement.is_heading and statement.tokens == [CUES_HEADING]:
                rules = None
            elif statement.is_heading:
                rules = outputs.setdefault(_output_name(statement.tokens), [])
            elif rules is None:
                names |= _definition(statement.tokens, names)
            else:
                rules.append(_rule(statement.tokens, names))
        except InputError as error:
            raise InputError(f"Line {statement.line} of the program: {error}") from None
    if not outputs:
        raise InputError("The program has no rules. Write the output's name, and its rules below that.")
    return Program(tuple(names.items()), tuple(_rule_list(*each) for each in outputs.items()))


def _statements(text: str) -> Iterator[_Statement]:
    tokens: list[tokenize.TokenInfo] = []
    try:
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            if token.type == tokenize.NEWLINE and tokens:
                line, column = tokens[0].start
                yield _Statement(line, column == 0, [each.string for each in tokens])
                tokens = []
            elif token.type not in _SKIPPED and token.string.strip():
                tokens.append(token)
    except (tokenize.TokenError, SyntaxError):
        line = tokens[0].start[0] if tokens else text.count("\n") + 1
        raise InputError(f"Line {line} of the program: check its brackets, quotes and indentation.") from None


def _output_name(tokens: list[str]) -> str:
    name = _constant(tokens)
    return "".join(tokens) if name is ... else str(name)


def _definition(tokens: list[str], names: dict[str, Cue]) -> dict[str, Cue]:
    name, *rest = tokens
    if rest[:1] != ["="] or not is_plain_name(name):
        raise InputError("Write a cue as name = expression, or put the output's name above its rules.")
    if name in names:
        raise InputError(f"{name!r} is defined twice. Rename one.")
    return {name: parse(" ".join(rest[1:]), names)}


def _rule(tokens: list[str], names: dict[str, Cue]) -> Rule:
    if tokens[-1] == "otherwise":
        result, condition = tokens[:-1], ALWAYS
    elif (place := _outer_if(tokens)) is not None:
        result, condition = tokens[:place], parse(" ".join(tokens[place + 1 :]), names)
    else:
        raise InputError("Write a rule as result if condition, or as result otherwise.")
    value = _constant(result)
    return Rule(parse(" ".join(result), names) if value is ... else value, condition)


def _outer_if(tokens: list[str]) -> int | None:
    """The place of the first `if` outside brackets."""
    depth = 0
    for place, token in enumerate(tokens):
        depth += (token in "([{") - (token in ")]}")
        if token == "if" and not depth:
            return place
    return None


def _constant(tokens: list[str]) -> Any:
    """The literal that some tokens spell, or `...` if they spell none."""
    try:
        return ast.literal_eval(" ".join(tokens))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return ...


def _rule_list(output: str, rules: list[Rule]) -> RuleList:
    if len(rules) > MAX_RULES:
        raise InputError(f"{output!r} has {len(rules):,} rules; the limit is {MAX_RULES}.")
    if not rules or rules[-1].condition != ALWAYS or isinstance(rules[-1].result, Cue):
        raise InputError(
            f"The rules for {output!r} may give no answer. End them with a value and 'otherwise'."
        )
    return RuleList(output, tuple(rules))
