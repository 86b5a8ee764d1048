"""Rules for an action's numbers: a law, a level that is held, or conditions for each of a few levels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from watchlearn.induction.conditions import Conditions
from watchlearn.induction.induce import induce
from watchlearn.induction.numbers.laws import LawFinder
from watchlearn.induction.rows import Rows
from watchlearn.induction.sample import Sample
from watchlearn.induction.target import Target
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import log, logic
from watchlearn.programs.operators.history import START
from watchlearn.programs.program import Rule, RuleList

_ROUNDING = 1e-9  # a median below this share of the number's range is written as 0
_CASES_A_LEVEL = 10  # a number's levels are treated as names if they have this many cases on average


class NumberRules:
    """Finds rules for the numbers at some rows of a sample."""

    def __init__(self, sample: Sample, rows: np.ndarray, present: Sequence[Cue]) -> None:
        conditions = Conditions(sample)
        self._sample = sample
        self._rows = rows
        self._is_uneven = conditions.is_uneven
        self._variables = [
            cue for cue in present if not sample.meanings.is_nominal(cue) and len(conditions.levels(cue)) > 1
        ]
        self._names = sample.cases.schema.actions.parameters
        self._numbers = sample.cases.label_parameters[sample.steps].T

    def laws(self) -> list[RuleList]:
        """For each number, the best of a constant, a linear law, and holding its last value."""
        return self._laws

    def of_levels(self, effort: float, seed: int) -> Iterator[list[RuleList]]:
        """The laws, with decision lists for the numbers that take few values. Nothing, if none has one."""
        lists = [self._of_levels(place, effort, seed) for place in range(len(self._names))]
        if any(lists):
            yield [each or law for each, law in zip(lists, self._laws, strict=True)]

    @cached_property
    def _laws(self) -> list[RuleList]:
        return [
            RuleList(name, self._law(name, wanted))
            for name, wanted in zip(self._names, self._numbers, strict=True)
        ]

    def _law(self, name: str, wanted: np.ndarray) -> tuple[Rule, ...]:
        own = wanted[self._rows]
        known = np.sort(own[np.isfinite(own)])
        if 2 * len(known) < len(own):
            return (Rule(None),)
        if known[0] == known[-1]:
            return (Rule(float(known[0])),)
        median = float(known[(len(known) - 1) // 2])
        typical = Rule(median if abs(median) > _ROUNDING * np.ptp(known) else 0.0)
        finder = LawFinder(self._sample.signals, self._rows, wanted, self._is_uneven)
        previous = log.parameter(name)
        settings = self._sample.settings
        held_share = np.mean(self._sample.signals[previous][self._rows] == own)
        is_held = settings.reads_actions and held_share >= settings.held_share
        laws = filter(None, [finder.best(self._variables), previous if is_held else None])
        law = min(laws, key=finder.error, default=None)
        if law is None or finder.error(law) >= np.abs(known - typical.result).mean():
            return (typical,)
        if law is not previous:
            return Rule(law), typical
        firsts = wanted[np.intersect1d(self._rows, self._sample.starts)]
        first = Rule(float(firsts[0])) if len(firsts) and np.isfinite(firsts[0]) else typical
        return Rule(law, logic.not_(START)), first

    def _of_levels(self, place: int, effort: float, seed: int) -> RuleList | None:
        cases = self._sample.cases
        settings = replace(self._sample.settings, mends_slips=False, tries_machines=False)
        levels, labels = np.unique(cases.label_parameters[:, place], return_inverse=True)
        most = min(settings.few_values, len(self._rows) / _CASES_A_LEVEL)
        if not 1 < len(levels) <= most or not np.isfinite(levels).all():
            return None
        name = self._names[place]
        target = Target(name, labels, tuple(levels.tolist()), log.parameter(name))
        induced = induce(Rows.of(cases, target, settings, seed), effort * settings.numbers_budget, seed)
        rules = induced.rules.written
        gives_levels = all(
            rule.result is target.previous for rule in rules.rules if isinstance(rule.result, Cue)
        )
        return rules if induced.is_solved and gives_levels else None
