"""The forms that make a few operators say anything: blocks, cues for each key, recursion and modes.

Each is a value that keeps what a person wrote, so that it can be printed again, and that expands into plain
operators. An expansion can lead back to its own form, but only through `fed_back`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property

from watchlearn._base.messages import InputError
from watchlearn.programs.cue import FORM, Cue, Form
from watchlearn.programs.holes import Hole
from watchlearn.programs.kinds import Input, State
from watchlearn.programs.operators import arithmetic, expanded, history, keyed, logic, timers
from watchlearn.programs.operators.history import START
from watchlearn.programs.operators.log import CLOCK
from watchlearn.runs.schema import Feature

NO_KEY = -1e300  # stands for a missing key, whose steps are kept together

Rewrite = Callable[[Cue], Cue]


@dataclass(frozen=True)
class Setting(Form):
    """A number with a name, as in `gain = 4`. Another 4 in the same program is not that setting."""

    name: str
    value: float

    @property
    def expansion(self) -> Cue:
        return arithmetic.number(self.value)


@dataclass(frozen=True)
class Output(Form):
    """The number that the rules of another output give at this step, as in `0.8 * output('supply')`."""

    name: str
    cue: Cue

    @property
    def expansion(self) -> Cue:
        return self.cue


@dataclass(frozen=True)
class Call(Form):
    """A block with its arguments.

    Attributes:
        arguments: each with the name that it is written with, or "" if it goes by position.
        definitions: the texts of a person's own blocks that it needs, each after those that it calls.
    """

    name: str
    arguments: tuple[tuple[str, Cue], ...]
    body: Cue
    definitions: tuple[str, ...]

    @property
    def expansion(self) -> Cue:
        return self.body


@dataclass(frozen=True)
class Overall(Form):
    """A cue that sees all steps, within one that is kept for each key."""

    cue: Cue

    @property
    def expansion(self) -> Cue:
        return self.cue


@dataclass(frozen=True)
class ForEach(Form):
    """A cue that is kept apart for each value of a key, and sees only the steps with that value."""

    key: Cue
    cue: Cue

    @property
    def cues(self) -> Sequence[Cue]:
        return self.key, self.cue

    @property
    def origin(self) -> Cue:
        return self.cue

    @property
    def mentions_action(self) -> bool:
        return False  # it speaks of the key's last step, whose time no other cue knows

    @cached_property
    def expansion(self) -> Cue:
        key = arithmetic.default(self.key, NO_KEY)

        def kept_apart(cue: Cue, inner: Rewrite) -> Cue:
            match cue.form:
                case Call():
                    return inner(cue.form.body)
                case Member(loop, name, aspect):
                    return FORM(Member(loop.for_each(self.key), name, aspect))
                case ForEach():
                    raise InputError(
                        "One 'for each' stands within another. Write one, with the key pair(a, b)."
                    )
            if cue.operator.reads_actions:
                return keyed.recall(cue, key)
            if Input.KEY in cue.operator.operands.values():
                raise InputError(f"{cue.operator.name} has a key of its own. Write it outside 'for each'.")
            if cue.form or cue.operator.state is State.NONE:
                return _with_inputs(cue, inner)
            return expanded.per_key(_with_inputs(cue, inner), key)

        return _rewriting(kept_apart)(self.cue)


class Aspect(Enum):
    """What is asked of a named cue. All but the first are of modes."""

    VALUE = auto()
    STEPS = auto()  # since the mode was entered
    SECONDS = auto()
    ENTERED_AT = auto()  # on the clock
    # The first three as a mode's own guards see them, before the step's transition.
    VALUE_BEFORE = auto()
    STEPS_BEFORE = auto()
    SECONDS_BEFORE = auto()


_IN_SECONDS = (Aspect.SECONDS, Aspect.SECONDS_BEFORE, Aspect.ENTERED_AT)


@dataclass(frozen=True)
class Transition:
    """A move to a mode, from any of some others, or from any mode at all if there are none."""

    sources: tuple[str, ...]
    target: str
    guard: Cue


@dataclass(frozen=True)
class Equation:
    """The definition of one name in a `Loop`: a cue, or modes with their transitions."""

    name: str
    key: Cue | None = None
    cue: Cue = logic.NEVER
    modes: Feature | None = None
    transitions: tuple[Transition, ...] = ()

    @property
    def cues(self) -> list[Cue]:
        own = [each.guard for each in self.transitions] if self.modes else [self.cue]
        return [self.key, *own] if self.key else own

    def rewritten(self, rewrite: Rewrite) -> Equation:
        transitions = tuple(replace(each, guard=rewrite(each.guard)) for each in self.transitions)
        return replace(
            self, key=self.key and rewrite(self.key), cue=rewrite(self.cue), transitions=transitions
        )


@dataclass(frozen=True)
class Loop:
    """Named cues that depend on one another's last values, or one mode that depends on its own.

    Attributes:
        owner: the block that they are written in; empty for the program itself.
        equations: each after those whose present values it reads. They name one another as `Local`s.
    """

    owner: str
    equations: tuple[Equation, ...]
    _hash: int = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_hash", hash((self.owner, self.equations)))

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[object, ...]:
        return Loop, (self.owner, self.equations)

    @cached_property
    def by_name(self) -> dict[str, Equation]:
        return {each.name: each for each in self.equations}

    @cached_property
    def cues(self) -> list[Cue]:
        return [cue for each in self.equations for cue in each.cues]

    def for_each(self, key: Cue) -> Loop:
        return Loop(self.owner, tuple(replace(each, key=each.key or key) for each in self.equations))

    def expansion(self, name: str, aspect: Aspect) -> Cue:
        equation = self.by_name[name]
        cue = _of_modes(self.owner, equation, aspect) if equation.modes else equation.cue
        return self.closed(FORM(ForEach(equation.key, cue)) if equation.key else cue)

    @cached_property
    def closed(self) -> Rewrite:
        """Puts its members in the place of its `Local`s, and `fed_back` in the place of their lags."""

        def rule(cue: Cue, inner: Rewrite) -> Cue:
            match cue.form:
                case Local(self.owner, name, aspect):
                    return FORM(Overall(FORM(Member(self, name, aspect))))
                case Member(loop, name, aspect) if loop.owner != self.owner:
                    equations = tuple(each.rewritten(inner) for each in loop.equations)
                    return FORM(Member(Loop(loop.owner, equations), name, aspect))
                case Call(body=body):
                    return cue if inner(body) is body else inner(body)
                case ForEach(key, body):
                    return FORM(ForEach(inner(key), inner(body)))
                case Overall(body):
                    return FORM(Overall(inner(body)))
            rewritten = _with_inputs(cue, inner)
            if cue.operator is not history.lag or rewritten is cue:
                return rewritten
            (steps,) = cue.constants
            if isinstance(steps, Hole):
                raise InputError("A lag of a cue's own value cannot have a hole. Give its steps.")
            last = expanded.fed_back(*rewritten.inputs)
            return last if steps == 1 else history.lag(last, steps - 1)

        return _rewriting(rule)


@dataclass(frozen=True)
class Local(Form):
    """A name within the equations of the `Loop` that defines it."""

    owner: str
    name: str
    aspect: Aspect = Aspect.VALUE
    modes: Feature | None = None

    @property
    def cues(self) -> Sequence[Cue]:
        return ()

    @property
    def origin(self) -> None:
        return None

    @property
    def meaning(self) -> Feature | None:
        return self.modes if self.aspect in (Aspect.VALUE, Aspect.VALUE_BEFORE) else None

    @property
    def remembers(self) -> bool:
        return True

    @property
    def needs_time(self) -> bool:
        return self.aspect in _IN_SECONDS


@dataclass(frozen=True)
class Member(Form):
    """One name of a `Loop`."""

    loop: Loop
    name: str
    aspect: Aspect = Aspect.VALUE

    @property
    def cues(self) -> Sequence[Cue]:
        return self.loop.cues

    @cached_property
    def expansion(self) -> Cue:
        return self.loop.expansion(self.name, self.aspect)

    @property
    def remembers(self) -> bool:
        return True

    @property
    def mentions_action(self) -> bool:
        return False

    @property
    def needs_time(self) -> bool:
        return self.aspect in _IN_SECONDS or super().needs_time


def modes_of(value: object) -> Feature | None:
    """The modes that a value is one of at every step; None if it is no such cue."""
    form = value.form if isinstance(value, Cue) else None
    if isinstance(form, Member) and form.aspect is Aspect.VALUE:
        return form.loop.by_name[form.name].modes
    return None


def expanded_parts(cues: Iterable[Cue]) -> Iterator[Cue]:
    """Some cues and all that their expansions are made of, each once."""
    waiting = list(dict.fromkeys(cues))
    seen = set(waiting)
    while waiting:
        cue = waiting.pop()
        yield cue
        for each in (cue.form.expansion,) if cue.form else cue.inputs:
            if each not in seen:
                seen.add(each)
                waiting.append(each)


def _of_modes(owner: str, equation: Equation, aspect: Aspect) -> Cue:
    """One aspect of some modes, in terms of the others."""
    modes = equation.modes
    assert modes

    def local(aspect: Aspect) -> Cue:
        return FORM(Local(owner, equation.name, aspect, modes))

    before = local(Aspect.VALUE_BEFORE)
    applying = [_applies(each, before) for each in equation.transitions]
    targets = [expanded.one_mode(modes, modes.encode(each.target)) for each in equation.transitions]
    is_entered = logic.any_of_many([START, *applying])
    if all(each.sources and each.target not in each.sources for each in equation.transitions):
        is_entered = logic.or_(START, logic.not_(logic.same(local(Aspect.VALUE), before)))
    match aspect:
        case Aspect.VALUE:
            return expanded.mode(arithmetic.first_of([*applying, logic.ALWAYS], [*targets, before]), modes)
        case Aspect.STEPS:
            return timers.since(is_entered)
        case Aspect.SECONDS:
            return Cue(timers.elapsed, (CLOCK, local(Aspect.ENTERED_AT)), ())
        case Aspect.ENTERED_AT:
            return history.last(CLOCK, is_entered)
        case Aspect.VALUE_BEFORE:
            return expanded.mode(history.lag(local(Aspect.VALUE), 1), modes)
        case Aspect.STEPS_BEFORE:
            return arithmetic.default(
                arithmetic.plus(history.lag(local(Aspect.STEPS), 1), arithmetic.ONE), 0.0
            )
        case Aspect.SECONDS_BEFORE:
            return Cue(timers.elapsed, (CLOCK, history.lag(local(Aspect.ENTERED_AT), 1)), ())


def _applies(transition: Transition, before: Cue) -> Cue:
    tests = (
        [logic.any_of_many([logic.is_(before, each) for each in transition.sources])]
        if transition.sources
        else []
    )
    return logic.all_of(tests if transition.guard is logic.ALWAYS else [*tests, transition.guard])


def _with_inputs(cue: Cue, rewrite: Rewrite) -> Cue:
    return Cue(cue.operator, tuple(map(rewrite, cue.inputs)), cue.constants)


def _rewriting(rule: Callable[[Cue, Rewrite], Cue]) -> Rewrite:
    """A function that applies a rule to a cue. The rule is given that function, and meets each part once."""
    done: dict[Cue, Cue] = {}

    def rewrite(cue: Cue) -> Cue:
        if cue not in done:
            done[cue] = rule(cue, rewrite)
        return done[cue]

    return rewrite
