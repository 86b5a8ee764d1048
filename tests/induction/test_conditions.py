import numpy as np
from searching import rows_of

import watchlearn as wl
from watchlearn.induction.conditions import Conditions
from watchlearn.programs.parser import parse


def test_a_flag_is_no_deadline_though_its_zeros_lie_near_an_early_clock():
    times = np.arange(300.0)
    columns = {"due": times + 5, "reset": 1 * (times % 40 == 39)}
    rows = rows_of([wl.Run(columns, ["a", "b", "b"] * 100, times=times)])
    assert Conditions(rows.sample).deadlines(rows.present) == [parse("seconds_until(due)")]
