import numpy as np
from searching import sample_of

import watchlearn as wl
from watchlearn.induction.budget import Budget
from watchlearn.induction.laws.problem import LawProblem
from watchlearn.induction.laws.pruning import pruned
from watchlearn.induction.laws.tidying import tidy
from watchlearn.programs.parser import parse


def shorter_than(text):
    x = np.arange(100.0)
    sample = sample_of([wl.Run({"x": x}, ["a", "b"] * 50)])
    problem = LawProblem(
        sample.signals, np.arange(100), (x - 40) * (x > 50), None, Budget(1, 100, sample.settings)
    )
    return pruned(parse(text), problem)


def test_a_floor_that_only_an_event_lifts_a_sum_above_becomes_a_factor():
    assert parse("(x - 40) * (x > 50)") in shorter_than("max(x + 960 * (x > 50) - 1000, 0)")


def test_a_bend_and_a_step_at_one_place_become_one_product():
    assert parse("(x - 40) * (x > 50)") in map(tidy, shorter_than("max(x - 50, 0) + 10 * (x > 50)"))
