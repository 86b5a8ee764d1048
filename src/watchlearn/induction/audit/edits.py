"""The smallest edits to a program that explain some cases: to a constant, a rule or a test."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.induction.audit.constants import Slot, levels_of, slots_of
from watchlearn.induction.audit.new_rules import with_one_more
from watchlearn.induction.audit.replay import ERROR_NATS, NameReplay, Replay
from watchlearn.induction.audit.support import without_one_part
from watchlearn.induction.fitting.rounding import round_values
from watchlearn.programs.costs import joint_cost
from watchlearn.programs.program import Rule, RuleList

CONSTANT, ADDED, DROPPED, CHANGED = "constant", "rule added", "rule dropped", "rule changed"

_MOVE_NATS = 6.0  # to say which constant moved, and where to
_PLACE_NATS = 6.0  # to say where a part is added or dropped
_ONSET_NATS = 4.0  # to say from which step on, if not from the first
_SURE = 0.1  # of those prices, where the expert never slips
_FACTORS = np.array([0, 0.1, 0.25, 0.5, 0.67, 0.8, 0.9, 0.97, 1.03, 1.1, 1.25, 1.5, 2, 3, 5, 10])
_STEPS = np.array([1, 2, 3, 5, 10])
_BOUNDS = 12  # readings at the errors, that a bound is tried at
_REFINED = 4  # constants whose best value is then sought with care
_NARROWINGS = 7


class Edit(NamedTuple):
    """A changed program, and what it saves.

    Attributes:
        outputs: the rules of each replay, after the edit.
        onset: the first case from which on it pays.
        gain: the nats that it saves from there on, less those that it takes to state it.
        slots, value: for a constant, its places and its new value.
    """

    kind: str
    outputs: tuple[RuleList, ...]
    onset: int
    gain: float
    slots: tuple[Slot, ...] = ()
    value: float = np.nan


class Editor:
    """Finds edits to the rules of some replays.

    Args:
        may_begin_late: whether an edit may hold only from some case on.
        has_slips: whether an error may be the expert's. If not, one error is reason enough for an edit.
    """

    def __init__(self, replays: Sequence[Replay], may_begin_late: bool, has_slips: bool = True) -> None:
        self._price_share = 1.0 if has_slips else _SURE
        self._replays = replays
        self._may_begin_late = may_begin_late
        self._outputs = tuple(each.rules for each in replays)
        self._nats = [each.nats(each.rules) for each in replays]

    def edits(self) -> list[Edit]:
        """Those that pay, the best first."""
        moves = self._moves()
        found = [*moves, *self._other_rules(0)]
        # A late change hides among the earlier cases that go against it, so those are left out in turn.
        wrong = np.concatenate([each.rows[each.wrong] for each in self._replays])
        for onset in (
            set(np.quantile(wrong, [0.02, 0.3]).astype(int).tolist())
            if self._may_begin_late and len(wrong)
            else ()
        ):
            found += self._other_rules(onset)
        return sorted((each for each in found if each.gain > 0), key=lambda each: -each.gain)

    def _scored(self, kind: str, outputs: Sequence[RuleList], price: float) -> Edit:
        price *= self._price_share
        saved = np.zeros(len(self._replays[0].cases))
        for replay, rules, nats in zip(self._replays, outputs, self._nats, strict=True):
            if rules != replay.rules:
                saved[replay.rows] += nats - replay.nats(rules)
        from_each = np.cumsum(saved[::-1])[::-1]
        onset = len(saved) - 1 - int(from_each[::-1].argmax())
        if self._may_begin_late and from_each[onset] - _ONSET_NATS > from_each[0]:
            return Edit(kind, tuple(outputs), onset, float(from_each[onset]) - _ONSET_NATS - price)
        return Edit(kind, tuple(outputs), 0, float(from_each[0]) - price)

    def _moves(self) -> list[Edit]:
        """The best value of each constant, and of all those that have one value."""
        slots = slots_of(self._replays, with_defaults=True)
        groups: list[tuple[Slot, ...]] = [(each,) for each in slots]
        for value in {each.value for each in slots} - {0, 1}:
            alike = [each for each in slots if each.value == value]
            groups += [tuple(alike)] * (len(alike) > 1)
        movers = [cache(self._mover(each)) for each in groups]
        tried = [
            (sorted(set(self._first_values(own[0]))), move) for own, move in zip(groups, movers, strict=True)
        ]
        tried.sort(key=lambda pair: -max(pair[1](each).gain for each in pair[0]))
        return [self._refined(values, move) for values, move in tried[:_REFINED]]

    def _mover(self, slots: tuple[Slot, ...]) -> Callable[[float], Edit]:
        is_whole = any(each.is_whole for each in slots)
        least, most = max(each.least for each in slots), min(each.most for each in slots)

        def move(value: float) -> Edit:
            outputs = self._outputs
            value = float(np.clip(round(value) if is_whole else value, least, most))
            try:
                for slot in slots:
                    outputs = tuple(slot.moved(value, each) for each in outputs)
            except InputError:  # the value is none that a block takes
                return Edit(CONSTANT, outputs, 0, -np.inf, slots, value)
            return self._scored(CONSTANT, outputs, _MOVE_NATS + len(slots) - 1)._replace(
                slots=slots, value=value
            )

        return move

    def _first_values(self, slot: Slot) -> list[float]:
        values = [*(slot.value * _FACTORS), *(slot.value + _STEPS), *(slot.value - _STEPS), slot.value]
        for replay in (
            self._replays if slot.compared and len(levels_of(slot.compared, self._replays[0])) else ()
        ):
            assert slot.compared
            readings = replay.values(slot.compared)[replay.wrong]
            if len(readings := readings[np.isfinite(readings)]):
                values += np.quantile(readings, np.linspace(0, 1, _BOUNDS)).tolist()
        return [float(each) for each in values]

    def _refined(self, values: list[float], move: Callable[[float], Edit]) -> Edit:
        """The best value between the neighbours of the best so far, and then the roundest that is as good."""
        for _ in range(_NARROWINGS):
            place = max(range(len(values)), key=lambda each: move(values[each]).gain)
            low, best, high = (values[min(max(place + step, 0), len(values) - 1)] for step in (-1, 0, 1))
            values = sorted({*np.linspace(low, best, 4).tolist(), *np.linspace(best, high, 4).tolist()})
        leeway = min(each.allowance(len(each.rows)) for each in self._replays) / 2 * (self._price_share == 1)
        top = max(move(each).gain for each in values)
        best = max(values, key=lambda each: move(each).gain)
        return next(
            edit for edit in map(move, round_values(best).tolist()) if edit.gain >= top - leeway - 1e-9
        )

    def _other_rules(self, onset: int) -> Iterator[Edit]:
        for place, replay in enumerate(self._replays):
            rules = replay.rules
            others = [*with_one_more(replay, rules, replay.rows >= onset)]
            others += [*without_one_part(rules), *_with_other_results(replay)] if not onset else []
            for other in dict.fromkeys(others) if replay.wrong.any() else ():
                kind = (DROPPED, CHANGED, ADDED)[np.sign(len(other.rules) - len(rules.rules)) + 1]
                price = _PLACE_NATS + max(_length(other) - _length(rules), 0) + ERROR_NATS * (kind == ADDED)
                yield self._scored(kind, (*self._outputs[:place], other, *self._outputs[place + 1 :]), price)


def _with_other_results(replay: Replay) -> Iterator[RuleList]:
    """The rules of a name, with the commonest action among one rule's errors as its result."""
    for place, rule in enumerate(replay.rules.rules):
        wanted = replay.wanted[replay.wrong & (replay.places == place)]
        if isinstance(replay, NameReplay) and len(wanted) and not rule.log_odds:
            result = replay.target.values[np.bincount(wanted).argmax()]
            yield replay.rules.with_rule(place, Rule(result, rule.condition))


def _length(rules: RuleList) -> float:
    return joint_cost(cue for rule in rules.rules for cue in rule.cues)
