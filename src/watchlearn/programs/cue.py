"""Cues as expressions. Each has a value at every step, from the observations so far and earlier actions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from watchlearn.programs.operators import OPERATORS


class Cue(NamedTuple):
    """An operator on other cues and on constants. An event is a cue whose value is true or false."""

    operator: str
    inputs: tuple[Cue, ...] = ()
    constants: tuple[Any, ...] = ()

    def parts(self) -> Iterator[Cue]:
        """The cue and all that it is made of, outermost first."""
        yield self
        for each in self.inputs:
            yield from each.parts()

    @property
    def remembers(self) -> bool:
        """Whether it depends on anything but the present observation."""
        return any(OPERATORS[part.operator].kind for part in self.parts())

    @property
    def uses_actions(self) -> bool:
        return any(part.operator in ("action", "parameter") for part in self.parts())

    @property
    def origin(self) -> Cue:
        """The cue whose values this one passes on, such as the feature that `lag` delays."""
        return self.inputs[0].origin if OPERATORS[self.operator].gives == "same" else self

    @property
    def is_event(self) -> bool:
        return OPERATORS[self.origin.operator].gives == "event"

    def to_json(self) -> list[Any]:
        return [self.operator, [each.to_json() for each in self.inputs], list(self.constants)]

    @classmethod
    def from_json(cls, saved: list[Any]) -> Cue:
        operator, inputs, constants = saved
        return cls(operator, tuple(map(cls.from_json, inputs)), tuple(constants))


def make(operator: str, *arguments: Any) -> Cue:
    """A cue from its inputs, followed by its constants."""
    count = len(OPERATORS[operator].takes)
    return Cue(operator, arguments[:count], arguments[count:])


ACTION, START, ALWAYS, NEVER = make("action"), make("start"), make("always"), make("never")


def lag(cue: Cue, steps: int = 1) -> Cue:
    if cue.operator == "lag":
        return make("lag", cue.inputs[0], cue.constants[0] + steps)
    return make("lag", cue, steps)


def undelayed(cue: Cue) -> Cue:
    """A cue without the delay of one step that the screen may have added."""
    return cue.inputs[0] if cue.operator == "lag" and cue.constants == (1,) and cue.inputs[0].inputs else cue


def negation(event: Cue) -> Cue:
    opposite = {"above": "at_most", "at_most": "above"}.get(event.operator)
    if opposite:
        return event._replace(operator=opposite)
    return event.inputs[0] if event.operator == "not" else make("not", event)
