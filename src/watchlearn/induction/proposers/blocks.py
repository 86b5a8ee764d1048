"""The library's blocks that remember, on the log's values."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.round import Round
from watchlearn.induction.rules.covering import covered_from
from watchlearn.induction.rules.decision_list import DecisionList, shortest
from watchlearn.induction.rules.local_search import improved
from watchlearn.induction.signatures.calls import Sketch, remembers, sketches_of
from watchlearn.induction.signatures.race import race
from watchlearn.induction.signatures.refitting import refitted
from watchlearn.programs.blocks import Block
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import LARGEST, Input
from watchlearn.programs.operators import arithmetic
from watchlearn.programs.operators.logic import ALWAYS

_FEATURES = 4  # that blocks are tried on
_EVENTS = 8
_KEYS = 3
_CLOSE = 0.7  # two numbers are subtracted if that leaves less than this share of the lesser spread
_CLEAR = 0.2  # the share of what there is to explain, that a block must save to be offered
_RACES = 3  # in one call
_SURVIVORS = 40  # sketches of one race that enter the next


class Blocks(Proposer):
    """Cheap cues can imitate a block and hide it, so the first call begins with the rules without memory.

    While a race's best block gains clearly, it joins those rules, and the better sketches race again.
    """

    name = "blocks"
    work = 800_000

    def __init__(self) -> None:
        self._has_begun = False

    def tries(self, block: Block) -> bool:
        return remembers(block) and not block.is_own

    def propose(self, now: Round) -> Iterator[Proposal]:
        if not (blocks := list(filter(self.tries, now.settings.blocks.values()))):
            return
        if now.needs_no_memory:
            return
        base = now if self._has_begun else _of_the_present(now)
        self._has_begun = True
        found: list[Cue] = []
        sketches = [] if base.rules.is_solved else _sketches(base, blocks)
        for _ in range(_RACES):
            if not (sketches and (screen := base.screen([]))):
                break
            finalists, others = race(sketches, screen, now.budget, now.random)
            clear = [each.cue for each in finalists if each.net_gain > _CLEAR * screen.most_gain]
            if not clear:
                break
            found += clear
            rules = _best_with(base, found)
            if rules.length > base.rules.length - now.settings.decisive_nats:
                break
            base = base.next(rules, base.columns.with_cues(rules.cues))
            sketches = [] if rules.is_solved or now.rules.is_solved else others[:_SURVIVORS]
        if found:
            yield Proposal(found, base.rules)
            yield Proposal([*found, *base.cues])


def _best_with(base: Round, found: list[Cue]) -> DecisionList:
    """The best list that may test some calls. Their constants are then fitted to it."""
    columns = base.columns.with_cues(found)
    starts = base.rules, covered_from(columns, base.rules.emptied())
    rules = shortest(improved(columns, start) for start in starts)
    if cues := refitted(rules, base.rules, base.random):
        return improved(columns.with_cues(cues), rules)
    return rules


def _of_the_present(now: Round) -> Round:
    """The round for the best rules that remember nothing."""
    columns = now.columns.only([cue for cue in now.columns.cues if not (cue.remembers or cue.is_derived)])
    return now.next(improved(columns, now.rules.emptied()), columns)


def _sketches(now: Round, blocks: list[Block]) -> list[Sketch]:
    inputs = {Input.NUMBER: _numbers(now), Input.EVENT: _events(now), Input.KEY: _keys(now)}
    has_time = not np.isnan(now.table.sample.cases.times).any()
    return [each for block in blocks for each in sketches_of(block, inputs, has_time)]


def _numbers(now: Round) -> list[Cue]:
    """Differences of features that move together, the likeliest features, and the rules' own formulas."""
    vocabulary = now.vocabulary
    signals = now.table.sample.signals
    observed = list(filter(vocabulary.is_number, now.features[:_FEATURES]))
    differences = [
        arithmetic.minus(*pair)
        for pair in combinations(observed, 2)
        if _spread(signals[arithmetic.minus(*pair)]) < _CLOSE * min(_spread(signals[each]) for each in pair)
    ]
    in_use = [cue for cue in now.cues if cue in vocabulary.numbers and not cue.uses_actions]
    return [*differences[:2], *observed, *in_use[:2]]


def _events(now: Round) -> list[Cue]:
    """The plain tests that did best in the screen's cues."""
    vocabulary = now.vocabulary
    events = []
    if pool := now.pool:
        pool.deepen(0)
        events = pool.promising(vocabulary.events, 4 * _EVENTS)
    of_keys = [each for each in vocabulary.events if all(part in vocabulary.keys for part in each.operands)]
    plain = [
        each for each in dict.fromkeys([*events, *of_keys]) if each in of_keys or each in now.rules.tests
    ]
    return [*plain[:_EVENTS], ALWAYS]


def _keys(now: Round) -> list[Cue]:
    vocabulary = now.vocabulary
    return [
        cue
        for cue in now.features
        if len(vocabulary.levels(cue)) > 2 and (vocabulary.is_nominal(cue) or vocabulary.is_whole(cue))
    ][:_KEYS]


def _spread(signal: np.ndarray) -> float:
    known = signal[np.abs(signal) < LARGEST]
    return float(known.std()) if len(known) else np.inf
