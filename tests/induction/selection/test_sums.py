import numpy as np
from searching import validator_of

import watchlearn as wl
from watchlearn.induction.selection.sums import with_sums


def test_a_slanted_boundary_gets_a_weighted_sum():
    seen = np.random.default_rng(0).normal(size=(1_500, 3))
    validator = validator_of([wl.Run(seen, (seen[:, 0] > 2 * seen[:, 2]).tolist())])
    result = with_sums(validator, validator.validate([]))
    assert result.error_rate < 0.005 < validator.validate([]).error_rate


def test_a_vague_boundary_of_many_numbers_gets_a_weighted_sum():
    random = np.random.default_rng(0)
    seen = random.normal(size=(3_000, 6))
    validator = validator_of([wl.Run(seen, (seen.sum(axis=1) + random.logistic(size=3_000) > 0).tolist())])
    start = validator.validate([])
    assert with_sums(validator, start).error_rate < start.error_rate - 0.04
