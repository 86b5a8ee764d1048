"""Changing a cue's parts and its constants, also within the arguments of blocks."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence

from watchlearn.programs.blocks import block_of
from watchlearn.programs.constants import Real, Whole
from watchlearn.programs.cue import FORM, Cue
from watchlearn.programs.forms import Call, ForEach, Loop, Member, Overall
from watchlearn.programs.holes import Hole
from watchlearn.programs.operators import arithmetic, logic
from watchlearn.programs.operators.arithmetic import number
from watchlearn.programs.printer import written_operands
from watchlearn.programs.scope import Scope

Path = tuple[int, ...]  # the place of a part among its parent's, from the root down


def parts(cue: Cue) -> Sequence[Cue]:
    """The cues that stand in a cue's text: its operands, a call's arguments, or a loop's definitions."""
    return written_operands(cue)


def with_parts(cue: Cue, new: Sequence[Cue]) -> Cue:
    """The reverse of `parts`."""
    if list(new) == list(parts(cue)):
        return cue
    match cue.form:
        case Call() as call:
            return block_of(call).called(dict(zip(arguments_of(call), new, strict=True)), Scope())
        case ForEach():
            return FORM(ForEach(*new))
        case Overall():
            return FORM(Overall(*new))
        case Member(loop, name, aspect):
            changed = dict(zip(loop.cues, new, strict=True))
            equations = tuple(each.rewritten(lambda part: changed.get(part, part)) for each in loop.equations)
            return FORM(Member(Loop(loop.owner, equations), name, aspect))
    return cue.with_operands(new)


def arguments_of(call: Call) -> dict[str, Cue]:
    """A call's arguments by name, also those that it gives by position."""
    plain = (name for name, default in block_of(call).inputs.items() if default is None)
    return {name or next(plain): each for name, each in call.arguments}


def walk(cue: Cue, enters: Callable[[Cue], bool] = lambda part: True) -> Iterator[tuple[Path, Cue]]:
    """A cue and its parts with their paths, outermost first. It goes only into the parts that `enters`."""
    yield (), cue
    for place, each in enumerate(parts(cue) if enters(cue) else ()):
        yield from (((place, *path), part) for path, part in walk(each, enters))


def part_at(cue: Cue, path: Path) -> Cue:
    return part_at(parts(cue)[path[0]], path[1:]) if path else cue


def put_at(cue: Cue, path: Path, new: Cue) -> Cue:
    """A cue with another part at one path."""
    if not path:
        return new
    own = list(parts(cue))
    own[path[0]] = put_at(own[path[0]], path[1:], new)
    return with_parts(cue, own)


def rewritten(cue: Cue, rewrite: Callable[[Cue], Cue]) -> Cue:
    """A cue with a function applied to each of its parts, innermost first."""
    return rewrite(with_parts(cue, [rewritten(each, rewrite) for each in parts(cue)]))


def replaced(cue: Cue, old: Cue, new: Cue) -> Cue:
    """A cue with one part replaced wherever it stands."""
    return replacing({old: new})(cue)


def replacing(changes: Mapping[Cue, Cue]) -> Callable[[Cue], Cue]:
    """A function that makes some changes to any cue. It meets each part once."""
    done = dict(changes)

    def visit(cue: Cue) -> Cue:
        if cue not in done:
            done[cue] = with_parts(cue, [visit(each) for each in parts(cue)])
        return done[cue]

    return visit


def with_constants(cue: Cue, new: Callable[[float], float]) -> Cue:
    """A cue with a function applied to each of its free constants, always in the same order.

    Zero, one, a default, and an exponent such as 2 or 0.5 belong to a formula's shape, and are not free. A
    part that occurs twice has its constants once.
    """
    done: dict[Cue, Cue] = {}

    def changed(value: float) -> float:
        return new(value) if value not in (0, 1) and math.isfinite(value) else value

    def visit(part: Cue) -> Cue:
        if part.operator is arithmetic.number:
            return number(changed(part.constants[0]))
        if part not in done:
            done[part] = visit_inside(part)
        return done[part]

    def visit_inside(part: Cue) -> Cue:
        match part:
            case Cue(arithmetic.power, (base, Cue(arithmetic.number, _, (p,)) as exponent)) if not 2 * p % 1:
                return arithmetic.power(visit(base), exponent)
            case Cue(arithmetic.table, (key,), (entries,)):
                return _table(key, [(label, changed(value)) for label, value in entries])
        part = with_parts(part, [visit(each) for each in parts(part)])
        for place, (name, kind) in enumerate(part.operator.constants.items()):
            value = part.constants[place]
            if isinstance(kind, Real | Whole) and value != part.operator.defaults.get(name):
                value = changed(value)
                is_count = isinstance(kind, Whole) and not isinstance(value, Hole)
                part = part.with_constant(place, int(value) if is_count else value)
        return part

    return visit(cue)


def _table(key: Cue, entries: list[tuple[object, float]]) -> Cue:
    """A number for each label. A table cannot hold holes, so one with holes becomes a chain of choices."""
    if not any(isinstance(value, Hole) for _, value in entries):
        return arithmetic.table(key, tuple(entries))
    events = [logic.is_(key, label) for label, _ in entries]
    return arithmetic.first_of([*events, logic.ALWAYS], [*(number(v) for _, v in entries), number(math.nan)])
