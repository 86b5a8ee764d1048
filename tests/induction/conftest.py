import numpy as np
import pytest

import watchlearn as wl
from watchlearn.induction.search.judge import Judge
from watchlearn.induction.search.sample import Sample


@pytest.fixture
def judge_of():
    def made(runs):
        cases, random = wl.learner("majority").fit(runs)._cases, np.random.default_rng(0)
        return Judge(Sample(cases, cases.labels, 20_000, random), random)

    return made
