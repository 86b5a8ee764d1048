"""The last test of a plan: how it does when it acts alone.

A search sees the expert's own past, so it is drawn to cues on earlier actions. A clone that leans on those
may stay stuck, or do the opposite for ever after one override. So where a plan errs far more alone than at
the next step, the search runs again without earlier actions, and the two results are compared.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from watchlearn.induction.laws.following import linked
from watchlearn.induction.sample import Sample
from watchlearn.induction.settings import Settings
from watchlearn.induction.target import name_targets
from watchlearn.learners.auto.model import CueModel
from watchlearn.learners.auto.plan import NamePlan, NumberPlans, Plan, RulePlan, beneath, columns_for, split
from watchlearn.learners.horizons import Horizons
from watchlearn.programs.costs import joint_cost
from watchlearn.runs.arrays import Arrays
from watchlearn.validation.copies import find_copies
from watchlearn.validation.significance import SIGNIFICANT, paired_z
from watchlearn.validation.splits import contiguous_folds

_FOLDS = 3
_LEAST_STEPS = 60
_LEAST_CHANGES = 20  # of some numbers; a law that was chosen on all the steps can match fewer by luck
_DRIFTING = 2.0  # times its error at the next step, from which a plan's error alone is its own doing
_MISSED_CHANGES = 0.2  # the share of a name's changes, below which a plan is taken to know them
_BETTER = 0.8  # of the plan's error alone, that a rival may leave
_USEFUL = 0.5  # of a blind guess's error, up to which all that a rival leaves may be overrides
_ERRING_AGAIN = 0.25  # the least share of overrides by whose end a plan errs again
_ERROR_NATS = 4.0  # of a program, with which it can fit one step by chance
_EXPLAINING = 0.9  # of a blind guess's error, that it may leave


class Judged(NamedTuple):
    """The plan to take, and the outputs for which it only repeats the last value."""

    plan: Plan
    repeating: list[str]


@dataclass(frozen=True)
class Judge:
    """Compares a plan with one that was found without earlier actions.

    Attributes:
        other_name: searches for such a plan for the named output at some place. It is told whether a glance
            will do, which looks for short rules alone.
        other_numbers: the same for the action's numbers.
        loops: numbers that keep their laws. A feedback loop drifts on a log, whose plant does not answer it.
    """

    cases: Arrays
    settings: Settings
    seed: int
    other_name: Callable[[int, bool], NamePlan]
    other_numbers: Callable[[], NumberPlans]
    loops: Collection[str] = ()

    def judged(self, plan: Plan) -> Judged:
        """The plan, with a rival in place of each part that acts clearly worse alone."""
        reads = self._reads_actions(plan)
        if not reads.any() or np.count_nonzero(self.cases.weights) < _LEAST_STEPS:
            return Judged(plan, [])
        own = self._tried(plan)
        drifts = reads & (own.alone.sum(axis=0) > _DRIFTING * own.next_step.sum(axis=0))
        if drifts.any() and (rival := self._rival(plan, own, drifts)) != plan:
            chosen = self._better_parts(plan, rival, own, self._tried(rival))
            if chosen != plan:
                may_repeat = self._reads_actions(chosen).any()
                return Judged(chosen, self._tried(chosen).only_repeating() if may_repeat else [])
        return Judged(plan, own.only_repeating())

    @cached_property
    def _n_names(self) -> int:
        return len(self.cases.schema.actions.named_outputs)

    @cached_property
    def _sample(self) -> tuple[Arrays, np.ndarray]:
        """Some of the cases, and the fold of each."""
        random = np.random.default_rng(self.seed)
        cases = Sample(self.cases, name_targets(self.cases)[0], self.settings, random).as_cases()
        return cases, contiguous_folds(cases.starts, cases.weights > 0, find_copies(cases), _FOLDS)

    def _tried(self, plan: Plan) -> Horizons:
        return Horizons.of(*self._sample, lambda cases: CueModel(cases, plan, self.seed))

    def _reads_actions(self, plan: Plan) -> np.ndarray:
        """Whether the plan reads earlier actions, for each named output and each number."""
        names = [any(cue.uses_actions for cue in each.columns) for each in plan.names[: self._n_names]]
        for_numbers = plan.numbers.by_name.values() if isinstance(plan.numbers, NumberPlans) else ()
        numbers = [
            output not in self.loops
            and any(cue.uses_actions for each in for_numbers for cue in columns_for(each, output))
            for output in self.cases.schema.actions.parameters
        ]
        return np.array(names + numbers, bool)

    def _rival(self, plan: Plan, own: Horizons, drifts: np.ndarray) -> Plan:
        names = list(plan.names)
        for place in np.flatnonzero(drifts[: self._n_names]).tolist():
            # A plan that knows when the name changes loses only to short rules whose errors are overrides.
            missed = own.next_step[own.repeating[:, place] > 0, place] > 0
            names[place] = self.other_name(place, bool(missed.sum() < _MISSED_CHANGES * len(missed)))
        numbers = self.other_numbers() if drifts[self._n_names :].any() else plan.numbers
        return replace(plan, names=tuple(names), numbers=numbers)

    def _better_parts(self, plan: Plan, rival: Plan, own: Horizons, other: Horizons) -> Plan:
        """Each output's part of the rival where that wins, and else of the plan."""
        names = list(plan.names)
        for place in range(self._n_names):
            luck = max(_luck(rival.names[place]) - _luck(plan.names[place]), 0)
            if _names_better(other, own, place, luck):
                names[place] = rival.names[place]
        numbers = plan.numbers
        if isinstance(numbers, NumberPlans) and isinstance(rival.numbers, NumberPlans):
            numbers = self._better_numbers(numbers, rival.numbers, own, other)
        return replace(plan, names=tuple(names), numbers=numbers)

    def _better_numbers(
        self, plans: NumberPlans, rivals: NumberPlans, own: Horizons, other: Horizons
    ) -> NumberPlans:
        """Laws give way one number at a time. Any other model decides all numbers, and gives way as one."""
        places = list(range(self._n_names, own.blind.shape[1]))
        if np.count_nonzero(own.repeating[:, places].any(axis=1)) < _LEAST_CHANGES:
            return plans
        (name, plan), *others = plans.by_name.items()
        laws, model = split(plan)
        if others or not laws:
            return rivals if _acts_better(other, own, places) else plans
        rival_laws, rival_model = split(rivals.by_name[name])
        numbers = dict(zip(self.cases.schema.actions.parameters, places, strict=True))
        of_model = [place for output, place in numbers.items() if output not in laws]
        wins = [
            output not in self.loops and _acts_better(other, own, [place] if output in laws else of_model)
            for output, place in numbers.items()
        ]
        if not any(wins):
            return plans
        chosen = (
            (rival_laws if won else laws).get(output) for output, won in zip(numbers, wins, strict=True)
        )
        kept = tuple(linked(list(filter(None, chosen))))
        keeps_model = any(not won and output not in laws for output, won in zip(numbers, wins, strict=True))
        rest = (model or rival_model) if keeps_model else (rival_model or model)
        spreads = zip(wins, plans.spreads.get(name, ()), rivals.spreads.get(name, ()), strict=False)
        return NumberPlans(
            {name: beneath(kept, rest if len(kept) < len(numbers) else None)},
            {name: [new if won else old for won, old, new in spreads]},
        )


