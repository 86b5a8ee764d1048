"""Whether a program is the expert, comes near it, or says nothing of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from watchlearn.induction.audit.replay import NameReplay, NumberReplay, Replay, replays
from watchlearn.induction.audit.support import supports
from watchlearn.induction.settings import Settings
from watchlearn.induction.slips import errors_look_random
from watchlearn.induction.target import name_targets
from watchlearn.programs.costs import joint_cost, own_cost, parts_of
from watchlearn.programs.operators import logic, machines
from watchlearn.programs.printer import Names
from watchlearn.programs.program import Program
from watchlearn.runs.arrays import Arrays

EXACT, APPROXIMATE, NONE = "exact", "approximate", "none"

_LEAST_EXPLAINED = 0.25  # of a blind guess's errors, for a program to count as one
_UNSEEN = 0.1  # the share of the runs that may each have needed a part of their own
_NEAR = 0.03  # the share of the rows that count as near a bound
_AT_A_LIMIT = 4  # rows with one answer, from which that is a limit and no chance extreme
_SHORT = 70  # nats, up to which a few errors are put down to slips
_RARE = 0.003  # the share of the rows below which a longer program's errors are likelier its own
_NATS_A_CHANGE = 1.0  # that each change of action can pay for


@dataclass(frozen=True)
class Verdict:
    """How far a program can be trusted.

    Attributes:
        kind: "exact", "approximate" or "none".
        explained: the share of a blind guess's errors that it does not make when it acts alone.
        reason: the evidence, in a sentence or two.
    """

    kind: str
    explained: float
    reason: str

    @property
    def heading(self) -> str:
        """The verdict in one line that holds no text of the user's, for the top of an exported file."""
        if self.kind == EXACT:
            return "Verdict: exact. Acting alone, it leaves only slips in the runs that it was learned from."
        if self.kind == NONE:
            return "Verdict: none. No short program was found, so this only imitates the recorded cases."
        return f"Verdict: approximate. Acting alone, its rules explain {_percent(self.explained)}."

    def __str__(self) -> str:
        return f"{'No program' if self.kind == NONE else self.kind.capitalize()}: {self.reason}"


NO_PROGRAM = Verdict(NONE, 0.0, "no short one was found that explains the runs.")


def verdict_of(program: Program | None, cases: Arrays, is_written: bool = False) -> Verdict:
    """The verdict on a program's outputs together.

    Args:
        is_written: whether a person wrote the rules. The runs then played no part in finding them.
    """
    found = replays(program.outputs, cases) if program else []
    if not (program and found):
        return NO_PROGRAM
    shares = [each.explained(each.alone) for each in found]
    if max(shares) < _LEAST_EXPLAINED and not is_written:
        return NO_PROGRAM
    doubts = {
        each.rules.title: doubt for each in found if (doubt := doubt_of(each, program.names, is_written))
    }
    lacking = _lacking(found, cases)
    explained = float(np.mean(shares + [0.0] * len(lacking)))
    if not (doubts or lacking):
        slips = sum(np.count_nonzero(each.wrong) for each in found)
        left = (
            f"leaves only slips, at {slips:,} of {len(found[0].rows):,} steps"
            if slips
            else "repeats every step"
        )
        return Verdict(EXACT, explained, f"acting alone, the program {left}.")
    sentences = [f"acting alone, the program explains {_percent(explained)}."]
    sentences += [
        f"For {title!r}, {doubt}." if len(found) > 1 else f"{doubt[0].upper()}{doubt[1:]}."
        for title, doubt in doubts.items()
    ][:3]
    sentences += [f"It has no rules for {each!r}." for each in lacking[:3]]
    return Verdict(APPROXIMATE, explained, " ".join(sentences))


