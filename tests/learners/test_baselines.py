import pytest

import watchlearn as wl


def test_repeat_gives_the_last_action_the_share_with_which_training_repeated_it():
    run = wl.Run({"x": [0] * 1_000}, (["a"] * 4 + ["b"] * 4) * 125)
    assert wl.learner("repeat").fit(run).probabilities(run)[1] == pytest.approx(
        {"a": 0.75, "b": 0.25}, abs=0.01
    )
