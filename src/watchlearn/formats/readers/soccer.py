"""Soccer logs (.lsf): the messages between one player and the server, one a line."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from watchlearn._base.messages import InputError, listing, notice
from watchlearn.domains.soccer.protocol import COMMANDS, Unreadable, action_of, messages
from watchlearn.domains.soccer.viewpoint import Viewpoint
from watchlearn.formats.log import Log
from watchlearn.formats.options import Options
from watchlearn.formats.text.opening import read_text
from watchlearn.runs.action import NAME, NAMED, Action, Actions
from watchlearn.runs.columns import Column, Plain, categories_of

# The rest of the protocol, from the server and from the player.
_OTHER_MESSAGES = frozenset(
    {"init", "reconnect", "hear", "sense_body", "fullstate", "think", "ok", "warning", "error", "score"}
    | {"server_param", "player_param", "player_type", "change_player_type", "clang", "compression"}
    | {"move", "catch", "tackle", "turn_neck", "say", "change_view", "change_focus", "pointto"}
    | {"attentionto", "ear", "synch_see", "gaussian_see", "done", "bye"}
)


def is_soccer(head: str) -> bool:
    return head.lstrip().startswith(("(init ", "(reconnect "))


def read_soccer(path: str, options: Options) -> list[Log]:
    """A step for each see that a dash, a turn or a kick follows before the next see.

    The log of a player who never did one of these has no steps.
    """
    from watchlearn.formats.readers.soccer_sees import UnreadableSee, object_sets  # loads Numba

    game = _Game()
    for number, line in enumerate(_whole_lines(path, options.encoding), 1):
        try:
            game.add(number, line.strip(" \t\0"))
        except Unreadable as error:
            raise _fault(path, number, error) from error
    if not game.viewpoint.side:
        raise InputError(f"{path}, line 1: no player joins a game in this file. Give a whole soccer log.")
    answered = np.array([see.place for see in game.answered], np.int64)
    necks = np.array([see.neck for see in game.answered], np.float64)
    if options.directions == "neck":
        necks = np.zeros_like(necks)
    try:
        columns: dict[str, Column] = {**object_sets(game.sees, answered, necks, game.viewpoint)}
    except UnreadableSee as error:
        raise _fault(path, game.see_lines[error.see], error) from error
    columns["mode"] = categories_of(see.mode for see in game.answered)
    if game.strange_lines:
        notice(f"{path}, line {listing(game.strange_lines)}: left out, as the protocol has no such message.")
    if not game.actions:
        notice(f"{path} has no steps: no dash, turn or kick follows any of its {len(game.sees):,} sees.")
    lines = np.array(game.see_lines, np.int64)[answered]
    actions = _columns_of(game.actions)
    return [Log(path, columns, lines, actions=actions, kinds={"direction": "angle"}, timing_known=True)]


class _See(NamedTuple):
    """A see's place among all the sees, and what else the player knew when it came."""

    place: int
    mode: str | None
    neck: float


@dataclass
class _Game:
    """A log's sees, paired with commands. The sees stay text, to be parsed together."""

    viewpoint: Viewpoint = field(default_factory=Viewpoint)
    sees: list[str] = field(default_factory=list)
    see_lines: list[int] = field(default_factory=list)
    strange_lines: list[int] = field(default_factory=list)
    answered: list[_See] = field(default_factory=list)  # one a step
    actions: list[Action] = field(default_factory=list)  # one a step
    waiting: _See | None = None  # the latest see, until a command answers it

    def add(self, number: int, line: str) -> None:
        if line.startswith("(see "):
            self._see(number, line)
            return
        for word, rest in messages(line):
            if word in COMMANDS:
                self._answer(action_of(word, rest))
            elif word == "see":
                self._see(number, f"(see{rest})")
            elif word in _OTHER_MESSAGES:
                self.viewpoint.follow(word, rest)
            else:
                self.strange_lines.append(number)
                # It may be a damaged see, whose command must not go to the see before it.
                self.waiting = None

    def _see(self, number: int, see: str) -> None:
        if not (self.viewpoint.team and self.viewpoint.side):
            raise Unreadable("a see comes before the two init lines that tell the player's team and side")
        self.waiting = _See(len(self.sees), self.viewpoint.mode, self.viewpoint.neck)
        self.sees.append(see)
        self.see_lines.append(number)

    def _answer(self, action: Action) -> None:
        if self.waiting:
            self.answered.append(self.waiting)
            self.actions.append(action)
        self.waiting = None


def _whole_lines(path: str, encoding: str | None) -> list[str]:
    """The log's lines, without a last one that is cut off."""
    lines = read_text(path, encoding).rstrip(" \t\n\0").split("\n")
    last = lines[-1].strip()
    if last.count("(") > last.count(")"):
        try:
            messages(last)
        except Unreadable:
            notice(f"{path}, line {len(lines)}: the log is cut off in this line, which is left out.")
            lines.pop()
    return lines


def _columns_of(actions: list[Action]) -> Actions:
    parts: dict[str, Plain] = {NAME: categories_of(action.name for action in actions)}
    for name in ("power", "moment", "direction"):
        if any(name in action.parameters for action in actions):
            parts[name] = np.array([action.parameters.get(name, np.nan) for action in actions])
    return Actions(NAMED, parts)


def _fault(path: str, number: int, error: Unreadable) -> InputError:
    return InputError(f"{path}, line {number}: {error}. Mend the log at that line.")
