"""More cues for each value of a key that the rules already use."""

from watchlearn.induction.proposers.keys import Keys, may_be_key
from watchlearn.induction.round import Round
from watchlearn.programs.costs import parts_of
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import Input


class UsedKeys(Keys):
    """An expert who keeps one thing for each client likely keeps more, even if no one step shows that."""

    name = "used keys"
    work = 800_000

    def is_needed(self, now: Round) -> bool:
        return super().is_needed(now) and not now.rules.is_solved and self.key(now) is not None

    def key(self, now: Round) -> Cue | None:
        used = {
            operand
            for part in parts_of(now.cues)
            for kind, operand in zip(part.operator.operands.values(), part.operands, strict=True)
            if kind is Input.KEY
        }
        return next((cue for cue in now.rows.observed if cue in used and may_be_key(cue, now)), None)