def _acts_better(rival: Horizons, own: Horizons, places: list[int]) -> bool:
    """Whether a rival that acts alone errs clearly less at some outputs than the plan, and than a guess."""
    blind = own.blind[:, places]
    units = blind.mean(axis=0) + 1e-300
    ours, theirs, guesses = (
        (each / units).sum(axis=1) for each in (own.alone[:, places], rival.alone[:, places], blind)
    )
    return bool(theirs.sum() < min(_BETTER * ours.sum(), _EXPLAINING * guesses.sum()))


def _luck(plan: NamePlan) -> float:
    """The errors that rules may be spared because they were chosen on the held-out steps too."""
    if not isinstance(plan, RulePlan):
        return 0.0
    return joint_cost([*plan.columns, *(each.condition for each in plan.rules.rules)]) / _ERROR_NATS


def _names_better(rival: Horizons, own: Horizons, place: int, luck: float) -> bool:
    """Whether a rival for a name acts better alone, and knows as well as the plan when the name changes.

    An expert who truly toggles has no such rival: its program cannot recover from a slip, and is still the
    right one.

    Args:
        luck: by how many errors the rival looks better than it is.
    """
    ours, theirs = own.next_step[:, place], rival.next_step[:, place]
    # A restart within an override lets the plan follow it, which makes its error alone look smaller.
    is_useful = theirs.sum() < min(_USEFUL * own.blind[:, place].sum(), _DRIFTING * own.alone[:, place].sum())
    if is_useful and _follows_overrides(ours > 0, theirs > 0):
        return True
    is_change = own.repeating[:, place] > 0
    misses_most_changes = 2 * ours[is_change].sum() > np.count_nonzero(is_change)
    is_right_at_more = paired_z((ours - theirs)[is_change], 1) > SIGNIFICANT
    follows_changes = theirs.sum() + luck <= ours.sum() or (misses_most_changes and is_right_at_more)
    return bool(follows_changes) and _acts_better(rival, own, [place])


def _follows_overrides(is_wrong: np.ndarray, rival_is_wrong: np.ndarray) -> bool:
    """Whether the stretches in which a rival errs are overrides, which a plan only follows.

    The plan then errs where one begins, and again by its end. If the expert itself went on from a slip, the
    plan would know when that ends.
    """
    begins, ends = np.flatnonzero(np.diff(rival_is_wrong, prepend=False, append=False)).reshape(-1, 2).T
    so_far = np.append(0, np.cumsum(is_wrong))
    errs_again = so_far[np.minimum(ends + 1, len(is_wrong))] > so_far[begins + 1]
    return bool(len(begins) and is_wrong[begins].mean() > 0.5 and errs_again.mean() > _ERRING_AGAIN)
