"""The search's loop: ask the proposers for cues, and keep what shortens the description."""

from __future__ import annotations

from collections.abc import Sequence

from watchlearn._base.progress import track
from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.result import Count, Stop
from watchlearn.induction.round import Round
from watchlearn.induction.rules.local_search import improved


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
        self._latest = first
        self.rules = rules = first.rules
        self.columns = columns = first.columns
        self._given = columns.cues
        self.counts = {each: Count(each.name) for each in proposers}
        self._settings = rules.table.settings
        self._budget = rules.table.budget
        self._most_work = self._budget.work + min(self._budget.left, share * self._budget.allowance)
        self._wasted = dict.fromkeys(proposers, 0.0)  # each one's work since its last large gain
        self._waiting_since: float | None = None  # the work at which solved rules last became shorter
        self._asked: set[object] = set()

    def run(self) -> Stop:
        """Go on in rounds. A round ends at a large gain, or at any gain before a dear proposer."""
        while True:
            now = self.latest
            for proposer in track(self._cheapest_first(), "Searching for the expert's rules"):
                if proposer.work >= self._settings.dear_work and self.rules is not now.rules:
                    break
                self._ask(proposer, now)
                if stop := self._reason_to_stop():
                    return stop
                if self._is_out_of_date(now):
                    break
            if self.rules is now.rules:
                return Stop.SOLVED if now.is_solved else Stop.STUCK

    @property
    def latest(self) -> Round:
        """The round for the best rules so far."""
        if self._latest.rules is not self.rules:
            self._latest = self._latest.next(self.rules, self.columns)
        return self._latest

    def _reason_to_stop(self) -> Stop | None:
        if self._work_left() > 0:
            return None
        return (
            Stop.SOLVED
            if self.rules.is_solved and (self._budget.is_empty or self.latest.is_solved)
            else Stop.SPENT
        )

    def _work_left(self) -> float:
        """Rules that leave only slips get a while to become shorter. Long or weak ones get more."""
        rules = self.rules
        left = self._most_work - self._budget.work
        if not rules.is_solved or self._budget.is_empty or not self.latest.is_solved:
            return left
        if self._waiting_since is None:
            self._waiting_since = self._budget.work
        patience = self._settings.patience * (rules.own_length / 100) ** 3 * (1 + rules.n_weak_parts)
        if rules.wrong and not rules.table.slip_rate:  # nothing else says that the expert slips
            patience += self._settings.patience
        return min(self._waiting_since + patience - self._budget.work, left)

    def _cheapest_first(self) -> list[Proposer]:
        """The proposers in order of their work. One that keeps failing gives way to dearer ones."""
        return sorted(self.counts, key=lambda each: each.work + 2 * self._wasted[each])

    def _is_out_of_date(self, now: Round) -> bool:
        has_gained = self.rules.length < now.rules.length - self._settings.decisive_nats
        return has_gained or self.rules.errors < 0.75 * now.rules.errors

    def _ask(self, proposer: Proposer, now: Round) -> None:
        """Try a proposer's proposals. It is asked only once about lists that read the same cues."""
        question = proposer, now.table, now.rules.values
        if question in self._asked or self._work_left() < proposer.work / 2:
            return
        self._asked.add(question)
        now.asked.add(proposer.name)
        before, work = self.rules, self._budget.work
        for proposal in proposer.propose(now):
            self._try(proposal)
            now.columns = self.columns.on_table(now.table)
            if self._is_out_of_date(now) or self._reason_to_stop():
                break
        count = self.counts[proposer]
        count.calls += 1
        count.wins += self.rules is not before
        count.work += round(self._budget.work - work)
        self._wasted[proposer] += self._budget.work - work
        if self.rules.errors <= before.errors / 2 < before.errors or self.rules.length < 0.9 * before.length:
            self._wasted[proposer] = 0

    def _try(self, proposal: Proposal) -> None:
        """Rebuild the rules with a proposal's cues at hand, and keep the result if it is shorter."""
        start = proposal.rules or self.rules
        columns = self.columns.on_table(start.table).with_cues([*proposal.cues, *start.cues])
        if start is self.rules and columns is self.columns:
            return
        rival = improved(columns.without(proposal.barred), start, self.rules.length)
        if rival.length < self.rules.length - self._settings.margin:
            self._waiting_since = None
        if rival.length < self.rules.length:
            self.rules = rival
        kept = columns if columns.table is self.rules.table else self.columns
        latest = kept.cues[-self._settings.most_new_cues :]
        self.columns = kept.only({*self._given, *self.rules.values, *latest})
