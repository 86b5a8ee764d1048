"""A person's own blocks, on the log's values."""

from watchlearn.induction.proposers.blocks import Blocks
from watchlearn.induction.round import Round
from watchlearn.induction.screening.screen import Screen
from watchlearn.induction.signatures import inputs
from watchlearn.induction.signatures.calls import Choices
from watchlearn.programs.blocks import Block


class OwnBlocks(Blocks):
    """They are few, and were given because they are likely. So they come before any other new cue."""

    name = "own blocks"
    work = 5_000
    most_calls = 16

    def tries(self, block: Block) -> bool:
        return block.is_own

    def inputs(self, now: Round, screen: Screen) -> Choices:
        return inputs.likeliest(now)
