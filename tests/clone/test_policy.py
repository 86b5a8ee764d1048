import gymnasium
import numpy as np
import pytest
from environments import BOX, FIXED, SETS, Echo, Echoer, Quiz
from gymnasium import spaces

import watchlearn as wl
from watchlearn.formats.write import write_table

DIGIT = spaces.Discrete(9)
TEXT = spaces.Text(3, charset="abc")
ROW = spaces.Box(-1, 1, (1, 3))
# One of their values could pass for a batch, or a batch of them for one value.
AMBIGUOUS = {
    "one row": ROW,
    "one channel": spaces.Box(-1, 1, (1, 2, 2)),
    "one digit in an array": spaces.MultiDiscrete([9]),
    "named rows": spaces.Dict(left=ROW, right=ROW),
    "named number": spaces.Dict(fuel=FIXED["one number"]),
    "tuple of one": spaces.Tuple([DIGIT]),
    "tuple of digits": spaces.Tuple([DIGIT, DIGIT, DIGIT]),
    "text": TEXT,
    "named text": spaces.Dict(message=TEXT, at=BOX),
    "tuple of texts": spaces.Tuple([TEXT, TEXT, TEXT]),
    "deep text": spaces.Tuple([DIGIT, spaces.Dict(said=spaces.Tuple([TEXT, BOX]))]),
    "digits": spaces.Sequence(DIGIT),
    "stacked digits": spaces.Sequence(DIGIT, stack=True),
    "texts": spaces.Sequence(TEXT),
    "numbers": spaces.Sequence(FIXED["one number"]),
    "rows": spaces.Sequence(ROW),
    "pairs": spaces.Sequence(spaces.Tuple([DIGIT, DIGIT])),
    "stacked pairs": spaces.Sequence(spaces.Tuple([DIGIT, DIGIT]), stack=True),
    "stacked dicts": spaces.Sequence(FIXED["dict"], stack=True),
    "named digits": spaces.Dict(hand=spaces.Sequence(DIGIT)),
}
PAIRS = {f"sees {name}": (space, FIXED["discrete"]) for name, space in FIXED.items()}
PAIRS |= {f"does {name}": (BOX, space) for name, space in FIXED.items()}
PAIRS |= {f"sees {name}": (space, BOX) for name, space in (SETS | AMBIGUOUS).items()}
PAIRS |= {"does nested": (BOX, spaces.Tuple([FIXED["dict"], FIXED["tuple"], DIGIT]))}


def policy_for(quiz):
    return wl.learner("reactive:adapt=nearest").fit(wl.record(quiz, quiz.expert, runs=1)).policy()


@pytest.fixture(scope="module")
def echo_clone():
    return wl.learner("tree:window=1").fit(wl.record(Echo(), Echoer, runs=30))


@pytest.mark.parametrize("pair", PAIRS)
def test_one_observation_gets_one_action(pair):
    quiz = Quiz(*PAIRS[pair])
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


@pytest.mark.parametrize("pair", PAIRS)
def test_a_clone_of_a_recorded_table_answers_alike_after_saving(pair, tmp_path):
    quiz = Quiz(*PAIRS[pair])
    write_table(wl.record(quiz, quiz.expert, runs=1), tmp_path / "runs.csv")
    wl.learner("reactive:adapt=nearest").fit(wl.read(tmp_path / "runs.csv")).save(tmp_path / "clone.wl")
    policy = wl.load(tmp_path / "clone.wl").policy()
    assert quiz.step(policy.predict(quiz.reset(seed=0)[0])[0])[1] == 1
    for count in (1, 2):
        envs = gymnasium.vector.SyncVectorEnv([lambda: Quiz(*PAIRS[pair])] * count)
        actions, _ = policy.predict(envs.reset(seed=1)[0])
        assert envs.step(actions)[1].tolist() == [1] * count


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
