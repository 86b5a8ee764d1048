import numpy as np
import pytest
from gymnasium import spaces

import watchlearn as wl
from watchlearn.runs.spaces import action_in

CAR = spaces.Dict(gear=spaces.Discrete(3), horn=spaces.Discrete(2), steer=spaces.Box(0, 1, (1,)))


@pytest.mark.parametrize(
    "action", [wl.Action(2, {"horn": 1.0, "steer.1": 0.5}), wl.Action("gear=2+horn", {"steer.1": 0.5})]
)
def test_the_action_of_a_table_takes_the_shape_of_a_space(action):
    assert action_in(CAR, action) == {"gear": 2, "horn": 1, "steer": np.array([0.5])}


def test_a_joined_name_sets_its_flags():
    keys = spaces.Dict(up=spaces.Discrete(2), fire=spaces.Discrete(2))
    assert action_in(keys, "fire") == {"up": 0, "fire": 1}
    assert action_in(keys, "none") == {"up": 0, "fire": 0}
    with pytest.raises(ValueError, match="no such part"):
        action_in(keys, "jump")
