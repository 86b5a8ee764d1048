"""The rules: what the vacuum perceives, and what a move does."""

from math import ceil, floor
from typing import NamedTuple

from watchlearn.domains.vacuum.maps import Map, Rectangle, Thing

MOVES = {"up": (0, -1), "right": (1, 0), "left": (-1, 0), "down": (0, 1), "stand": (0, 0)}
ACTIONS = tuple(MOVES)
RAYS = ("up", "right", "down", "left")
FEATURES = tuple(f"{ray}_{bit}" for ray in RAYS for bit in ("dirt", "far"))

Perception = tuple[int, ...]  # a bit for each of FEATURES


class _Reach(NamedTuple):
    """The positions at which the vacuum overlaps a thing."""

    xs: range
    ys: range
    thing: Thing


class Room:
    """A map during one episode.

    The vacuum moves in whole units, so its position is a whole offset from its start,
    even where the rectangles' edges are not whole.
    """

    def __init__(self, layout: Map) -> None:
        self.map = layout
        start = layout.vacuum
        self._x = self._y = 0
        self._xs = range(ceil(-start.left), floor(layout.width - start.right) + 1)
        self._ys = range(ceil(-start.top), floor(layout.height - start.bottom) + 1)
        self._reaches = [_reach(start, thing) for thing in layout.things]
        self._perceptions: dict[tuple[int, int], Perception] = {}

    @property
    def vacuum(self) -> Rectangle:
        start = self.map.vacuum
        x, y = self._x, self._y
        return Rectangle(start.left + x, start.top + y, start.right + x, start.bottom + y)

    @property
    def things(self) -> list[Thing]:
        """The obstacles, and the dirt that is left."""
        return [reach.thing for reach in self._reaches]

    def perceive(self) -> Perception:
        x, y = position = self._x, self._y
        if position not in self._perceptions:
            column = [(ys, thing.is_dirt) for xs, ys, thing in self._reaches if x in xs and ys]
            row = [(xs, thing.is_dirt) for xs, ys, thing in self._reaches if y in ys and xs]
            self._perceptions[position] = (
                *_ray(y, -1, self._ys, column),
                *_ray(x, +1, self._xs, row),
                *_ray(y, +1, self._ys, column),
                *_ray(x, -1, self._xs, row),
            )
        return self._perceptions[position]

    def move(self, action: str) -> int:
        """Move unless something is in the way. Gives the number of pieces of dirt removed."""
        dx, dy = MOVES[action]
        x, y = self._x + dx, self._y + dy
        if action == "stand" or x not in self._xs or y not in self._ys:
            return 0
        met = [reach for reach in self._reaches if x in reach.xs and y in reach.ys]
        if met:
            if not all(reach.thing.is_dirt for reach in met):
                return 0
            self._reaches = [reach for reach in self._reaches if reach not in met]
            self._perceptions.clear()
        self._x, self._y = x, y
        return len(met)


def _reach(vacuum: Rectangle, thing: Thing) -> _Reach:
    place = thing.place
    xs = range(floor(place.left - vacuum.right) + 1, ceil(place.right - vacuum.left))
    ys = range(floor(place.top - vacuum.bottom) + 1, ceil(place.bottom - vacuum.top))
    return _Reach(xs, ys, thing)


def _ray(position: int, sign: int, inside: range, lane: list[tuple[range, bool]]) -> tuple[int, int]:
    """Slide along a lane until something is met: whether that is dirt, and whether it is far."""
    nearest = inside.stop - position if sign > 0 else position - inside.start + 1
    dirt = False
    for span, is_dirt in lane:
        ahead = span[0] - position if sign > 0 else position - span[-1]
        distance = 1 if position + sign in span else ahead
        if 0 < distance < nearest:
            nearest = distance
            dirt = is_dirt
    return int(dirt), int(nearest > 1)
