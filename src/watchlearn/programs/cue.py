"""Cues, and the operators that they are made of."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

from watchlearn.programs.constants import Constant
from watchlearn.programs.kinds import Input, Result, State

OPERATORS: dict[str, Operator] = {}  # by name; importing `programs.operators` fills it
_CUES: WeakValueDictionary[tuple[Any, ...], Cue] = WeakValueDictionary()
_CUES_LOCK = Lock()


@dataclass(frozen=True, eq=False, repr=False)
class Operator:
    """All that the parser, the printer, the search and the runtime know of an operator.

    `definition.operator` makes one from a step function. Clone files hold operators by name, so a name
    never changes its meaning.

    Attributes:
        operands: the kind of each input, by its name.
        constants: the kind of each constant, by its name.
        defaults: the values of the constants that may be left out.
        clocks: gives the clocks that it reads, from its operands. They follow those among a cue's inputs.
        step: its value at one step. It takes the state, if any, then the inputs, then the constants.
        takes_arrays: whether `step` works on whole signals as it stands, so that it needs no compiling.
        source: in place of a step, makes its reader of the log from a schema and the constants.
        result: what its values are.
        meaning: makes the `Feature` that names its values, where they are categories of its own.
        state: what `step` keeps from one step to the next.
        start: its previous value before a run's first step, from its constants.
        cells: how many cells of state it needs, from the run's length and its constants.
        size_cell: for a state that grows with the run, the cell that counts its entries.
        reach: the most earlier steps of its inputs that it reads, from its constants.
        memory: its kind of memory, as a diagnosis names it; empty if it adds none.
        cost: the nats that it takes to name it.
        wording: English, with the names of operands and constants in braces.
        title: the name that a program gives its cue, with those of its operands in braces.
        symbol, precedence: how it is written, if not as a call.
        tier: from which of the search's tiers on it is tried on all inputs of its kinds; None for never.
    """

    name: str
    result: Result
    cost: float
    wording: str
    operands: dict[str, Input] = field(default_factory=dict)
    constants: dict[str, Constant] = field(default_factory=dict)
    defaults: dict[str, Any] = field(default_factory=dict)
    clocks: Callable[..., tuple[Cue, ...]] | None = None
    step: Callable[..., Any] | None = None
    takes_arrays: bool = False
    source: Callable[..., Any] | None = None
    meaning: Callable[..., Any] | None = None
    state: State = State.NONE
    start: Callable[..., float] = lambda *constants: 0.0
    cells: Callable[..., int] = lambda steps, *constants: 0
    size_cell: int | None = None
    reach: Callable[..., float] = lambda *constants: 0
    memory: str = ""
    reads_actions: bool = False
    title: str = ""
    symbol: str = ""
    precedence: int = 0
    tier: int | None = None

    def __post_init__(self) -> None:
        OPERATORS[self.name] = self

    def __call__(self, *arguments: Any, **named: Any) -> Cue:
        """A cue from its operands, followed by its constants."""
        operands = arguments[: len(self.operands)]
        constants = arguments[len(self.operands) :]
        if self.defaults:
            known = self.defaults | named
            constants += tuple(known[name] for name in list(self.constants)[len(constants) :])
        return Cue(self, operands + self.clocks(*operands) if self.clocks else operands, constants)

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return _registered, (self.name,)


def _registered(name: str) -> Operator:
    return OPERATORS[name]


class Cue:
    """A function of the past. It has a value at each step, from the observations so far and earlier actions.

    Call an operator to make one: `lag(feature("speed"), 3)`. A cue is immutable, and equal cues are one
    object, so that the search's millions of look-ups need not compare their parts.

    Attributes:
        operands: the inputs that a person writes, which are all but the clocks.
        remembers: whether it depends on anything but the present observation.
        uses_actions: whether it depends on earlier actions.
    """

    __slots__ = ("__weakref__", "constants", "inputs", "operands", "operator", "remembers", "uses_actions")
    __match_args__ = ("operator", "inputs", "constants")
    operator: Operator
    inputs: tuple[Cue, ...]
    operands: tuple[Cue, ...]
    constants: tuple[Any, ...]
    remembers: bool
    uses_actions: bool

    def __new__(cls, operator: Operator, inputs: tuple[Cue, ...], constants: tuple[Any, ...]) -> Cue:
        key = operator, inputs, constants
        if (known := _CUES.get(key)) is not None:
            return known
        cue = super().__new__(cls)
        cue.operator = operator
        cue.inputs = inputs
        cue.operands = inputs[: len(operator.operands)]
        cue.constants = constants
        cue.remembers = bool(operator.memory)
        cue.uses_actions = operator.reads_actions
        for each in inputs:
            cue.remembers |= each.remembers
            cue.uses_actions |= each.uses_actions
        with _CUES_LOCK:
            return _CUES.setdefault(key, cue)

    def __repr__(self) -> str:
        return f"{self.operator.name}({', '.join(map(repr, (*self.inputs, *self.constants)))})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Cue, (self.operator, self.inputs, self.constants)

    @property
    def origin(self) -> Cue:
        """The cue whose values this one passes on, such as the feature that `lag` delays."""
        return self.inputs[0].origin if self.operator.result is Result.SAME else self

    @property
    def is_event(self) -> bool:
        """Whether its value is true or false."""
        return self.origin.operator.result is Result.EVENT

    @property
    def reach(self) -> float:
        """The most earlier steps that its value can depend on. It is infinite if there is no such bound."""
        inner = max((each.reach for each in self.inputs), default=0)
        return self.operator.reach(*self.constants) + inner

    @property
    def needs_time(self) -> bool:
        """Whether it reads the run's clock."""
        return any(part.operator.clocks for part in self.parts())

    def parts(self) -> Iterator[Cue]:
        """The cue and all that it is made of, outermost first."""
        yield self
        for each in self.operands:
            yield from each.parts()

    def with_operands(self, operands: Sequence[Cue]) -> Cue:
        return self.operator(*operands, *self.constants)

    def with_constant(self, place: int, value: Any) -> Cue:
        return Cue(self.operator, self.inputs, (*self.constants[:place], value, *self.constants[place + 1 :]))

    def rewritten(self, rewrite: Callable[[Cue], Cue]) -> Cue:
        """The cue with a function applied to each of its parts, innermost first."""
        return rewrite(self.with_operands([each.rewritten(rewrite) for each in self.operands]))

    def replaced(self, old: Cue, new: Cue) -> Cue:
        """The cue with one part replaced wherever it occurs."""
        if self == old:
            return new
        return self.with_operands([each.replaced(old, new) for each in self.operands])
