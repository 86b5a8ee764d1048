"""UDP as the client and the recorder both use it."""

import ipaddress
import socket

from watchlearn._base.messages import InputError
from watchlearn.domains.soccer.protocol import excerpt

LOOPBACK = "127.0.0.1"
SERVER_PORT = 6000
MAX_DATAGRAM = 65_535

Address = tuple[str, int]

_REFUSALS = {
    "no_more_team": "it is full: two other teams have joined. Restart it, or give one of their names",
    "no_more_player": "the team is full, or its goalie or version is not allowed. Field fewer, or restart it",
}


def address_of(host: str, port: int) -> Address:
    if not 0 <= port < 2**16:
        raise InputError(f"There is no port {port}. Give one up to 65535.")
    try:
        return socket.gethostbyname(host), port
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot find the host {host!r}: {error}. Give its name or IPv4 address.") from error


def socket_towards(server: Address) -> socket.socket:
    """A new socket, which other machines cannot reach unless the server is on one."""
    link = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    link.bind((LOOPBACK if ipaddress.ip_address(server[0]).is_loopback else "", 0))
    return link


def text_of(datagram: bytes) -> str:
    """A message without its padding."""
    return datagram.partition(b"\0")[0].decode(errors="replace").strip()


def absent(server: Address, timeout: float) -> InputError:
    return InputError(
        f"No soccer server answered at {server[0]}:{server[1]} within {timeout:g} s. "
        "Start rcssserver first, or give its host and port."
    )


def refused(server: Address, reply: str) -> InputError:
    cause = next((cause for word, cause in _REFUSALS.items() if word in reply), "see the server's settings")
    return InputError(
        f"The server at {server[0]}:{server[1]} refused a player with {excerpt(reply)}: {cause}."
    )
