import numpy as np
from searching import arrays_of

import watchlearn as wl
from watchlearn.learners.auto.history import NeededPast
from watchlearn.programs.parser import parse


def test_the_past_that_a_cue_needs():
    def needs(text):
        return NeededPast(cases, [parse(text)]).steps()

    cases = arrays_of([wl.Run({"x": each}, [0] * 400) for each in np.random.default_rng(0).random((2, 400))])
    late = cases.positions > 100
    assert not needs("x").any()
    assert set(needs("lag(x)")[late]) == {1}
    assert set(needs("lag(x, 5)")[late]) <= set(range(5, 13))
    # Some pasts give the right parity by chance.
    assert needs("cycle(x > 0.5, 2)").sum() > 0.2 * cases.positions.sum()
