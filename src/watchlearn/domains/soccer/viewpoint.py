"""The game as one player knows it. Logs and live play both get their observations from here."""

import re
from dataclasses import dataclass, field
from math import isnan
from typing import Any

import numpy as np

from watchlearn.domains.soccer.protocol import Unreadable, excerpt, moment_of, sightings

SETS = ("ball", "flag", "line", "goal", "teammate", "opponent", "unknown")
SIDES = ("opposing", "own")

_TYPES = {word: kind for kind in ("ball", "flag", "line", "goal", "player") for word in (kind, kind[0])}
_MODES = ("before_kick_off", "time_over", "play_on", "drop_ball", "first_half_over", "pause", "human_judge")
# The referee also calls out events, such as half_time and yellow_card_l_4, which leave the mode as it is.
_SIDED_MODE = re.compile(
    r"(kick_off|kick_in|(?:indirect_)?free_kick|corner_kick|goal_kick|goal|offside|back_pass|illegal_defense"
    r"|(?:free_kick|catch)_fault|foul_(?:charge|push|multiple_attack|ballout)"
    r"|penalty_(?:kick|setup|ready|taken|miss|score))_([lr])(?:_([0-9]{1,9}))?"
)
_WELCOME = re.compile(r"\s+([lr])\s+(?:([0-9]{1,2})\s+)?([a-z]\w*)\s*")
_REQUEST = re.compile(r"\s+([^\s()]+)(?:\s+([0-9]{1,2})\b)?")
_HEAD_ANGLE = re.compile(r"\(head_angle\s+(-?[0-9]{1,3}(?:\.[0-9]+)?)\s*\)")
_MAX_NECK = 90.0  # degrees to either side: the server's default maxneckang


def from_body(direction: Any, neck: Any, kind: str) -> Any:
    """Seen directions, which are from the neck, as from the body, which turns and kicks. Arrays work too."""
    period = 180 if kind == "line" else 360  # a line's direction is its slope, from -90 to 90
    turned = direction + neck
    wraps = (neck != 0) & (abs(turned) > period / 2)
    return turned - np.where(wraps, np.copysign(period, turned), 0)


@dataclass
class Viewpoint:
    """Sides are "own" and "opposing", never left and right, so that both halves of the pitch look alike."""

    team: str | None = None
    side: str | None = None
    number: int | None = None
    mode: str | None = None
    goals: dict[str, int] = field(default_factory=lambda: dict.fromkeys(SIDES, 0))
    neck: float = 0.0  # degrees to the right of the body
    senses_neck: bool = False  # whether the server tells that angle, as it does from version 5

    def follow(self, word: str, rest: str) -> None:
        """Take note of a message from either end, if it tells the team, the side, the mode or the neck."""
        if word in ("init", "reconnect"):
            self._join(word, rest)
        elif word == "sense_body" and (angle := _HEAD_ANGLE.search(rest)):
            self.neck = float(angle[1])
            self.senses_neck = True
        elif word == "turn_neck" and not self.senses_neck:
            self.neck = min(max(self.neck + moment_of(rest), -_MAX_NECK), _MAX_NECK)
        elif word == "hear":
            match rest.split(maxsplit=2):
                case [_, "referee", call]:
                    self._obey(call.strip())

    def classify(self, name: str) -> tuple[str, str | None]:
        """The set to which an object of this name belongs, and a goal's side."""
        first, *details = name.split() or [""]
        kind = _TYPES.get(first.lower())
        if kind is None or (kind == "goal" and details not in ([], ["l"], ["r"])):
            raise Unreadable(f"{excerpt(name)} is not a ball, a flag, a line, a goal or a player")
        if kind == "goal" and details:
            return kind, self._mirrored(details[0])
        if kind != "player":
            return kind, None
        if not details:
            return "unknown", None
        is_teammate = details[0].strip('"') == self.team
        return ("teammate" if is_teammate else "opponent"), None

    def observation(self, see: str, neck: float | None = None) -> dict[str, Any]:
        """The object sets and the mode. `neck` is the neck's angle when the see came, if it was not now."""
        neck = self.neck if neck is None else neck
        sets: dict[str, list[dict[str, Any]]] = {name: [] for name in SETS}
        for name, distance, direction in sightings(see):
            kind, side = self.classify(name)
            seen: dict[str, Any] = {} if isnan(distance) else {"distance": distance}
            seen["direction"] = float(from_body(direction, neck, kind)) if neck else direction
            if side:
                seen["side"] = side
            sets[kind].append(seen)
        return {**sets, "mode": self.mode}

    def _join(self, word: str, rest: str) -> None:
        if welcome := _WELCOME.fullmatch(rest):
            if word == "init" and self.side:
                raise Unreadable("a second player joins here, but a log holds one player in one game")
            self.side = welcome[1]
            self.number = int(welcome[2]) if welcome[2] else self.number
            self._obey(welcome[3])
        elif not (request := _REQUEST.match(rest)):
            raise Unreadable(f"the {word} message names no team")
        elif not self.side:
            self.team = request[1]
            # The reply to reconnect has no number; the request has.
            self.number = int(request[2]) if request[2] else None

    def _obey(self, call: str) -> None:
        if call in _MODES:
            self.mode = call
        elif sided := _SIDED_MODE.fullmatch(call):
            side = self._mirrored(sided[2])
            self.mode = f"{sided[1]}_{side}"
            if sided[1] == "goal" and sided[3]:
                self.goals[side] = int(sided[3])

    def _mirrored(self, side: str) -> str:
        return "own" if side == self.side else "opposing"
