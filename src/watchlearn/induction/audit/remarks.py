"""Comments that say which parts of a program are guesses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from watchlearn.induction.audit.constants import Slot, is_open, is_wide, levels_of, range_of, slots_of
from watchlearn.induction.audit.replay import MOST_STEPS, Replay, replays
from watchlearn.programs.constants import literal_text
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import logic
from watchlearn.programs.operators.log import ACTION
from watchlearn.programs.printer import written_parts
from watchlearn.programs.program import Program, RuleList
from watchlearn.runs.arrays import Arrays

_FEW_RUNS = 2
_MANY_RUNS = 6  # from which so few are worth a remark
_MOST_CONSTANTS = 60
_PREVIOUS = "In a test or a cue, `action` is the action of the step before."

Gap = tuple[Slot, float | None, float | None]


def with_remarks(program: Program, cases: Arrays) -> Program:
    """A program whose comments mark the rules that rest on few runs, and the bounds that lie in wide gaps."""
    cues = (cue for each in program.outputs for rule in each.rules for cue in rule.cues)
    notes = [_PREVIOUS] * (ACTION in written_parts(cues))
    outputs = program.outputs
    if len(cases) <= MOST_STEPS:
        found = replays(outputs, cases, tries_own_past=False)
        by_title = {each.rules.title: each for each in found}
        outputs = tuple(_with_runs(each, by_title.get(each.title)) for each in outputs)
        notes += [_of_gap(each, program) for each in _wide_gaps(found)]
    return replace(program, outputs=outputs, notes=(*notes, *program.notes))


def _wide_gaps(found: Sequence[Replay]) -> Iterator[Gap]:
    """The bounds with a wide range and the constants with an open one, in rules that seldom err."""
    close = [each for each in found if each.wrong.mean() < 0.1]
    for slot in slots_of(close)[:_MOST_CONSTANTS]:
        if not slot.compared:
            if not slot.is_whole and is_open(slot, close):
                yield slot, *range_of(slot, close)
        elif len(levels := levels_of(slot.compared, close[0])):
            low, high = range_of(slot, close)
            if is_wide(low, high, levels):
                yield slot, low, high


def _with_runs(rules: RuleList, replay: Replay | None) -> RuleList:
    if not replay:
        return rules
    runs = replay.cases.starts.searchsorted(replay.rows, side="right")
    counts = [len(np.unique(runs[replay.places == place])) for place in range(len(rules.rules))]
    if len(np.unique(runs)) < _MANY_RUNS:
        return rules
    marked = (
        replace(rule, runs=n if n <= _FEW_RUNS else None) for rule, n in zip(rules.rules, counts, strict=True)
    )
    return replace(rules, rules=tuple(marked))


def _of_gap(gap: Gap, program: Program) -> str:
    slot, low, high = gap
    least, most = (None if end is None else literal_text(float(f"{end:.6g}")) for end in (low, high))
    # A bound may equal only one of the two readings beside it.
    test = slot.owner.operator if isinstance(slot.owner, Cue) else None
    begins = "above" if test in (logic.at_least, logic.below) else "at least"
    ends = "below" if test in (logic.above, logic.at_most) else "at most"
    sides = [f"{word} {end}" for word, end in ((begins, least), (ends, most)) if end is not None]
    allowed = f"any value that is {' and '.join(sides)}" if sides else "any value"
    subject = "The bound" if slot.compared else f"The {literal_text(slot.value)}"
    return f"{subject} in `{slot.text(program.names)}` is a guess: the runs allow {allowed}."
