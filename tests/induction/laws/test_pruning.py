import numpy as np
import pytest
from searching import sample_of

import watchlearn as wl
from watchlearn.induction.budget import Budget
from watchlearn.induction.laws.problem import LawProblem
from watchlearn.induction.laws.pruning import pruned
from watchlearn.induction.laws.tidying import tidy
from watchlearn.programs.parser import parse


@pytest.mark.parametrize("longer", ["max(x + 960 * (x > 50) - 1000, 0)", "max(x - 50, 0) + 10 * (x > 50)"])
def test_a_line_that_begins_with_a_step_becomes_a_product_with_its_event(longer):
    x = np.arange(100.0)
    sample = sample_of([wl.Run({"x": x}, ["a", "b"] * 50)])
    problem = LawProblem(
        sample.signals, np.arange(100), (x - 40) * (x > 50), None, Budget(1, 100, sample.settings)
    )
    assert parse("(x - 40) * (x > 50)") in map(tidy, pruned(parse(longer), problem))
