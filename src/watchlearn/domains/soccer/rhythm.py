"""Keeping a player's sees away from the end of the cycle.

The server ticks every 37.5 ms, and sends a player a see on every fourth tick from its joining. On one of the
four beats, every other see comes 10 ms before the cycle ends. A narrow view comes after two ticks, so taking
one moves the player to a beat that leaves it 30 ms or more.
"""

from collections import deque

TICK = 0.0375  # seconds
_LATE = 0.85  # of a cycle; the two latest beats are at 0.8 and 0.9
_LOOKED_AT = 20  # the latest sees that are counted
_TOO_MANY = 8  # late ones among them


class Rhythm:
    """When a player's sees arrive within the cycle."""

    def __init__(self) -> None:
        self._cycles: deque[float] = deque(maxlen=2)  # when the latest began
        self._late: deque[bool] = deque(maxlen=_LOOKED_AT)
        self._narrowed = False

    def begin_cycle(self, now: float) -> None:
        self._cycles.append(now)

    def see(self, now: float) -> str | None:
        """The command that changes the view, if it is time for one."""
        if self._narrowed:
            self._narrowed = False
            return "(change_view normal high)"
        if len(self._cycles) < 2:
            return None
        before, began = self._cycles
        self._late.append(now - began > _LATE * (began - before))
        if sum(self._late) < _TOO_MANY:
            return None
        self._late.clear()
        self._narrowed = True
        return "(change_view narrow high)"
