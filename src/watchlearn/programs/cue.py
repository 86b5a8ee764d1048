"""Cues, and the operators that they are made of."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

from watchlearn.programs.constants import Constant
from watchlearn.programs.kinds import REMEMBERED_EVENT, Input, Result, State
from watchlearn.runs.schema import Feature

OPERATORS: dict[str, Operator] = {}  # by name; importing `programs.operators` fills it
NUMBER = Feature("a cue", "number")  # the meaning of a cue that has no other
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
        cells: how many cells of state it needs, from the run's length and its constants. It must take them up
            in order, and at most two more at a step, since a short run gets no more room than that.
        size_cell: for a state that grows with the run, the cell that counts its entries.
        reach: the most earlier steps of its inputs that it reads, from its constants.
        memory: its kind of memory, as a diagnosis names it; empty if it adds none.
        cost: the nats that it takes to name it.
        wording: English, with the names of operands and constants in braces.
        title: the name that a program gives its cue, with those of its operands in braces.
        symbol, precedence: how it is written, if not as a call.
        tier: from which of the search's tiers on it is tried on all inputs of its kinds; None for never.
        is_written: whether a program's text can name it. The others only serve expansions.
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
    is_written: bool = True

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


class Form:
    """A part of a program that is made of other cues, such as a call of a block. It is one cue's constant.

    The search treats such a cue as a whole. The runtime and the exporters follow its `expansion`, which
    leads to plain operators in the end.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        """Without any expansion that it has cached, which may lead back to it."""
        return type(self), tuple(getattr(self, name) for name in getattr(self, "__match_args__", ()))

    @property
    def cues(self) -> Sequence[Cue]:
        """The cues that decide what it reads."""
        return (self.expansion,)

    @property
    def expansion(self) -> Cue:
        """The cue that gives its values."""
        raise NotImplementedError

    @property
    def origin(self) -> Cue | None:
        """The cue whose kind of values it has; None if it has a `meaning` of its own."""
        return self.expansion

    @property
    def meaning(self) -> Any:
        return None

    @property
    def remembers(self) -> bool:
        return any(each.remembers for each in self.cues)

    @property
    def mentions_action(self) -> bool:
        return any(each.mentions_action for each in self.cues)

    @property
    def needs_time(self) -> bool:
        return any(each.needs_time for each in self.cues)


class Cue:
    """A function of the past. It has a value at each step, from the observations so far and earlier actions.

    Call an operator to make one: `lag(feature("speed"), 3)`. A cue is immutable, and equal cues are one
    object, so that the search's millions of look-ups need not compare their parts.

    Attributes:
        operands: the inputs that a person writes, which are all but the clocks.
        remembers: whether it depends on anything but the present observation.
        uses_actions: whether it depends on earlier actions.
        mentions_action: whether it does so other than through a mode or a cue that reads its own last value.
            A timer then takes it to speak of the step before.
        needs_time: whether it reads the run's clock.
        form: what it stands for, if it is no plain operator.
    """

    __slots__ = (
        "__weakref__",
        "constants",
        "form",
        "inputs",
        "mentions_action",
        "needs_time",
        "operands",
        "operator",
        "remembers",
        "uses_actions",
    )
    __match_args__ = ("operator", "inputs", "constants")
    operator: Operator
    inputs: tuple[Cue, ...]
    operands: tuple[Cue, ...]
    constants: tuple[Any, ...]
    remembers: bool
    uses_actions: bool
    mentions_action: bool
    needs_time: bool
    form: Form | None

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
        cue.uses_actions = cue.mentions_action = operator.reads_actions
        cue.needs_time = operator.clocks is not None
        cue.form = form = constants[0] if operator is FORM else None
        for each in inputs:
            cue.remembers |= each.remembers
            cue.uses_actions |= each.uses_actions
            cue.mentions_action |= each.mentions_action
            cue.needs_time |= each.needs_time
        if form:
            cue.remembers = form.remembers
            cue.uses_actions = any(each.uses_actions for each in form.cues)
            cue.mentions_action = form.mentions_action
            cue.needs_time = form.needs_time
        with _CUES_LOCK:
            return _CUES.setdefault(key, cue)

    def __repr__(self) -> str:
        return f"{self.operator.name}({', '.join(map(repr, (*self.inputs, *self.constants)))})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Cue, (self.operator, self.inputs, self.constants)

    @property
    def origin(self) -> Cue:
        """The cue whose values this one passes on, such as the feature that `lag` delays."""
        cue = self
        passed: list[Form] = []  # a cue may pass on its own last value
        while True:
            if cue.operator.result is Result.SAME:
                cue = cue.inputs[0]
            elif cue.form and cue.form not in passed and (inner := cue.form.origin):
                passed.append(cue.form)
                cue = inner
            else:
                return cue

    @property
    def is_event(self) -> bool:
        """Whether its value is true or false."""
        return self.origin.operator.result is Result.EVENT

    @property
    def reach(self) -> float:
        """The most earlier steps that its value can depend on. It is infinite if there is no such bound."""
        if self.form:
            return math.inf if self.remembers else 0
        inner = max((each.reach for each in self.inputs), default=0)
        return self.operator.reach(*self.constants) + inner

    @property
    def is_derived(self) -> bool:
        """Whether it is made from other cues, unlike a feature or the previous action."""
        return bool(self.operands or self.form)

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


FORM = Operator(
    "form",
    Result.CATEGORY,
    cost=8.0,
    wording="{form}",
    constants={"form": Constant()},
    meaning=lambda cue, meanings: cue.form.meaning or NUMBER,
    state=State.CELLS,
    memory=REMEMBERED_EVENT,
    is_written=False,
)
