"""A module as an ES module with no dependency."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

from watchlearn.export.languages.dynamic import DynamicLanguage
from watchlearn.export.languages.expressions import COMPARISON, SUM, Code
from watchlearn.export.languages.layout import indented, listed
from watchlearn.export.languages.source import Lines, joined
from watchlearn.export.module import Function, Labels, Table, Type

_MATH = ("abs", "min", "max", "log", "cos", "atan", "exp", "sqrt", "floor", "pow")
_OPENING = """An expert's behaviour, exported by watchlearn. It is an ES module with no dependency.

  import {{ Player }} from {file};
  const player = new Player();  // one for each episode, or call reset()
  const action = player.act(observation{time});

An observation is an object by name, or an array in the order of FEATURES. It reads:"""
_STATE = """/** All that it remembers, as plain JSON values. */
state() {
  return Object.fromEntries(Object.entries(this).map(([name, value]) => [name, saved(value)]));
}

/** Go on from what `state` gave. */
restore(state) {
  if (String(Object.keys(state).sort()) !== String(Object.keys(this).sort())) {
    throw new RangeError("This is the state of another program.");
  }
  for (const name of Object.keys(this)) {
    this[name] = restored(state[name]);
  }
}"""


class JavaScript(DynamicLanguage):
    helpers_file = "javascript.txt"
    indent = "  "
    spellings = MappingProxyType(
        {name: f"Math.{name}" for name in _MATH}
        | {"isnan": "Number.isNaN", "int": "Math.trunc", "float32": "Math.fround", "{}": "new Map()"}
        | {"NAN": "NaN", "INFINITY": "Infinity", "True": "true", "False": "false", "self.": "this."}
        | {"and": "&&", "or": "||", "==": "===", "!=": "!=="}
    )

    def text(self) -> str:
        module = self.module
        functions = self.functions()
        player = self._player()
        labels = list(self.labels())
        tables = list(self.tables())
        opening = _OPENING.format(
            file=self.literal(f"./{self.file.name}"), time=", time" * bool(module.latest_time)
        )
        top = [
            *opening.splitlines(),
            *self.described(module.inputs),
            "It decides:",
            *self.described(module.outputs),
        ]
        constants = [self.features(), self.constants(), *labels, *tables]
        return joined([self.comments(top), player, *functions, *self.helpers(), *constants]) + "\n"

    def converted(self, code: Code, wanted: Type) -> Code:
        if wanted is Type.BOOL:
            return Code(f"{code.within(SUM)} !== 0", wanted, COMPARISON)
        if code.type is Type.BOOL:
            return Code(f"Number({code.text})", wanted)
        return Code(f"Math.trunc({code.text})", wanted) if wanted is Type.INT else code

    def number(self, value: float) -> str:
        return super().number(value).removesuffix(".0")

    def declared(self, name: str, kind: Type, is_constant: bool) -> str:
        return f"{'const' if is_constant else 'let'} {name}"

    def array(self, name: str, items: Sequence[Code]) -> str:
        return f"const {name} = [{', '.join(each.text for each in items)}]"

    def zeros(self, name: str, size: str) -> str:
        return f"const {name} = new Array({size}).fill(0)"

    def object_loop(self, place: int, body: Lines) -> Lines:
        name = self.literal(self.module.sets[place].name)
        return [f"for (const item of {self.spelled('objects_of')}(observation, {name})) {{", *body, "}"]

    def constant(self, name: str, value: float) -> str:
        return f"const {name} = {self.number(value)};"

    def table_opening(self, table: Table) -> str:
        return f"const {table.name} = "

    def lookup(self, labels: Labels) -> Lines:
        entries = [
            f"[{self.literal(labels.values[code])}, {name}]"
            for code, name in sorted(labels.constants.items())
        ]
        closing = "]" + "".join(f", {{ {each}: true }}" for each in self.options(labels)) + ");"
        return listed(f"const {labels.name} = new {self.spelled('Labels')}([", entries, closing, self.indent)

    def function(self, function: Function, body: Lines) -> Lines:
        return [
            f"/** {function.comment} */",
            f"function {function.name}({', '.join(function.parameters)}) {{",
            *body,
            "}",
        ]

    def literal(self, value: Any) -> str:
        if isinstance(value, float):
            return self.number(value)
        text = json.dumps(value, ensure_ascii=False)
        # With `<` escaped, a name cannot end the script of a web page.
        return "".join(each if each.isprintable() and each != "<" else _escaped(each) for each in text)

    def mapping(self, entries: Mapping[str, str]) -> str:
        # Written plainly, the key __proto__ would set the prototype.
        keys = {key: f"[{self.literal(key)}]" if key == "__proto__" else self.literal(key) for key in entries}
        return "{" + ", ".join(f"{keys[key]}: {value}" for key, value in entries.items()) + "}"

    def named_action(self, name: str, parameters: str) -> str:
        return f"{{ name: {name}, parameters: {parameters} }}"

    def _player(self) -> Lines:
        self.used |= {"saved", "restored"}
        opening = [f"observation = {self.spelled('flat')}(observation, FEATURES);", *self.timing()]
        returning = self.statement(f"return {self.action()}")
        methods = [
            ["constructor() {", "  this.reset();", "}"],
            ["/** Begin a new episode. */", "reset() {", *indented(self.resetting(), self.indent), "}"],
            [
                "/** Decide, and remember the action as done. */",
                "act(observation, time) {",
                *indented(opening, self.indent),
                *self.step(),
                *indented(returning, self.indent),
                "}",
            ],
            [
                "/** Say what was really done, if not what `act` gave: a value, or an object by output. */",
                "correct(done) {",
                *indented(self.correcting(), self.indent),
                "}",
            ],
            _STATE.splitlines(),
        ]
        return [
            "/** Acts in one episode. */",
            "export class Player {",
            *indented(joined(methods).split("\n"), self.indent),
            "}",
        ]


def _escaped(character: str) -> str:
    return f"\\u{{{ord(character):x}}}"
