"""A number that simply follows another output, as a return fan may run at 0.8 times the supply fan."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from watchlearn.induction.fitting.scores import Deviations
from watchlearn.induction.regression.robust import sparse_fit
from watchlearn.programs.cue import Cue
from watchlearn.programs.editing import rewritten, walk
from watchlearn.programs.forms import Output
from watchlearn.programs.program import RuleList
from watchlearn.programs.signals import Signals
from watchlearn.runs.rounding import half_a_digit

_MOSTLY = 0.85  # of the rows at which a number moves, that must lie on one line with its leader
_LEAST_ROWS = 30


def is_following(numbers: np.ndarray, leader: np.ndarray) -> bool:
    """Whether a number lies on a line with another wherever it is off its commonest value."""
    values, which, counts = np.unique(numbers, return_inverse=True, return_counts=True)
    is_used = np.isfinite(numbers + leader) & (which != counts.argmax())
    if np.count_nonzero(is_used) < _LEAST_ROWS or len(values) < 4:
        return False
    numbers, leader = numbers[is_used], leader[is_used]
    rounding = Deviations(numbers, None).rounding
    constant, factors = sparse_fit(leader[None], np.zeros(1), numbers, rounding, 1)
    factor = factors.get(0, 0.0)
    tolerance = 1.5 * (rounding + abs(factor) * half_a_digit(leader))
    is_on_line = np.abs(constant + factor * leader - numbers) <= tolerance
    return bool(is_on_line.mean() >= _MOSTLY > np.mean(np.abs(numbers - np.median(numbers)) <= tolerance))


def with_logged(signals: Signals, logged: Mapping[Cue, np.ndarray]) -> Signals:
    """The same signals, where other outputs have their logged values, and not those of their laws."""

    def given(cue: Cue) -> np.ndarray | None:
        return logged.get(cue) if leaders_in([cue]) else signals[cue]

    return Signals(signals.meanings, signals.starts, given)


def leaders_in(cues: Iterable[Cue]) -> list[str]:
    """The outputs that some cues read."""
    parts = (part for cue in cues for _, part in walk(cue))
    return list(dict.fromkeys(part.form.name for part in parts if isinstance(part.form, Output)))


def leaders_of(law: RuleList) -> list[str]:
    return leaders_in(cue for rule in law.rules for cue in rule.cues)


def linked(laws: Sequence[RuleList]) -> list[RuleList]:
    """Some laws, each reading the earlier ones as they stand here. One without its leader is left out."""
    kept: dict[str, RuleList] = {}

    def relinked(part: Cue) -> Cue:
        return kept[part.form.name].as_output() if isinstance(part.form, Output) else part

    for law in laws:
        if set(leaders_of(law)) <= kept.keys():
            kept[law.output] = law.rewritten(lambda cue: rewritten(cue, relinked)) if leaders_of(law) else law
    return list(kept.values())
