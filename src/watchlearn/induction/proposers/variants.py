"""Variants of the cues that the rules test, scored by the errors that one threshold on each would leave.

The screen puts values in bins, which hides the last few errors. This sorts them, so it is exact and slower.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from watchlearn.induction.contrast import Contrast
from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.round import Posed, Round
from watchlearn.induction.rules.table import Table
from watchlearn.induction.screening import tiers
from watchlearn.induction.screening.mutations import mutants
from watchlearn.induction.thresholds import least_errors
from watchlearn.models.trees.trees import filled
from watchlearn.programs.costs import cost, parts_of
from watchlearn.programs.cue import Cue

_KEPT = 4  # variants of one cue
_BLOCK = 256  # signals that are sorted at once
_MOST_CONTRASTS = 3  # of one cue
_SIGNAL_WORK = 90
_SORTING_WORK = 0.04  # for each value


class Variants(Proposer):
    """For each cue, the best that hill climbing and the timers of modes offer in its place."""

    name = "variants"
    work = 130_000

    def __init__(self) -> None:
        self._posed = Posed()

    def propose(self, now: Round) -> Iterator[Proposal]:
        for value in now.cues:
            sides = now.sides_of(value)[:_MOST_CONTRASTS]
            is_new = any([self._posed.is_new((now.table, value), each) for each in sides])  # noqa: C419
            if is_new and value.inputs and not now.vocabulary.is_nominal(value):
                contrasts = [_hardest(now.table, now.table.contrast(*each, value)) for each in sides]
                yield Proposal(_climbed(now, value, contrasts))


def _climbed(now: Round, value: Cue, contrasts: Sequence[Contrast]) -> list[Cue]:
    """The best cues that hill climbing finds for some contrasts, from the value that is tested there."""
    settings = now.settings
    vocabulary = now.vocabulary
    known = parts_of(now.rules.values - {value})
    events = list(dict.fromkeys([*vocabulary.salient, *vocabulary.events]))[: settings.climbing_events]
    lengths: dict[Cue, float] = {}

    def score(cues: Sequence[Cue]) -> None:
        # A cue that costs more than the best one and its errors together need not be computed.
        limit = min([settings.greatest_cost, *sorted(lengths.values())[:1]])
        new = [cue for cue in dict.fromkeys(cues) if cue not in lengths and cost(cue, known) <= limit]
        for first in range(0, len(new), _BLOCK):
            block = new[first : first + _BLOCK]
            for cue, errors in zip(block, _errors(now.table, block, contrasts), strict=True):
                lengths[cue] = settings.error_nats * errors + cost(cue, known)

    score([value])
    score(tiers.mode_timers(vocabulary) if value.remembers else [])
    climbed: list[Cue] = []
    best = value
    while best not in climbed and len(climbed) <= settings.climbing_steps and lengths:
        climbed.append(best)
        score([*mutants(best, vocabulary, events), *best.operands])
        best = min(lengths, key=lengths.__getitem__)
    return [cue for cue in sorted(lengths, key=lengths.__getitem__)[:_KEPT] if cue is not value]


def _errors(table: Table, cues: Sequence[Cue], contrasts: Sequence[Contrast]) -> np.ndarray:
    steps = np.concatenate([each.steps for each in contrasts])
    table.budget.spend(len(cues) * (_SIGNAL_WORK + _SORTING_WORK * len(steps)))
    signal = np.empty(len(table.sample))
    values = np.empty((len(cues), len(steps)))
    for cue, row in zip(cues, values, strict=True):
        table.sample.signals.compute(cue, signal)
        signal.take(steps, out=row, mode="clip")
    parts = np.split(values, np.cumsum([len(each.steps) for each in contrasts[:-1]], dtype=int), axis=1)
    return np.sum(
        [least_errors(part, each.wanted) for part, each in zip(parts, contrasts, strict=True)], axis=0
    )


def _hardest(table: Table, contrast: Contrast) -> Contrast:
    """On each side of a contrast, the steps nearest to the other side, and a spread of the rest."""
    most = table.settings.screened_rows // 4
    assert contrast.tested
    values = filled(table.sample.signals[contrast.tested][contrast.steps])
    order = np.argsort(values, kind="stable")
    sides = [order[contrast.wanted[order]], order[~contrast.wanted[order]]]
    lower, upper = sorted(sides, key=lambda side: np.median(values[side]))
    kept = [
        np.union1d(side[: most // 2], side[:: 1 + 2 * len(side) // most]) if len(side) > most else side
        for side in (lower[::-1], upper)
    ]
    places = np.sort(np.concatenate(kept))
    return contrast._replace(steps=contrast.steps[places], wanted=contrast.wanted[places])
