"""Errors about input, notices, and the phrases that they share."""

import logging
from collections.abc import Iterable
from difflib import get_close_matches

log = logging.getLogger("watchlearn")


class InputError(ValueError):
    """Something that the user gave cannot be used. The message says where, what, and what to do."""


def notice(message: str) -> None:
    """Say what was assumed or left out. It goes to stderr unless the `watchlearn` logger is configured."""
    log.warning("%s", message)


def listing(values: Iterable[object], most: int = 12) -> str:
    """Values quoted for a message; quoting also keeps control characters out of the terminal."""
    shown = [repr(value) for value in values]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def needs(doing: str, *packages: str) -> InputError:
    """The error for an optional dependency. It names packages, which pip finds from any folder."""
    return InputError(f"{doing} needs an optional dependency. Run: pip install {' '.join(packages)}")


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in "1 log" and "1,200 logs"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones."""
    known = list(known)
    close = get_close_matches(str(name), known, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    choices = f"Choose from {listing(known, 30)}." if known else "There is none to choose from; leave it out."
    return InputError(f"Unknown {what} {name!r}.{hint} {choices}")
