"""The loop with only its cheaper proposers, for a proposer that solves a smaller problem of its own."""

from watchlearn.induction.loop import Search
from watchlearn.induction.proposers.compound_cues import CompoundCues
from watchlearn.induction.proposers.formulas import Formulas
from watchlearn.induction.proposers.new_list import NewList
from watchlearn.induction.proposers.plain_cues import PlainCues
from watchlearn.induction.proposers.registers import Registers
from watchlearn.induction.proposers.relatives import Relatives
from watchlearn.induction.proposers.resets import Resets
from watchlearn.induction.proposers.variants import Variants
from watchlearn.induction.round import Round

_PROPOSERS = (Relatives, Variants, Formulas, PlainCues, Resets, NewList, CompoundCues, Registers)


def small_search(first: Round, share: float = 0.07) -> Round:
    """The round of the best rules that a short search finds from some, with a share of the budget."""
    search = Search(first, [kind() for kind in _PROPOSERS], share)
    search.run()
    return search.latest
