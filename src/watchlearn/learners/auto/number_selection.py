"""Choosing a plan for the numbers of each name, by their errors on held-out runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from watchlearn.induction.induce import induce
from watchlearn.induction.laws.following import linked
from watchlearn.induction.laws.search import Stage
from watchlearn.induction.numbers.binning import binned_target
from watchlearn.induction.numbers.rules import FoundLaw, NumberRules
from watchlearn.induction.result import TreeCues
from watchlearn.induction.rows import Rows
from watchlearn.induction.settings import Settings
from watchlearn.learners.auto.heads.numbers import named_rows
from watchlearn.learners.auto.plan import (
    ForestPlan,
    GivenPlan,
    KernelPlan,
    LawPlan,
    LocalPlan,
    NumberPlan,
    NumberPlans,
    split,
)
from watchlearn.models.kernel.fitting import KernelFit
from watchlearn.models.kernel.inputs import coordinates, differences, quantities
from watchlearn.models.kernel.ridge import evenly
from watchlearn.models.kernel.tuning import QUICK
from watchlearn.models.numbers.forest import LineForest
from watchlearn.models.numbers.local import MOST_TERMS, LocalFit
from watchlearn.models.numbers.ranges import Ranges
from watchlearn.programs.cue import Cue
from watchlearn.programs.program import RuleList
from watchlearn.runs.arrays import Arrays
from watchlearn.validation.significance import SIGNIFICANT, paired_z

_LEAST_CASES = 30  # of a name, for models to be compared
_FOREST_CASES = 2_000  # to grow a trial's forest on
_LOCAL_STEPS = 2_000  # to try a local fit at
_MOST_GIVEN = 4  # cues of the names, that the search for the numbers' cues starts from


@dataclass(frozen=True, eq=False)
class Trial:
    """A plan, its answers and their absolute errors.

    Both are in standard units, as (rows, parameters), with NaN where the plan was not asked.
    """

    plan: NumberPlan
    answers: np.ndarray
    errors: np.ndarray
    has_forks: bool = False  # whether it follows one of several ways where the expert's answers part

    @cached_property
    def error(self) -> float:
        return float(np.nanmean(self.errors))

    def beats(self, other: Trial, share: float, place: int | None = None) -> bool:
        """Whether it leaves less than a share of another's error, and not by a few lucky steps.

        Args:
            place: that of the only number to compare.
        """
        ours, theirs = (
            each.errors.mean(axis=1) if place is None else each.errors[:, place] for each in (self, other)
        )
        both = ~np.isnan(ours + theirs)
        return ours[both].sum() < share * theirs[both].sum() and paired_z((theirs - ours)[both]) > SIGNIFICANT

    def is_mostly_nearer(self, other: Trial) -> bool:
        """Whether it errs less than another at clearly more steps than not (the sign test)."""
        gains = other.errors.mean(axis=1) - self.errors.mean(axis=1)
        return paired_z(np.sign(gains[~np.isnan(gains)])) > SIGNIFICANT


class NumberSelection:
    """The plans for an action's numbers.

    Args:
        given: cues that may help, such as those of the action's names.
        earlier: a selection on the same cases, whose searches for laws need not run again.
    """

    def __init__(
        self,
        cases: Arrays,
        settings: Settings,
        effort: float,
        seed: int,
        given: Sequence[Cue] = (),
        earlier: NumberSelection | None = None,
    ) -> None:
        self.settings = replace(settings, sample_steps=settings.sample_steps // 2)
        self.effort = effort
        self.seed = seed
        self.given = [cue for cue in given if cue.remembers and not cue.uses_actions][:_MOST_GIVEN]
        self.rows = Rows.of(cases, binned_target(cases), replace(self.settings, tries_machines=False), seed)
        self.sample = self.rows.sample
        named = {name: rows for _, name, rows in named_rows(cases)}
        self.n_names = len(named)
        self.names: dict[str, NameTrials] = {
            name: NameTrials(self, rows, earlier.names[name].rules if earlier else None)
            for name, rows in named.items()
        }

    @cached_property
    def search(self) -> TreeCues:
        """The cues that tell like numbers from unlike ones. The numbers' own errors then judge them."""
        return induce(self.rows, self.effort * self.settings.numbers_budget, self.seed, self.given).tree_cues

    @cached_property
    def plans(self) -> list[NumberPlans]:
        """The best first. Where there is one name, its rivals follow."""
        ranked = {name: each.ranked for name, each in self.names.items()}
        best = self.joined({name: each[0] for name, each in ranked.items()})
        (name, (_, *rivals)), *others = ranked.items()
        return [best, *(self.joined({name: each}) for each in rivals if not others)]

    @property
    def loops(self) -> set[str]:
        """The numbers whose laws are feedback loops."""
        return {
            law.rules.output
            for each in self.names.values()
            if each.has_enough_cases
            for law in each.found
            if law.is_loop
        }

    def joined(self, trials: dict[str, Trial]) -> NumberPlans:
        spreads = {name: self.names[name].spread(each) for name, each in trials.items()}
        return NumberPlans({name: each.plan for name, each in trials.items()}, spreads)


