import gymnasium
from gymnasium import spaces

import watchlearn as wl

MISSIONS = ("go left", "go right")


class Mission(spaces.Space):
    """A space of strings that is no `Text`, as MiniGrid's is."""

    def __init__(self):
        super().__init__(dtype=str)

    def contains(self, value):
        return value in MISSIONS


class Errand(gymnasium.Env):
    observation_space = spaces.Dict({"mission": Mission()})
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.side = int(self.np_random.integers(2))
        return {"mission": MISSIONS[self.side]}, {}

    def step(self, action):
        return {"mission": MISSIONS[self.side]}, float(action == self.side), False, False, {}


def test_an_environment_with_a_text_mission_records_and_plays():
    runs = wl.record(Errand(), lambda seen: MISSIONS.index(seen["mission"]), runs=12, steps=3)
    assert wl.play(wl.learner("auto").fit(runs), Errand(), episodes=8, steps=3).mean_return == 3
