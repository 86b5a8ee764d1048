"""Laws with a rule of their own for the steps at which they err, such as an interlock or a night setting."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from watchlearn.induction.laws.problem import Law
from watchlearn.induction.laws.terms import Vocabulary
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import history, logic
from watchlearn.programs.operators.arithmetic import choice, number, plus, product

_EVENTS = 2  # that are tried, and one more that joins two
_LEAST_ROWS = 3
_MOST_TERMS = 3


def with_regimes(law: Law, vocabulary: Vocabulary) -> Iterator[Cue]:
    problem = vocabulary.problem
    residuals = problem.residuals(law)
    for event in telling(np.log(problem.deviations.roots(residuals)), vocabulary):
        yield from with_regime(law.cue, event, vocabulary)
        holds = problem.values(event) > 0
        yield plus(law.cue, product(vocabulary.terms.fit(-residuals, holds, _MOST_TERMS), event))
        if vocabulary.remembers:
            yield history.last(law.cue, vocabulary.opposite(event))


def with_regime(cue: Cue, event: Cue, vocabulary: Vocabulary) -> Iterator[Cue]:
    """A formula with a constant, and with a short sum, in its place wherever an event holds."""
    wanted = vocabulary.problem.wanted
    holds = vocabulary.problem.values(event) > 0
    yield choice(event, number(float(np.median(wanted[holds]))), cue)
    yield choice(event, vocabulary.terms.fit(wanted, holds, _MOST_TERMS), cue)


def telling(scores: np.ndarray, vocabulary: Vocabulary) -> Iterator[Cue]:
    """The few events that best pick out the rows with high scores."""
    everywhere = np.ones(len(scores), bool)
    ranked = _ranked(scores, everywhere, vocabulary)
    yield from ranked[:_EVENTS]
    for first in ranked[:1]:
        within = _ranked(scores, vocabulary.problem.values(first) > 0, vocabulary)
        yield from (logic.and_(first, second) for second in within[:1])


def _ranked(scores: np.ndarray, is_used: np.ndarray, vocabulary: Vocabulary) -> list[Cue]:
    """For each value, the test or its opposite that explains most of the scores' variance at some rows."""
    tests = vocabulary.tests
    flags = tests.values[:, is_used]
    centred = scores[is_used] - scores[is_used].mean()
    counts = flags.sum(axis=1)
    sums = flags @ centred
    shares = (
        sums**2
        * len(centred)
        / np.maximum(counts * (len(centred) - counts), 1)
        / (centred @ centred + 1e-300)
    )
    by_value: dict[tuple[Cue, ...], Cue] = {}
    for place in np.argsort(0.2 * tests.prices - shares)[: 10 * _EVENTS].tolist():
        event = tests.cues[place] if sums[place] > 0 else vocabulary.opposite(tests.cues[place])
        holds = vocabulary.problem.values(event)[is_used] > 0
        if shares[place] > 0 and np.count_nonzero(holds) >= _LEAST_ROWS:
            by_value.setdefault(event.inputs, event)
    return list(by_value.values())
