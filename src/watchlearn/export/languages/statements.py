"""A module's statements in another language."""

from __future__ import annotations

import ast
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence

from watchlearn.export.languages.expressions import Code, Expressions
from watchlearn.export.languages.layout import indented, safe_comment, wrapped
from watchlearn.export.module import Module, Type


class Statements(Expressions):
    """Translates statements, as lines without their outer indentation. The defaults are those of C."""

    indent = "    "
    comment_mark = "//"

    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self._returns = Type.NONE
        self._changing: set[str] = set()

    @abstractmethod
    def declared(self, name: str, kind: Type, is_constant: bool) -> str:
        """What stands before the `=` that gives a variable its first value."""

    @abstractmethod
    def array(self, name: str, items: Sequence[Code]) -> str:
        """The statement that makes an array of some floats."""

    @abstractmethod
    def zeros(self, name: str, size: str) -> str:
        """The statement that makes an array of zeros."""

    @abstractmethod
    def object_loop(self, place: int, body: list[str]) -> list[str]:
        """A loop over the objects of a set, each as `item`."""

    def statement(self, text: str) -> list[str]:
        return wrapped(f"{text};", self.indent)

    def assignment(self, target: str, value: Code) -> list[str]:
        return self.statement(f"{target} {value.text}")

    def header(self, keyword: str, condition: str) -> list[str]:
        """The opening of `if`, `elif`, `else`, `while` or `for`."""
        word = {"elif": "} else if", "else": "} else"}.get(keyword, keyword)
        return wrapped(f"{word} ({condition}) {{" if condition else f"{word} {{", self.indent)

    def ending(self) -> list[str]:
        return ["}"]

    def counting(self, name: str, first: str, stop: str) -> str:
        """What the header of a loop over a range holds."""
        return f"{self.declared(name, Type.INT, False)} = {first}; {name} < {stop}; {name}++"

    def comment(self, text: str) -> str:
        return f"{self.comment_mark} {safe_comment(text)}".rstrip()

    def body(
        self, statements: Sequence[ast.stmt], parameters: Mapping[str, Type], returns: Type
    ) -> list[str]:
        """The lines of a function."""
        self._returns = returns
        self._changing = _changing(statements)
        return self._block(statements, parameters)

    def _block(self, statements: Sequence[ast.stmt], names: Mapping[str, Type]) -> list[str]:
        outer = self.types
        self.types = outer.new_child(dict(names))
        lines: list[str] = []
        for each in statements:
            match each:
                case ast.Expr(ast.Call(ast.Name("note"), [ast.Constant(str(text))])):
                    lines[-1] += f"  {self.comment(text)}"
                case _:
                    lines += self._lines(each)
        self.types = outer
        return indented(lines, self.indent)

    def _lines(self, node: ast.stmt) -> list[str]:
        match node:
            case ast.Expr(ast.Call(ast.Name("gap"))):
                return [""]
            case ast.Expr(ast.Call(ast.Name("comment"), [ast.Constant(str(text))])):
                return [self.comment(text)]
            case ast.Expr(call):
                return self.statement(self.code(call).text)
            case ast.Return(ast.expr() as value):
                return self.assignment("return", self.as_type(value, self._returns))
            case ast.AnnAssign(ast.Name(name)):
                self.types[name] = Type.FLOAT
                declaration = self.declared(name, Type.FLOAT, False)
                return self.statement(declaration) if declaration != name else []
            case ast.Assign([ast.Name(name)], value) if name not in self.types:
                return self._first_assignment(name, value)
            case ast.Assign([target], value):
                return self._changed(target, "=", value)
            case ast.AugAssign(target, symbol, value):
                return self._changed(
                    target, {ast.Add: "+=", ast.Sub: "-=", ast.Div: "/="}[type(symbol)], value
                )
            case ast.If():
                return [*self._branches(node), *self.ending()]
            case ast.While(test, body):
                return [*self.header("while", self._condition(test)), *self._block(body, {}), *self.ending()]
            case ast.For(_, ast.Call(ast.Name("objects"), [ast.Constant(int(place))]), body):
                return self.object_loop(place, self._block(body, {}))
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), bounds), body):
                first, stop = ["0", *(self.code(each).text for each in bounds)][-2:]
                header = self.header("for", self.counting(name, first, stop))
                return [*header, *self._block(body, {name: Type.INT}), *self.ending()]
        raise NotImplementedError(f"no exporter writes {ast.unparse(node)}")

    def _first_assignment(self, name: str, value: ast.expr) -> list[str]:
        match value:
            case ast.List(items):
                statement = self.array(name, [self.as_type(each, Type.FLOAT) for each in items])
            case ast.Call(ast.Name("zeros"), [size]):
                statement = self.zeros(name, self.code(size).text)
            case _:
                code = self.code(value)
                self.types[name] = code.type
                return self.assignment(
                    f"{self.declared(name, code.type, name not in self._changing)} =", code
                )
        self.types[name] = Type.FLOATS
        return self.statement(statement)

    def _changed(self, target: ast.expr, symbol: str, value: ast.expr) -> list[str]:
        place = self.code(target)
        return self.assignment(f"{place.text} {symbol}", self.as_type(value, place.type))

    def _condition(self, test: ast.expr) -> str:
        return self.as_type(test, Type.BOOL).text

    def _branches(self, node: ast.If) -> Iterator[str]:
        keyword = "if"
        while True:
            yield from self.header(keyword, self._condition(node.test))
            yield from self._block(node.body, {})
            if len(node.orelse) != 1 or not isinstance(node.orelse[0], ast.If):
                break
            node = node.orelse[0]
            keyword = "elif"
        if node.orelse:
            yield from self.header("else", "")
            yield from self._block(node.orelse, {})


def _changing(statements: Sequence[ast.stmt]) -> set[str]:
    """The variables that get more than one value."""
    seen: set[str] = set()
    again = set()
    for node in (node for each in statements for node in ast.walk(each)):
        match node:
            case ast.Assign([ast.Name(name)]) | ast.AugAssign(ast.Name(name)):
                again |= seen & {name}
                seen.add(name)
    return again
