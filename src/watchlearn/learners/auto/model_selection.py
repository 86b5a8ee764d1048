"""The last choice for one target: rules, log odds, trees or a kernel, with cues or without."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from watchlearn._base.progress import track
from watchlearn.induction.budget import Budget
from watchlearn.induction.odds.search import OddsSearch
from watchlearn.induction.odds.sums import SumsSearch
from watchlearn.induction.result import Induced
from watchlearn.induction.rows import Rows
from watchlearn.induction.selection.cross_validation import CrossValidator, CVResult
from watchlearn.induction.target import Target
from watchlearn.learners.auto.heads.kernel import shares_of
from watchlearn.learners.auto.heads.trees import trees_of
from watchlearn.learners.auto.plan import KernelPlan, NamePlan, RulePlan, TreePlan
from watchlearn.models.kernel.fitting import KernelFit
from watchlearn.models.kernel.inputs import coordinates, differences, quantities
from watchlearn.models.kernel.tuning import MODERATE
from watchlearn.models.trees.leaves import leaf_shares, votes
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators.history import delayed
from watchlearn.programs.operators.logic import NEVER
from watchlearn.programs.program import Rule, RuleList
from watchlearn.validation.calibration import Calibration
from watchlearn.validation.metrics import macro_f1
from watchlearn.validation.significance import LONGEST_BLOCK, SIGNIFICANT, paired_z

_BURST_BLOCK = 100  # steps
_LEAST_SAVED = 3  # errors, for a model to replace rules that leave only slips
_MOST_USED = 12  # columns of the tree, for a forest that is spared the others' noise
_DELAYED_COLUMNS = 6  # of those, whose last values a forest gets as weak cues


@dataclass(frozen=True, eq=False)
class Rival:
    """A plan, and how it did on held-out rows."""

    plan: NamePlan
    probabilities: np.ndarray  # of each label at each row; NaN at a row that was not tried
    losses: np.ndarray  # each row's Brier loss, times its weight

    @property
    def loss(self) -> float:
        return float(np.nanmean(self.losses))

    def lead(self, other: Rival, block: int = LONGEST_BLOCK) -> float:
        """By how many standard errors its loss is below another's, where so many steps may err together."""
        differences = other.losses - self.losses
        return paired_z(differences[~np.isnan(differences)], block)


