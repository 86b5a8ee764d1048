"""The server's messages and a player's commands, as text."""

import re
from functools import lru_cache
from math import isfinite, nan

from watchlearn.runs.action import Action

# The commands that are learned: the parameters that each can have, and how many of them it needs.
COMMANDS = {
    "dash": (("power", "direction"), 1),
    "turn": (("moment",), 1),
    "kick": (("power", "direction"), 2),
}

_NUMBER = r"[-+]?+(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?+[0-9]++)?+"
_NUMBERS = re.compile(rf"(?:\s++{_NUMBER})*+\s*+")
_SEE = re.compile(r"\(see\s++[0-9]++")
_SEEN = re.compile(rf"\s*+\(\s*+\(([^()]*+)\)((?:\s++{_NUMBER})++)(?:\s++[tk])?+\s*+\)")
_MAX_NESTING = 8


def _nested(depth: int) -> str:
    """A pattern for what stands between two brackets. It never backtracks, so no text makes it slow."""
    inner = rf"\({_nested(depth - 1)}\)|" if depth else ""
    return rf'[^()"]*+(?:(?:{inner}"[^"]*+")[^()"]*+)*+'


_MESSAGE = re.compile(rf"\(\s*+(\w++)({_nested(_MAX_NESTING)})\)\s*+")
# Speech without quotes may hold brackets, and even what looks like further messages. The server takes the
# longest run of these characters for it (player_command_tok.lpp), and relays it in a datagram of its own.
_UNQUOTED_SAY = re.compile(r"\((say)( [-0-9A-Za-z().+*/?<>_ ]+)\)\s*+")
_UNQUOTED_HEAR = re.compile(r'\((hear)(\s++[0-9]++\s++(?!referee\s)[^"]*)\)\s*+\Z')
_OTHER_SPEECH = re.compile(r"\((say|hear)( .*)\)\Z")
_MESSAGE_FORMS = (_UNQUOTED_SAY, _UNQUOTED_HEAR, _MESSAGE, _OTHER_SPEECH)


class Unreadable(ValueError):
    """Text that does not follow the protocol. The message says how."""


def messages(text: str) -> list[tuple[str, str]]:
    """The first word and the rest of each message in one datagram, such as `(dash 10)(turn_neck 5)`."""
    found = []
    place = 0
    while place < len(text):
        for form in _MESSAGE_FORMS:
            if match := form.match(text, place):
                break
        else:
            raise Unreadable(f"{excerpt(text[place:])} is not a whole message in brackets")
        found.append((match[1], match[2]))
        place = match.end()
    return found


def sightings(see: str) -> list[tuple[str, float, float]]:
    """The name, distance and direction of each object in a see. A view of low quality has no distances."""
    match = _SEE.match(see)
    if match is None:
        raise Unreadable(f"{excerpt(see)} does not begin with 'see' and a cycle number")
    found = []
    place = match.end()
    while match := _SEEN.match(see, place):
        values = _numbers(match[2])
        distance, direction = (nan, values[0]) if len(values) == 1 else values[:2]
        found.append((match[1], distance, direction))
        place = match.end()
    if see[place:].strip() != ")":
        raise Unreadable(f"the see has {excerpt(see[place:])} where an object or its end should be")
    return found


@lru_cache(4096)  # players repeat themselves
def action_of(command: str, rest: str) -> Action:
    """One of `COMMANDS` as an action."""
    names, needed = COMMANDS[command]
    values = _numbers(rest) if _NUMBERS.fullmatch(rest) else []
    if not needed <= len(values) <= len(names):
        form = " ".join(names[:needed]).upper()
        raise Unreadable(f"{excerpt(f'({command}{rest})')} is not of the form ({command} {form})")
    return Action(command, dict(zip(names, values, strict=False)))


def moment_of(rest: str) -> float:
    """The degrees by which a `turn_neck` turns; 0 for a command that the server would not understand."""
    values = _numbers(rest) if _NUMBERS.fullmatch(rest) else []
    return values[0] if len(values) == 1 else 0.0


def command_of(action: object) -> str:
    """The reverse of `action_of`. Only known words and numbers reach the server."""
    if isinstance(action, Action) and isinstance(action.name, str) and action.name in COMMANDS:
        names, needed = COMMANDS[action.name]
        values = [action.parameters.get(name, nan) for name in names]
        if all(map(isfinite, values[:needed])):
            return f"({action.name} {' '.join(f'{value:.3f}' for value in values if isfinite(value))})"
    raise Unreadable(f"{action!r} is not a dash, a turn or a kick with its parameters")


def excerpt(text: str) -> str:
    """The beginning of some text, quoted for a message."""
    return repr(text if len(text) <= 50 else f"{text[:50]}...")


def _numbers(text: str) -> list[float]:
    values = [float(word) for word in text.split()]
    if not all(map(isfinite, values)):
        raise Unreadable(f"a number in {excerpt(text)} is too large")
    return values
