import numpy as np
import pytest
from searching import first_round

import watchlearn as wl
from watchlearn.induction.rules.constants import with_round_constants
from watchlearn.programs.printer import text_of

CREDIT = "total(25 * (event == 'coin') - {price} * (event == 'buy'))"


def runs_of(price):
    random = np.random.default_rng(0)
    events = random.choice(["coin", "coin", "buy"], (100, 40))
    credits = np.cumsum(np.where(events == "coin", 25, -price), axis=1)
    pairs = zip(events, np.where(credits > 0, "open", "shut").tolist(), strict=True)
    return [wl.Run({"event": own}, actions) for own, actions in pairs]


@pytest.mark.parametrize(("price", "found", "kept"), [(45, 46, 45), (47, 47, 47)])
def test_a_constant_becomes_round_only_where_the_log_allows(price, found, kept):
    first = first_round(runs_of(price), given=[CREDIT.format(price=found)])
    rules = with_round_constants(first.columns, first.rules)
    assert ([text_of(cue) for cue in rules.cues], rules.errors) == ([CREDIT.format(price=kept)], 0)
