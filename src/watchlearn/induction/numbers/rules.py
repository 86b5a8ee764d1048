"""Rules for an action's numbers: a law for each, or conditions for each of a few levels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from watchlearn.induction.budget import Budget
from watchlearn.induction.conditions import Conditions
from watchlearn.induction.induce import induce
from watchlearn.induction.laws.following import is_following, leaders_in, linked, with_logged
from watchlearn.induction.laws.problem import LawProblem, price_of
from watchlearn.induction.laws.pruning import pruned
from watchlearn.induction.laws.search import LawSearch, Stage
from watchlearn.induction.laws.tidying import is_number
from watchlearn.induction.laws.writing import finished, formula_of, rules_of
from watchlearn.induction.rounding import roundest
from watchlearn.induction.rows import Rows
from watchlearn.induction.schedules import echoes
from watchlearn.induction.target import Target
from watchlearn.programs.cue import Cue
from watchlearn.programs.editing import walk
from watchlearn.programs.kinds import LARGEST
from watchlearn.programs.naming import size_of_rules
from watchlearn.programs.operators import log
from watchlearn.programs.operators.arithmetic import number
from watchlearn.programs.program import Rule, RuleList
from watchlearn.runs.schema import PERIODS

_ROUNDING = 1e-9  # of the number's range, by which a typical value that recurs may be rounded
_NEAR = 1e-3  # the same of one that does not
_CASES_A_LEVEL = 10  # a number's levels are treated as names if they have this many cases on average
_RIVALS = 8  # shorter laws that get a full fit
_LEAST_SHARE = 0.25  # of the work for one number, that each of many gets
_LEAST_STEPS = 1_200  # a shorter log gets the work of this many steps


class FoundLaw(NamedTuple):
    """The rules for one number, and whether they leave only rounding and a few overrides."""

    rules: RuleList
    explains: bool
    is_loop: bool = False  # whether they are a feedback loop, which is right even if it drifts on a log


class NumberRules:
    """Finds rules for the numbers at some rows of a sample. It searches only once for each stage.

    Args:
        given: cues that laws may read beside the features.
        rivals: how many names have numbers of their own, and so share the work.
    """

    def __init__(
        self,
        observed: Rows,
        rows: np.ndarray,
        given: Sequence[Cue],
        rivals: int,
        effort: float,
        seed: int,
    ) -> None:
        self._sample = sample = observed.sample
        self._echoes = echoes(observed)
        self._rows = rows
        self._variables = [*observed.present, *given]
        self._effort = effort
        self._seed = seed
        self._names = sample.cases.schema.actions.parameters
        self._numbers = sample.cases.label_parameters[sample.steps].T.astype(np.float64)
        self._share = max(1 / len(self._names), _LEAST_SHARE) / rivals
        self._may_follow = rivals == 1
        self._searches: dict[tuple[object, ...], LawSearch] = {}

    def laws(self, stages: Sequence[Stage]) -> list[FoundLaw]:
        """Each number's best law up to its stage of the search."""
        found: list[FoundLaw] = []
        for place, stage in enumerate(stages):
            found.append(self._constant(place) or self._following(place, found) or self._own(place, stage))
        return found

    def of_levels(self, laws: Sequence[FoundLaw], reads_actions: bool) -> Iterator[list[RuleList]]:
        """The laws, with decision lists for the numbers that take few values. Nothing, if none has one."""
        lists = [
            None if law.explains else self._of_levels(place, reads_actions) for place, law in enumerate(laws)
        ]
        if any(lists):
            yield [each or law.rules for each, law in zip(lists, laws, strict=True)]

    def shortened(self, law: RuleList, size: int) -> RuleList:
        """A law without its least useful parts, until it has at most so many characters or is a constant."""
        place = self._names.index(law.output)
        problem = self._search(place, self._variables, {}).whole
        cue = formula_of(law)
        while size_of_rules([law]) > size and not is_number(cue):
            rivals = problem.best_of(
                [*pruned(cue, problem), number(float(np.median(problem.wanted)))], _RIVALS
            )
            length = problem.scored(cue).length
            cue = finished(
                min(
                    (each for each in rivals if each.length < length),
                    key=price_of,
                    default=min(rivals, key=lambda each: each.length),
                ).cue,
                problem,
            )
            cue = cue if problem.scored(cue).length < length else number(float(np.median(problem.wanted)))
            law = replace(self._found(place, cue, False).rules, of=law.of)
        return law

    def _constant(self, place: int) -> FoundLaw | None:
        own = self._numbers[place, self._rows]
        known = own[np.abs(own) < LARGEST]
        if 2 * len(known) < len(own):
            return FoundLaw(RuleList(self._names[place], (Rule(None),)), True)
        return (
            None if np.ptp(known) else FoundLaw(RuleList(self._names[place], (Rule(float(known[0])),)), True)
        )

    def _own(self, place: int, stage: Stage) -> FoundLaw:
        search = self._search(place, self._variables, {})
        is_echo = not search.explains(Stage.PRESENT) and any(
            part in self._echoes for _, part in walk(search.written(Stage.PRESENT))
        )
        if is_echo:
            search = self._search(place, [each for each in self._variables if each not in self._echoes], {})
        return self._found(place, search.written(stage), search.explains(stage))._replace(
            is_loop=search.is_loop(stage)
        )

    def _following(self, place: int, earlier: list[FoundLaw]) -> FoundLaw | None:
        """A law that reads an earlier output, if the number follows one and has no exact law of its own."""
        numbers = self._numbers[:, self._rows]
        leader = next((each for each in range(place) if is_following(numbers[place], numbers[each])), None)
        if leader is None or not self._may_follow:
            return None
        if earlier[leader].explains and self._search(place, self._variables, {}).explains(Stage.PRESENT):
            return None
        # A follower may have settings of its own, but no other reading explains it.
        keys = list(filter(Conditions(self._sample).is_key, self._variables))
        search = self._search(place, keys, {earlier[leader].rules.as_output(): self._numbers[leader]})
        cue = search.written(Stage.PRESENT)
        if not leaders_in([cue]):
            return None
        found = self._found(place, cue, earlier[leader].explains and search.explains(Stage.PRESENT))
        return found._replace(rules=linked([*(each.rules for each in earlier), found.rules])[-1])

    def _search(self, place: int, variables: Sequence[Cue], logged: dict[Cue, np.ndarray]) -> LawSearch:
        """The search on some variables, and on the logged values of other outputs."""
        key = place, *variables, *leaders_in(logged)
        if key not in self._searches:
            sample = self._sample
            numbers = np.where(np.abs(self._numbers[place]) < LARGEST, self._numbers[place], np.nan)
            budget = Budget(
                self._effort * self._share * sample.settings.laws_budget,
                max(len(self._rows), _LEAST_STEPS),
                sample.settings,
            )
            problem = LawProblem(
                with_logged(sample.signals, logged) if logged else sample.signals,
                self._rows[~np.isnan(numbers[self._rows])],
                numbers,
                PERIODS.get(sample.cases.schema.actions.kinds[place]),
                budget,
            )
            random = np.random.default_rng([self._seed, place])
            self._searches[key] = LawSearch(
                sample, self._names[place], problem, [*logged, *variables], random
            )
        return self._searches[key]

    def _found(self, place: int, cue: Cue, explains: bool) -> FoundLaw:
        own = self._numbers[place, self._rows]
        known = np.sort(own[np.abs(own) < LARGEST])
        median = float(known[(len(known) - 1) // 2])
        margin = float(np.ptp(known)) * (_ROUNDING if np.count_nonzero(known == median) > 1 else _NEAR)
        typical = roundest(median - margin, median + margin)
        return FoundLaw(RuleList(self._names[place], rules_of(cue, typical)), explains)

    def _of_levels(self, place: int, reads_actions: bool) -> RuleList | None:
        cases = self._sample.cases
        settings = replace(
            self._sample.settings, reads_actions=reads_actions, mends_slips=False, tries_machines=False
        )
        levels, labels = np.unique(cases.label_parameters[:, place], return_inverse=True)
        most = min(settings.few_values, len(self._rows) / _CASES_A_LEVEL)
        if not 1 < len(levels) <= most or not np.isfinite(levels).all():
            return None
        name = self._names[place]
        target = Target(name, labels, tuple(levels.tolist()), log.parameter(name))
        induced = induce(
            Rows.of(cases, target, settings, self._seed), self._effort * settings.numbers_budget, self._seed
        )
        rules = induced.rules.written
        gives_levels = all(
            rule.result is target.previous for rule in rules.rules if isinstance(rule.result, Cue)
        )
        return rules if induced.is_solved and gives_levels else None
