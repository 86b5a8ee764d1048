import numpy as np
from searching import sample_of

import watchlearn as wl
from watchlearn.induction.budget import Budget
from watchlearn.induction.laws.problem import LawProblem
from watchlearn.induction.laws.pruning import pruned
from watchlearn.programs.parser import parse


def test_a_floor_that_only_an_event_lifts_a_sum_above_becomes_a_factor():
    x = np.arange(100.0)
    sample = sample_of([wl.Run({"x": x}, ["a", "b"] * 50)])
    problem = LawProblem(
        sample.signals, np.arange(100), (x - 40) * (x > 50), None, Budget(1, 100, sample.settings)
    )
    assert parse("(x - 40) * (x > 50)") in pruned(parse("max(x + 960 * (x > 50) - 1000, 0)"), problem)
