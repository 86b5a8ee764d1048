"""Variants of a cue that a list tests, scored by the errors that one threshold on each would leave.

The screen puts values in bins, which hides the last few errors. This sorts them, so it is exact and slower.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from watchlearn.induction.contrast import Contrast
from watchlearn.induction.rules.table import Table
from watchlearn.induction.screening.families import Listed
from watchlearn.induction.screening.mutations import mutants
from watchlearn.induction.screening.vocabulary import Vocabulary
from watchlearn.models.trees.trees import filled
from watchlearn.programs.costs import Known, cost
from watchlearn.programs.cue import Cue

_BLOCK = 256  # signals that are sorted at once
_KEPT = 4
_SIGNAL_WORK = 2.0
_SORTED_PER_WORK = 1_500


def refinements(
    table: Table,
    value: Cue,
    contrasts: Sequence[Contrast],
    vocabulary: Vocabulary,
    events: Sequence[Cue],
    known: Known,
    others: Sequence[Cue] = (),
) -> list[Cue]:
    """The best cues that hill climbing finds for some contrasts, from a value and from some others."""
    narrowed = [_hardest(table, each) for each in contrasts]
    lengths: dict[Cue, float] = {}

    def score(cues: Sequence[Cue]) -> None:
        new = [cue for cue in dict.fromkeys(cues) if cue not in lengths]
        new = [cue for cue in new if cost(cue, known) < table.settings.greatest_cost]
        for first in range(0, len(new), _BLOCK):
            block = new[first : first + _BLOCK]
            for cue, errors in zip(block, _errors(table, block, narrowed), strict=True):
                lengths[cue] = table.settings.error_nats * errors + cost(cue, known)

    score([value, *others])
    climbed: list[Cue] = []
    best = value
    while best not in climbed and len(climbed) <= table.settings.climbing_steps and lengths:
        climbed.append(best)
        score([*mutants(best, vocabulary, events), *best.operands])
        best = min(lengths, key=lengths.__getitem__)
    ranked = sorted(lengths, key=lengths.__getitem__)
    return [cue for cue in ranked[:_KEPT] if cue is not value]


def least_errors(values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """For each row of filled values, the fewest errors with which a threshold tells the wanted places."""
    order = np.argsort(values, axis=1)
    in_order = np.take_along_axis(values, order, axis=1)
    n_wanted = int(wanted.sum())
    # Each wanted place below a threshold is an error, and each unwanted one is an error less.
    errors = np.cumsum(np.where(wanted, 1, -1)[order], axis=1, dtype=np.int32) + len(wanted) - n_wanted
    errors = np.minimum(errors, len(wanted) - errors)
    errors[:, :-1][in_order[:, :-1] == in_order[:, 1:]] = len(wanted)
    return errors.min(axis=1)


def _errors(table: Table, cues: Sequence[Cue], contrasts: Sequence[Contrast]) -> np.ndarray:
    steps = np.concatenate([each.steps for each in contrasts])
    table.budget.spend(len(cues) * (_SIGNAL_WORK + len(steps) / _SORTED_PER_WORK))
    values = filled(np.array([signal[steps] for signal in Listed(cues).signals(table.sample.signals)]))
    parts = np.split(values, np.cumsum([len(each.steps) for each in contrasts[:-1]], dtype=int), axis=1)
    return np.sum(
        [least_errors(part, each.wanted) for part, each in zip(parts, contrasts, strict=True)], axis=0
    )


def _hardest(table: Table, contrast: Contrast) -> Contrast:
    """On each side of a contrast, the steps nearest to the other side, and a spread of the rest."""
    most = table.settings.screened_rows // 2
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
