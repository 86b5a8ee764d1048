"""One player's connection to the server, and what it has been told."""

import select
from contextlib import suppress
from time import monotonic
from typing import NamedTuple

from watchlearn._base.messages import InputError
from watchlearn.domains.soccer.network import (
    MAX_DATAGRAM,
    Address,
    absent,
    refused,
    socket_towards,
    text_of,
)
from watchlearn.domains.soccer.protocol import Unreadable, messages
from watchlearn.domains.soccer.rhythm import Rhythm
from watchlearn.domains.soccer.viewpoint import Viewpoint

VERSION = 9  # later versions see a wider angle, less often


class See(NamedTuple):
    """A see message, with the cycle and the neck's angle at which it came."""

    text: str
    cycle: int
    neck: float


class Connection:
    """A player's socket, and the state of the game as the server has told it."""

    def __init__(self, server: Address) -> None:
        self.viewpoint = Viewpoint()
        self.cycle = 0  # counted by sense_body, since the server's clock stops between plays
        self.sees = 0
        self.newest: See | None = None  # the see that awaits its answer
        self.awaited = False  # whether a synchronous server is waiting for (done)
        self._rhythm: Rhythm | None = Rhythm()
        self._server = server
        self._link = socket_towards(server)

    def join(self, team: str, timeout: float) -> None:
        self._link.settimeout(timeout)
        try:
            self._link.sendto(f"(init {team} (version {VERSION}))\0".encode(), self._server)
            reply, origin = self._link.recvfrom(MAX_DATAGRAM)
        except OSError as error:
            raise absent(self._server, timeout) from error
        self.viewpoint.team = team
        with suppress(Unreadable):
            self._take(text_of(reply))
        if not self.viewpoint.side:
            raise refused(self._server, text_of(reply))
        self._link.connect(origin)  # the reply's port is this player's from now on

    def listen(self, seconds: float = 0) -> bool:
        """Take in all that has arrived, waiting up to `seconds` for it. Gives whether anything had."""
        heard = False
        while select.select([self._link], [], [], 0 if heard else seconds)[0]:
            heard = True
            try:
                self._take(text_of(self._link.recv(MAX_DATAGRAM)))
            except Unreadable as error:
                raise unreadable(error) from error
        return heard

    def send(self, command: str) -> None:
        self._link.send(f"{command}\0".encode())

    def close(self) -> None:
        with suppress(OSError):  # it never joined, or the server has gone
            self.send("(bye)")
        self._link.close()

    def _take(self, message: str) -> None:
        if message.startswith("(see "):
            self.sees += 1
            self.newest = See(message, self.cycle, self.viewpoint.neck)
            if self._rhythm and (change := self._rhythm.see(monotonic())):
                self.send(change)
        elif message.startswith("(sense_body "):
            self.cycle += 1
            self.viewpoint.follow("sense_body", message)
            if self._rhythm:
                self._rhythm.begin_cycle(monotonic())
        elif message == "(think)":
            self.awaited = True
            self._rhythm = None  # such a server waits, so no see is late
        elif message.startswith(("(init ", "(hear ")):
            for word, rest in messages(message):
                self.viewpoint.follow(word, rest)


def unreadable(error: Unreadable) -> InputError:
    return InputError(f"The server sent a message that cannot be read: {error}. Is it rcssserver?")
