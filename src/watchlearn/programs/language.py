"""Cues as users write them: `last(sign, sign != 'none')`. Python's parser reads the text; nothing is run."""

import ast
from functools import reduce
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError, unknown
from watchlearn._base.options import check_number, check_whole
from watchlearn.programs.cue import NEVER, Cue, make
from watchlearn.programs.kernels import MAX_REACH
from watchlearn.programs.operators import OPERATORS
from watchlearn.runs.columns import spelling

MAX_LENGTH = 500
_WORDS = ("action", "start", "always", "never")
_INFIX = ("is", "above", "at_most", "not", "and", "or", "minus", "blend", "machine")
FUNCTIONS = tuple(name for name in OPERATORS if name not in _WORDS + _INFIX)


def parse(text: str) -> Cue:
    if len(text) > MAX_LENGTH:
        raise InputError(f"A cue has {len(text):,} characters; the limit is {MAX_LENGTH}. Write a function.")
    try:
        return _cue(ast.parse(text.strip(), mode="eval").body)
    except InputError as error:
        raise InputError(f"In the cue {text!r}: {error}") from None
    except (SyntaxError, ValueError, TypeError, OverflowError, RecursionError, MemoryError):
        raise InputError(f"Cannot read the cue {text!r}. Write it as in \"since(seen == 'dirt')\".") from None


def _cue(node: ast.expr) -> Cue:
    match node:
        case ast.Name(name):
            return make(name) if name in _WORDS else make("feature", name)
        case ast.Attribute():
            return make("feature", ast.unparse(node))
        case ast.UnaryOp(ast.Not(), operand):
            return make("not", _cue(operand))
        case ast.BoolOp(operator, values):
            name = "and" if isinstance(operator, ast.And) else "or"
            return reduce(lambda a, b: make(name, a, b), map(_cue, values))
        case ast.BinOp(left, ast.Sub(), right):
            return make("minus", _cue(left), _cue(right))
        case ast.Compare(left, [operator], [right]):
            return _comparison(_cue(left), operator, right)
        case ast.Call(ast.Name(name), arguments, []):
            return _call(name, arguments)
    raise InputError(f"{ast.unparse(node)!r} is not a feature, a test or a call. Use those alone.")


def _comparison(cue: Cue, operator: ast.cmpop, right: ast.expr) -> Cue:
    is_constant = isinstance(right, ast.Constant | ast.UnaryOp)
    if isinstance(operator, ast.Eq | ast.NotEq):
        equal = (
            make("is", cue, spelling(ast.literal_eval(right)))
            if is_constant
            else make("same", cue, _cue(right))
        )
        return equal if isinstance(operator, ast.Eq) else make("not", equal)
    if not isinstance(operator, ast.Gt | ast.GtE | ast.Lt | ast.LtE):
        raise InputError("Compare with ==, !=, <, <=, > or >=.")
    cue, bound = (cue, ast.literal_eval(right)) if is_constant else (make("minus", cue, _cue(right)), 0)
    check_number("The bound", bound, -1e30, 1e30)
    if isinstance(operator, ast.GtE | ast.Lt):
        bound = np.nextafter(np.float32(bound), np.float32(-np.inf))
    return make("above" if isinstance(operator, ast.Gt | ast.GtE) else "at_most", cue, float(bound))


def _call(name: str, arguments: list[ast.expr]) -> Cue:
    """A reset comes last and may be left out, as may the modulus of `times`."""
    if name not in FUNCTIONS:
        raise unknown("function", name, FUNCTIONS)
    operator = OPERATORS[name]
    constants = [ast.literal_eval(each) for each in arguments if isinstance(each, ast.Constant)]
    inputs = [_cue(each) for each in arguments if not isinstance(each, ast.Constant)]
    if operator.resets and len(inputs) == len(operator.takes) - 1:
        inputs.append(NEVER)
    if name == "times" and not constants:
        constants.append(0)
    labelled = 2 * (name in ("seen", "nearest"))
    if len(inputs) != len(operator.takes) or len(constants) - operator.constants not in (0, labelled):
        raise InputError(f"{name} takes {len(operator.takes)} cue(s) and {operator.constants} constant(s).")
    return Cue(name, tuple(inputs), tuple(_constant(name, each) for each in constants))


def _constant(name: str, value: Any) -> Any:
    if not OPERATORS[name].takes:
        return spelling(value)
    if name == "smooth":
        check_number("The rate", value, 0, 1)
    elif name == "backlog":
        check_number("The drain", value, 0, 1e30)
    else:
        check_whole(f"The number in {name}", value, int(name != "times"), MAX_REACH)
    return value
