"""The constants of a program, and the range of each that some cases allow."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.induction.audit.replay import NumberReplay, Replay
from watchlearn.programs.blocks import block_of
from watchlearn.programs.constants import Real, Whole
from watchlearn.programs.cue import FORM, NUMBER, Cue
from watchlearn.programs.editing import arguments_of, parts, replacing, with_parts
from watchlearn.programs.forms import Call, Member, Setting, expanded_parts
from watchlearn.programs.kinds import LARGEST, LONG_AGO
from watchlearn.programs.operators import arithmetic, logic
from watchlearn.programs.printer import Names, definition_of, written_parts
from watchlearn.programs.program import Rule, RuleList
from watchlearn.programs.scope import Scope

_GROWTH = 8  # of the step outward, while a constant's values still fit
_FIRST_STEP = 1e-4  # of its size
_FARTHEST = 1e4  # times its size, from which its range counts as open
_HALVINGS = 12
_WIDE = 0.05  # of a value's spread, from which a gap in it is worth a remark

Limits = tuple[bool, float, float]  # whether a constant is whole, and the least and the most that it may be
_ANY = False, -math.inf, math.inf


@dataclass(frozen=True)
class Constant:
    """A number in a program, and the values that would fit the runs as well while all others stay.

    Attributes:
        low, high: the ends of that range; None where the runs set no bound.
        text: the test, the cue or the rule that it stands in.
    """

    value: float
    low: float | None
    high: float | None
    text: str


class Slot(NamedTuple):
    """The place of a constant.

    Attributes:
        owner: the cue that it stands in, or the rule whose result it is.
        moved: gives any of the program's lists with another value there.
    """

    value: float
    owner: Cue | Rule
    moved: Callable[[float, RuleList], RuleList]
    is_whole: bool = False
    least: float = -math.inf
    most: float = math.inf

    @property
    def compared(self) -> Cue | None:
        """The value that it is the bound of, if it is one."""
        is_bound = isinstance(self.owner, Cue) and self.owner.operator in logic.OPPOSITES
        return self.owner.inputs[0] if is_bound and isinstance(self.owner, Cue) else None

    def text(self, names: Names) -> str:
        if isinstance(self.owner, Rule):
            return self.owner.text(names)
        if isinstance(self.owner.form, Setting):
            return self.owner.form.name
        return definition_of(self.owner, names)


def slots_of(replays: Sequence[Replay], with_defaults: bool = False) -> list[Slot]:
    """The constants of some outputs' rules, in the order of reading. A cue that recurs has its own once.

    Args:
        with_defaults: whether to include the arguments that calls of blocks leave out.
    """
    slots: list[Slot] = []
    cues = [cue for each in replays for rule in each.rules.rules for cue in rule.cues]
    for cue in written_parts(cues):
        slots += _slots_in(cue)
        if cue.operator is logic.is_ and _is_count(cue.inputs[0], replays[0]):
            slots.append(
                _slot(cue, cue.constants[0], partial(_with_constant, cue, 0, True), (True, *_ANY[1:]))
            )
        if with_defaults and isinstance(cue.form, Call):
            defaults = block_of(cue.form).inputs.items()
            left_out = (pair for pair in defaults if pair[0] not in arguments_of(cue.form))
            slots += [_slot(cue, value, partial(_with_argument, cue.form, name)) for name, value in left_out]
    for each in replays:
        for place, rule in enumerate(each.rules.rules):
            if (
                isinstance(each, NumberReplay)
                and isinstance(rule.result, int | float)
                and (each.places == place).any()
            ):
                slots.append(Slot(float(rule.result), rule, partial(_with_result, each.rules, place)))
    return slots


def constants_of(replays: Sequence[Replay], names: Names) -> list[Constant]:
    return [Constant(each.value, *range_of(each, replays), each.text(names)) for each in slots_of(replays)]


def range_of(slot: Slot, replays: Sequence[Replay]) -> tuple[float | None, float | None]:
    """The least and the greatest value of a constant at which the rules do as well as they do."""
    fits = _fitting(slot, replays)
    if slot.compared and len(levels := levels_of(slot.compared, replays[0])):
        return _gap(slot, levels, fits)
    return _end(slot, -1, fits), _end(slot, 1, fits)


def is_open(slot: Slot, replays: Sequence[Replay]) -> bool:
    """Whether a constant could be vastly larger or smaller, as a limit that was never reached could."""
    far = slot.value + np.array([-1, 1]) * _FARTHEST * (abs(slot.value) or 1.0)
    return any(map(_fitting(slot, replays), far[(slot.least <= far) & (far <= slot.most)].round().tolist()))


def _fitting(slot: Slot, replays: Sequence[Replay]) -> Callable[[float], bool]:
    """A test of whether another value of a constant does as well as its own."""
    own = [each.nats(each.rules) for each in replays]

    @cache
    def fits(value: float) -> bool:
        try:
            added = [
                each.nats(slot.moved(value, each.rules)) - nats
                for each, nats in zip(replays, own, strict=True)
            ]
        except InputError:  # the value is none that a block takes
            return False
        allowed = (
            each.allowance(int(np.count_nonzero(nats)))
            for each, nats in zip(replays, added, strict=True)
            if nats.any()
        )
        return bool(sum(each.sum() for each in added) <= sum(allowed) + 1e-9)

    return fits


def levels_of(cue: Cue, replay: Replay) -> np.ndarray:
    """A value's distinct readings; none if it is computed for each key, or in a loop within a block."""
    for part in written_parts(replay.rules.tested()):
        loop = part.form.loop if isinstance(part.form, Member) else None
        if loop and not any(each.key for each in loop.equations) and cue in written_parts(loop.cues):
            cue = loop.closed(cue)
    try:
        signal = replay.signals[cue]
    except NotImplementedError:
        return np.empty(0)
    return np.unique(signal[np.abs(signal) < min(LARGEST, 0.99 * LONG_AGO)])


