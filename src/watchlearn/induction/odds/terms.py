"""The terms that log odds are made of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from watchlearn.induction.conditions import Conditions
from watchlearn.induction.selection.cross_validation import CrossValidator
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import LONG_AGO
from watchlearn.programs.operators import arithmetic, history
from watchlearn.programs.operators.arithmetic import ONE

_RATES = (0.1, 0.3, 0.6)
_MOST_REWARDS = 8

# A term pairs some labels with the cues that are added to their log odds. All its pairs share one factor.
Term = tuple[tuple[int, Cue], ...]


def constants(n_labels: int) -> list[Term]:
    """An intercept for each label but the last."""
    return [((label, ONE),) for label in range(n_labels - 1)]


def candidates(validator: CrossValidator, values: Sequence[Cue], with_past: bool) -> list[Term]:
    """A term for each value and label. With the past, also terms for repeats and for learned rewards."""
    conditions = Conditions(validator.sample)
    numbers = [each for cue in values for each in _as_numbers(conditions, cue)]
    labels = range(validator.n_classes if validator.n_classes > 2 else 1)
    terms: list[Term] = [((label, cue),) for cue in numbers for label in labels]
    previous = validator.sample.target.previous
    if not (with_past and previous and validator.settings.reads_actions):
        return terms
    chosen = list(enumerate(conditions.equal(previous, code) for code in validator.classes))
    terms.append(tuple(chosen))
    for reward in [cue for cue in numbers if not cue.remembers][:_MOST_REWARDS]:
        terms.append(tuple((label, arithmetic.product(reward, event)) for label, event in chosen))
        seen = validator.sample.signals[reward]
        for start in dict.fromkeys([0.0, float(f"{(seen.min() + seen.max()) / 2:.2g}")]):
            terms += [
                tuple((label, history.learned(reward, event, rate, start)) for label, event in chosen)
                for rate in _RATES
            ]
    return terms


def variants(term: Term) -> Iterator[Term]:
    """A term with one constant of its cues changed."""
    first = term[0][1]
    if first.operator.memory:
        kinds = first.operator.constants.values()
        for place, (kind, value) in enumerate(zip(kinds, first.constants, strict=True)):
            for other in kind.neighbours(value):
                yield tuple((label, cue.with_constant(place, other)) for label, cue in term)


def _as_numbers(conditions: Conditions, cue: Cue) -> list[Cue]:
    """A value as finite numbers: itself, or an event for each of its labels."""
    signal = conditions.sample.signals[cue]
    if conditions.sample.meanings.is_nominal(cue):
        return conditions.tests(cue)
    if (np.abs(signal) >= LONG_AGO).any():
        return []
    return [arithmetic.default(cue, 0.0) if np.isnan(signal).any() else cue]
