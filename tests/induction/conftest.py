import numpy as np
import pytest

import watchlearn as wl
from watchlearn.clone.clone import fitted_of
from watchlearn.induction.search.judge import Judge
from watchlearn.induction.search.sample import Sample


@pytest.fixture
def judge_of():
    def made(runs):
        cases, random = fitted_of(wl.learner("majority").fit(runs)).cases, np.random.default_rng(0)
        return Judge(Sample(cases, cases.labels, 20_000, random), random)

    return made