def is_wide(low: float | None, high: float | None, levels: np.ndarray) -> bool:
    """Whether the range of a bound on some readings is open, or holds others that may well occur."""
    if low is None or high is None:
        return True
    is_counted = bool((levels == np.floor(levels)).all())
    return bool(high - low > max(_WIDE * np.ptp(levels), is_counted))


def _gap(slot: Slot, levels: np.ndarray, fits: Callable[[float], bool]) -> tuple[float | None, float | None]:
    """The two readings between which a bound may lie. A bound in the gap `place` lies below that level."""
    assert isinstance(slot.owner, Cue)
    is_strict = slot.owner.operator in (logic.above, logic.at_most)
    own = int(levels.searchsorted(slot.value, side="right" if is_strict else "left"))
    middles = np.concatenate([[levels[0] - 1], levels[1:] / 2 + levels[:-1] / 2, [levels[-1] + 1]])
    first, last = (
        _last_fitting(own, end, lambda place: fits(float(middles[place]))) for end in (0, len(levels))
    )
    return (
        float(f"{levels[first - 1]:.10g}") if first else None,
        float(f"{levels[last]:.10g}") if last < len(levels) else None,
    )


def _last_fitting(start: int, end: int, fits: Callable[[int], bool]) -> int:
    """The last whole number on the way to an end that fits, by ever longer steps and then by halving."""
    sign = 1 if end > start else -1
    good, step = start, 1
    while good != end and fits(further := good + sign * min(step, abs(end - good))):
        good, step = further, 3 * step
    bad = good if good == end else further
    while abs(bad - good) > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if fits(middle) else (good, middle)
    return good


