"""The values of a log that blocks are tried on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import numpy as np

from watchlearn.induction.round import Round
from watchlearn.induction.rounding import roundest
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.screening.ranking import feature_gains
from watchlearn.induction.screening.screen import Screen
from watchlearn.induction.signatures.calls import Choices
from watchlearn.programs.costs import parts_of
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import LARGEST, Input
from watchlearn.programs.operators import arithmetic, logic
from watchlearn.programs.operators.logic import ALWAYS

_FEATURES = 4
_EVENTS = 8
_KEYS = 3
_MIDDLE = (0.35, 0.65)  # quantiles
_TELLING = 0.3  # of what the best feature tells
_CLOSE = 0.7  # two numbers are subtracted if that leaves less than this share of the lesser spread


def read_by_rules(now: Round, screen: Screen) -> Choices:
    """Inputs from the features that the rules read, or whose past tells something. Else from any."""
    read = parts_of(now.rules.values)
    gains = feature_gains(now.rows, screen)
    ranked = sorted(gains, key=lambda each: (each not in read, -gains[each]))
    most = max(gains.values())
    least = _TELLING * most if most > 2 * now.settings.error_nats else -np.inf
    return _inputs(now, [each for each in ranked if each in read or gains[each] > least], [])


def likeliest(now: Round) -> Choices:
    """Inputs from the features and events that did best in the screen, and from the rules' own cues."""
    vocabulary = now.vocabulary
    in_use = [cue for cue in now.cues if cue in vocabulary.numbers and not cue.uses_actions]
    previous = [each for cue in now.rows.earlier_actions[:1] for each in vocabulary.tests(cue)]
    return _inputs(now, now.features, [*islice(_deviations(now), 1), *in_use[:2], *previous[:3]])


def constants_in(rules: DecisionList) -> tuple[float, ...]:
    """The numbers in some rules. Rules that imitate a block often have its limits and its times."""
    parts = (part for test in rules.tests for part in test.parts() if part.operator is not logic.is_)
    numbers = {abs(each) for part in parts for each in part.constants if isinstance(each, int | float)}
    return tuple(sorted(each for each in numbers if 0 < each < LARGEST))


def _deviations(now: Round) -> Iterator[Cue]:
    """Each number that keeps near a round value far from 0, less that value. It is likely a set point."""
    rules = parts_of(now.rules.values)
    for cue in sorted(filter(now.vocabulary.is_number, now.features), key=lambda each: each not in rules):
        low, high = np.nanquantile(now.table.sample.signals[cue], _MIDDLE, method="lower").tolist()
        if 5 * (high - low) < abs(low) < LARGEST:
            yield arithmetic.linear([(1, cue), (-roundest(low, high), arithmetic.ONE)])


def _inputs(now: Round, features: Sequence[Cue], others: Sequence[Cue]) -> Choices:
    vocabulary = now.vocabulary
    keys = [
        cue
        for cue in features
        if len(vocabulary.levels(cue)) > 2 and (vocabulary.is_nominal(cue) or vocabulary.is_whole(cue))
    ]
    return {
        Input.NUMBER: [*_numbers(now, features), *(each for each in others if not each.is_event)],
        Input.EVENT: [*_events(now, features), *(each for each in others if each.is_event), ALWAYS],
        Input.KEY: keys[:_KEYS],
    }


def _numbers(now: Round, features: Sequence[Cue]) -> list[Cue]:
    """The differences of features that move together, and the features themselves."""
    signals = now.table.sample.signals
    numbers = list(filter(now.vocabulary.is_number, features))[:_FEATURES]
    differences = [
        arithmetic.minus(*pair)
        for pair in combinations(numbers, 2)
        if _spread(signals[arithmetic.minus(*pair)]) < _CLOSE * min(_spread(signals[each]) for each in pair)
    ]
    return [*differences[:2], *numbers]


def _events(now: Round, features: Sequence[Cue]) -> list[Cue]:
    """Tests of names and flags, each with its opposite. Those in use and in the best cues come first."""
    vocabulary = now.vocabulary
    names = {each for each in features if not vocabulary.is_number(each)}

    def is_of_names(event: Cue) -> bool:
        read = {part for part in event.parts() if part.operator.source}
        return event.is_event and bool(read) and read <= names and not event.remembers

    events = [each for cue in now.cues for each in cue.operands]
    if pool := now.pool:
        pool.deepen(0)
        events += pool.promising(vocabulary.events, 4 * _EVENTS)
    events = list(filter(is_of_names, [*events, *vocabulary.events]))
    signals = now.table.sample.signals
    by_steps: dict[bytes, Cue] = {}
    for event in (side for each in events for side in (each, vocabulary.opposite(each))):
        by_steps.setdefault(signals[event].tobytes(), event)
    bounds = [test for test in now.rules.tests if not (test.remembers or is_of_names(test))]
    return [*list(by_steps.values())[:_EVENTS], *bounds[:2]]


def _spread(signal: np.ndarray) -> float:
    known = signal[np.abs(signal) < LARGEST]
    return float(known.std()) if len(known) else np.inf
