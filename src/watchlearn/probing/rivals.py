"""Programs that are nearly the same as a given one. A run that tells them apart is worth asking about."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from watchlearn._base.messages import InputError
from watchlearn.induction.audit.constants import Slot, slots_of
from watchlearn.induction.audit.replay import Replay
from watchlearn.induction.audit.support import without_one_part
from watchlearn.programs.program import RuleList

_SHIFTS = (0.001, 0.02)  # of a constant, by which a rival's is larger or smaller
_MOST = 200  # rivals of one output


def rivals_of(replay: Replay, earlier: Sequence[RuleList]) -> list[RuleList]:
    """The rules of earlier searches for one output, and its own with a part less or a constant moved."""
    own = replay.rules
    rivals = [each for each in earlier if each.title == own.title]
    rivals += without_one_part(own)
    for slot in slots_of([replay]):
        for value in _beside(slot):
            with suppress(InputError):  # the value is none that a block takes
                rivals.append(slot.moved(value, own))
    return [each for each in dict.fromkeys(rivals) if each != own][:_MOST]


def _beside(slot: Slot) -> Iterator[float]:
    steps = [1.0] * float(slot.value).is_integer()
    steps += [] if slot.is_whole else [each * slot.value for each in _SHIFTS]
    for value in (slot.value + sign * step for step in steps for sign in (-1, 1)):
        if slot.least <= value <= slot.most:
            yield value
