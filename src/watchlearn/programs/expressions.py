"""One expression, such as `since(seen == 'dirt')`, as a cue. Python's parser reads it, and nothing is run."""

import ast
import math
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from typing import Any
from unicodedata import normalize

from watchlearn._base.messages import InputError, unknown
from watchlearn.programs.constants import Constant, Real, Whole
from watchlearn.programs.cue import FORM, OPERATORS, Cue, Operator
from watchlearn.programs.forms import Aspect, ForEach, Local, Member, Overall, Setting
from watchlearn.programs.holes import HOLE, Hole, Site
from watchlearn.programs.kinds import Input
from watchlearn.programs.literals import holes_in, is_literal, literal
from watchlearn.programs.operators import arithmetic, history, logic, machines
from watchlearn.programs.printer import FOR_EACH, OUTPUT, OVERALL, SECONDS_IN, STEPS_IN, WORDS
from watchlearn.programs.scope import MAX_DEPTH, Callee, Fault, Scope, too_deep
from watchlearn.programs.statements import ProgramError

_SHOWN = 80  # characters of a faulty cue
# Python's parser gets this letter in the place of a hole, so that every column stays where it is.
_HOLE_LETTER = "\N{LATIN LETTER GLOTTAL STOP}"
_TEXT_OR_HOLE = re.compile(r"""(\"{3}|'{3}|["'])(?:\\.|[^\\])*?\1|#[^\n]*|\?""", re.DOTALL)
_TIMES_IN_MODE = {
    STEPS_IN: {Aspect.VALUE: Aspect.STEPS, Aspect.VALUE_BEFORE: Aspect.STEPS_BEFORE},
    SECONDS_IN: {Aspect.VALUE: Aspect.SECONDS, Aspect.VALUE_BEFORE: Aspect.SECONDS_BEFORE},
}

FUNCTIONS = {name: each for name, each in OPERATORS.items() if each.is_written and not each.symbol}
BARE = {name: each for name, each in FUNCTIONS.items() if not each.operands and not each.constants}
OWN_FUNCTIONS = (FOR_EACH, OVERALL, STEPS_IN, SECONDS_IN)  # the parser's, which are no operators
_ARITHMETIC = {
    ast.Add: arithmetic.plus,
    ast.Sub: arithmetic.minus,
    ast.Mult: arithmetic.product,
    ast.Div: arithmetic.ratio,
    ast.Pow: arithmetic.power,
    ast.Mod: arithmetic.remainder,
}
_BOUNDS = {ast.Gt: logic.above, ast.GtE: logic.at_least, ast.Lt: logic.below, ast.LtE: logic.at_most}
_MISSING = arithmetic.number(math.nan)
_MIRRORED = {ast.Gt: ast.Lt, ast.GtE: ast.LtE, ast.Lt: ast.Gt, ast.LtE: ast.GtE}


class Unreadable(Fault):
    """A text that is no expression."""


