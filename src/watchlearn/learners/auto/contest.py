"""The last choice: one tree, a forest, or one of the paper's similarities; with the cues, or without."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from watchlearn._base.progress import track
from watchlearn.induction.search.judge import SURE, Judge, Verdict, sureness
from watchlearn.induction.search.search import Findings
from watchlearn.learners.auto import leaves
from watchlearn.learners.auto.papers import answers
from watchlearn.learners.auto.plan import Plan
from watchlearn.programs import inputs
from watchlearn.programs.cue import NEVER, lag
from watchlearn.validation.metrics import f1_by_action

_TREES = 24
_ROOM = 0.015  # with a smaller share of mistakes, no rival can lead clearly on the rows that it gets
_MAX_USED = 12  # columns of the tree, for a forest that is spared the others' noise
_MAX_NAMES = 200  # for a forest, whose leaves each tally every name
_LIKELY = 1.0  # standard errors by which a less simple plan must lead


@dataclass(frozen=True, eq=False)
class Entry:
    plan: Plan
    shares: np.ndarray  # each row's vote while it was held out; NaN for a row that was not tried
    losses: np.ndarray  # its Brier loss

    def lead(self, other: Entry) -> float:
        gains = other.losses - self.losses
        return sureness(gains[~np.isnan(gains)]) if not np.isnan(gains).all() else 0.0


class Contest:
    """Every plan answers for the judge's rows, fold by fold.

    Attributes:
        memoryless: the best entry that uses the present alone.
        winner: the best of all. Memory must win clearly.
        entries: all of them, best first.
    """

    def __init__(self, judge: Judge, findings: Findings, seed: int) -> None:
        self.judge, self.findings, self._seed, sample = judge, findings, seed, judge.sample
        # The rows keep rare actions in preference; these weights give each action its true frequency back.
        labels = sample.labels[judge.rows]
        self.weights = np.bincount(sample.labels[sample.counted])[labels] / np.bincount(labels)[labels]
        cued = sorted((findings.observed, findings.best), key=lambda each: each.cost)
        verdicts = list(dict.fromkeys([findings.memoryless, *cued]))
        self.entries = [self._better_tree(verdict) for verdict in verdicts]
        if not findings.best.settled and judge.names <= _MAX_NAMES:
            self.entries += map(self._try, track(list(self._forests(findings)), "Comparing similarities"))
        # Among many mistakes there is no plain rule to keep, and the full forest is larger than this one.
        margin = 0.0 if _is_noisy(findings.best) else _LIKELY
        self.memoryless = _best([each for each in self.entries if not each.plan.remembers], margin)
        remembering = _best(
            [each for each in self.entries if each.plan.remembers] or [self.memoryless], margin
        )
        exact = findings.best.settled and remembering.losses.sum() < self.memoryless.losses.sum()
        self.winner = remembering if exact or remembering.lead(self.memoryless) > SURE else self.memoryless
        for entry in self.papers if findings.best.mistakes > _ROOM * len(judge.rows) else ():
            self.entries.append(entry)
            self.winner = entry if entry.lead(self.winner) > SURE + 0.5 else self.winner
        self.entries.sort(key=lambda each: (each is not self.winner, np.nanmean(each.losses)))

    @cached_property
    def blind(self) -> Entry:
        """The actions' frequencies, whatever the situation."""
        return self._try(Plan((NEVER,)))

    @cached_property
    def unthinned(self) -> np.ndarray:
        """The rows, each as often as it takes to give the actions their true frequencies."""
        return np.repeat(np.arange(len(self.weights)), np.rint(self.weights).astype(int))

    @property
    def explanation(self) -> Verdict:
        """The cues that best account for the winner."""
        observed, columns = self.findings.observed, self.winner.plan.columns
        return observed if columns and set(columns) <= set(observed.columns) else self.findings.best

    def balance(self) -> float:
        """The power of an action's rarity that raises macro F1, if one does so at little cost in accuracy."""
        if self.winner.plan.spec:
            return 0.0
        frequencies, labels = np.bincount(self.judge.labels, self.weights), self.judge.labels
        rows, scores = self.unthinned, {}
        for power in (0.0, 0.125, 0.25, 0.375, 0.5):
            said = (self.winner.shares / frequencies**power).argmax(axis=1)[rows]
            scores[power] = np.nanmean(f1_by_action(labels[rows], said)), np.mean(said == labels[rows])
        fair = [power for power, (_, accuracy) in scores.items() if accuracy > scores[0.0][1] - 0.015]
        return max(fair, key=lambda power: scores[power][0] - 0.02 * power)

    def _better_tree(self, verdict: Verdict) -> Entry:
        """Pruning guards against slips, but where there are none it only forgets rare situations."""
        whole, pruned = (self._try(Plan(verdict.columns, strictness)) for strictness in (0.0, 1.0))
        used = [verdict.columns[f] for f in verdict.fitted[0].used()]
        entries = [pruned, whole] if pruned.losses.sum() < whole.losses.sum() else [whole]
        # Without the columns that the pruned tree ignores, a whole tree cannot learn noise from them.
        if used and len(used) < len(verdict.columns):
            entries.insert(0, self._try(Plan(tuple(c for c in verdict.columns if c in used), 0.0)))
        return min(entries, key=lambda each: each.losses.sum())

    def _forests(self, findings: Findings) -> Iterator[Plan]:
        best = findings.best
        least = max(3, int(np.sqrt(len(best.losses)) / 16)) if _is_noisy(best) else 1
        yield Plan(findings.memoryless.columns, least=least)
        if best.cues == findings.memoryless.cues:
            return
        yield Plan(best.columns, least=least)
        if best.mistakes < 0.03 * len(best.losses):
            return
        # An expert that no few cues explain may still be predicted by many weak ones.
        used = [best.columns[f] for f in best.fitted[0].used()]
        past = inputs.remembered(self.judge.sample.schema) if any(c.uses_actions for c in best.cues) else []
        recent = [
            *past,
            *map(lag, past),
            *(lag(c, 2) for c in past[:1]),
            *(lag(c) for c in used[:6] if not c.remembers),
        ]
        weak = [*best.cues, *findings.spare[-8:], *recent]
        for present in (best.judge.present, used[:_MAX_USED]):
            yield Plan(tuple(dict.fromkeys([*present, *weak])), least=least)

    def _try(self, plan: Plan) -> Entry:
        judge, grower = self.judge, self.judge.grower(plan.columns)
        values = grower.values
        shares = np.full((len(judge.rows), judge.names), 1 / judge.names)
        for held in judge.held if len(judge.held) > 1 else ():
            known, labels = values.compress(~held, axis=1), judge.labels[~held].astype(np.int16)
            trees = leaves.grown(plan, grower, ~held, _TREES, self._seed)
            tallied = leaves.tallies(trees, known, labels, self.weights[~held], judge.names)
            shares[held] = leaves.shares(trees, tallied, np.ones(judge.names), values.compress(held, axis=1))
        return self._entry(plan, shares)

    def _entry(self, plan: Plan, shares: np.ndarray) -> Entry:
        right = shares[np.arange(len(shares)), self.judge.labels]
        return Entry(plan, shares, ((shares**2).sum(axis=1) - 2 * right + 1) * self.weights)

    @cached_property
    def papers(self) -> list[Entry]:
        """The paper's similarities, each on some of the rows."""
        entries = [self._entry(*each) for each in answers(self.findings.best)]
        return [each for each in entries if not np.isnan(each.losses).all()]


def _is_noisy(verdict: Verdict) -> bool:
    return verdict.mistakes > 0.05 * len(verdict.losses)


def _best(entries: Sequence[Entry], margin: float) -> Entry:
    """The entries come simplest first, and a later one must lead by the margin."""
    best = entries[0]
    for entry in entries[1:]:
        best = entry if entry.lead(best) > margin else best
    return best