def _end(slot: Slot, sign: int, fits: Callable[[float], bool]) -> float | None:
    """One end of any constant's range: just beyond the last value that fits."""
    size = abs(slot.value) or 1.0
    bound = slot.most if sign > 0 else slot.least
    farthest = float(np.clip(slot.value + sign * _FARTHEST * size, slot.least, slot.most))
    if slot.is_whole:
        last = _last_fitting(int(slot.value), int(farthest), lambda each: fits(float(each)))
        return None if last == int(farthest) and sign > 0 else float(last)
    good, step = slot.value, _FIRST_STEP * size
    while fits(bad := float(np.clip(slot.value + sign * step, slot.least, slot.most))):
        if bad == bound or step > _FARTHEST * size:
            return bad if bad == bound else None
        good, step = bad, _GROWTH * step
    for _ in range(_HALVINGS):
        if abs(bad - good) < 0.02 * abs(bad - slot.value):
            break
        middle = (good + bad) / 2
        good, bad = (middle, bad) if fits(middle) else (good, middle)
    unit = 10.0 ** math.floor(math.log10(abs(bad - slot.value)) - 1)
    return float(f"{sign * math.ceil(sign * bad / unit) * unit:.12g}")


def _slots_in(cue: Cue) -> Iterator[Slot]:
    """A cue's own constants, and the numbers that stand directly in it."""
    if isinstance(cue.form, Setting):
        yield _slot(cue, cue.form.value, lambda new: FORM(Setting(cue.form.name, new)))  # type: ignore[union-attr]
    if cue.operator is arithmetic.table:
        for place, (_, value) in enumerate(cue.constants[0]):
            yield _slot(cue, value, partial(_with_entry, cue, place))
    for place, (name, kind) in enumerate(cue.operator.constants.items()):
        value = cue.constants[place]
        is_written = value != cue.operator.defaults.get(name) and cue.operator is not arithmetic.number
        if isinstance(kind, Real | Whole) and is_written and math.isfinite(value) and not _is_sign_test(cue):
            is_whole = isinstance(kind, Whole)
            yield _slot(
                cue, value, partial(_with_constant, cue, place, is_whole), (is_whole, kind.least, kind.most)
            )
    for place, part in enumerate(parts(cue)):
        if part.operator is arithmetic.number and math.isfinite(part.constants[0]):
            made = partial(_with_number, cue, place)
            yield _slot(cue, part.constants[0], made, _limits(cue, place))


def _slot(cue: Cue, value: float, made: Callable[[float], Cue], limits: Limits = _ANY) -> Slot:
    return Slot(float(value), cue, lambda new, rules: rules.rewritten(replacing({cue: made(new)})), *limits)


def _is_count(cue: Cue, replay: Replay) -> bool:
    """Whether a value that is tested for equality is a count, and no flag or code."""
    return cue.remembers and replay.signals.meanings.feature(cue) is NUMBER and not cue.is_event


def _is_sign_test(cue: Cue) -> bool:
    """Whether a cue is printed as a comparison of two values, without its bound of 0."""
    return (
        cue.operator in logic.OPPOSITES
        and cue.inputs[0].operator is arithmetic.minus
        and not cue.constants[0]
    )


def _limits(cue: Cue, place: int) -> Limits:
    """What a block takes as one of its arguments."""
    if isinstance(cue.form, Call):
        value = list(arguments_of(cue.form).values())[place].constants[0]
        for part in expanded_parts([cue]):
            for kind, own in zip(part.operator.constants.values(), part.constants, strict=True):
                if isinstance(kind, Whole) and own == value and value > 1:
                    return True, kind.least, kind.most
    return _ANY


def _with_constant(cue: Cue, place: int, is_whole: bool, value: float) -> Cue:
    return cue.with_constant(place, round(value) if is_whole else value)


def _with_number(cue: Cue, place: int, value: float) -> Cue:
    own = list(parts(cue))
    own[place] = arithmetic.number(value)
    return with_parts(cue, own)


def _with_argument(call: Call, name: str, value: float) -> Cue:
    return block_of(call).called(arguments_of(call) | {name: arithmetic.number(value)}, Scope())


def _with_entry(table: Cue, place: int, value: float) -> Cue:
    entries = list(table.constants[0])
    entries[place] = entries[place][0], value
    return table.with_constant(0, tuple(entries))


def _with_result(own: RuleList, place: int, value: float, rules: RuleList) -> RuleList:
    is_own = (rules.output, rules.of) == (own.output, own.of)
    return rules.with_rule(place, Rule(value, rules.rules[place].condition)) if is_own else rules
