"""The search's loop: ask the proposers for cues, and keep what shortens the description."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from watchlearn._base.progress import track
from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.result import Count, Stop
from watchlearn.induction.round import Round
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.local_search import improved
from watchlearn.induction.rules.table import Table


class Search:
    """Shortens a decision list, by its own length and that of its errors together.

    Args:
        share: of the whole budget, that it may spend. A proposer may run a small search of its own.

    Attributes:
        rules: the shortest list so far.
        columns: what it may test. They hold its own cues, and those that were proposed last.
        counts: what each proposer has done.
    """

    def __init__(self, first: Round, proposers: Sequence[Proposer], share: float = 1.0) -> None:
        self.rules = first.rules
        self.columns = first.columns
        self.counts = {each: Count(each.name) for each in proposers}
        self._latest = first
        self._given = first.columns.cues
        self._settings = first.settings
        self._budget = budget = first.budget
        self._end = budget.work + min(budget.left, share * budget.allowance)
        self._end_of_patience: float | None = None  # set once the rules are solved, and unset by a gain
        self._wasted = dict.fromkeys(proposers, 0.0)  # each one's work since it last did much good
        self._asked: set[object] = set()
        self._lacked_work = False

    def run(self) -> Stop:
        """Go on in rounds. A round ends at a large gain, or at any gain before a dear proposer."""
        while True:
            now = self.latest
            for proposer in track(self._cheapest_first(), "Searching for the expert's rules"):
                if proposer.work >= self._settings.dear_work and self.rules is not now.rules:
                    break
                self._ask(proposer, now)
                if self._work_left() <= 0:
                    return self._reason(Stop.SPENT)
                if self._is_out_of_date(now) or self._may_ask_again(proposer, now):
                    break
            if self.rules is now.rules and not any(self._may_ask_again(each, now) for each in self.counts):
                return self._reason(Stop.SPENT if self._lacked_work else Stop.STUCK)

    @property
    def latest(self) -> Round:
        """The round for the best rules so far."""
        if self._latest.rules is not self.rules:
            self._latest = self._latest.next(self.rules, self.columns)
        return self._latest

    def _reason(self, otherwise: Stop) -> Stop:
        return Stop.SOLVED if self.latest.is_confirmed else otherwise

    def _work_left(self) -> float:
        """The work until the budget ends, or until solved rules have had their while to become shorter."""
        end = self._end
        if self.latest.is_confirmed:
            self._end_of_patience = self._end_of_patience or self._budget.work + self._patience()
            end = min(end, self._end_of_patience)
        return end - self._budget.work

    def _patience(self) -> float:
        """The work that solved rules get. Long or weak ones may only imitate the expert, and so get more."""
        rules = self.rules
        # Experts keep few memories, and an imitation needs many.
        n_spare = max(sum(cue.remembers and cue.is_derived for cue in rules.cues) - 2, 0)
        n_weak = rules.n_weak_parts
        doubt = (rules.relative_length / 100) ** 2 * (1 + n_weak) + (n_weak + n_spare) / 2
        if rules.wrong:
            # Errors that look random may still hide a rare rule, above all if a longer list has made fewer.
            has_cause = rules.table.slip_rate or rules.errs_only_at_ties
            doubt = 2 * (doubt if has_cause and not self.latest.known_slips else doubt + 1)
        effort = max(self._budget.allowance / self._settings.work, 1)
        return self._settings.patience * doubt * effort

    def _cheapest_first(self) -> list[Proposer]:
        """The proposers in order of their work. One that keeps failing gives way to dearer ones."""
        return sorted(self.counts, key=lambda each: each.work + 2 * self._wasted[each])

    def _is_out_of_date(self, now: Round) -> bool:
        has_gained = self.rules.length < now.rules.length - self._settings.decisive_nats
        return has_gained or self.rules.excess < 0.75 * now.rules.excess

    def _may_ask_again(self, proposer: Proposer, now: Round) -> bool:
        return proposer.has_more(now) and proposer.is_needed(now) and self._work_left() >= proposer.work / 2

    def _ask(self, proposer: Proposer, now: Round) -> None:
        """Try a proposer's proposals. Most are asked only once about lists that read the same cues."""
        question = proposer, now.table, now.rules.values
        if not (proposer.is_needed(now) and (question not in self._asked or proposer.has_more(now))):
            return
        if self._work_left() < proposer.work / 2:
            self._lacked_work = True
            return
        self._asked.add(question)
        now.asked.add(proposer.name)
        before, work = self.rules, self._budget.work
        for proposal in proposer.propose(now):
            self._try(proposal)
            now.offer(self.columns)
            if self._is_out_of_date(now) or self._work_left() <= 0:
                break
        self._count(proposer, before, self._budget.work - work)

    def _count(self, proposer: Proposer, before: DecisionList, work: float) -> None:
        count = self.counts[proposer]
        count.calls += 1
        count.wins += self.rules is not before
        count.work += round(work)
        has_halved_errors = before.excess > 0 and self.rules.excess <= before.excess / 2
        gain = before.length - self.rules.length
        did_much_good = has_halved_errors or gain > 0.1 * (before.length - before.table.slips_length)
        wasted = work / 4 if proposer.is_promising else work
        self._wasted[proposer] = 0 if did_much_good else self._wasted[proposer] + wasted
        if did_much_good:  # the others failed on rules that are now history
            share = min(self.rules.excess / max(before.excess, 1), 0.5)
            self._wasted = {each: share * own for each, own in self._wasted.items()}
        if self.rules.is_solved and not before.is_solved:  # making rules shorter is another job
            self._wasted = dict.fromkeys(self._wasted, 0.0)

    def _try(self, proposal: Proposal) -> None:
        """Rebuild the rules with a proposal's cues at hand, and keep the result if it is shorter."""
        start = proposal.rules or self.rules
        columns = self.columns.on_table(start.table).with_cues([*proposal.cues, *start.cues])
        if start is self.rules and columns is self.columns:
            return
        if not self._settings.remembers and any(cue.remembers for cue in start.cues):
            return
        rival = improved(columns.without(proposal.barred), start, self.rules.length)
        if rival.length < self.rules.length - self._settings.progress_share * self.rules.own_length:
            self._end_of_patience = None
        if rival.length < self.rules.length:
            self.rules = _with_real_slips(rival)
            columns = columns.on_table(self.rules.table)
        if columns.table is not self.rules.table:  # a proposal of another past has lost
            columns = self.columns
        latest = columns.cues[-self._settings.most_new_cues :]
        self.columns = columns.only({*self._given, *self.rules.values, *latest})


def _with_real_slips(rules: DecisionList) -> DecisionList:
    """Rules on the logged past wherever they explain a step that was taken for a slip, if they do so often.

    A rare rule looks like slips until it is found. A past without its steps would then be one that never was.
    """
    table = rules.table
    sample = table.sample
    is_mended = (sample.done != sample.labels)[table.rows.steps]
    is_explained = is_mended & ~table.flags(rules.wrong)
    if 2 * np.count_nonzero(is_explained) <= np.count_nonzero(is_mended):
        return rules
    done = sample.done.copy()
    done[table.rows.steps[is_explained]] = sample.labels[table.rows.steps[is_explained]]
    rate = table.slip_rate * (1 - np.count_nonzero(is_explained) / np.count_nonzero(is_mended))
    return rules.on_table(Table(table.rows.with_past(done), table.budget, rate))