class Expression:
    """One expression's text and its syntax tree. Every mistake in it is raised as a `Fault`.

    Args:
        start: the line and column of its first character in the whole text.
        is_keyed: whether it stands within 'for each'.
    """

    def __init__(
        self, text: str, scope: Scope, start: tuple[int, int] = (1, 0), is_keyed: bool = False
    ) -> None:
        self._start = start
        self._is_keyed = is_keyed
        has_holes = HOLE in text
        if has_holes:
            text = _TEXT_OR_HOLE.sub(lambda found: _HOLE_LETTER if found[0] == HOLE else found[0], text)
        self._lines = text.encode(errors="replace").splitlines()  # nodes count their columns in bytes
        self._scope = scope
        self._depth = 0
        self._parts: dict[ast.expr, Cue] = {}  # the middle of a chain of comparisons is read twice
        advice = "Cannot read this. Check its brackets, quotes and operators, and compare with ==."
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(text, mode="eval").body
            if has_holes:
                self.tree = _Holes(lambda node: scope.hole(self._site(node))).visit(self.tree)
        except SyntaxError as error:
            raise Unreadable(advice, error.lineno or 1, max((error.offset or 1) - 1, 0)) from None
        except (ValueError, RecursionError, MemoryError):
            raise Unreadable(advice) from None

    def cue(self, node: ast.expr | None = None) -> Cue:
        """The cue that the expression stands for, or one of its nodes."""
        with self.at(node or self.tree):
            cue = self._part(node or self.tree)
            self._scope.count(cue)
        return cue

    def words(self) -> Iterator[tuple[str, bool]]:
        """Each word that may name a cue, and whether it stands inside `lag`."""
        waiting: list[tuple[ast.AST, bool]] = [(self.tree, False)]
        while waiting:
            node, is_lagged = waiting.pop()
            match node:
                case ast.Name(name):
                    yield name, is_lagged
                case ast.Call(function, arguments, keywords):
                    is_lag = isinstance(function, ast.Name) and function.id == history.lag.name
                    waiting += [(each, is_lagged or is_lag) for each in (*arguments, *keywords)]
                case ast.Attribute():
                    pass
                case _:
                    waiting += [(each, is_lagged) for each in ast.iter_child_nodes(node)]

    @contextmanager
    def at(self, node: ast.expr) -> Iterator[None]:
        """Give a node's place to each mistake that has none yet."""
        try:
            yield
        except (Fault, ProgramError):
            raise
        except InputError as error:
            raise Fault(str(error), node.lineno, self._column(node.lineno, node.col_offset)) from None

    def _column(self, line: int, offset: int) -> int:
        return len(self._lines[line - 1][:offset].decode(errors="ignore"))

    def _site(self, node: ast.expr, argument: str = "") -> Site:
        """The place of a node's last character in the whole text."""
        line = node.end_lineno or 1
        column = self._column(line, node.end_col_offset or 1) - 1
        return Site(self._start[0] + line - 1, column + self._start[1] * (line == 1), argument)

    def _part(self, node: ast.expr) -> Cue:
        if node not in self._parts:
            with self.at(node):
                self._depth += 1
                if self._depth > MAX_DEPTH:
                    raise too_deep()
                self._parts[node] = self._scope.cue(self._expression(node))
                self._depth -= 1
        return self._parts[node]

    def _expression(self, node: ast.expr) -> Cue:
        match node:
            case _ if is_literal(node):
                return _made(arithmetic.number, [], [literal(node)], {})
            case ast.Name(name) if name in WORDS:
                return WORDS[name]()
            case ast.Name(name):
                return self._named(self._scope.word(name))
            case ast.Attribute() if all(map(str.isidentifier, words := self._source(node).split("."))):
                return self._scope.word(normalize("NFKC", ".".join(words)))
            case ast.Tuple([first, second]):
                return machines.pair(self._part(first), self._part(second))
            case ast.UnaryOp(ast.Not(), operand):
                return logic.not_(self._part(operand))
            case ast.UnaryOp(ast.USub(), operand):
                return arithmetic.product(arithmetic.number(-1.0), self._part(operand))
            case ast.BoolOp(link, values):
                _check_chain(values)
                events = (self._scope.event(self._part(each)) for each in values)
                return logic.all_of(events) if isinstance(link, ast.And) else logic.any_of(events)
            case ast.BinOp(left, symbol, right) if type(symbol) in _ARITHMETIC:
                return _ARITHMETIC[type(symbol)](self._part(left), self._part(right))
            case ast.BinOp(left, ast.FloorDiv(), right):
                return arithmetic.floor(
                    self._scope.cue(arithmetic.ratio(self._part(left), self._part(right)))
                )
            case ast.IfExp(event, value, other):
                return arithmetic.choice(self._part(event), self._part(value), self._part(other))
            case ast.Compare(first, symbols, others):
                _check_chain(others)
                return logic.all_of(map(self._link, [first, *others], symbols, others))
            case ast.Call(ast.Name(name), arguments, keywords):
                return self._call(node, name, arguments, keywords)
        shown = self._source(node)[:_SHOWN].replace(_HOLE_LETTER, HOLE)
        raise InputError(f"{shown!r} is not a feature, a test or a call. Use those alone.")

    def _named(self, cue: Cue) -> Cue:
        """A named cue sees the steps of its own section, wherever its name is used."""
        is_outer = self._is_keyed and cue.remembers and not isinstance(cue.form, Local)
        return FORM(Overall(cue)) if is_outer and cue in self._scope.names.values() else cue

    def _source(self, node: ast.expr) -> str:
        lines = self._lines[node.lineno - 1 : node.end_lineno]
        after = len(lines[-1]) - (node.end_col_offset or 0)
        joined = b"\n".join(lines)
        return joined[node.col_offset : len(joined) - after].decode(errors="ignore")

    def _link(self, left: ast.expr, symbol: ast.cmpop, right: ast.expr) -> Cue:
        """One comparison of a chain such as `1 < x <= 3`, with its constant on the right."""
        if is_literal(left) and not is_literal(right) and not isinstance(symbol, ast.In | ast.NotIn):
            return self._comparison(self._part(right), _MIRRORED.get(type(symbol), type(symbol))(), left)
        return self._comparison(self._part(left), symbol, right)

    def _comparison(self, left: Cue, symbol: ast.cmpop, right: ast.expr) -> Cue:
        return self._scope.cue(self._test(left, symbol, right))

    def _test(self, left: Cue, symbol: ast.cmpop, right: ast.expr) -> Cue:
        match symbol:
            case ast.NotEq():
                return logic.not_(self._comparison(left, ast.Eq(), right))
            case ast.NotIn():
                return logic.not_(self._comparison(left, ast.In(), right))
            case ast.Eq() if is_literal(right) and isinstance(literal(right), Hole):
                return logic.same(self._scope.event(left), self._part(right))
            case ast.Eq() if is_literal(right):
                return _made(logic.is_, [left], [literal(right)], {})
            case ast.Eq():
                return logic.same(left, self._part(right))
            case ast.In() if isinstance(right, ast.Tuple | ast.List | ast.Set):
                _check_chain(right.elts)
                return logic.any_of(self._comparison(left, ast.Eq(), each) for each in right.elts)
            case _ if type(symbol) in _BOUNDS and is_literal(right):
                return _made(_BOUNDS[type(symbol)], [left], [literal(right)], {})
            case _ if type(symbol) in _BOUNDS:
                difference = self._scope.cue(arithmetic.minus(left, self._part(right)))
                return _BOUNDS[type(symbol)](difference, 0.0)
        raise InputError("Compare with ==, !=, <, <=, > or >=, or as in x in ('a', 'b').")

    def _call(self, node: ast.expr, name: str, arguments: list[ast.expr], keywords: list[ast.keyword]) -> Cue:
        named = {str(each.arg): each.value for each in keywords}
        if len(named) < len(keywords):
            raise InputError(f"An argument of {name} is given twice. Leave one out.")
        if name in OWN_FUNCTIONS:
            return self._own_call(name, arguments, named)
        if name in ("min", "max") and len(arguments) > 2 and not named:
            _check_chain(arguments)
            return reduce(lambda a, b: self._scope.cue(FUNCTIONS[name](a, b)), map(self._part, arguments))
        if name in FUNCTIONS:
            return self._operator_call(FUNCTIONS[name], list(arguments), named)
        if name in self._scope.blocks:
            return self._block_call(node, self._scope.blocks[name], arguments, named)
        if name == OUTPUT and len(arguments) == 1 and not named:
            return self._scope.output(literal(arguments[0]))
        raise unknown("function", name, [*FUNCTIONS, *OWN_FUNCTIONS, *self._scope.blocks])

    def _operator_call(
        self, operator: Operator, positional: list[ast.expr], named: dict[str, ast.expr]
    ) -> Cue:
        """Operands come first, then constants. A reset may be left out, or given as `reset=`."""
        operands = []
        for operand, kind in operator.operands.items():
            if operand in named:
                operands.append(self._part(named.pop(operand)))
            elif positional and not (kind is Input.RESET and self._is_constant(positional[0], operator)):
                operands.append(self._part(positional.pop(0)))
            elif kind is Input.RESET:
                operands.append(logic.NEVER)
        constants = list(map(self._constant, positional))
        by_name = {key: self._constant(each) for key, each in named.items()}
        given = [*constants, *by_name.values()]
        if operator is arithmetic.table and len(operands) == len(given) == 1 and holes_in(given[0]):
            return self._table_with_holes(operands[0], given[0])
        return _made(operator, operands, constants, by_name)

    def _is_constant(self, node: ast.expr, operator: Operator) -> bool:
        return is_literal(node) or (bool(operator.constants) and self._value_of(node) is not None)

    def _constant(self, node: ast.expr) -> Any:
        """A literal, or the number that a name stands for."""
        value = self._value_of(node)
        if value is None:
            return literal(node)
        return int(value) if value.is_integer() else value

    def _value_of(self, node: ast.expr) -> float | None:
        match node:
            case ast.UnaryOp(ast.USub(), ast.Name() as name) if (value := self._value_of(name)) is not None:
                return -value
            case ast.Name(name) if cue := self._scope.names.get(name):
                cue = cue.form.expansion if isinstance(cue.form, Setting) else cue
                return cue.constants[0] if cue.operator is arithmetic.number else None
        return None

    def _table_with_holes(self, value: Cue, entries: Any) -> Cue:
        """A table as a chain of choices, so that each of its numbers is a cue."""
        if not isinstance(entries, dict) or holes_in(tuple(entries)):
            raise InputError("In a table, only the number after a colon can be a hole.")
        other = _made(arithmetic.number, [], [entries.pop(...)], {}) if ... in entries else _MISSING
        tests = [self._scope.cue(_made(logic.is_, [value], [label], {})) for label in entries]
        numbers = [_made(arithmetic.number, [], [each], {}) for each in entries.values()]
        return arithmetic.first_of([*tests, logic.ALWAYS], [*numbers, other])

    def _block_call(
        self, node: ast.expr, block: Callee, positional: list[ast.expr], named: dict[str, ast.expr]
    ) -> Cue:
        for name in named:
            if name not in block.inputs:
                raise unknown(f"argument of {block.name}:", name, block.inputs)
        given = dict(zip(block.inputs, positional, strict=False)) | named
        lacking = [name for name, default in block.inputs.items() if default is None and name not in given]
        if lacking or len(given) != len(positional) + len(named):
            raise InputError(f"Call it as {block.name}({', '.join(block.inputs)}).")
        arguments = {name: self._part(each) for name, each in given.items()}
        for name in (name for name, default in block.inputs.items() if default == HOLE and name not in given):
            arguments[name] = arithmetic.number(self._scope.hole(self._site(node, name)))
        return block.called(arguments, self._scope)

    def _own_call(self, name: str, arguments: list[ast.expr], named: dict[str, ast.expr]) -> Cue:
        wanted = ["key", "cue"] if name == FOR_EACH else ["cue"] if name == OVERALL else ["modes"]
        if named or len(arguments) != len(wanted):
            raise InputError(f"Call it as {name}({', '.join(wanted)}).")
        was_keyed = self._is_keyed
        self._is_keyed = False
        first = self._part(arguments[0])
        self._is_keyed = True
        last = self._part(arguments[-1])
        self._is_keyed = was_keyed
        if name == FOR_EACH:
            return for_each(first, last)
        if name == OVERALL:
            return FORM(Overall(first)) if was_keyed and first.remembers else first
        match first.form:
            case Member(loop, own, Aspect.VALUE) if loop.by_name[own].modes:
                timer = FORM(Member(loop, own, _TIMES_IN_MODE[name][Aspect.VALUE]))
                return FORM(Overall(timer)) if was_keyed else timer
            case Local(aspect=aspect) as local if local.meaning:
                return FORM(replace(local, aspect=_TIMES_IN_MODE[name][aspect]))
        raise InputError(f"{name} takes the name of some modes. For any other cue, use streak.")