class NameTrials:
    """Trials of plans for the numbers of one name, whose cases are given."""

    def __init__(self, selection: NumberSelection, named: np.ndarray, rules: NumberRules | None) -> None:
        sample = selection.sample
        self._selection = selection
        self._settings = selection.settings
        self._signals = sample.signals
        self._rows = np.flatnonzero(np.isin(sample.steps, named) & sample.counted)
        self._ranges = Ranges.of(sample.cases.label_parameters[named], sample.cases.schema.actions.kinds)
        self._targets = self._ranges.standard(sample.cases.label_parameters[sample.steps[self._rows]])
        self._folds = sample.folds[self._rows]
        self._present = tuple(selection.rows.observed)
        self.rules = rules or NumberRules(
            selection.rows, self._rows, selection.given, selection.n_names, selection.effort, selection.seed
        )

    @property
    def has_enough_cases(self) -> bool:
        return len(self._rows) >= _LEAST_CASES and len(np.unique(self._folds)) > 1

    @property
    def recorded(self) -> np.ndarray:
        """The expert's numbers, as (rows, parameters)."""
        return self._ranges.numbers(self._targets)

    def answers(self, plan: NumberPlan) -> np.ndarray:
        """The same of laws, or of a plan that was tried, with NaN where it was not asked."""
        return self._ranges.numbers(self._trial_of(plan).answers)

    def shown(self, plan: NumberPlan) -> LawPlan:
        """A law for each number: the plan's own, and else the best that was found."""
        own, _ = split(plan)
        found = split(self.laws.plan)[0].values() if len(self._rows) else ()
        return LawPlan(tuple(linked([own.get(law.output, law) for law in found])))

    def memoryless_answers(self) -> list[np.ndarray]:
        """The same of each model that was tried on the present alone."""
        trials = [each for each in self.ranked if not any(cue.remembers for cue in each.plan.columns)]
        return [self._ranges.numbers(each.answers) for each in trials or [self._of_the_present]]

    @cached_property
    def ranked(self) -> list[Trial]:
        """The trial to take, and then its rivals."""
        settings = self._settings
        if not self.has_enough_cases:
            return [Trial(ForestPlan(self._present), *np.full((2, 1, len(self._ranges.low)), np.nan))]
        if all(each.explains for each in self.found) or self.laws.error < settings.exact_error:
            return [self.laws]
        trials = list(self._ever_better())[::-1]
        laws = list(split(self.laws.plan)[0].values())
        kept = linked(
            [
                law
                for place, (law, found) in enumerate(zip(laws, self.found, strict=True))
                if found.explains or self._outdoes(law, found.is_loop, trials[0], place)
            ]
        )
        if len(kept) == len(laws):
            return [self.laws, *trials]
        if any(law.tested() for law in kept):
            trials.insert(0, self._beneath(tuple(kept), trials[0]))
        return [*trials, self.laws]

    def _outdoes(self, law: RuleList, is_loop: bool, model: Trial, place: int) -> bool:
        """Whether an approximate law is to decide a number in place of the best model.

        A rough law must win clearly, because a model keeps nearer to the cases when the clone strays. So must
        one that remembers: the last changes in a log betray the last action, which a clone cannot lean on.
        """
        settings = self._settings
        laws = self.laws
        cue = law.as_numbers()[1]
        is_rough = np.nanmean(laws.errors[:, place]) > settings.rough_error
        present = self._of_the_present
        if cue.uses_actions and (
            is_rough
            or np.nanmean(present.errors[:, place]) < settings.rough_error
            or not laws.beats(present, settings.action_cues_error_share, place)
        ):
            return False
        if is_loop:
            return True
        if cue.remembers or is_rough:
            return laws.beats(model, settings.differences_error_share, place)
        return not model.beats(laws, settings.model_error_share, place)

    @cached_property
    def laws(self) -> Trial:
        """The best rules for each number, whether or not a model does better."""
        laws = self._of_rules([each.rules for each in self.found])
        if self._selection.n_names > 1:
            return laws
        levels = map(linked, self.rules.of_levels(self.found, self._settings.reads_actions))
        # Rules are judged on their own rows, so mending a few of a law's errors there proves nothing.
        return next((each for each in map(self._of_rules, levels) if each.beats(laws, 1.0)), laws)

    @cached_property
    def found(self) -> list[FoundLaw]:
        """A law may remember only where that may be what it lacks, and not where a kernel shows otherwise."""
        count = self._targets.shape[1]
        found = self.rules.laws([Stage.PRESENT] * count)
        if all(each.explains for each in found) or not self._settings.remembers:
            return found
        laws = self._of_rules([each.rules for each in found])
        kernel = self._of_the_present
        last = Stage.LAST_VALUE if self._settings.reads_actions else Stage.MEMORY
        is_smooth = [
            np.nanmean(kernel.errors[:, place]) < self._settings.unexplained_error
            and kernel.beats(laws, self._settings.differences_error_share, place)
            for place in range(count)
        ]
        return self.rules.laws([Stage.PRESENT if each else last for each in is_smooth])

    @cached_property
    def _of_the_present(self) -> Trial:
        return self.of_kernel(self._present)

    def _trial_of(self, plan: NumberPlan) -> Trial:
        if isinstance(plan, GivenPlan):
            return self._beneath(plan.given, self._trial_of(plan.rest))
        return (
            self._of_rules(plan.laws)
            if isinstance(plan, LawPlan)
            else next(t for t in self.ranked if t.plan == plan)
        )

    def _beneath(self, laws: tuple[RuleList, ...], model: Trial) -> Trial:
        """Laws for some of the numbers, and a model for the others."""
        answers = self._ranges.numbers(model.answers)
        for law in laws:
            place = self._selection.sample.cases.schema.actions.parameters.index(law.output)
            answers[:, place] = self._signals[law.as_numbers()[1]][self._rows]
        return self._trial(
            GivenPlan(laws, model.plan),
            np.where(np.isnan(model.answers), np.nan, self._ranges.standard(answers)),
        )

    def spread(self, trial: Trial) -> list[float]:
        errors = trial.errors[~np.isnan(trial.errors[:, 0])]
        return (errors.mean(axis=0) * self._ranges.deviation).tolist() if len(errors) else []

    def of_kernel(self, columns: tuple[Cue, ...]) -> Trial:
        values = np.array([self._signals[cue][self._rows] for cue in coordinates(columns, self._signals)])
        if not len(self._rows):
            return Trial(KernelPlan(columns), self._targets, self._targets)
        fit = KernelFit(values, self._targets, np.ones(len(self._rows)), self._folds, QUICK)
        return replace(self._trial(KernelPlan(columns), fit.clustered[1]), has_forks=fit.has_forks)

    def _ever_better(self) -> Iterator[Trial]:
        """Trials of which each beats the one before: of the present, with its changes, and with cues."""
        settings = self._settings
        selection = self._selection
        best = self._of_the_present
        yield best
        local = None if best.has_forks else self._of_local_fit(self._present)
        if local and local.is_mostly_nearer(best):
            yield (best := local)
        forest = self._of_forest(self._present)
        if forest.beats(best, settings.forest_error_share):
            yield (best := forest)
        if not settings.remembers:
            return
        if selection.effort and best.error > settings.exact_error:
            changes = self.of_kernel((*self._present, *differences(self._present, self._signals)))
            if changes.beats(best, settings.differences_error_share):
                yield (best := changes)
        if not selection.effort or (best.error < settings.unexplained_error and not selection.given):
            return
        search = selection.search
        for cues in dict.fromkeys([search.memoryless, search.observed, search.best]):
            if cues:
                columns = (*self._present, *cues)
                uses_actions = any(cue.uses_actions for cue in cues)
                share = settings.action_cues_error_share if uses_actions else settings.cues_error_share
                smooth, rough = self.of_kernel(columns), self._of_forest(columns)
                rival = rough if rough.beats(smooth, settings.forest_error_share) else smooth
                if rival.beats(best, share):
                    yield (best := rival)

    def _of_local_fit(self, columns: tuple[Cue, ...]) -> Trial | None:
        """None unless the columns are a few quantities."""
        inputs = coordinates(columns, self._signals)
        if len(inputs) > MOST_TERMS or len(quantities(inputs, self._signals)) < len(inputs):
            return None
        values = self._signals.stacked(inputs).take(self._rows, axis=1)
        predicted = np.full(self._targets.shape, np.nan)
        folds = np.unique(self._folds)
        for fold in folds:
            known = np.flatnonzero(self._folds != fold)
            asked = evenly(np.flatnonzero(self._folds == fold), _LOCAL_STEPS // len(folds))
            fit = LocalFit(values[:, known], self._targets[known], np.ones(len(known)))
            predicted[asked] = fit.scores(values[:, asked])
        return self._trial(LocalPlan(columns), predicted)

    def _of_forest(self, columns: tuple[Cue, ...]) -> Trial:
        values = self._signals.stacked(columns).take(self._rows, axis=1)
        nominal = list(map(self._signals.meanings.is_nominal, columns))
        predicted = np.full(self._targets.shape, np.nan)
        folds, sizes = np.unique(self._folds, return_counts=True)
        for fold in folds[np.argsort(-sizes, kind="stable")][: max(_FOREST_CASES // len(self._rows), 1)]:
            held = self._folds == fold
            known = evenly(np.flatnonzero(~held), _FOREST_CASES)
            forest = LineForest.grown(
                values.take(known, axis=1), nominal, self._targets[known], self._selection.seed
            )
            predicted[held] = forest.scores(values.compress(held, axis=1))
        return self._trial(ForestPlan(columns), predicted)

    def _of_rules(self, laws: Sequence[RuleList]) -> Trial:
        """Rules have so few constants that their own rows serve to judge them."""
        numbers = np.array([self._signals[each.as_numbers()[1]][self._rows] for each in laws]).T
        return self._trial(LawPlan(tuple(laws)), self._ranges.standard(numbers))

    def _trial(self, plan: NumberPlan, predicted: np.ndarray) -> Trial:
        within = self._ranges.standard(self._ranges.numbers(predicted))
        answers = np.where(np.isnan(predicted), np.nan, within)
        return Trial(plan, answers, np.abs(answers - self._targets))
