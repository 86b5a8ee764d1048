"""Cues from text such as `last(sign, sign != 'none')`. Python's parser reads it, and nothing is run."""

import ast
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from unicodedata import normalize

from watchlearn._base.messages import InputError, unknown
from watchlearn.programs.cue import OPERATORS, Cue, Operator
from watchlearn.programs.kinds import Input
from watchlearn.programs.literals import is_literal, literal
from watchlearn.programs.operators import arithmetic, logic, machines
from watchlearn.programs.printer import WORDS
from watchlearn.programs.scope import MAX_DEPTH, MAX_LENGTH, Fault, Scope, too_deep

_SHOWN = 80  # characters of a faulty cue

FUNCTIONS = {name: each for name, each in OPERATORS.items() if not each.symbol}
_ARITHMETIC = {
    ast.Add: arithmetic.plus,
    ast.Sub: arithmetic.minus,
    ast.Mult: arithmetic.product,
    ast.Div: arithmetic.ratio,
    ast.Pow: arithmetic.power,
}
_BOUNDS = {ast.Gt: logic.above, ast.GtE: logic.at_least, ast.Lt: logic.below, ast.LtE: logic.at_most}
_MIRRORED = {ast.Gt: ast.Lt, ast.GtE: ast.LtE, ast.Lt: ast.Gt, ast.LtE: ast.GtE}


class Unreadable(Fault):
    """A text that is no expression."""


def parse(text: str, names: Mapping[str, Cue] | None = None) -> Cue:
    """The cue that a text stands for. A word is one of the `names`, or else a feature."""
    if len(text) > MAX_LENGTH:
        raise InputError(
            f"A cue has {len(text):,} characters; the limit is {MAX_LENGTH:,}. Write a function."
        )
    shown = text if len(text) <= _SHOWN else f"{text[:_SHOWN]}..."
    scope = Scope()
    scope.names.update(names or {})
    try:
        return Expression(text.strip(), scope).cue()
    except Unreadable:
        raise InputError(
            f"Cannot read the cue {shown!r}. Write it as in \"since(seen == 'dirt')\"."
        ) from None
    except InputError as error:
        raise InputError(f"In the cue {shown!r}: {error}") from None


class Expression:
    """One expression's text and its syntax tree. Every mistake in it is raised as a `Fault`."""

    def __init__(self, text: str, scope: Scope) -> None:
        self._lines = text.encode(errors="replace").splitlines()  # nodes count their columns in bytes
        self._scope = scope
        self._depth = 0
        self._parts: dict[ast.expr, Cue] = {}  # the middle of a chain of comparisons is read twice
        advice = "Cannot read this. Check its brackets, quotes and operators, and compare with ==."
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(text, mode="eval").body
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

    @contextmanager
    def at(self, node: ast.expr) -> Iterator[None]:
        """Give a node's place to each mistake that has none yet."""
        try:
            yield
        except Fault:
            raise
        except InputError as error:
            before = self._lines[node.lineno - 1][: node.col_offset].decode(errors="ignore")
            raise Fault(str(error), node.lineno, len(before)) from None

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
                return self._scope.word(name)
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
            case ast.IfExp(event, value, other):
                return arithmetic.choice(self._part(event), self._part(value), self._part(other))
            case ast.Compare(first, symbols, others):
                _check_chain(others)
                return logic.all_of(map(self._link, [first, *others], symbols, others))
            case ast.Call(ast.Name(name), arguments, keywords):
                return self._call(name, arguments, keywords)
        shown = self._source(node)[:_SHOWN]
        raise InputError(f"{shown!r} is not a feature, a test or a call. Use those alone.")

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

    def _call(self, name: str, arguments: list[ast.expr], keywords: list[ast.keyword]) -> Cue:
        """Operands come first, then constants. A reset may be left out, or given as `reset=`."""
        if name not in FUNCTIONS:
            raise unknown("function", name, FUNCTIONS)
        operator = FUNCTIONS[name]
        positional = list(arguments)
        named = {str(each.arg): each.value for each in keywords}
        operands = []
        for operand, kind in operator.operands.items():
            if operand in named:
                operands.append(self._part(named.pop(operand)))
            elif positional and not (kind is Input.RESET and is_literal(positional[0])):
                operands.append(self._part(positional.pop(0)))
            elif kind is Input.RESET:
                operands.append(logic.NEVER)
        literals = [literal(each) for each in positional]
        return _made(operator, operands, literals, {key: literal(each) for key, each in named.items()})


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
        kind.read(given[name], operator.name) if name in given else operator.defaults[name]
        for name, kind in operator.constants.items()
    ]
    return operator(*operands, *constants)


def _check_chain(links: list[ast.expr]) -> None:
    if len(links) > MAX_DEPTH:
        raise InputError(f"It joins {len(links):,} tests; the limit is {MAX_DEPTH}. Make it simpler.")
