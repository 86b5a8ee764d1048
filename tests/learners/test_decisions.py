import numpy as np
import pytest

import watchlearn as wl
from watchlearn.clone.clone import Clone, fitted_of
from watchlearn.clone.fitted import Fitted
from watchlearn.learners.decisions import Joint, Prediction, Separate
from watchlearn.learners.model import NO_PARAMETERS, Model, Runner
from watchlearn.runs.action_schema import UNKNOWN

RUN = wl.Run([[0], [1], [2]], [("up", "hold"), ("down", "hold"), ("up", "fire")])
MAJORITY = fitted_of(wl.learner("majority").fit(RUN))
ACTIONS = MAJORITY.schema.actions
DOWN_AND_FIRE = Separate(
    ACTIONS, [Prediction(1, np.array([0.25, 0.75])), Prediction(1, np.array([0.4, 0.6]))]
)


class Constant(Model, Runner):
    def start(self, state=None):
        return self

    def observe(self, moment):
        pass

    def decide(self):
        return DOWN_AND_FIRE

    def parameters(self, decision):
        return NO_PARAMETERS


def test_a_joint_decision_gives_each_outputs_probabilities():
    move, trigger = Joint(ACTIONS, 2, np.array([0.2, 0.3, 0.5])).outputs
    assert (move.code, move.probabilities.tolist()) == (0, [0.7, 0.3])
    assert (trigger.code, trigger.probabilities.tolist()) == (1, [0.5, 0.5])


def test_the_probability_of_an_action_never_seen_is_a_product_only_for_separate_outputs():
    asked = np.array([[0, 0], [1, 1], [UNKNOWN, 0]])
    joint = MAJORITY.predict(RUN).decision
    separate = Constant().predict(MAJORITY.cases).decision
    assert joint.probability_of(asked).tolist() == pytest.approx([1 / 3, 0, 0])
    assert separate.probability_of(asked).tolist() == pytest.approx([0.1, 0.45, 0])
    assert separate.code.tolist() == [UNKNOWN] * 3


def test_a_clone_of_separate_outputs_answers_a_combination_that_training_never_saw():
    clone = Clone(Fitted(MAJORITY.learner, MAJORITY.archive, MAJORITY.cases, Constant()))
    shares = {("up", "hold"): 0.1, ("down", "hold"): 0.3, ("up", "fire"): 0.15, ("down", "fire"): 0.45}
    assert clone.predict(RUN) == [("down", "fire")] * 3
    assert clone.probabilities(RUN)[0] == pytest.approx(shares)
    player = clone.player()
    assert [player.act([0]), player.act([0])] == [("down", "fire")] * 2
    why = clone.player(state=player.state()).explain()
    assert why.action == why.past[1] == next(iter(why.vote)) == ("down", "fire")
    sampling = clone.player(sample=True, seed=0)
    assert {sampling.act([0]) for _ in range(100)} == shares.keys()
