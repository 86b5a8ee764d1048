"""The game as one player knows it. Logs and live play both get their observations from here."""

import re
from dataclasses import dataclass, field
from math import isnan
from typing import Any

from watchlearn.domains.soccer.protocol import Unreadable, excerpt, sightings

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
_TEAM = re.compile(r"\s+([^\s()]+)")


@dataclass
class Viewpoint:
    """Sides are "own" and "opposing", never left and right, so that both halves of the pitch look alike."""

    team: str | None = None
    side: str | None = None
    number: int | None = None
    mode: str | None = None
    goals: dict[str, int] = field(default_factory=lambda: dict.fromkeys(SIDES, 0))

    def follow(self, word: str, rest: str) -> None:
        """Take note of a message from either end, if it tells the team, the side or the play mode."""
        if word in ("init", "reconnect"):
            self._join(word, rest)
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
        if kind != "player":
            return kind, self._mirrored(details[0]) if kind == "goal" and details else None
        if not details:
            return "unknown", None
        return "teammate" if details[0].strip('"') == self.team else "opponent", None

    def observation(self, see: str) -> dict[str, Any]:
        sets: dict[str, list[dict[str, Any]]] = {name: [] for name in SETS}
        for name, distance, direction in sightings(see):
            kind, side = self.classify(name)
            seen: dict[str, Any] = {} if isnan(distance) else {"distance": distance}
            seen["direction"] = direction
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
        elif not (request := _TEAM.match(rest)):
            raise Unreadable(f"the {word} message names no team")
        elif not self.side:
            self.team = request[1]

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
