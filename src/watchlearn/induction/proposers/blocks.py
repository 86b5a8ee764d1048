"""Blocks from the library, or a person's own, on the log's values."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.round import Round
from watchlearn.induction.rules.local_search import improved
from watchlearn.induction.signatures.calls import sketches_of
from watchlearn.induction.signatures.race import race
from watchlearn.induction.signatures.refitting import refitted
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import LARGEST, Input
from watchlearn.programs.operators import arithmetic
from watchlearn.programs.operators.logic import ALWAYS

_NUMBERS = 6  # of the observation, that blocks are tried on
_REMEMBERED = 4  # features, for the blocks that remember
_EVENTS = 8
_CLOSE = 0.7  # two numbers are subtracted if that leaves less than this share of the lesser spread
_CLEAR = 0.25  # the share of what there is to explain, that a block must save to be refitted
_REFITTED = 2


class Blocks(Proposer):
    """A block often holds all of an expert's memory, so it is first tried beside rules without memory."""

    name = "blocks"
    work = 1_000_000

    def __init__(self) -> None:
        self._has_begun = False

    def propose(self, now: Round) -> Iterator[Proposal]:
        is_first, self._has_begun = not self._has_begun, True
        base = _of_the_present(now) if is_first else now
        if not (base.rules.wrong and (screen := base.screen([]))):
            return
        blocks = now.settings.blocks
        remembered = _inputs(base, now.features[:_REMEMBERED])
        tested = _inputs(base, [part for value in now.rules.values for part in value.parts()])
        has_time = not np.isnan(now.table.sample.cases.times).any()
        sketches = (
            each for block in blocks.values() for each in sketches_of(block, remembered, tested, has_time)
        )
        finalists = race(sketches, screen, now.budget, now.random)
        yield Proposal([each.cue for each in finalists])
        for entrant in (each for each in finalists[:_REFITTED] if each.gain > _CLEAR * screen.most_gain):
            rules = improved(base.columns.with_cues([entrant.cue]), base.rules)
            if cues := refitted(rules, blocks, now.random):
                rules = improved(base.columns.with_cues(cues), rules)
            yield Proposal(cues, rules)
            yield Proposal(cues)


def _of_the_present(now: Round) -> Round:
    """The round for the best rules that remember nothing."""
    columns = now.columns.only([cue for cue in now.columns.cues if not (cue.remembers or cue.is_derived)])
    return now.next(improved(columns, now.rules.emptied()), columns)


def _inputs(now: Round, wanted: Sequence[Cue]) -> dict[Input, list[Cue]]:
    """The events, keys and wanted numbers that blocks are tried on, the likeliest first."""
    vocabulary = now.vocabulary
    signals = now.table.sample.signals
    observed = [cue for cue in now.features if cue in wanted and vocabulary.is_number(cue)][:_NUMBERS]
    differences = [
        arithmetic.minus(*pair)
        for pair in combinations(observed, 2)
        if _spread(signals[arithmetic.minus(*pair)]) < _CLOSE * min(_spread(signals[each]) for each in pair)
    ]
    in_use = [cue for cue in now.cues if cue in vocabulary.numbers and not cue.uses_actions]
    events = []
    if pool := now.pool:
        pool.deepen(0)
        events = pool.promising(vocabulary.events, 4 * _EVENTS)
    of_keys = [each for each in vocabulary.events if all(part in vocabulary.keys for part in each.operands)]
    plain = [
        each for each in dict.fromkeys([*events, *of_keys]) if each in of_keys or each in now.rules.tests
    ]
    return {
        Input.NUMBER: [*differences[:2], *observed, *in_use[:2]],
        Input.EVENT: [*plain[:_EVENTS], ALWAYS],
        Input.KEY: [
            cue
            for cue in now.features
            if len(vocabulary.levels(cue)) > 2 and (vocabulary.is_nominal(cue) or vocabulary.is_whole(cue))
        ][:3],
    }


def _spread(signal: np.ndarray) -> float:
    known = signal[np.abs(signal) < LARGEST]
    return float(known.std()) if len(known) else np.inf
