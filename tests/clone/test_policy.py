import gymnasium
import numpy as np
import pytest
from environments import BOX, FIXED, SETS, Echo, Echoer, Quiz

import watchlearn as wl

PAIRS = {f"sees {name}": (space, FIXED["discrete"]) for name, space in FIXED.items()}
PAIRS |= {f"does {name}": (BOX, space) for name, space in FIXED.items()}
SINGLE = PAIRS | {name: (space, BOX) for name, space in SETS.items()}


def policy_for(quiz):
    return wl.learner("reactive:adapt=nearest").fit(wl.record(quiz, quiz.expert, runs=1)).policy()


@pytest.fixture(scope="module")
def echo_clone():
    return wl.learner("tree:window=1").fit(wl.record(Echo(), Echoer, runs=30))


@pytest.mark.parametrize("pair", SINGLE)
def test_one_observation_gets_one_action(pair):
    quiz = Quiz(*SINGLE[pair])
    policy = policy_for(quiz)
    for question, answer in zip(quiz.questions, quiz.answers, strict=True):
        np.testing.assert_equal(action := policy.predict(question)[0], answer)
        assert quiz.action_space.contains(action)


@pytest.mark.parametrize("count", [1, 3, 4])  # the last two are also numbers of features
@pytest.mark.parametrize("pair", PAIRS)
def test_a_batch_of_observations_gets_a_batch_of_actions(pair, count):
    envs = gymnasium.vector.SyncVectorEnv([lambda: Quiz(*PAIRS[pair])] * count)
    actions, state = policy_for(Quiz(*PAIRS[pair])).predict(envs.reset(seed=1)[0])
    assert envs.action_space.contains(actions)
    assert (envs.step(actions)[1].tolist(), len(state)) == ([1] * count, count)


def test_each_environment_keeps_its_own_past_until_its_episode_starts(echo_clone):
    policy = echo_clone.policy()
    _, state = policy.predict(np.array([1, 2, 2]))
    actions, _ = policy.predict(np.array([0, 0, 0]), state, np.array([False, False, True]))
    assert actions.tolist() == [1, 2, 0]
    with pytest.raises(wl.InputError, match="2 observations, 3 states"):
        policy.predict(np.array([0, 0]), state)


def test_it_draws_from_the_vote_only_if_not_deterministic():
    clone = wl.learner("reactive:neighbours=4").fit(wl.Run(np.zeros((4, 2)), [0, 1, 1, 1]))
    batch = np.zeros((400, 2))
    drawn, again = (clone.policy(seed=0).predict(batch, deterministic=False)[0] for _ in range(2))
    assert drawn.mean() == pytest.approx(0.75, abs=0.07)
    assert drawn.tolist() == again.tolist()
    assert clone.policy().predict(batch)[0].all()


@pytest.mark.parametrize("count", [1, 3])
def test_stable_baselines_evaluates_it_across_episode_resets(echo_clone, count):
    pytest.importorskip("stable_baselines3")
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.evaluation import evaluate_policy

    envs = make_vec_env(Echo, count, seed=0)
    returns, lengths = evaluate_policy(echo_clone.policy(), envs, 12, return_episode_rewards=True)
    assert returns == lengths
    for pair in ("sees dict", "sees one number", "does box", "does multi-discrete"):
        envs = make_vec_env(lambda pair=pair: Quiz(*PAIRS[pair]), count, seed=0)
        assert evaluate_policy(policy_for(Quiz(*PAIRS[pair])), envs, 3, deterministic=False) == (4, 0)


def test_a_stable_baselines_model_is_recorded():
    model = pytest.importorskip("stable_baselines3").PPO("MlpPolicy", "Pendulum-v1", seed=0)
    for expert in (model, model.policy):
        (run,) = wl.record("Pendulum-v1", expert, runs=1, steps=5)
        seen = np.array([list(each.values()) for each in run.observations])
        np.testing.assert_allclose(run.actions, model.predict(seen, deterministic=True)[0], atol=1e-6)
