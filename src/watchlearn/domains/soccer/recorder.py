"""A proxy that stands between any team and the server, and writes a log for each player."""

import os
import re
import selectors
import socket
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from time import monotonic
from typing import TextIO

from watchlearn._base.messages import InputError, notice
from watchlearn.domains.soccer.network import (
    LOOPBACK,
    MAX_DATAGRAM,
    SERVER_PORT,
    Address,
    absent,
    address_of,
    refused,
    socket_towards,
    text_of,
)
from watchlearn.domains.soccer.protocol import Unreadable, messages
from watchlearn.domains.soccer.viewpoint import Viewpoint

PROXY_PORT = 7000
MAX_PLAYERS = 100  # two teams, and room for each player to come back a few times
_JOINING = re.compile(r"\((init|reconnect) ")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


def record(
    folder: str | os.PathLike[str],
    *,
    listen_host: str = LOOPBACK,
    listen_port: int = PROXY_PORT,
    host: str = LOOPBACK,
    port: int = SERVER_PORT,
    timeout: float = 5.0,
) -> list[Path]:
    """Record the players that connect to `listen_port` in place of the server, and give their logs.

    It waits for the first player. It ends on Ctrl-C, or once every player has said bye, has heard the
    game end, or has had no word from the server at `host` and `port` for `timeout` seconds.
    """
    server = address_of(host, port)
    own = address_of(listen_host, listen_port)
    if server == own:
        raise InputError(f"The recorder and the server both have port {port}. Give the recorder another.")
    with ExitStack() as closing:
        front = closing.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
        try:
            front.bind(own)
        except OSError as error:
            raise InputError(
                f"Cannot listen at {own[0]}:{own[1]}: {error.strerror}. Give another port."
            ) from error
        proxy = _Proxy(front, server, _writable(Path(folder)), closing)
        notice("Recording. Start the team with host {} and port {}.".format(*front.getsockname()))
        with suppress(KeyboardInterrupt):
            proxy.relay(timeout)
    return sorted(seat.path for seat in proxy.seats.values() if seat.path)


def _writable(folder: Path) -> Path:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"Cannot write logs into {folder}. Give a folder that is writable.")
    return folder


class _Seat:
    """One player's way to the server, and its log."""

    def __init__(self, player: Address, server: Address, folder: Path) -> None:
        self.player = player
        self.server = server
        self.link = socket_towards(server)
        self.viewpoint = Viewpoint()
        self.path: Path | None = None
        self.refusal: str | None = None
        self.heard = monotonic()
        self.left = False
        self._folder = folder
        self._request = ""
        self._log: TextIO | None = None

    def note(self, message: str) -> None:
        """Log a message. The file is made once the server has given the player its number."""
        line = _CONTROL.sub(" ", message) + "\n"
        if message.startswith(("(init ", "(reconnect ", "(hear ")):
            with suppress(Unreadable):  # it is logged all the same, and the reader will name it
                for word, rest in messages(message):
                    self.viewpoint.follow(word, rest)
        try:
            if self.viewpoint.side:
                (self._log or self._open()).write(line)
            elif _JOINING.match(message):
                self._request = line
        except OSError as error:
            raise InputError(
                f"Cannot write into {self._folder}: {error.strerror}. The logs hold the game up to here."
            ) from error

    def close(self) -> None:
        self.link.close()
        if self._log:
            with suppress(OSError):  # every line was flushed, or its failure was reported
                self._log.close()

    def _open(self) -> TextIO:
        team = re.sub(r"[^-\w]", "_", self.viewpoint.team or "", flags=re.ASCII)[:15]
        paths = (self._folder / f"game{game}_{team}_{self.viewpoint.number or 0:02}.lsf" for game in count(1))
        self.path = next(path for path in paths if not path.exists())
        self._log = self.path.open("x", buffering=1, encoding="utf-8", newline="\n")
        self._log.write(self._request)
        return self._log


class _Proxy:
    """The relay between all players and the server."""

    def __init__(self, front: socket.socket, server: Address, folder: Path, closing: ExitStack) -> None:
        self.seats: dict[Address, _Seat] = {}
        self._front = front
        self._server = server
        self._folder = folder
        self._closing = closing
        self._selector = closing.enter_context(selectors.DefaultSelector())
        self._selector.register(front, selectors.EVENT_READ)

    def relay(self, timeout: float) -> None:
        seats = self.seats.values()
        while not seats or any(not seat.left and monotonic() - seat.heard < timeout for seat in seats):
            for key, _ in self._selector.select(0.1):
                with suppress(ConnectionError):  # how Windows reports that one end has gone
                    if key.data:
                        self._from_server(key.data)
                    else:
                        self._from_player()
        refusals = [refused(self._server, seat.refusal) for seat in seats if seat.refusal and not seat.path]
        if not any(seat.path for seat in seats):
            raise refusals[0] if refusals else absent(self._server, timeout)
        for refusal in dict.fromkeys(map(str, refusals)):
            notice(refusal)

    def _from_player(self) -> None:
        datagram, player = self._front.recvfrom(MAX_DATAGRAM)
        message = text_of(datagram)
        if player not in self.seats:
            if not _JOINING.match(message) or len(self.seats) >= MAX_PLAYERS:
                return
            seat = self.seats[player] = _Seat(player, self._server, self._folder)
            self._closing.callback(seat.close)
            self._selector.register(seat.link, selectors.EVENT_READ, seat)
        seat = self.seats[player]
        try:
            seat.link.sendto(datagram, seat.server)
        except OSError as error:
            raise InputError(f"Cannot reach {seat.server[0]}: {error.strerror}. Check the host.") from error
        seat.note(message)
        seat.left = message == "(bye)"

    def _from_server(self, seat: _Seat) -> None:
        datagram, origin = seat.link.recvfrom(MAX_DATAGRAM)
        if seat.path and origin != seat.server:
            return
        self._front.sendto(datagram, seat.player)
        message = text_of(datagram)
        joining = not seat.path
        seat.note(message)
        if joining and seat.path:
            seat.server = origin  # the reply's port is this player's from now on
        elif joining:
            seat.refusal = seat.refusal or message
        # After the game a server goes on talking, and not every team says bye.
        if seat.viewpoint.mode != "time_over":
            seat.heard = monotonic()
