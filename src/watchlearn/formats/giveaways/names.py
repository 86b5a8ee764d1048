"""What a column's name says of whether the expert saw it before acting."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_EARLIER_OR_ASKED = _set(
    "last prev previous prior past lag lagged before old setpoint sp ref reference target goal desired "
    "wanted request requested requests req demand suggested recommended advice"
)
_DEVICES = _set(
    "heater heating boiler burner furnace cooler cooling chiller compressor pump pumping flow flowrate valve "
    "relay contactor motor fan actuator power watts kw kwh amps rpm duty pwm running output applied executed "
    "taken chosen selected feedback readback cost payoff"
)
_RIVALS = _set("rival opponent opp their other partner enemy adversary computer cpu bot p2")
_SENSED = _RIVALS | _set(
    "is has can at sensor seen sees visible detected present alarm alert warning button switch sign signal "
    "cue hint arrow shown input stimulus prompt command order "
    "bump bumper wall obstacle blocked dirt junction ball leader price "
    "market distance dist range error err errors queue queued waiting arrivals rain weight "
    "fault trip emergency estop high low full empty ready ok occupied motion presence dark night limit float "
    "near hot cold seq sequence version heartbeat pulse pulses clock time hour day"
)
_OUTCOMES = _set(
    "outcome result payoff payout points score scored win wins won winner correct accuracy acc success hit "
    "gain profit pnl earnings money feedback return returns"
)
_OUTCOME_VALUES = _set("win won loss lose lost tie draw correct incorrect")
_GENERIC = _set("cmd command state status on set")  # in the name of an action's column
_ENDINGS = ("er", "or", "ing")


class Hint(Enum):
    INPUT = auto()
    EFFECT = auto()
    NONE = auto()


def hint(name: str, action_columns: Sequence[str], actions: Iterable[object]) -> Hint:
    """Whether the column is named like an input, or like a device or the action itself."""
    own = _words(name)
    if own & _EARLIER_OR_ASKED:
        return Hint.INPUT
    if own & (_DEVICES | _derived(actions)):
        return Hint.EFFECT
    if own & _SENSED and not own & _OUTCOMES:
        return Hint.INPUT
    stems = [{word for word in _words(each) - _GENERIC if len(word) > 1} for each in action_columns]
    return Hint.EFFECT if any(stem and stem <= own for stem in stems) else Hint.NONE


def is_outcome(name: str, values: Iterable[object]) -> bool:
    """Whether the column's name or its values are those of a round's result."""
    spelled = {str(value).casefold() for value in values}
    return bool(_words(name) & _OUTCOMES) or len(spelled & _OUTCOME_VALUES) > 1


def is_rival(name: str) -> bool:
    """Whether the column is named like another player's move in the same round."""
    return bool(_words(name) & _RIVALS) and not _words(name) & _EARLIER_OR_ASKED


def _words(name: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    words = set(re.findall(r"[^\W_]+", spaced.casefold()))
    return words | set(re.findall(r"\bkwh?\b", name.casefold().replace("_", " ")))  # "kW" is one word


def _derived(actions: Iterable[object]) -> set[str]:
    """Words such as "sprayer" and "braking", from the actions "spray" and "brake"."""
    verbs = {
        word for action in actions if isinstance(action, str) for word in _words(action) if len(word) > 3
    }
    return {stem + ending for verb in verbs for stem in (verb, verb.removesuffix("e")) for ending in _ENDINGS}
