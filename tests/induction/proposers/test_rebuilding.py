import numpy as np
import scripts
from searching import list_of, table_of

from watchlearn.induction.proposers.rebuilding import Rebuilding
from watchlearn.induction.round import Round
from watchlearn.induction.rules.starting import first_columns


def test_a_list_is_rebuilt_even_if_a_better_one_has_since_dropped_all_its_cues():
    table = table_of(scripts.record(scripts.parity))
    rules = list_of(table, "move", ("beep", "since(seen == 'human') < 1"))
    *_, last = Rebuilding().propose(Round(rules, first_columns(table, []), np.random.default_rng(0)))
    assert last.rules.values == rules.values
