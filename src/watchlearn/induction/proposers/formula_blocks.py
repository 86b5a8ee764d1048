"""Blocks that remember nothing, such as a dew point or a stopping distance."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import filterfalse

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.round import Posed, Round
from watchlearn.induction.rules.local_search import improved
from watchlearn.induction.signatures.calls import remembers, sketches_of
from watchlearn.induction.signatures.entrant import Entry
from watchlearn.induction.signatures.race import race
from watchlearn.induction.signatures.refitting import refitted
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import Input

_LONG = 12  # nats of a formula, from which a block may be shorter
_FORMULAS = 3  # of one round
_NUMBERS = 3  # of one formula, at most
_CLEAR = 0.5  # the share of what there is to explain, that a block must save to be offered


class FormulaBlocks(Proposer):
    """A long formula of several numbers may only come near a known one, which a block then replaces."""

    name = "formula blocks"
    work = 15_000
    needs_memory = False

    def __init__(self) -> None:
        self._posed = Posed()

    def propose(self, now: Round) -> Iterator[Proposal]:
        formulas = {
            value: place
            for place, clause in reversed(list(enumerate(now.rules.clauses)))
            for value in clause.values
            if not (value.remembers or value.form) and cost(value) > _LONG
        }
        for formula in [cue for cue in now.cues if cue in formulas][:_FORMULAS]:
            yield from self._in_place_of(formula, formulas[formula], now)

    def _in_place_of(self, formula: Cue, place: int, now: Round) -> Iterator[Proposal]:
        numbers = [
            cue for cue in now.rows.observed if cue in formula.parts() and now.vocabulary.is_number(cue)
        ]
        alike = {
            value for value in now.rules.values if _features(value) <= set(numbers) and not value.remembers
        }
        sides = now.sides_of_result(place, alike)
        if (
            not 2 <= len(numbers) <= _NUMBERS
            or not self._posed.is_new(tuple(numbers), sides)
            or not (screen := now.screen_of(sides))
        ):
            return
        inputs = {Input.NUMBER: numbers, Input.EVENT: [], Input.KEY: []}
        blocks = filterfalse(remembers, now.settings.blocks.values())
        sketches = (each for block in blocks for each in sketches_of(block, inputs, has_time=False))
        finalists, _ = race(map(Entry, sketches), screen, now.budget, now.random, _CLEAR)
        if found := [each.cue for each in finalists]:
            replaced = {value for value in alike if value.inputs}
            others = now.rules.with_clauses(each for each in now.rules.clauses if not replaced & each.values)
            rules = improved(now.columns.with_cues(found).without(replaced), others)
            if cues := refitted(rules, now.rules, now.random):
                rules = improved(now.columns.with_cues([*found, *cues]).without(replaced), rules)
            yield Proposal(found, rules)


def _features(cue: Cue) -> set[Cue]:
    return {part for part in cue.parts() if part.operator.source}
