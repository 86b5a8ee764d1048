"""Events with memory that tell when a number jumps to a setting, as a timer's boost or a thermostat's stop.

The search for rules finds them: whether the number stands at the setting is its label.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from watchlearn.induction.induce import induce
from watchlearn.induction.laws.terms import Vocabulary
from watchlearn.induction.rows import Rows
from watchlearn.induction.sample import Sample
from watchlearn.induction.target import Target
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import logic
from watchlearn.programs.program import RuleList

_MOST_LEVELS = 2
_JUMP = 3.0  # times a usual change, by which the number must come to a setting
_SHARE = 0.2  # of the stage's work, for each setting
_LONGEST = 70  # nats
_EXPLAINED = 0.9  # of the rarer side of a setting, that its rules must tell


def modes(sample: Sample, law: Cue, vocabulary: Vocabulary, seed: int) -> Iterator[Cue]:
    """An event for each setting that a law misses, and that short rules with memory explain."""
    problem = vocabulary.problem
    cases = sample.cases
    settings = replace(
        sample.settings, reads_actions=False, mends_slips=False, tries_machines=False, trees_share=0
    )
    effort = _SHARE * problem.budget.allowance / settings.work
    missed = [each for each in vocabulary.levels.tolist() if _is_missed(each, law, vocabulary)]
    for level in [each for each in missed if _is_jumped_to(each, vocabulary)][:_MOST_LEVELS]:
        labels = np.zeros(len(cases), int)
        labels[sample.steps] = problem.numbers == level
        weights = np.zeros(len(cases), np.float32)
        weights[sample.steps] = sample.counted & np.isfinite(problem.numbers)
        rows = Rows.of(cases.with_weights(weights), Target("setting", labels, (False, True)), settings, seed)
        induced = induce(rows, effort, seed)
        problem.budget.spend(sum(each.work for each in induced.counts))
        rules = induced.rules
        rarer = min(np.bincount(rows.labels, minlength=2))
        if rules.remembered and rules.own_length < _LONGEST and rules.errors < (1 - _EXPLAINED) * rarer:
            yield from _event_of(rules.written)


def _is_missed(level: float, law: Cue, vocabulary: Vocabulary) -> bool:
    problem = vocabulary.problem
    is_there = problem.wanted == level
    is_given = np.abs(problem.values(law) - level) <= 2 * problem.deviations.rounding
    return bool(np.count_nonzero(is_there != is_given) > (1 - _EXPLAINED) * np.count_nonzero(is_there))


def _is_jumped_to(level: float, vocabulary: Vocabulary) -> bool:
    """Whether the number comes to a level from afar. It would creep up to a limit."""
    numbers = vocabulary.problem.numbers
    changes = np.abs(np.diff(numbers))
    is_edge = (numbers[1:] == level) != (numbers[:-1] == level)
    usual = changes[~is_edge & (changes > 0)]
    return bool(is_edge.any() and len(usual) and np.nanmedian(changes[is_edge]) > _JUMP * np.median(usual))


def _event_of(rules: RuleList) -> Iterator[Cue]:
    """The event that some rules give true; nothing if one of them gives a cue."""
    if any(isinstance(each.result, Cue) for each in rules.rules):
        return
    *earlier, last = rules.rules
    event = logic.ALWAYS if last.result else logic.NEVER
    for rule in reversed(earlier):
        if rule.result:
            event = rule.condition if event is logic.NEVER else logic.or_(rule.condition, event)
        else:
            denied = logic.negation(rule.condition)
            event = denied if event is logic.ALWAYS else logic.and_(denied, event)
    yield event
