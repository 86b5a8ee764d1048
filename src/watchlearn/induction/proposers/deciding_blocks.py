"""Blocks whose own decisions change their state, such as a rate limiter or a drift detector."""

from __future__ import annotations

from watchlearn.induction.proposers.blocks import Blocks
from watchlearn.induction.round import Round
from watchlearn.induction.screening.screen import Screen
from watchlearn.induction.signatures.calls import Sketch, decides
from watchlearn.induction.signatures.entrant import Entry
from watchlearn.programs.blocks import Block

_LABELS = 3  # that may each be the decision


class DecidingBlocks(Blocks):
    """With a slightly wrong constant, such a block soon falls out of step, and then looks no better than any.

    So its state follows the logged actions while its constants are sought. This is teacher forcing.
    """

    name = "deciding blocks"
    work = 410_000
    most_calls = 2
    least_share = 0.4

    def is_needed(self, now: Round) -> bool:
        return not (self.has_begun or now.rules.is_solved) and super().is_needed(now)

    def tries(self, block: Block) -> bool:
        return decides(block)

    def first_round(self, now: Round) -> Round:
        # The logged actions tell the previous one too, which the first rules already have.
        return now.first

    def entries(self, sketches: list[Sketch], base: Round, screen: Screen) -> list[Entry]:
        table = base.table
        commonest, *others = table.rows.classes[table.commonest(table.everywhere)]
        done = table.sample.done
        decisions = [done == label for label in (commonest, *others[-_LABELS + 1 :])]
        decisions += [done != commonest] * (len(others) > 1)
        return [Entry(sketch, 1.0 * each) for sketch in sketches if sketch.sites for each in decisions]
