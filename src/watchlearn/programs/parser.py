"""Cues from text such as `last(sign, sign != 'none')`. Python's parser reads it, and nothing is run."""

import ast
import warnings
from collections.abc import Mapping
from functools import reduce
from typing import Any

from watchlearn._base.messages import InputError, unknown
from watchlearn.programs.cue import OPERATORS, Cue, Operator
from watchlearn.programs.kinds import Input
from watchlearn.programs.operators import arithmetic, log, logic, machines
from watchlearn.programs.printer import WORDS

MAX_LENGTH = 1_000_000  # characters; a machine's table is long
MAX_DEPTH = 100  # operators within one another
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
_UNREADABLE = (SyntaxError, ValueError, TypeError, OverflowError, RecursionError, MemoryError)


def parse(text: str, names: Mapping[str, Cue] | None = None) -> Cue:
    """The cue that a text stands for. A word is one of the `names`, or else a feature."""
    if len(text) > MAX_LENGTH:
        raise InputError(
            f"A cue has {len(text):,} characters; the limit is {MAX_LENGTH:,}. Write a function."
        )
    shown = text if len(text) <= _SHOWN else f"{text[:_SHOWN]}..."
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text.strip(), mode="eval")
        return _Parser(names or {}).cue(tree.body)
    except InputError as error:
        raise InputError(f"In the cue {shown!r}: {error}") from None
    except _UNREADABLE:
        raise InputError(
            f"Cannot read the cue {shown!r}. Write it as in \"since(seen == 'dirt')\"."
        ) from None


class _Parser:
    def __init__(self, names: Mapping[str, Cue]) -> None:
        self._names = names
        self._depth = 0

    def cue(self, node: ast.expr) -> Cue:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise InputError(f"It is nested too deeply; the limit is {MAX_DEPTH}. Write a function.")
        cue = self._expression(node)
        self._depth -= 1
        return cue

    def _expression(self, node: ast.expr) -> Cue:
        match node:
            case _ if _is_literal(node):
                return _made(arithmetic.number, [], [_literal(node)], {})
            case ast.Name(name) if name in WORDS:
                return WORDS[name]()
            case ast.Name(name):
                return self._names.get(name) or log.feature(name)
            case ast.Attribute():
                return log.feature(ast.unparse(node))
            case ast.Tuple([first, second]):
                return machines.pair(self.cue(first), self.cue(second))
            case ast.UnaryOp(ast.Not(), operand):
                return logic.not_(self.cue(operand))
            case ast.UnaryOp(ast.USub(), operand):
                return arithmetic.product(arithmetic.number(-1.0), self.cue(operand))
            case ast.BoolOp(link, values):
                _check_chain(values)
                return reduce(logic.and_ if isinstance(link, ast.And) else logic.or_, map(self.cue, values))
            case ast.BinOp(left, symbol, right) if type(symbol) in _ARITHMETIC:
                return _ARITHMETIC[type(symbol)](self.cue(left), self.cue(right))
            case ast.IfExp(event, value, other):
                return arithmetic.choice(self.cue(event), self.cue(value), self.cue(other))
            case ast.Compare(left, [symbol], [right]):
                return self._comparison(self.cue(left), symbol, right)
            case ast.Call(ast.Name(name), arguments, keywords):
                return self._call(name, arguments, keywords)
        raise InputError(f"{ast.unparse(node)!r} is not a feature, a test or a call. Use those alone.")

    def _comparison(self, left: Cue, symbol: ast.cmpop, right: ast.expr) -> Cue:
        match symbol:
            case ast.NotEq():
                return logic.not_(self._comparison(left, ast.Eq(), right))
            case ast.NotIn():
                return logic.not_(self._comparison(left, ast.In(), right))
            case ast.Eq() if _is_literal(right):
                return _made(logic.is_, [left], [_literal(right)], {})
            case ast.Eq():
                return logic.same(left, self.cue(right))
            case ast.In() if isinstance(right, ast.Tuple | ast.List | ast.Set):
                _check_chain(right.elts)
                return logic.any_of(self._comparison(left, ast.Eq(), each) for each in right.elts)
            case _ if type(symbol) in _BOUNDS and _is_literal(right):
                return _made(_BOUNDS[type(symbol)], [left], [_literal(right)], {})
            case _ if type(symbol) in _BOUNDS:
                return _BOUNDS[type(symbol)](arithmetic.minus(left, self.cue(right)), 0.0)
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
                operands.append(self.cue(named.pop(operand)))
            elif positional and not (kind is Input.RESET and _is_literal(positional[0])):
                operands.append(self.cue(positional.pop(0)))
            elif kind is Input.RESET:
                operands.append(logic.NEVER)
        literals = [_literal(each) for each in positional]
        return _made(operator, operands, literals, {key: _literal(each) for key, each in named.items()})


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
        raise InputError(f"It joins {len(links):,} tests; the limit is {MAX_DEPTH}. Write a function.")


def _is_literal(node: ast.expr) -> bool:
    match node:
        case ast.Constant() | ast.Dict() | ast.UnaryOp(ast.USub() | ast.UAdd(), ast.Constant()):
            return True
        case ast.Tuple(items):
            return all(map(_is_literal, items))
    return False


def _literal(node: ast.expr) -> Any:
    """A Python literal, in whose dicts `a | b` gives two keys one value."""
    if not isinstance(node, ast.Dict):
        return ast.literal_eval(node)
    entries = zip(node.keys, node.values, strict=True)
    return {key: _literal(value) for keys, value in entries for key in _alternatives(keys)}


def _alternatives(node: ast.expr | None) -> list[Any]:
    keys = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        keys.append(ast.literal_eval(node.right))
        node = node.left
    return [ast.literal_eval(node or ""), *reversed(keys)]
