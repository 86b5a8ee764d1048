"""Blocks that remember nothing, such as a dew point or a stopping distance."""

from __future__ import annotations

from collections.abc import Iterator

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.round import Posed, Round
from watchlearn.induction.rules.local_search import improved
from watchlearn.induction.signatures.calls import remembers, sketches_of
from watchlearn.induction.signatures.race import race
from watchlearn.induction.signatures.refitting import refitted
from watchlearn.programs.kinds import Input

_RESULTS = 3  # of one round
_NUMBERS = 4  # of one result
_CLEAR = 0.6  # the share of what there is to explain, that a block must save to be offered


class FormulaBlocks(Proposer):
    """Where the rules for one result read several numbers, a block of those may replace the rules."""

    name = "formula blocks"
    work = 180_000

    def __init__(self) -> None:
        self._posed = Posed()

    def propose(self, now: Round) -> Iterator[Proposal]:
        blocks = [block for block in now.settings.blocks.values() if not remembers(block)]
        for result in now.rules.results_by_length()[:_RESULTS]:
            places = [place for place, each in enumerate(now.rules.clauses) if each.result == result]
            values = {value for place in places for value in now.rules.clauses[place].values}
            read = {part for value in values if not value.remembers for part in value.parts()}
            numbers = [cue for cue in now.features if cue in read and now.vocabulary.is_number(cue)]
            sides = now.sides_of_result(places[0], read)
            if len(numbers) < 2 or not self._posed.is_new(frozenset(numbers), sides):
                continue
            if not (screen := now.screen_of(sides)):
                continue
            inputs = {Input.NUMBER: numbers[:_NUMBERS], Input.EVENT: [], Input.KEY: []}
            sketches = (each for block in blocks for each in sketches_of(block, inputs, has_time=False))
            finalists, _ = race(sketches, screen, now.budget, now.random)
            if found := [each.cue for each in finalists if each.gain > _CLEAR * screen.most_gain]:
                columns = now.columns.with_cues(found)
                rules = improved(columns.without(values), now.rules.without_result(result))
                yield Proposal([*found, *refitted(rules, now.settings.blocks, now.random)], rules)
                yield Proposal(found)
