"""Cues for each value of a key whose own last step tells little."""

from watchlearn.induction.proposers.keys import Keys
from watchlearn.induction.round import Round
from watchlearn.programs.cue import Cue


class UnlikelyKeys(Keys):
    """A client's bucket depends on many of its steps, so unsolved rules get the best keys anyway."""

    name = "unlikely keys"
    work = 850_000

    def chosen(self, keys: list[Cue], is_clear: bool, now: Round) -> list[Cue]:
        names_first = sorted(keys, key=now.vocabulary.is_nominal, reverse=True)
        return [] if is_clear or now.rules.is_solved else names_first[:2]
