"""The search for a program: decision lists and new cues in turn, while the description gets shorter."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from watchlearn.induction import slips
from watchlearn.induction.conditions import Conditions
from watchlearn.induction.rules.covering import covered_from, of_tree
from watchlearn.induction.rules.decision_list import DecisionList, shortest
from watchlearn.induction.rules.local_search import (
    cues_of,
    improved,
    pruned,
    rebuilt,
    with_round_bounds,
    without_value,
)
from watchlearn.induction.rules.new_cues import NewCues
from watchlearn.induction.rules.solving import Solvers
from watchlearn.induction.rules.table import Table
from watchlearn.induction.rules.tests import Columns
from watchlearn.induction.rules.writing import answers
from watchlearn.induction.selection.additions import earlier_actions
from watchlearn.induction.selection.cross_validation import CVResult
from watchlearn.programs.cue import Cue


class RuleSearch:
    """Keeps the shortest list so far, as `best`.

    Its lists weigh errors on `Settings.error_scale`, so that a missing cue is not made up for by a patchwork.

    Args:
        features: the observation's values, the likeliest to be remembered first.
    """

    def __init__(self, table: Table, features: Sequence[Cue], random: np.random.Generator) -> None:
        self._table = table
        self._settings = table.settings
        self._budget = table.budget
        self._features = features
        self._random = random
        self._calendar = Conditions(table.sample).calendar
        self._offered: list[Cue] = []
        self._solvers = Solvers()
        self._exhausted: set[tuple[Table, frozenset[Cue], bool, frozenset[Cue]]] = set()
        self.best = self._constant()

    @property
    def is_done(self) -> bool:
        """Whether the best list solves the log, and is no patchwork.

        A patchwork is long, or rests on so few cases that a tree on its cues errs on held-out runs.
        """
        best = self.best
        settings = self._settings
        if best.own_length >= settings.short_length or not best.is_solved:
            return False
        if best.wrong or best.own_length < settings.tiny_length:
            return True
        return self._table.validator.validate(cues_of(best)).error_rate <= settings.exact_share

    def offer(self, cues: Iterable[Cue]) -> None:
        """Let lists test some more cues. Those offered longest ago make room."""
        self._offered = list(dict.fromkeys([*cues, *self._offered]))[: self._settings.most_new_cues]

    def start_from(self, result: CVResult) -> None:
        """Try new lists, on the cues of a tree's result too."""
        self.offer(result.cues)
        columns = self.columns(self.best)
        of_the_tree = of_tree(self._constant(), self._table.validator.fit(result.columns))
        for start in filter(None, [self.best, covered_from(columns, self._constant()), of_the_tree]):
            self.best = shortest([self.best, improved(columns, start, self.best.length)])

    def extend(self, until: float, is_plain: bool) -> None:
        """Find better cues for the best list, until none helps or some share of the budget is spent.

        Args:
            is_plain: whether to screen only plain cues. Variants and solved cues are tried either way.
        """
        while not self._budget.is_spent(until):
            self._mend_past()
            before = self.best
            self.best = self._with_new_cues(before, is_plain)
            if self.best is before:
                self.best = rebuilt(self.columns(before), before)
            if self.best is before and not self.is_done:
                self.best = self._with_a_cue_exchanged(before, until)
            if self.best is before:
                return

    def start_over(self, results: Iterable[CVResult]) -> None:
        """If the best list may be a patchwork, build others on the cues of trees' results alone.

        Each is shortened by better cues, which a list with the patchwork's cues at hand has no use for.
        """
        validator = self._table.validator
        for result in results:
            if self.is_done or not self.best.is_solved:
                return
            columns = Columns(self._table, result.columns)
            of_the_tree = of_tree(self._constant(), validator.fit(result.columns))
            starts = filter(None, [covered_from(columns, self._constant()), of_the_tree])
            earlier, table = self.best, self._table
            self.best = shortest(improved(columns, each) for each in starts)
            self._offered = list(result.cues)
            self.extend(1, is_plain=False)
            self.best = shortest([earlier, self.best])
            if self.best is earlier:  # extending may have mended the past to suit the other
                self._table = table

    def most_exact(self) -> DecisionList:
        """The best list when every error counts in full."""
        rules = improved(self.columns(self.best), self.best.on_scale(math.inf))
        if rules.table.slip_rate and rules.is_solved and any(value.uses_actions for value in rules.values):
            rules = self._without_excuses(rules)
        return with_round_bounds(self._without_patches(rules))

    def columns(self, rules: DecisionList) -> Columns:
        """The observation, the previous action, the calendar, a list's cues, and those that were offered."""
        validator = self._table.validator
        cues = [
            *validator.present,
            *earlier_actions(validator)[:1],
            *self._calendar,
            *reversed(cues_of(rules)),
            *self._offered,
        ]
        return Columns(rules.table, cues)

    def _constant(self) -> DecisionList:
        table = self._table
        return DecisionList(table, [], table.commonest(table.everywhere)[0], self._settings.error_scale)

    def _with_new_cues(
        self, rules: DecisionList, is_plain: bool, barred: Collection[Cue] = ()
    ) -> DecisionList:
        """A list after one round of proposals. No set of values gets a second."""
        key = self._table, rules.values, is_plain, frozenset(barred)
        if key in self._exhausted:
            return rules
        self._exhausted.add(key)
        best = rules
        for batch in NewCues(rules, self._features, self._solvers, self._random).batches(is_plain):
            if not set(batch) <= {*self._offered, *best.values}:
                self.offer(batch)
                columns = self.columns(best).without(barred)
                best = improved(columns, best, self.best.length)
            if best.length < rules.length - self._settings.decisive_nats or self._budget.is_spent():
                break
        if best.values != rules.values:
            best = shortest([best, improved(columns, self._constant(), best.length)])
        return best

    def _with_a_cue_exchanged(self, rules: DecisionList, until: float) -> DecisionList:
        """Take out each cue in turn, and see whether a round then finds a better one."""
        for cue in cues_of(rules):
            if cue.operands and not self._budget.is_spent(until):
                columns = self.columns(rules)
                others = columns.without({cue, *set(columns.cues) - rules.values})
                lacking = improved(others, without_value(rules, cue), rules.own_length / 2)
                rival = self._with_new_cues(lacking, is_plain=True, barred={cue})
                if rival.length < rules.length:
                    return rival
        return rules

    def _without_excuses(self, rules: DecisionList) -> DecisionList:
        """A list without tests that only make up for slips in the past, which are mended in their place."""
        shorter = [
            rules.replacing(place, each)
            for place, clause in enumerate(rules.clauses)
            for each in (None, *map(clause.without, clause.tests))
        ]
        for rival in sorted(shorter, key=lambda each: each.errors)[: self._settings.excuses]:
            sample = slips.mended(rules.table.sample, answers(rival))
            mended = rival.on_table(rules.table.on_sample(sample))
            if mended.length < rules.length:
                return self._without_excuses(pruned(mended))
        return rules

    def _without_patches(self, rules: DecisionList) -> DecisionList:
        """A list without the rules that only pick out one or two bursts of errors.

        Where the errors that are left come in bursts, as an operator's overrides do, a burst is one event.
        Some cue always happens to single it out, and such a rule goes wrong on every new log.
        """
        table = rules.table
        settings = self._settings
        if rules.own_length < settings.tiny_length and not rules.has_bursts:
            return rules
        # A cue that mends bursts also in runs that a tree was not grown on is no patch.
        held_out = table.validator.validate(cues_of(rules)).error_rate * table.size
        if not rules.has_bursts and held_out < rules.errors + settings.usual_burst:
            return rules
        patched = rules.on_table(table.with_bursts(settings.usual_burst))
        columns = self.columns(patched)
        # Repeating the last action hides any burst, so one start goes without earlier actions.
        observed = columns.without({cue for cue in columns.cues if cue.uses_actions})
        starts = [patched, *(without_value(patched, cue) for cue in cues_of(patched))]
        found = [improved(columns, each, patched.length) for each in starts]
        found.append(improved(observed, patched.with_clauses([]), patched.length))
        most_errors = settings.burst_share * table.size
        plain = shortest(
            [patched, *(each for each in found if each.has_bursts and each.errors <= most_errors)]
        )
        is_patched = (
            plain.own_length < patched.own_length and held_out >= settings.patched_share * plain.errors
        )
        return plain.on_table(table) if is_patched else rules

    def _mend_past(self) -> None:
        """Go on with the past under which the best list errs least, if the log has slips."""
        best = self.best
        table = self._table
        may_have_slips = table.slip_rate or best.errors < self._settings.slip_share * table.size
        reads_actions = any(value.uses_actions for value in best.values)
        if not (self._settings.mends_slips and best.wrong and may_have_slips and reads_actions):
            return
        sample = slips.mended(table.sample, answers(best))
        if sample is not table.sample:
            other = table.on_sample(sample)
            if table.slip_rate or best.on_table(other).is_solved:
                self._table = other
                best = best.on_table(other)
                self.best = improved(self.columns(best), best)
