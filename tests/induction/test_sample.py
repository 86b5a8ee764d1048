import numpy as np
import pytest
import scripts
from searching import sample_of

from watchlearn.programs.parser import parse
from watchlearn.programs.signals import Signals

SMALL = {"sample_steps": 600, "stretch_steps": 100, "warm_up_steps": 10}


def test_long_runs_are_sampled_from_everywhere():
    sample = sample_of(scripts.record(scripts.parity, runs=2, steps=3_000), **SMALL)
    positions = sample.cases.positions[sample.steps[sample.counted]]
    assert len(positions) == 600
    assert set(positions // 1_000) == {0, 1, 2}


@pytest.mark.parametrize(
    "text", ["cycle(seen == 'dirt', 2)", "lag(action, 3)", "mean(hum, 25) > 0.5", "start"]
)
def test_a_cue_has_its_true_value_in_a_stretch_from_mid_run(text):
    sample = sample_of(scripts.record(scripts.parity, runs=2, steps=3_000), **SMALL)
    whole = Signals.of(sample.cases)[parse(text)]
    np.testing.assert_array_equal(
        sample.signals[parse(text)][sample.counted], whole[sample.steps[sample.counted]]
    )


def test_a_copy_of_a_run_is_not_counted_again():
    runs = scripts.record(scripts.parity)
    assert sample_of([*runs, *runs]).counted.sum() == sum(map(len, runs))
