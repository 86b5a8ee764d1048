"""The settings that a number jumps to, as a timer's boost, a thermostat's stop or the stages of a fan.

The search for rules finds when it does: the setting at which the number stands is its label.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

import numpy as np

from watchlearn.induction.budget import Budget
from watchlearn.induction.induce import induce
from watchlearn.induction.laws.problem import LawProblem
from watchlearn.induction.laws.terms import Vocabulary
from watchlearn.induction.rows import Rows
from watchlearn.induction.sample import Sample
from watchlearn.induction.target import Target
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import logic
from watchlearn.programs.operators.arithmetic import choice, number
from watchlearn.programs.program import RuleList

_MOST_LEVELS = 2
_MOST_STAGES = 6
_JUMP = 3.0  # times a usual change, by which the number must come to a setting
_SHARE = 0.2  # of the stage's work, for each setting
_LONGEST = 70  # nats
_NATS_A_CHANGE = 3
_EXPLAINED = 0.9  # of the rarer side of a setting, that its rules must tell


def modes(sample: Sample, law: Cue, vocabulary: Vocabulary, seed: int) -> Iterator[Cue]:
    """An event for each setting that a law misses, and that short rules with memory explain."""
    numbers = vocabulary.problem.numbers
    missed = [each for each in vocabulary.levels.tolist() if _is_missed(each, law, vocabulary)]
    for level in [each for each in missed if _is_jumped_to(each, vocabulary)][:_MOST_LEVELS]:
        if rules := _rules_for(numbers == level, (False, True), sample, vocabulary.problem, _SHARE, seed):
            yield _event_of(rules)


def stages(sample: Sample, problem: LawProblem, seed: int) -> Iterator[Cue]:
    """The law of a number that takes only a few values, if short rules with memory choose among them."""
    levels = np.unique(problem.numbers[np.isfinite(problem.numbers)])
    if not 1 < len(levels) <= _MOST_STAGES:
        return
    labels = levels.searchsorted(problem.numbers).clip(max=len(levels) - 1)
    if rules := _rules_for(labels, tuple(levels.tolist()), sample, problem, 1.0, seed):
        *earlier, last = rules.rules
        law = number(cast(float, last.result))
        for rule in reversed(earlier):
            law = choice(rule.condition, number(cast(float, rule.result)), law)
        yield law


def _rules_for(
    labels: np.ndarray, values: tuple[Any, ...], sample: Sample, problem: LawProblem, share: float, seed: int
) -> RuleList | None:
    """Short rules with memory that give nearly all the labels of a sample's steps, if some are found."""
    cases = sample.cases
    settings = replace(
        sample.settings, reads_actions=False, mends_slips=False, tries_machines=False, trees_share=0
    )
    all_labels = np.zeros(len(cases), int)
    all_labels[sample.steps] = labels
    weights = np.zeros(len(cases), np.float32)
    weights[sample.steps] = sample.counted & np.isfinite(problem.numbers)
    rows = Rows.of(cases.with_weights(weights), Target("setting", all_labels, values), settings, seed)
    induced = induce(
        rows, share * problem.budget.allowance / Budget(1, len(sample), settings).allowance, seed
    )
    problem.budget.spend(sum(each.work for each in induced.counts))
    rules = induced.rules
    rarer = len(rows.labels) - np.bincount(rows.labels).max()
    is_good = rules.remembered and rules.own_length < _LONGEST and rules.errors < (1 - _EXPLAINED) * rarer
    # A rule for each of a few changes would only tell when they happened in this log.
    is_good = is_good and rules.own_length < _NATS_A_CHANGE * np.count_nonzero(np.diff(rows.labels))
    is_plain = not any(isinstance(each.result, Cue) for each in rules.written.rules)
    return rules.written if is_good and is_plain else None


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


def _event_of(rules: RuleList) -> Cue:
    """The event that some rules give true."""
    *earlier, last = rules.rules
    event = logic.ALWAYS if last.result else logic.NEVER
    for rule in reversed(earlier):
        if rule.result:
            event = rule.condition if event is logic.NEVER else logic.or_(rule.condition, event)
        else:
            denied = logic.negation(rule.condition)
            event = denied if event is logic.ALWAYS else logic.and_(denied, event)
    return event
