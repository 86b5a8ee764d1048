"""What the words of a text stand for while it is parsed, and the limits on its size."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol

from watchlearn._base.messages import InputError
from watchlearn.programs.cue import Cue
from watchlearn.programs.forms import Equation
from watchlearn.programs.holes import Hole, Site
from watchlearn.programs.operators import log
from watchlearn.programs.program import Rule, RuleList

MAX_LENGTH = 1_000_000  # characters; a machine's table is long
MAX_DEPTH = 100  # operators within one another
MAX_PARTS = 100_000  # operators and features in one text, with each name written out
_LOOP_LEVELS = 2  # that a name in a loop adds
_LONGEST_CHAIN = 30  # that the transitions of some modes add
_MAX_LEVELS = MAX_DEPTH + 20  # the same with names written out, and with each link of a chain counted


class Fault(InputError):
    """A mistake at a place in a text. Its line counts from 1, and its column from 0."""

    def __init__(self, message: str, line: int = 1, column: int = 0) -> None:
        super().__init__(message)
        self.line = line
        self.column = column


class Callee(Protocol):
    """A block, as the parser calls it."""

    name: str
    inputs: dict[str, Any]  # each one's default: a number, `HOLE`, or None if it has none

    def called(self, arguments: Mapping[str, Cue], scope: Scope) -> Cue: ...


class Scope:
    """The names that a text has defined so far. It knows no log, so any other word is a feature.

    A subclass that knows the log checks each part as the parser meets it, so that a mistake keeps its place.

    Attributes:
        owner: the block whose text this is; empty for a program.
        blocks: those that the text may call.
        holes: the sites of all that were met.
        outputs: the rules so far of each output.
    """

    owner = ""

    def __init__(self) -> None:
        self.names: dict[str, Cue] = {}
        self.blocks: Mapping[str, Callee] = {}
        self.holes: dict[Site, None] = {}
        self.outputs: dict[str, list[Rule]] = {}
        self._sizes: dict[Cue, tuple[int, int]] = {}
        self._parts = 0

    def word(self, name: str) -> Cue:
        return self.names.get(name) or log.feature(name)

    def output(self, name: Any) -> Cue:
        """The cue for the number that the whole rules of an earlier output give."""
        rules = RuleList(name, tuple(self.outputs.get(name, ()) if isinstance(name, str) else ()))
        if not (
            rules.is_complete and all(isinstance(each.result, Cue | int | float) for each in rules.rules)
        ):
            raise InputError(
                f"No rules above always give {name!r}. Write them first, and end them with 'otherwise'."
            )
        return rules.as_output()

    def is_feature(self, name: str, is_lagged: bool) -> bool:
        """Whether a word is a feature, although its own line or a later one defines a cue so named."""
        return not is_lagged

    def hole(self, site: Site) -> Hole:
        self.holes[site] = None
        return Hole(site)

    def cue(self, cue: Cue) -> Cue:
        """What stands for a cue whose operands have been checked."""
        return cue

    def event(self, cue: Cue) -> Cue:
        """What stands for a cue that is a rule's condition or its log odds."""
        return cue

    def heading(self, output: str, of: Any) -> tuple[str, Any]:
        """The output that a heading names, and the action's name that it is narrowed to, if any."""
        return output, of

    def rule(self, output: str, rule: Rule) -> Rule:
        """What stands for a rule whose cues have been checked."""
        return rule

    def count(self, cue: Cue) -> None:
        """Add a whole cue to the text's size, and refuse it past the limits."""
        self._parts += self._size(cue, 1)[1]
        if self._parts > MAX_PARTS:
            raise InputError(
                f"With its names written out, the text has more than {MAX_PARTS:,} parts. Make it shorter."
            )

    def stands_for(self, name: Cue, equation: Equation) -> None:
        """Take a name in a loop to be as deep as the cues that define it, and as long as one word."""
        cues = equation.cues
        chain = min(len(cues), _LONGEST_CHAIN)
        self._sizes[name] = _LOOP_LEVELS + chain + max(self._size(each, 1)[0] for each in cues), 1

    def _size(self, cue: Cue, level: int) -> tuple[int, int]:
        """A cue's depth, and the number of its parts."""
        if cue not in self._sizes and level <= _MAX_LEVELS:
            inner = [self._size(each, level + 1) for each in (cue.form.cues if cue.form else cue.operands)]
            deepest = max((depth for depth, _ in inner), default=0)
            self._sizes[cue] = 1 + deepest, 1 + sum(parts for _, parts in inner)
        if cue not in self._sizes or self._sizes[cue][0] > _MAX_LEVELS:
            raise too_deep()
        return self._sizes[cue]


def too_deep() -> InputError:
    return InputError(f"It is nested too deeply; the limit is {MAX_DEPTH}. Make it simpler.")
