"""Blocks: named definitions with inputs and holes, written in the language itself.

The library's blocks are the text files in `library/`. Clone files hold them by name, so a block there never
changes its meaning.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from watchlearn._base.messages import InputError, unknown
from watchlearn.programs.cue import FORM, Cue
from watchlearn.programs.definitions import Definitions, cue_of, expression_of
from watchlearn.programs.expressions import BARE, FUNCTIONS, OWN_FUNCTIONS
from watchlearn.programs.forms import Call
from watchlearn.programs.holes import HOLE, Hole, Site
from watchlearn.programs.kinds import QUANTITIES
from watchlearn.programs.literals import is_literal, literal
from watchlearn.programs.operators import arithmetic
from watchlearn.programs.printer import WORDS, is_plain_name
from watchlearn.programs.scope import MAX_LENGTH, Callee, Scope, too_deep
from watchlearn.programs.sections import BLOCK_HEADING
from watchlearn.programs.statements import ProgramError, Statement, sections

_MOST_NESTED = 12  # blocks that call one another
_MOST_CALLS = 2_000  # of one block in one text, with different arguments
_FORM = f"Write it as in {BLOCK_HEADING} name(x, gain={HOLE}, steps=3)."


class Block:
    """One definition. Its last line gives its value, and any before that define names of its own.

    Args:
        blocks: those that it may call.

    Attributes:
        inputs: each one's default: a number, `HOLE`, or None if it has none.
        is_own: whether a person wrote it, and it is none of the library's.
        text: as it was written, with the comment that says what it is.
    """

    def __init__(self, heading: Statement, lines: Sequence[Statement], blocks: Blocks, is_own: bool) -> None:
        self.name, self.inputs = _signature(heading)
        if not lines or lines[-1].words[1:2] == ["="]:
            raise InputError("A block ends with a line that gives its value. Add one, indented.")
        self.text = "".join(
            heading.lines[heading.tokens[0].start[0] - 1 : lines[-1].tokens[-1].end[0]]
        ).rstrip()
        self._lines = lines
        self._blocks = blocks
        self.is_own = is_own
        self._bodies: dict[tuple[Cue, ...], tuple[Cue, _BlockScope]] = {}

    @property
    def summary(self) -> str:
        """The comment on its first line."""
        return self.text.splitlines()[0].partition("#")[2].strip()

    def called(self, arguments: Mapping[str, Cue], scope: Scope) -> Cue:
        """Its cue for some arguments. One that it uses as a number or an event is checked as one."""
        defaults = {
            name: arithmetic.number(each) for name, each in self.inputs.items() if name not in arguments
        }
        given = {name: arguments.get(name) or defaults[name] for name in self.inputs}
        _, inner = self._body(given, scope)
        given = {
            name: scope.event(cue) if cue.origin in inner.quantities else cue for name, cue in given.items()
        }
        body, inner = self._body(given, scope)
        if isinstance(scope, _BlockScope):
            scope.definitions |= inner.definitions
        written = tuple(
            ("" if self.inputs[name] is None else name, cue)
            for name, cue in given.items()
            if name in arguments
        )
        return FORM(Call(self.name, written, body, tuple(inner.definitions)))

    def _body(self, given: dict[str, Cue], outer: Scope) -> tuple[Cue, _BlockScope]:
        key = tuple(given.values())
        if key not in self._bodies:
            if self.is_own and len(self._bodies) == _MOST_CALLS:
                raise InputError(f"{self.name} is called in more than {_MOST_CALLS:,} ways. Make it simpler.")
            if len(self._bodies) == _MOST_CALLS:
                self._bodies.clear()
            self._bodies[key] = self._read(_BlockScope(self.name, given, self._blocks, outer))
        outer.holes |= self._bodies[key][1].holes
        return self._bodies[key]

    def _read(self, scope: _BlockScope) -> tuple[Cue, _BlockScope]:
        definitions = Definitions(scope)
        try:
            for line in self._lines[:-1]:
                with line.locating():
                    definitions.add_cue(line)
            definitions.resolve()
            body = cue_of(self._lines[-1], scope)
        except ProgramError as error:
            if self.is_own:
                raise
            raise InputError(f"In the block {self.name}: {error.message}") from None
        if self.is_own:
            scope.definitions[self.text] = None
        return body, scope


class Blocks(Mapping[str, Callee]):
    """The blocks that a text may call: its own, and then the library's."""

    def __init__(self, own: Mapping[str, Block] | None = None, has_library: bool = True) -> None:
        self.own = dict(own or {})
        self._has_library = has_library

    def with_block(self, heading: Statement, lines: Sequence[Statement]) -> Blocks:
        """These blocks and one more, which may call only these. So no block can call itself."""
        with heading.locating():
            block = Block(heading, lines, self, is_own=self._has_library)
            if block.name in (*self.own, *FUNCTIONS, *OWN_FUNCTIONS):
                raise InputError(f"There is a function {block.name!r} already. Choose another name.")
        return Blocks(self.own | {block.name: block}, self._has_library)

    def __getitem__(self, name: str) -> Block:
        return self.own[name] if name in self.own or not self._has_library else library()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.own | (library() if self._has_library else {}))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def blocks_in(text: str) -> dict[str, Block]:
    """A person's blocks by name, from a text that holds nothing else."""
    if not isinstance(text, str):
        raise InputError("Blocks are given as text. Read their file first.")
    if len(text) > MAX_LENGTH:
        raise InputError(f"The blocks have {len(text):,} characters; the limit is {MAX_LENGTH:,}.")
    blocks = Blocks()
    for heading, lines in sections(text):
        with (heading or lines[0]).locating():
            if not (heading and heading.words[0] == BLOCK_HEADING and heading.words[2:3] == ["("]):
                raise InputError(f"Only blocks may stand here. {_FORM}")
        blocks = blocks.with_block(heading, lines)
    if not blocks.own:
        raise InputError(f"There is no block. {_FORM}")
    return blocks.own


