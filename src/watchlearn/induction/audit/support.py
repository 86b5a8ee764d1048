"""The runs that each part of a program rests on.

A part that only one run needs would not have been found without that run. So the share of such runs estimates
how often a new run will need a part that the program lacks (Good, 1953).
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from watchlearn.induction.audit.replay import Replay
from watchlearn.programs.cue import Cue
from watchlearn.programs.editing import parts, replacing, with_parts
from watchlearn.programs.forms import Member, modes_of
from watchlearn.programs.kinds import Input
from watchlearn.programs.operators import logic
from watchlearn.programs.printer import written_parts
from watchlearn.programs.program import Rule, RuleList


def without_one_part(rules: RuleList) -> Iterator[RuleList]:
    """The rules without one rule, without one test of a condition or an event, or without one reset.

    A transition of some modes is a part too, and so is each test of its guard.
    """
    for place, rule in enumerate(rules.rules[:-1]):
        if rule.condition is not logic.ALWAYS:
            yield rules.with_rule(place)
            yield from (rules.with_rule(place, Rule(rule.result, each)) for each in _shorter(rule.condition))
    tested = (
        cue for cue in written_parts(rules.tested()) if cue.operands and cue.remembers and not _is_link(cue)
    )
    for cue in tested:
        for place, (kind, operand) in enumerate(
            zip(cue.operator.operands.values(), cue.operands, strict=True)
        ):
            is_reset = kind is Input.RESET and operand is not logic.NEVER
            for shorter in (*_shorter(operand), *[logic.NEVER] * is_reset):
                changed = cue.with_operands([*cue.operands[:place], shorter, *cue.operands[place + 1 :]])
                yield rules.rewritten(replacing({cue: changed}))
    for cue in written_parts(rules.tested()):
        if isinstance(cue.form, Member) and modes_of(cue):
            for guard in (each.guard for each in cue.form.loop.by_name[cue.form.name].transitions):
                for shorter in (logic.NEVER, *_shorter(guard)):
                    yield rules.rewritten(replacing({cue: _with_guard(cue, guard, shorter)}))


def supports(replay: Replay) -> list[np.ndarray]:
    """For each part, the runs that have an error more without it."""
    found = (replay.is_wrong(replay.answers(each)) & ~replay.wrong for each in without_one_part(replay.rules))
    return [np.unique(replay.runs[each]) for each in found]


def _with_guard(modes: Cue, old: Cue, new: Cue) -> Cue:
    return with_parts(modes, [new if each is old else each for each in parts(modes)])


def _is_link(cue: Cue) -> bool:
    return cue.operator in (logic.and_, logic.or_)


def _shorter(event: Cue) -> Iterator[Cue]:
    if _is_link(event):
        left, right = event.inputs
        yield from (right,) * (not _is_link(left) or left.operator is not event.operator)
        yield from (left,) * (not _is_link(right) or right.operator is not event.operator)
        yield from (event.operator(each, right) for each in _shorter(left))
        yield from (event.operator(left, each) for each in _shorter(right))
