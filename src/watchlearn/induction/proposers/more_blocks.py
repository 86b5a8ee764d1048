"""The library's blocks on more of the log's values."""

from watchlearn.induction.proposers.blocks import Blocks
from watchlearn.induction.round import Round
from watchlearn.induction.screening.screen import Screen
from watchlearn.induction.signatures import inputs
from watchlearn.induction.signatures.calls import Choices


class MoreBlocks(Blocks):
    """Rules that are far from the truth may not read what the expert does."""

    name = "more blocks"
    work = 1_200_000
    most_calls = 16

    def inputs(self, now: Round, screen: Screen) -> Choices:
        return inputs.likeliest(now)

    def is_needed(self, now: Round) -> bool:
        return not now.rules.is_solved
