"""Clones in a live game."""

import gc
import re
from collections.abc import Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from threading import Event, Lock
from time import monotonic, sleep
from typing import Any

from watchlearn._base.messages import InputError, notice
from watchlearn.domains.soccer.connection import Connection, See, unreadable
from watchlearn.domains.soccer.network import LOOPBACK, SERVER_PORT, address_of
from watchlearn.domains.soccer.protocol import Unreadable, command_of
from watchlearn.domains.soccer.rhythm import TICK
from watchlearn.domains.soccer.viewpoint import Viewpoint

# Kick-off places by shirt number: a 4-3-3 in the own half, outside the centre circle.
_PLACES = (
    (-50, 0),
    *((-36, y) for y in (-21, -7, 7, 21)),
    *((-24, y) for y in (-14, 0, 14)),
    *((-11, y) for y in (-18, 0, 18)),
)
_MAY_MOVE = ("before_kick_off", "goal_own", "goal_opposing")
_WARM_UP_SEE = (
    '(see 0 ((b) 9 0) ((f c) 9 0) ((l r) 61 90) ((g r) 61 0) ((p "Us") 5 9) ((p "Them") 20 0) ((p) 50 3))'
)
_POLL_INTERVAL = 0.1  # seconds between looks at whether to stop
_LOCK_WAIT = 0.005  # seconds that the others wait for one player's decision


@dataclass(frozen=True)
class Game:
    """What a team of clones did, summed over its players."""

    sees: int  # received
    answered: int  # sees whose command left before the server's next cycle began
    kicks: int  # sent
    score: tuple[int, int]  # the clones' goals, then the opponents'


def play(
    clone: Any,
    *,
    players: int = 11,
    team: str = "Clones",
    host: str = LOOPBACK,
    port: int = SERVER_PORT,
    timeout: float = 5.0,
) -> Game:
    """Join a game on rcssserver and play until it ends, or until the server is silent for `timeout` seconds.

    Each of the `players` is a player of the one `clone`, which was fitted on soccer logs.
    """
    if not 1 <= players <= len(_PLACES):
        raise InputError(f"A team cannot have {players} players. Give 1 to {len(_PLACES)}.")
    if not re.fullmatch(r"[-\w]{1,15}", team, re.ASCII):
        raise InputError(f"A team cannot be called {team!r}. Use up to 15 letters, digits, '-' and '_'.")
    server = address_of(host, port)
    _warm_up(clone)
    clone_players = [clone.player() for _ in range(players)]
    turns = _Turns()
    with _short_collections(), ExitStack() as leaving:
        squad = [
            _Footballer(player, leaving.enter_context(closing(Connection(server))), turns)
            for player in clone_players
        ]
        start = monotonic()
        for place, each in enumerate(squad):
            sleep(max(start + place * TICK - monotonic(), 0))  # so that their sees do not all come at once
            each.connection.join(team, timeout)
        _play_together(squad, timeout)
    views = [each.connection.viewpoint for each in squad]
    if not any(view.mode == "time_over" for view in views):
        notice("The server went silent before the game's end. The counts are those up to then.")
    return Game(
        sum(each.connection.sees for each in squad),
        sum(each.answered for each in squad),
        sum(each.kicks for each in squad),
        (max(view.goals["own"] for view in views), max(view.goals["opposing"] for view in views)),
    )


def _warm_up(clone: Any) -> None:
    """Decide once before joining: that compiles the kernels, and shows a clone of another domain."""
    observation = Viewpoint("Us", "l", mode="play_on").observation(_WARM_UP_SEE)
    try:
        action = clone.player().act(observation)
    except InputError as error:
        raise InputError(f"The clone cannot play soccer; fit one on soccer logs. {error}") from error
    _command(action)


def _command(action: object) -> str:
    try:
        return command_of(action)
    except Unreadable as error:
        raise InputError(f"The clone cannot play soccer: {error}. Fit one on soccer logs.") from error


@contextmanager
def _short_collections() -> Iterator[None]:
    """Keep the garbage collector from all that is loaded by now: one pass over it takes a whole cycle."""
    frozen_before = gc.get_freeze_count()
    gc.freeze()
    try:
        yield
    finally:
        if not frozen_before:
            gc.unfreeze()


class _Turns:
    """A lock on deciding, which players wait for only briefly.

    Quick decisions made side by side spend most of their time passing the GIL. A slow one is in a kernel
    that has released the GIL, so the others go ahead.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._taken = 0.0

    @contextmanager
    def take(self) -> Iterator[None]:
        while (
            not (alone := self._lock.acquire(timeout=_LOCK_WAIT)) and monotonic() - self._taken < _LOCK_WAIT
        ):
            pass
        if alone:
            self._taken = monotonic()
        try:
            yield
        finally:
            if alone:
                self._lock.release()


class _Footballer:
    """One player in the game. It sends at most one command a cycle, since the server ignores the rest."""

    def __init__(self, player: Any, connection: Connection, turns: _Turns) -> None:
        self.player = player
        self.connection = connection
        self._turns = turns
        self.answered = self.kicks = 0
        self._commanded = -1  # the cycle of the last command
        self._placed = False

    def play(self, timeout: float, stop: Event) -> None:
        connection = self.connection
        heard = monotonic()
        with suppress(ConnectionError):  # the server's port has closed
            while not stop.is_set() and connection.viewpoint.mode != "time_over":
                # While the last command was being chosen, more may have come that needs an answer.
                if connection.listen(0 if self._is_due() else _POLL_INTERVAL):
                    heard = monotonic()
                elif not self._is_due() and monotonic() - heard > timeout:
                    return
                self._respond()

    def _is_due(self) -> bool:
        connection = self.connection
        return connection.awaited or (connection.newest is not None and self._commanded < connection.cycle)

    def _respond(self) -> None:
        connection = self.connection
        self._placed &= connection.viewpoint.mode in _MAY_MOVE
        if self._commanded < connection.cycle:
            if connection.viewpoint.mode in _MAY_MOVE and not self._placed:
                self._take_place()
            elif connection.newest:
                with self._turns.take():
                    self._answer(connection.newest)
        if connection.awaited:
            connection.awaited = False
            connection.send("(done)")

    def _take_place(self) -> None:
        x, y = _PLACES[((self.connection.viewpoint.number or 1) - 1) % len(_PLACES)]
        self._send(f"(move {x} {y})")
        self._placed = True

    def _answer(self, see: See) -> None:
        connection = self.connection
        connection.newest = None
        try:
            observation = connection.viewpoint.observation(see.text, see.neck)
        except Unreadable as error:
            raise unreadable(error) from error
        command = _command(self.player.act(observation))
        connection.listen()  # to learn in which cycle the command will arrive
        self._send(command)
        self.answered += connection.cycle == see.cycle
        self.kicks += command.startswith("(kick")

    def _send(self, command: str) -> None:
        self.connection.send(command)
        self._commanded = self.connection.cycle


def _play_together(squad: list[_Footballer], timeout: float) -> None:
    stop = Event()
    with ThreadPoolExecutor(len(squad)) as threads:
        try:
            playing = [threads.submit(each.play, timeout, stop) for each in squad]
            wait(playing, return_when=FIRST_EXCEPTION)
        finally:
            stop.set()
    for each in playing:
        each.result()
