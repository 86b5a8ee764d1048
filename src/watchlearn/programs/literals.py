"""The constants in a cue or a program, from Python's syntax tree."""

import ast
from typing import Any

from watchlearn._base.messages import InputError

_LARGEST_WHOLE = 10**300


def is_literal(node: ast.expr) -> bool:
    match node:
        case ast.Constant() | ast.Dict() | ast.UnaryOp(ast.USub() | ast.UAdd(), ast.Constant()):
            return True
        case ast.Tuple(items):
            return all(map(is_literal, items))
    return False


def literal(node: ast.expr | None) -> Any:
    """A name, a number, or a tuple or dict of those. In a dict, `a | b` gives two keys one value."""
    match node:
        case ast.Dict(keys, values):
            entries = zip(keys, map(literal, values), strict=True)
            return {key: value for alternatives, value in entries for key in _keys(alternatives)}
        case ast.Tuple(items) if not any(isinstance(each, ast.Dict) for each in items):
            return tuple(map(literal, items))
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, ast.Constant(int() | float()) as size):
            return -literal(size) if isinstance(sign, ast.USub) else literal(size)
        case ast.Constant(int(value)) if abs(value) > _LARGEST_WHOLE:
            raise InputError("A number is too large. Write one below 1e300.")
        case ast.Constant(value) if not isinstance(value, bytes | complex):
            return value
    raise InputError("Only a constant can stand here. Write a number, or a name in quotes.")


def _keys(node: ast.expr | None) -> list[Any]:
    nodes: list[ast.expr | None] = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        nodes.append(node.right)
        node = node.left
    keys = [literal(each) for each in (node, *reversed(nodes))]
    if any(isinstance(key, dict) for key in keys):
        raise InputError("A table cannot be a key. Write a number, or a name in quotes.")
    return keys
