"""The library's blocks that remember, on the values that the rules read."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

import numpy as np

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.round import Round
from watchlearn.induction.rules.covering import covered_from
from watchlearn.induction.rules.decision_list import DecisionList, shortest
from watchlearn.induction.rules.local_search import improved
from watchlearn.induction.screening.families import Listed
from watchlearn.induction.screening.screen import Screen
from watchlearn.induction.signatures import inputs
from watchlearn.induction.signatures.calls import Choices, Sketch, remembers, sketches_of
from watchlearn.induction.signatures.entrant import Entry
from watchlearn.induction.signatures.race import race
from watchlearn.induction.signatures.refitting import refitted
from watchlearn.programs.blocks import Block
from watchlearn.programs.cue import Cue
from watchlearn.programs.forms import Call
from watchlearn.programs.operators import timers

_REPLACING = 0.4  # the least share that a block must save, where the rules are solved without it
_FEW_FEATURES = 2  # that most blocks read
_RACES = 3  # in one call
_SURVIVORS = 40  # entries of one race that enter the next


class Blocks(Proposer):
    """Cheap cues can imitate a block and hide it, so the first call begins with the rules without memory.

    While a race's best block gains clearly, it joins those rules, and the better sketches race again.

    Attributes:
        most_calls: of one block, for each of its inputs.
        least_share: of what there is to explain, that a block must save to be offered.
    """

    name = "blocks"
    work = 400_000
    most_calls = 4
    least_share = 0.2

    def __init__(self) -> None:
        self.has_begun = False

    def tries(self, block: Block) -> bool:
        return remembers(block) and not block.is_own

    def is_needed(self, now: Round) -> bool:
        """Whether the rules are in doubt, or else may spell out one block."""
        rules = now.rules
        if now.needs_no_memory:
            return False
        has_few_features = len(rules.features) <= _FEW_FEATURES
        if rules.is_settled:
            return has_few_features and not any(isinstance(cue.form, Call) for cue in now.cues)
        # A handful of errors that are no slips are the mark of a rare rule, and not of a missing memory.
        return has_few_features or rules.is_solved or not rules.has_few_errors

    def inputs(self, now: Round, screen: Screen) -> Choices:
        return inputs.read_by_rules(now, screen)

    def first_round(self, now: Round) -> Round:
        """The round whose errors the first race is to explain."""
        return now if self.has_begun else _of_the_present(now)

    def entries(self, sketches: list[Sketch], base: Round, screen: Screen) -> list[Entry]:
        @cache
        def handicap(cue: Cue) -> float:
            """What a timer of an action saves. Many blocks of it save as much, and crowd out the rest."""
            if not (cue.uses_actions and cue.is_event):
                return 0.0
            return float(screen.gains(Listed([timers.since(cue), timers.held(cue)])).max()) / screen.most_gain

        return [Entry(each, handicap=max(map(handicap, each.inputs))) for each in sketches]

    def propose(self, now: Round) -> Iterator[Proposal]:
        blocks = list(filter(self.tries, now.settings.blocks.values()))
        if not blocks:
            return
        base = self.first_round(now)
        self.has_begun = True
        if base.rules.is_solved or not (screen := base.screen([])):
            return
        choices = self.inputs(now, screen)
        has_time = not np.isnan(now.table.sample.cases.times).any()
        sketches = [
            each for block in blocks for each in sketches_of(block, choices, has_time, self.most_calls)
        ]
        hints = inputs.constants_in(now.rules)
        entries = [each._replace(hints=hints) for each in self.entries(sketches, base, screen)]
        least_share = max(self.least_share, _REPLACING * now.rules.is_solved)
        found: list[Cue] = []
        for _ in range(_RACES):
            finalists, others = race(entries, screen, now.budget, now.random, least_share)
            if not finalists:
                break
            found += [each.cue for each in finalists]
            rules = _best_with(base, found, now.rules)
            if rules.length > base.rules.length - now.settings.decisive_nats:
                break
            base = base.next(rules, base.columns.with_cues(rules.cues))
            if rules.is_solved or now.rules.is_solved or not (screen := base.screen([])):
                break
            entries = others[:_SURVIVORS]
        if found:
            yield Proposal(found, base.rules.on_table(now.table))
            yield Proposal([*found, *base.cues])


def _best_with(base: Round, found: list[Cue], rival: DecisionList) -> DecisionList:
    """The best list that may test some calls. Their constants are then fitted to it."""
    columns = base.columns.with_cues(found)
    starts = base.rules, covered_from(columns, base.rules.emptied())
    rules = shortest(improved(columns, start) for start in starts)
    if cues := refitted(rules, rival, base.random):
        return improved(columns.with_cues(cues), rules)
    return rules


def _of_the_present(now: Round) -> Round:
    """The round for the best rules that remember nothing."""
    columns = now.columns.only([cue for cue in now.columns.cues if not (cue.remembers or cue.is_derived)])
    return now.next(improved(columns, now.rules.emptied()), columns)
