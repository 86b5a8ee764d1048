"""The library's blocks on more of the log's values."""

from collections.abc import Iterator

from watchlearn.induction.proposer import Proposal
from watchlearn.induction.proposers.blocks import Blocks
from watchlearn.induction.round import Round
from watchlearn.induction.screening.screen import Screen
from watchlearn.induction.signatures import inputs
from watchlearn.induction.signatures.calls import Choices


class MoreBlocks(Blocks):
    """Rules that are far from the truth may not read what the expert does."""

    name = "more blocks"
    work = 1_000_000

    def inputs(self, now: Round, screen: Screen) -> Choices:
        return inputs.likeliest(now)

    def propose(self, now: Round) -> Iterator[Proposal]:
        if now.rules.wrong:
            yield from super().propose(now)
