"""A module as Python that needs only the standard library."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

from watchlearn.export.languages.dynamic import DynamicLanguage
from watchlearn.export.languages.expressions import ATOM, CHOICE, NOT, OR, PRODUCT, Code
from watchlearn.export.languages.layout import WIDTH, indented, listed, wrapped
from watchlearn.export.languages.source import Lines, joined
from watchlearn.export.module import Function, Labels, Table, Type

_MATH = ("isnan", "log", "cos", "atan", "exp", "sqrt")
_OPENING = '''"""An expert's behaviour, exported by watchlearn. It needs only Python's standard library.

    player = Player()  # one for each episode, or call reset()
    action = player.act(observation{time})
"""'''
_STATE = '''def state(self):
    """All that it remembers, as plain JSON values."""
    return {name: saved(value) for name, value in vars(self).items()}

def restore(self, state):
    """Go on from what `state` gave."""
    if state.keys() != vars(self).keys():
        raise ValueError("This is the state of another program.")
    vars(self).update({name: restored(value) for name, value in state.items()})'''


class Python(DynamicLanguage):
    helpers_file = "python.txt"
    comment_mark = "#"
    spellings = MappingProxyType(
        {name: f"math.{name}" for name in _MATH} | {"NAN": "math.nan", "INFINITY": "math.inf"}
    )

    def text(self) -> str:
        module = self.module
        functions = self.functions()
        player = self._player()
        labels = list(self.labels())
        tables = list(self.tables())
        helpers = self.helpers()
        imports = [
            f"import {name}"
            for name in ("datetime", "math", "struct", "typing")
            if name in {*self.used, "math"}
        ]
        reads = [
            "An observation is a dict by name, or a list in the order of FEATURES. It reads:",
            *self.described(module.inputs),
        ]
        decides = ["It decides:", *self.described(module.outputs)]
        opening = _OPENING.format(time=", time" * bool(module.latest_time)).splitlines()
        top = joined([opening, self.comments([*reads, *decides]), imports])
        constants = joined([self.features(), self.constants(), *labels, *tables])
        return joined([[top], player, *functions, *helpers, [constants]], gap=2) + "\n"

    def converted(self, code: Code, wanted: Type) -> Code:
        return Code(f"int({code.text})", wanted) if (code.type, wanted) == (Type.FLOAT, Type.INT) else code

    def choice(self, test: Code, value: Code, other: Code) -> str:
        return f"{value.within(OR)} if {test.within(OR)} else {other.within(CHOICE)}"

    def negation(self, event: Code) -> Code:
        return Code(f"not {event.within(NOT)}", Type.BOOL, NOT)

    def division(self, left: Code, right: Code, is_remainder: bool) -> Code:
        text = f"{left.within(PRODUCT)} {'%' if is_remainder else '//'} {right.within(PRODUCT + 1)}"
        return Code(text, Type.INT if left.type is Type.INT else Type.FLOAT, PRODUCT)

    def built_in(self, name: str, arguments: list[Code]) -> Code:
        return super().built_in("math.pow" if name == "pow" else name, arguments)

    def declared(self, name: str, kind: Type, is_constant: bool) -> str:
        return name

    def array(self, name: str, items: Sequence[Code]) -> str:
        return f"{name} = [{', '.join(each.text for each in items)}]"

    def zeros(self, name: str, size: str) -> str:
        return f"{name} = [0.0] * {size if size.isidentifier() or size.isdigit() else f'({size})'}"

    def object_loop(self, place: int, body: Lines) -> Lines:
        name = self.literal(self.module.sets[place].name)
        return [f"for item in {self.spelled('objects_of')}(observation, {name}):", *body]

    def statement(self, text: str) -> Lines:
        return wrapped(text, self.indent)

    def assignment(self, target: str, value: Code) -> Lines:
        is_long = len(target) + len(value.text) >= WIDTH
        return self.statement(f"{target} {value.within(ATOM) if is_long else value.text}")

    def header(self, keyword: str, condition: str) -> Lines:
        if len(keyword) + len(condition) + 2 > WIDTH:
            return self.statement(f"{keyword} ({condition}):") if keyword != "for" else [f"for {condition}:"]
        return [f"{keyword} {condition}".rstrip() + ":"]

    def ending(self) -> Lines:
        return []

    def counting(self, name: str, first: str, stop: str) -> str:
        return f"{name} in range({stop if first == '0' else f'{first}, {stop}'})"

    def constant(self, name: str, value: float) -> str:
        return f"{name} = {self.number(value)}"

    def table_opening(self, table: Table) -> str:
        return f"{table.name} = "

    def lookup(self, labels: Labels) -> Lines:
        entries = [
            f"{self.literal(labels.values[code])}: {name}" for code, name in sorted(labels.constants.items())
        ]
        closing = "}" + "".join(f", {each}=True" for each in self.options(labels)) + ")"
        return listed(f"{labels.name} = {self.spelled('Labels')}({{", entries, closing, self.indent)

    def function(self, function: Function, body: Lines) -> Lines:
        return [
            f"def {function.name}({', '.join(function.parameters)}):",
            f'    """{function.comment}"""',
            *body,
        ]

    def literal(self, value: Any) -> str:
        return self.number(value) if isinstance(value, float) else repr(value)

    def mapping(self, entries: Mapping[str, str]) -> str:
        return "{" + ", ".join(f"{key!r}: {value}" for key, value in entries.items()) + "}"

    def sequence(self, items: Sequence[str], is_tuple: bool = False) -> str:
        return f"({', '.join(items)}{',' * (len(items) == 1)})" if is_tuple else super().sequence(items)

    def named_action(self, name: str, parameters: str) -> str:
        return f"{self.spelled('Action')}({name}, {parameters})"

    def _player(self) -> Lines:
        self.used |= {"saved", "restored"}
        opening = [
            '"""Decide, and remember the action as done."""',
            f"observation = {self.spelled('flat')}(observation, FEATURES)",
            *self.timing(),
        ]
        returning = self.statement(f"return {self.action()}")
        correcting = [
            '"""Say what was really done, if not what `act` gave: a value, or a dict by output."""',
            *self.correcting(),
        ]
        methods = [
            ['"""Acts in one episode."""'],
            ["def __init__(self):", "    self.reset()"],
            ["def reset(self):", *indented(['"""Begin a new episode."""', *self.resetting()], self.indent)],
            [
                "def act(self, observation, time=None):",
                *indented(opening, self.indent),
                *self.step(),
                *indented(returning, self.indent),
            ],
            ["def correct(self, done):", *indented(correcting, self.indent)],
            _STATE.splitlines(),
        ]
        return ["class Player:", *indented(joined(methods).split("\n"), self.indent)]