class _Holes(ast.NodeTransformer):
    """Puts a hole in the place of each letter that stands for one."""

    def __init__(self, hole_at: Callable[[ast.expr], Any]) -> None:
        self._hole_at = hole_at

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if _HOLE_LETTER in node.id and node.id != _HOLE_LETTER:
            raise ValueError("a hole touches a word")
        return ast.copy_location(ast.Constant(self._hole_at(node)), node) if node.id == _HOLE_LETTER else node


def for_each(key: Cue, cue: Cue) -> Cue:
    """A cue that is kept for each value of a key. One that remembers nothing is the same for all."""
    return FORM(ForEach(key, cue)) if cue.remembers else cue


def _made(operator: Operator, operands: list[Cue], literals: list[Any], named: dict[str, Any]) -> Cue:
    """A cue with its constants checked."""
    for name in named:
        if name not in operator.constants:
            raise unknown(f"argument of {operator.name}:", name, [*operator.operands, *operator.constants])
    given = dict(zip(operator.constants, literals, strict=False)) | named
    is_complete = operator.constants.keys() <= given.keys() | operator.defaults.keys()
    if len(operands) != len(operator.operands) or len(literals) + len(named) != len(given) or not is_complete:
        raise InputError(
            f"{operator.name} takes {len(operator.operands)} cue(s) "
            f"and {len(operator.constants)} constant(s)."
        )
    constants = [
        _read(kind, given[name], operator) if name in given else operator.defaults[name]
        for name, kind in operator.constants.items()
    ]
    return operator(*operands, *constants)


def _read(kind: Constant, value: Any, operator: Operator) -> Any:
    if isinstance(value, Hole) and isinstance(kind, Real | Whole):
        return value
    if holes_in(value):
        raise InputError(f"A hole stands for a number, and {operator.name} takes none here. Give the value.")
    return kind.read(value, operator.name)


def _check_chain(links: list[ast.expr]) -> None:
    if len(links) > MAX_DEPTH:
        raise InputError(f"It joins {len(links):,} tests; the limit is {MAX_DEPTH}. Make it simpler.")
