"""A step with all that came before it, as users' own similarities and explanations see it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol, overload

from watchlearn.runs.run import Steps


class Record(Protocol):
    """Where a past is kept: a stored run, or a player's own episode."""

    def observation(self, step: int) -> dict[str, Any]: ...
    def action(self, step: int) -> Any: ...


class Recorded:
    """A run's steps as a `Record`."""

    def __init__(self, steps: Steps) -> None:
        self.observation = steps.observation
        self.action = steps.actions.at


class Past(Sequence[Any]):
    """A run up to one observation, newest element first, as the 2018 paper writes it.

    `past[0]` is the present observation (a dict), `past[1]` the action before it, `past[2]` the observation
    before that, and so on back to the run's start. A past never changes, and can be a key in a cache.
    """

    __slots__ = ("_length", "_newest", "_record")

    def __init__(self, record: Record, newest: int, steps: int) -> None:
        self._record = record
        self._newest = newest
        self._length = 2 * steps - 1

    def __len__(self) -> int:
        return self._length

    @overload
    def __getitem__(self, depth: int) -> Any: ...
    @overload
    def __getitem__(self, depth: slice) -> list[Any]: ...
    def __getitem__(self, depth: int | slice) -> Any:
        chosen = range(self._length)[depth]
        if isinstance(chosen, range):
            return [self._element(each) for each in chosen]
        return self._element(chosen)

    def _element(self, depth: int) -> Any:
        step = self._newest - (depth + 1) // 2
        return self._record.action(step) if depth % 2 else self._record.observation(step)

    def __repr__(self) -> str:
        return f"<Past of {self._length:,} elements>"
