"""Small environments whose right answers are known."""

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils.env_checker import data_equivalence

BOX = spaces.Box(-1, 1, (3,))
FIXED = {
    "discrete": spaces.Discrete(9, start=-2),
    "box": BOX,
    "one number": spaces.Box(-1, 1, (1,)),
    "grid": spaces.Box(-1, 1, (2, 2)),
    "multi-discrete": spaces.MultiDiscrete([4, 5]),
    "multi-binary": spaces.MultiBinary(4),
    "tuple": spaces.Tuple([spaces.Discrete(3), BOX]),
    "dict": spaces.Dict(gear=spaces.Discrete(3), stick=BOX),
}
SETS = {
    "sequence": spaces.Sequence(BOX),
    "stacked": spaces.Sequence(BOX, stack=True),
    "named sequence": spaces.Dict(
        fuel=BOX, foes=spaces.Sequence(spaces.Dict(at=BOX, kind=spaces.Discrete(2)))
    ),
    "nested sequence": spaces.Tuple(
        [BOX, spaces.Dict(foes=spaces.Sequence(spaces.Dict(at=BOX), stack=True))]
    ),
}


class Quiz(gymnasium.Env):
    """Asks each of a few questions once, in a random order, and pays 1 for each right answer."""

    QUESTIONS = 4

    def __init__(self, observation_space, action_space):
        self.observation_space, self.action_space = observation_space, action_space
        self.questions, self.answers = _distinct(observation_space), _distinct(action_space)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.order = self.np_random.permutation(self.QUESTIONS).tolist()
        return self.questions[self.order[0]], {}

    def step(self, action):
        asked = self.order.pop(0)
        given, right = (spaces.flatten(self.action_space, each) for each in (action, self.answers[asked]))
        following = self.questions[self.order[0] if self.order else asked]
        return following, float(np.allclose(given, right)), not self.order, False, {}

    def expert(self, observation):
        return self.answers[self.order[0]]


def _distinct(space):
    space.seed(0)
    found = []
    while len(found) < Quiz.QUESTIONS:
        sample = space.sample()
        if not any(data_equivalence(sample, each) for each in found):
            found.append(sample)
    return found


class Echo(gymnasium.Env):
    """Shows a digit, and pays 1 for the digit before it, or for 0 at first. Its episodes vary in length."""

    observation_space = action_space = spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.digits = [0, *self.np_random.integers(3, size=self.np_random.integers(4, 9)).tolist()]
        return self.digits[1], {}

    def step(self, action):
        right = self.digits.pop(0)
        return self.digits[1], float(action == right), len(self.digits) == 2, False, {}


class Echoer:
    def __init__(self):
        self.last = 0

    def __call__(self, digit):
        answer, self.last = self.last, digit
        return answer


class Corridor(gymnasium.Env):
    """Shows the step's number, from 0 to 9, and pays the action: 0 or 1."""

    observation_space, action_space = spaces.Discrete(11), spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = 0
        return 0, {}

    def step(self, action):
        self.place += 1
        return self.place, float(action), self.place == 10, False, {}