def block_of(call: Call) -> Block:
    """The block that a call is of."""
    return _own_blocks(call.definitions).get(call.name) or library()[call.name]


@lru_cache(1 << 6)
def _own_blocks(definitions: tuple[str, ...]) -> dict[str, Block]:
    return blocks_in("\n\n".join(definitions)) if definitions else {}


@cache
def library() -> dict[str, Block]:
    """The blocks that every program may call, by name."""
    return {block.name: block for blocks in library_by_field().values() for block in blocks}


@cache
def library_by_field() -> dict[str, list[Block]]:
    """The blocks of each of the library's files, under the title that its first line gives."""
    blocks = Blocks(has_library=False)
    fields = {}
    for file in sorted(
        files("watchlearn.programs").joinpath("library").iterdir(), key=lambda each: each.name
    ):
        title, _, text = file.read_text(encoding="utf-8").partition("\n")
        earlier = len(blocks)
        for heading, lines in sections(text):
            assert heading
            blocks = blocks.with_block(heading, lines)
        fields[title.removeprefix("# ")] = list(blocks.own.values())[earlier:]
    return fields


class _BlockScope(Scope):
    """The words of a block in one call: its inputs and its own names.

    Attributes:
        quantities: the origins of the cues that it uses as numbers or events.
        definitions: the texts of the person's own blocks that it needs.
    """

    def __init__(self, owner: str, arguments: dict[str, Cue], blocks: Blocks, outer: Scope) -> None:
        super().__init__()
        self.owner = owner
        self.names = dict(arguments)
        self.blocks = blocks
        self.quantities: set[Cue] = set()
        self.definitions: dict[str, None] = {}
        self._level: int = outer._level + 1 if isinstance(outer, _BlockScope) else 1
        if self._level > _MOST_NESTED:
            raise too_deep()

    def word(self, name: str) -> Cue:
        if name in self.names:
            return self.names[name]
        if name in BARE:
            return BARE[name]()
        raise unknown(f"input or name in the block {self.owner}:", name, [*self.names, *WORDS, *BARE])

    def is_feature(self, name: str, is_lagged: bool) -> bool:
        return False

    def hole(self, site: Site) -> Hole:
        if site.argument:
            raise InputError(f"Within a block, a call gives every argument. Add {site.argument}=.")
        return super().hole(site)

    def cue(self, cue: Cue) -> Cue:
        operands = zip(cue.operator.operands.values(), cue.operands, strict=True)
        self.quantities.update(each.origin for kind, each in operands if kind in QUANTITIES)
        return cue

    def event(self, cue: Cue) -> Cue:
        self.quantities.add(cue.origin)
        return cue


def _signature(heading: Statement) -> tuple[str, dict[str, Any]]:
    """A block's name, and its inputs with their defaults."""
    match expression_of(heading[1:], Scope()).tree:
        case ast.Call(ast.Name(name), arguments, keywords) if all(isinstance(a, ast.Name) for a in arguments):
            plain = [(ast.unparse(each), None) for each in arguments]
            inputs = dict([*plain, *((str(each.arg), _default(each.value)) for each in keywords)])
            if len(inputs) == len(arguments) + len(keywords) and all(map(is_plain_name, inputs)):
                return name, inputs
    raise InputError(f"A block's inputs are different plain words. {_FORM}")


def _default(node: ast.expr) -> float | str:
    value = literal(node) if is_literal(node) else None
    if not isinstance(value, int | float):
        raise InputError(f"An input's default is a number or a hole. {_FORM}")
    return HOLE if isinstance(value, Hole) else float(value)
