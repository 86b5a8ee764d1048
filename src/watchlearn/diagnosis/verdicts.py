"""When an output counts as explained, and when its past clearly helps."""

from watchlearn.diagnosis.result import REACTIVE, STATE_BASED, UNPREDICTABLE
from watchlearn.validation.significance import SIGNIFICANT

EXPLAINING = 0.1  # of a loss, the least that counts as explaining something
_MOST_OF_IT = 0.5  # of what the present leaves


def behaviour_of(present: float, past: float, over_a_guess: float, over_the_present: float) -> str:
    """The verdict on one output.

    Neighbouring steps are alike, so the past always mends a few errors of a model that only approximates the
    present. Where the present leaves little, the past must therefore explain most of that.

    Args:
        present, past: the shares of a blind guess's loss that are gone, without the past and with it.
        over_a_guess, over_the_present: the standard errors by which the best model leads those two.
    """
    if past < EXPLAINING or over_a_guess < SIGNIFICANT:
        return UNPREDICTABLE
    needed = min(EXPLAINING, _MOST_OF_IT * (1 - present))
    return STATE_BASED if past - present > needed and over_the_present >= SIGNIFICANT else REACTIVE