def doubt_of(replay: Replay, names: Names, is_written: bool = False) -> str | None:
    """Why some rules are not exact, if they are not."""
    rules = replay.rules
    if rules.gives_odds:
        return "the rules give only the odds of each action"
    if not rules.is_complete and np.isnan(replay.alone).any():
        return "the rules leave some steps open"
    if not _leaves_slips(replay):
        return _where_it_errs(replay, names)
    if is_written:
        return None
    needed = supports(replay)
    alone = {int(each[0]) for each in needed if len(each) == 1}
    count = int(replay.runs[-1]) + 1
    if len(alone) > max(_UNSEEN * count, 1):
        return f"{len(alone)} of {count} runs need a part that no other does, so new runs may need more"
    if (
        isinstance(replay, NameReplay)
        and _length(replay) > _NATS_A_CHANGE * np.count_nonzero(np.diff(replay.wanted)) + _SHORT / 4
    ):
        return "the action changes too seldom to bear out so long a program"
    return None


def _leaves_slips(replay: Replay) -> bool:
    if isinstance(replay, NumberReplay):
        return replay.noise.explains(replay.cues(replay.rules)[1], replay.alone) and not _errs_at_a_limit(
            replay
        )
    wrong = replay.wrong
    if not wrong.any():
        return True
    if wrong.mean() < _RARE and _length(replay) > _SHORT:
        return False
    is_change = np.diff(replay.wanted, prepend=replay.wanted[0]) != 0
    drifts = np.count_nonzero(replay.is_wrong(replay.alone)) > 2 * np.count_nonzero(wrong)
    if drifts and wrong[is_change].mean() > 0.5:
        return False  # it only repeats the last action
    cells = np.unique(
        replay.places * len(wrong) + np.nan_to_num(replay.answers(replay.rules)), return_inverse=True
    )[1]
    groupings = [cells, *(each * 1 for each in _near_bounds(replay).values())]
    return all(errors_look_random(each, wrong, Settings()) for each in groupings)


def _errs_at_a_limit(replay: NumberReplay) -> bool:
    """Whether a law is mostly wrong where it gives its least or its greatest number. Overrides are not."""
    answers = replay.alone
    is_wrong = replay.is_wrong(answers)
    at_limits = [is_wrong[answers == limit(answers)] for limit in (np.nanmin, np.nanmax)]
    return any(len(each) >= _AT_A_LIMIT and each.mean() > 0.5 for each in at_limits)


def _near_bounds(replay: Replay) -> dict[object, np.ndarray]:
    """For each bound on a quantity, whether each row is among those nearest to it."""
    found: dict[object, np.ndarray] = {}
    for test in (
        part
        for rule in replay.rules.rules
        for part in rule.condition.parts()
        if part.operator in logic.OPPOSITES
    ):
        apart = np.abs(replay.values(test.inputs[0]) - test.constants[0])
        if len(np.unique(apart)) > 1 / _NEAR:
            found[test] = apart <= np.nanquantile(apart, _NEAR)
    return found


def _where_it_errs(replay: Replay, names: Names) -> str:
    wrong = replay.wrong if replay.wrong.any() else replay.is_wrong(replay.alone)
    if isinstance(replay, NumberReplay):
        return f"it is off by {replay.errors(replay.alone).mean():.2g} on average"
    counts = np.bincount(replay.places[wrong], minlength=1)
    rule = replay.rules.rules[min(int(counts.argmax()), len(replay.rules.rules) - 1)]
    text = rule.text(names)
    text = text if len(text) < 80 else f"{text[:77]}..."
    return f"{counts.max():,} of its {counts.sum():,} errors lie under the rule `{text}`"


def _length(replay: Replay) -> float:
    """The nats of some rules. A machine's table is long, but each entry rests on cases of its own."""
    cues = [cue for rule in replay.rules.rules for cue in rule.cues]
    return joint_cost(cues) - sum(
        own_cost(part) for part in parts_of(cues) if part.operator is machines.machine
    )


def _lacking(found: Sequence[Replay], cases: Arrays) -> list[str]:
    """The outputs that have no rules."""
    actions = cases.schema.actions
    names = [each.name for each in name_targets(cases) if actions.naming]
    return [each for each in (*names, *actions.parameters) if each not in {one.rules.output for one in found}]


def _percent(share: float) -> str:
    return "all that the runs show" if share == 1 else "over 99%" if share > 0.99 else f"{share:.0%}"
