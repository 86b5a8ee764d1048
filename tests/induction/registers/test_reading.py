import numpy as np
import pytest
from searching import sample_of

import watchlearn as wl
from watchlearn.induction.conditions import Conditions
from watchlearn.induction.registers.reading import model_of
from watchlearn.programs.operators.arithmetic import table
from watchlearn.programs.parser import parse


@pytest.mark.parametrize(
    "added",
    [
        "table(card, {2 | 3: 1, 6: -2, ...: 0.5}) - 3",
        "2 * table(suit, {'a': 1, 'b': 4, ...: -1}) + card",
        "card * table(suit, {'a': 1, ...: 2})",
    ],
)
def test_a_table_is_read_as_terms_that_add_up_to_it(added):
    random = np.random.default_rng(0)
    observations = {"card": random.integers(1, 8, 200), "suit": random.choice([*"abcd", None], 200)}
    sample = sample_of([wl.Run(observations, ["x", "y"] * 100)])
    inputs = model_of(parse(f"total({added})"), Conditions(sample)).inputs
    assert not any(cue.operator is table for term in inputs for cue in term)
    terms = (
        factor * np.prod([sample.signals[cue] for cue in term], axis=0) for term, factor in inputs.items()
    )
    np.testing.assert_allclose(sum(terms), sample.signals[parse(added)])