class ModelSelection:
    """Compares plans on the folds of a finished search.

    Args:
        with_past: whether a rival may remember what no search has found, such as the features' changes.

    Attributes:
        weights: of each row. The rows keep rare labels in preference; these restore the true frequencies.
    """

    def __init__(self, rows: Rows, induced: Induced, with_past: bool, seed: int) -> None:
        self.rows = rows.with_past(induced.past)
        self.induced = induced
        self.validator = CrossValidator(self.rows, Budget(0, 0, rows.settings))
        self._with_past = with_past
        self._settings = rows.settings
        self._seed = seed
        sample = self.validator.sample
        labels = sample.labels[self.validator.rows]
        self.weights = np.bincount(sample.labels[sample.counted])[labels] / np.bincount(labels)[labels]

    @cached_property
    def plans(self) -> list[NamePlan]:
        """The rivals' plans, the best first. Nothing competes with rules that are beyond doubt."""
        if self.induced.is_conclusive:
            return [self._rules.plan]
        others = sorted((self._rules, *self._models), key=lambda each: each.loss)
        best = self._calibrated(self.winner)
        return [
            replace(best, balance=self._balance()) if isinstance(best, TreePlan) else best,
            *(self._calibrated(each) for each in others if each is not self.winner),
        ]

    @property
    def memoryless_tree(self) -> CVResult:
        return self.validator.validate(self.induced.tree_cues.memoryless)

    @property
    def best_tree(self) -> CVResult:
        return self.validator.validate(self.induced.tree_cues.best)

    @cached_property
    def blind(self) -> Rival:
        """The labels' frequencies, whatever the situation."""
        return self._cross_validated(TreePlan((NEVER,)))

    @cached_property
    def memoryless(self) -> Rival:
        """The best rival that uses the present alone."""
        best = _best([each for each in self._models if not each.plan.remembers], self._margin)
        return best if self._rules.plan.remembers else self._against_rules(best)

    @cached_property
    def winner(self) -> Rival:
        """The best of all. Memory must win clearly, and so must trees over rules."""
        if self.induced.is_conclusive:
            return self._rules
        best = self._best_predictor()
        if not (self._is_motion and self._kernels):
            return best
        # Only a smooth fit steers back a clone that strays, and logs do not show that.
        share = self._settings.smooth_loss_share
        kernel = min(self._kernels, key=lambda each: each.loss / (share if each.plan.remembers else 1))
        optimism = self.handicap if best is self._rules else 0
        # Earlier actions betray the features' changes, so a rival must beat the kernel that sees those.
        least = min(each.loss for each in self._kernels)
        return best if best.loss + optimism < share * least else kernel

    def _best_predictor(self) -> Rival:
        remembering = [each for each in self._models if each.plan.remembers]
        best = _best(remembering or [self.memoryless], self._margin)
        if self._rules.plan.remembers:
            best = self._against_rules(best)
        elif self.induced.is_solved and self.memoryless is self._rules:
            return self._rules
        return best if self._memory_wins(best) else self.memoryless

    def rival(self, plan: NamePlan, probabilities: np.ndarray) -> Rival:
        right = probabilities[np.arange(len(probabilities)), self.validator.labels]
        brier = (probabilities**2).sum(axis=1) - 2 * right + 1
        return Rival(plan, probabilities, brier * self.weights)

    @cached_property
    def _rules(self) -> Rival:
        rules = self.induced.rules
        return self.rival(RulePlan(rules.written), rules.held_out_shares(self.rows))

    @cached_property
    def _models(self) -> list[Rival]:
        return [*self._odds(), *self._trees(), *self._forests(), *self._kernels, *self.sums]

    @property
    def _is_noisy(self) -> bool:
        return self.best_tree.error_rate > self._settings.noisy_share

    @property
    def _is_motion(self) -> bool:
        """Whether the expert sees a body in motion: quantities that change little in a step, and flags."""
        signals = self.validator.sample.signals
        present = self.validator.present
        others = [cue for cue in present if self.validator.column(cue).n_distinct > 2]
        if len(others) < self._settings.motion_features or others != quantities(others, signals):
            return False
        steps = [np.nanstd(np.diff(signals[cue])) / np.nanstd(signals[cue]) for cue in others]
        return not self.validator.sample.cases.sets and np.median(steps) < self._settings.motion_step

    @property
    def handicap(self) -> float:
        """The loss at each row that the rules' optimism hides. An error has a Brier loss of 2."""
        return 2 * self.induced.optimism * float(self.weights.mean()) / len(self.weights)

    @property
    def _margin(self) -> float:
        """The standard errors by which a less simple model must lead."""
        return 0.0 if self._is_noisy else self._settings.forest_lead

    def _against_rules(self, rival: Rival) -> Rival:
        """The rules, unless a rival is ahead even of their score on the rows that they were chosen on."""
        rules = self.induced.rules
        if rules.has_bursts and rules.error_rate <= self._settings.burst_share:
            # A model that happens to fit one burst gains at all its steps, and that is one piece of luck.
            return rival if rival.lead(self._rules, _BURST_BLOCK) > SIGNIFICANT else self._rules
        if rules.is_solved:
            saved = (self._rules.loss - rival.loss) * len(self.weights) / 2  # an error has a Brier loss of 2
            is_ahead = saved > _LEAST_SAVED and rival.lead(self._rules) > SIGNIFICANT
        else:
            # A rival that reads the rules' own memories has had the same luck.
            is_as_lucky = rules.remembered and set(rules.remembered) <= set(rival.plan.columns)
            losses = self._rules.losses + (0 if is_as_lucky else self.handicap)
            is_ahead = rival.lead(replace(self._rules, losses=losses)) > self._margin
        return rival if is_ahead else self._rules

    def _memory_wins(self, rival: Rival) -> bool:
        is_exact = self.best_tree.is_exact or (rival is self._rules and self.induced.is_solved)
        is_ahead = rival.lead(self.memoryless) > 0
        return (is_exact and is_ahead) or rival.lead(self.memoryless) > SIGNIFICANT

    def _calibrated(self, rival: Rival) -> NamePlan:
        if not isinstance(rival.plan, TreePlan):
            return rival.plan
        shares = np.zeros((len(self.weights), len(self.validator.sample.target.values)))
        shares[:, self.validator.classes] = rival.probabilities
        labels = self.validator.classes[self.validator.labels]
        return replace(rival.plan, calibration=Calibration.fitted(shares, labels, self.weights))

    def _balance(self) -> float:
        """The power of a label's rarity that raises macro F1, if one does so at little cost in accuracy."""
        settings = self._settings
        labels = self.validator.labels
        frequencies = np.bincount(labels, self.weights)
        picks = {
            power: (self.winner.probabilities / frequencies**power).argmax(axis=1)
            for power in settings.balances
        }
        accuracies = {
            power: np.average(each == labels, weights=self.weights) for power, each in picks.items()
        }
        fair = [power for power in picks if accuracies[power] > accuracies[0.0] - settings.balance_accuracy]
        return max(
            fair, key=lambda each: macro_f1(labels, picks[each], self.weights) - settings.balance_cost * each
        )

    def _odds(self) -> list[Rival]:
        """Log odds on the present, and on the past too, for an expert that no rules come close to."""
        settings = self._settings
        is_few = 1 < self.validator.n_classes <= settings.odds_classes
        if not (self._is_noisy and is_few and settings.most_odds_terms) or self.induced.is_solved:
            return []
        present = list(self.memoryless_tree.columns)
        past = [*present, *self.rows.earlier_actions[:1], *self.best_tree.cues]
        searches = [OddsSearch(self.validator, self.weights, present, with_past=False)]
        if self._with_past:
            searches.append(
                OddsSearch(self.validator, self.weights, list(dict.fromkeys(past)), with_past=True)
            )
        return [self.rival(RulePlan(each.rules()), each.held_out_probabilities()) for each in searches]

    @cached_property
    def _kernels(self) -> list[Rival]:
        """A kernel on the present, and one on its changes too, for an expert with smooth boundaries."""
        signals = self.validator.sample.signals
        present = tuple(self.validator.present)
        is_smooth = len(quantities(present, signals)) >= self._settings.smooth_features
        is_few = self.validator.n_classes <= self._settings.odds_classes
        if not (is_smooth and is_few) or self.induced.is_solved or self.best_tree.is_exact:
            return []
        changes = [(*present, *differences(present, signals))] if self._with_past else []
        return [self._of_kernel(columns) for columns in (present, *changes)]

    @cached_property
    def sums(self) -> list[Rival]:
        """The largest of a few sums of the present, for an expert that a kernel is tried on."""
        validator = self.validator
        if not self._kernels or len(validator.present) * validator.n_classes > self._settings.most_sums_terms:
            return []
        search = SumsSearch(validator, self.weights, validator.present, with_past=False)
        return [self.rival(RulePlan(search.rules()), search.held_out_probabilities())]

    def _of_kernel(self, columns: tuple[Cue, ...]) -> Rival:
        validator = self.validator
        signals = validator.sample.signals
        values = np.array([signals[cue][validator.rows] for cue in coordinates(columns, signals)])
        targets = np.eye(validator.n_classes)[validator.labels]
        folds = validator.sample.folds[validator.rows]
        shares = shares_of(KernelFit(values, targets, self.weights, folds, MODERATE).tuned.held_out)
        asked = ~np.isnan(shares[:, 0])
        calibration = Calibration.fitted(shares[asked], validator.labels[asked], self.weights[asked])
        return self.rival(KernelPlan(columns), calibration(shares))

    def _trees(self) -> list[Rival]:
        """A tree for each set of cues that the search found, the shortest first."""
        cued = sorted(
            (self.validator.validate(self.induced.tree_cues.observed), self.best_tree),
            key=lambda each: each.description_length,
        )
        return [self._pruned_or_not(result) for result in dict.fromkeys([self.memoryless_tree, *cued])]

    def _pruned_or_not(self, result: CVResult) -> Rival:
        """The better tree. Pruning guards against slips, but without those it only forgets rare cases."""
        plans = [TreePlan(result.columns, pruning=0.0), TreePlan(result.columns, pruning=1.0)]
        used = self.validator.fit(result.columns).used
        # Without the columns that the pruned tree ignores, an unpruned one cannot learn noise from them.
        if 0 < len(used) < len(result.columns):
            plans.insert(0, TreePlan(tuple(cue for cue in result.columns if cue in used), pruning=0.0))
        return min(map(self._cross_validated, plans), key=lambda each: each.loss)

    def _forests(self) -> list[Rival]:
        if (
            self.induced.is_solved
            or self.best_tree.is_exact
            or self.validator.n_classes > self._settings.forest_classes
        ):
            return []
        return [self._cross_validated(plan) for plan in track(list(self._forest_plans()), "Comparing models")]

    def _forest_plans(self) -> Iterator[TreePlan]:
        best = self.best_tree
        min_leaf = max(3, int(np.sqrt(len(best.losses)) / 16)) if self._is_noisy else 1
        for result in dict.fromkeys([self.memoryless_tree, best]):
            yield TreePlan(result.columns, min_leaf=min_leaf)
        if best is self.memoryless_tree or best.error_rate < self._settings.weak_cues_share:
            return
        # An expert that no few cues explain may still be predicted by many weak ones.
        used = self.validator.fit(best.columns).used
        actions = self.rows.earlier_actions if best.uses_actions else []
        recent = [*actions, *map(delayed, actions), *(delayed(each, 2) for each in actions[:1])]
        recent += [delayed(cue) for cue in used[:_DELAYED_COLUMNS] if not cue.remembers]
        runners_up = [cue for cue in self.induced.tree_cues.runners_up if not cue.needs_time][
            -self._settings.weak_cues :
        ]
        of_rules = [cue for cue in self.induced.rules.values if actions or not cue.uses_actions]
        for present in (self.validator.present, used[:_MOST_USED]):
            columns = dict.fromkeys([*present, *best.cues, *of_rules, *runners_up, *recent])
            yield TreePlan(tuple(columns), min_leaf=min_leaf)

    def _cross_validated(self, plan: TreePlan) -> Rival:
        validator = self.validator
        grower = validator.grower(plan.columns)
        probabilities = np.full((len(validator.rows), validator.n_classes), 1 / validator.n_classes)
        for held in validator.held_out:
            if held.all():
                continue
            trees = trees_of(plan, grower, ~held, self._settings.forest_trees, self._seed)
            known = grower.values.compress(~held, axis=1)
            shares = leaf_shares(
                trees, known, validator.labels[~held], self.weights[~held], validator.n_classes
            )
            probabilities[held] = votes(trees, shares, grower.values.compress(held, axis=1))
        return self.rival(plan, probabilities)


def constant_plan(target: Target) -> RulePlan:
    """The plan for an output that has one value."""
    return RulePlan(RuleList(target.name, (Rule(target.values[0]),)))


def _best(rivals: Sequence[Rival], margin: float) -> Rival:
    """The best of rivals that come simplest first. A later one must lead by the margin."""
    best = rivals[0]
    for rival in rivals[1:]:
        if rival.lead(best) > margin:
            best = rival
    return best
