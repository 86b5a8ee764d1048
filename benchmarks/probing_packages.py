"""Three real packages under `probe`, and two versions of one against each other.

python benchmarks/probing_packages.py [NAME...]

Install them outside the project, and name their folders in PYTHONPATH and NODE_PATH:

    pip install --target DIR pybreaker==1.4.1 wsproto==1.3.2
    npm install --prefix DIR http-cache-semantics@4.1.1 old-semantics@npm:http-cache-semantics@3.8.1
"""

import argparse
import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from time import process_time
from types import SimpleNamespace
from typing import Any

from measuring import one_thread

import watchlearn as wl

STORABLE = Path(__file__).parent / "experts" / "storable.js"
RESPONSES = {
    "method": ["GET", "HEAD", "POST", "PUT"],
    "login": [0, 1],
    "status": [200, 204, 206, 301, 302, 307, 308, 404, 500],
    "control": ["none", "public", "private", "no-store", "max-age=60"],
}
# A client's frames, with a mask of zeros.
FRAMES = {
    "text": b"\x81\x81\0\0\0\0a",
    "first_part": b"\x01\x81\0\0\0\0a",
    "last_part": b"\x80\x81\0\0\0\0a",
    "ping": b"\x89\x80\0\0\0\0",
    "close": b"\x88\x80\0\0\0\0",
    "hang_up": None,
}
SENT = ["send_text", "send_ping", "send_close"]


class Breaker:
    """pybreaker's circuit breaker, on the clock of its inputs."""

    def __init__(self) -> None:
        import pybreaker

        self.package = pybreaker
        self.breaker = pybreaker.CircuitBreaker(fail_max=3, reset_timeout=20)

    def __call__(self, observation: dict[str, Any], time: float) -> str:
        self.package.datetime = SimpleNamespace(now=lambda _: datetime.fromtimestamp(time, UTC))
        calls = []

        def service() -> None:
            calls.append(time)
            if observation["service"] == "down":
                raise ConnectionError

        with suppress(ConnectionError, self.package.CircuitBreakerError):
            self.breaker.call(service)
        return "forward" if calls else "reject"


class Socket:
    """The server's end of an open WebSocket, by wsproto. It reads nothing more after a faulty frame."""

    def __init__(self) -> None:
        from wsproto.connection import SERVER, Connection

        self.connection = Connection(SERVER)
        self.has_failed = False

    def __call__(self, observation: dict[str, Any]) -> str:
        from wsproto import events
        from wsproto.utilities import LocalProtocolError

        message = observation["message"]
        sent = [events.TextMessage("a"), events.Ping(), events.CloseConnection(1000)]
        try:
            if message in SENT:
                self.connection.send(sent[SENT.index(message)])
                return "sent"
            if self.has_failed:
                return "unread"
            self.connection.receive_data(FRAMES[message])
            received = list(self.connection.events())
        except LocalProtocolError:
            return "refused"
        self.has_failed = any(getattr(each, "code", None) == 1002 for each in received)
        return "fault" if self.has_failed else " ".join(type(each).__name__ for each in received)


def storable(package: str) -> wl.Command:
    return wl.Command(["node", STORABLE, package])


PROBES: dict[str, Callable[[], Any]] = {
    "pybreaker": lambda: wl.probe(Breaker, inputs={"service": ["up", "down"], "time": (0.1, 12.0)}),
    "wsproto": lambda: wl.probe(Socket, inputs={"message": [*FRAMES, *SENT]}),
    "http-cache-semantics": lambda: wl.probe(storable("http-cache-semantics"), inputs=RESPONSES),
    "versions": lambda: wl.probe(
        storable("http-cache-semantics"), inputs=RESPONSES, against=storable("old-semantics")
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(PROBES)} (default: all)")
    for name in parser.parse_args().names or PROBES:
        start = process_time()
        found = PROBES[name]()
        print(f"{name}, in {process_time() - start:.0f} s\n{found}\n", flush=True)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with one_thread():
        main()
