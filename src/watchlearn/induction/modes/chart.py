"""A statechart while it is being learned. Its modes are numbers, and a set of modes has a bit for each."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

MOST_MODES = 10
MOST_TESTS = 2  # in one guard
NO_LABEL = -1


class Test(NamedTuple):
    """That one of the `Guards`' columns lies in a range, or else that it does not."""

    column: int
    low: float
    high: float
    is_wanted: bool = True


class Arc(NamedTuple):
    """A transition from some modes, which is taken if all its tests hold."""

    sources: int
    target: int
    tests: tuple[Test, ...]


class Chart(NamedTuple):
    """Modes and their transitions. At each step, the first transition that applies is taken.

    Attributes:
        shown: the label that each mode is known to give, or `NO_LABEL`. A replay uses it to catch up.
        context: the keys that decide the label together with the mode, as places among the replay's.
    """

    shown: tuple[int, ...]
    arcs: tuple[Arc, ...] = ()
    start: int = 0
    context: frozenset[int] = frozenset()

    @property
    def n_modes(self) -> int:
        return len(self.shown)

    @property
    def all_modes(self) -> int:
        return (1 << self.n_modes) - 1

    def with_arcs(self, arcs: Iterable[Arc]) -> Chart:
        return self._replace(arcs=tuple(arc for arc in arcs if arc.sources))

    def replacing(self, place: int, *arcs: Arc) -> Chart:
        return self.with_arcs((*self.arcs[:place], *arcs, *self.arcs[place + 1 :]))

    def inserting(self, place: int, arc: Arc) -> Chart:
        return self.with_arcs((*self.arcs[:place], arc, *self.arcs[place:]))

    def with_copy(self, mode: int) -> Chart:
        """The chart with a last mode that is left as another one is. Nothing leads to it yet."""
        copy = 1 << self.n_modes
        arcs = (arc._replace(sources=arc.sources | copy * (arc.sources >> mode & 1)) for arc in self.arcs)
        return self.with_arcs(arcs)._replace(shown=(*self.shown, self.shown[mode]))

    def can_merge(self, dropped: int, heir: int) -> bool:
        """Whether one mode may give way to another. The last with some label is needed to catch up."""
        label = self.shown[dropped]
        return dropped != heir and (label == NO_LABEL or self.shown.count(label) > 1)

    def without(self, dropped: int, heir: int, keeps_exits: bool = False) -> Chart:
        """The chart without one mode. What led to it leads to another, which may also get its exits."""

        def number(mode: int) -> int:
            mode = heir if mode == dropped else mode
            return mode - (mode > dropped)

        def sources(arc: Arc) -> int:
            kept = [mode for mode in members(arc.sources) if keeps_exits or mode != dropped]
            kept = [mode for mode in kept if {mode, arc.target} != {dropped, heir}]
            return sum({1 << number(mode) for mode in kept})

        arcs = (Arc(sources(arc), number(arc.target), arc.tests) for arc in self.arcs)
        shown = self.shown[:dropped] + self.shown[dropped + 1 :]
        return self.with_arcs(arcs)._replace(shown=shown, start=number(self.start))


def members(modes: int) -> list[int]:
    return [mode for mode in range(modes.bit_length()) if modes >> mode & 1]
