"""The deterministic experts. Each is made anew for an episode, and some remember what happened in it."""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import cycle
from typing import Any

from watchlearn._base.messages import InputError, unknown
from watchlearn.domains.vacuum.room import FEATURES, RAYS, Perception

Rule = Callable[[Perception], str]

_OPPOSITE = {"up": "down", "down": "up", "left": "right", "right": "left"}
_LETTERS = {ray[0].upper(): ray for ray in RAYS}


@cache
def _blocked(perception: Perception) -> frozenset[str]:
    rays = zip(RAYS, perception[::2], perception[1::2], strict=True)
    return frozenset(ray for ray, dirt, far in rays if not dirt and not far)


def _dirty(perception: Perception) -> list[str]:
    return [ray for ray, dirt in zip(RAYS, perception[::2], strict=True) if dirt]


class ZigZag:
    """Sweep row after row, and turn back at the end of the room."""

    def __init__(self) -> None:
        self.across = "left"
        self.onward = "down"

    def __call__(self, perception: Perception) -> str:
        blocked = _blocked(perception)
        across = self.across
        onward = self.onward
        if across not in blocked:
            return across
        if onward not in blocked:
            self.across = _OPPOSITE[across]
            return onward
        if _OPPOSITE[across] not in blocked:
            self.across = _OPPOSITE[across]
            self.onward = _OPPOSITE[onward]
            return self.across
        if across == "left":
            self.onward = _OPPOSITE[onward]
        return _OPPOSITE[onward]


class FixedSequence:
    """Drive a small square and a large one, whatever is in the way."""

    def __init__(self) -> None:
        self.letters = cycle("UURRDDLLUUURRRDDDLLL")

    def __call__(self, perception: Perception) -> str:
        return _LETTERS[next(self.letters)]


class Frequency:
    """Sweep up and down. At each end go left if dirt was seen there more often than a wall was alongside."""

    _ALONG_A_WALL = ((0, 1, 0, 0, 0, 1, 0, 1), (0, 1, 0, 1, 0, 1, 0, 0))
    _LEFT_DIRT = FEATURES.index("left_dirt")

    def __init__(self) -> None:
        self.onward = "down"
        self.dirt = 0
        self.walls = 0

    def __call__(self, perception: Perception) -> str:
        self.dirt += perception[self._LEFT_DIRT]
        self.walls += perception in self._ALONG_A_WALL
        if self.onward not in _blocked(perception):
            return self.onward
        self.onward = _OPPOSITE[self.onward]
        return "left" if self.dirt > self.walls else "right"


class WallFollower:
    """Choose by the blocked directions alone."""

    _WHEN = (
        ("right", ("", "U", "UL", "UD")),
        ("up", ("L", "DL", "RDL")),
        ("down", ("R", "RL", "UR", "URL")),
        ("left", ("D", "RD", "UDL", "URD")),
        ("stand", ("URDL",)),
    )

    def __init__(self) -> None:
        self.table = {
            frozenset(_LETTERS[letter] for letter in blocked): action
            for action, situations in self._WHEN
            for blocked in situations
        }

    def __call__(self, perception: Perception) -> str:
        return self.table[_blocked(perception)]


class SmartWallFollower(WallFollower):
    """Head for dirt in view, and otherwise follow walls."""

    def __call__(self, perception: Perception) -> str:
        dirty = _dirty(perception)
        return dirty[0] if dirty else super().__call__(perception)


_RULES: dict[str, Callable[[], Rule]] = {
    "zigzag": ZigZag,
    "fixed-sequence": FixedSequence,
    "frequency": Frequency,
    "wall-follower": WallFollower,
    "smart-wall-follower": SmartWallFollower,
}
EXPERTS = tuple(_RULES)


def rule(name: str) -> Rule:
    if name not in _RULES:
        raise unknown("expert", name, EXPERTS)
    return _RULES[name]()


def expert(name: str) -> Callable[[Any], str]:
    """An expert for one episode: call it with each observation in turn, and it gives the action's name.

    An observation is the environment's 8 bits, or a recorded run's dict of them.
    """
    decide = rule(name)
    return lambda observation: decide(_perception_of(observation))


def _perception_of(observation: Any) -> Perception:
    bits = observation
    if isinstance(observation, Mapping):
        bits = [observation.get(name) for name in FEATURES]
    if len(bits) != len(FEATURES) or not all(bit in (0, 1) for bit in bits):
        raise InputError(f"A vacuum expert needs a 0 or a 1 for each of {', '.join(FEATURES)}.")
    return tuple(map(int, bits))
