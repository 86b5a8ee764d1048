import gymnasium
import numpy as np
import pytest

import watchlearn as wl

sb3 = pytest.importorskip("stable_baselines3")
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize  # noqa: E402


def pendulum():
    return DummyVecEnv([lambda: gymnasium.make("Pendulum-v1")])


def trained(algorithm, env):
    options = {"n_steps": 64, "n_epochs": 1} if algorithm == "PPO" else {"buffer_size": 100}
    return getattr(sb3, algorithm)("MlpPolicy", env, seed=0, **options).learn(64)


def recorded(expert):
    """A short run's observations and actions."""
    (run,) = wl.record("Pendulum-v1", expert, runs=1, steps=5)
    return np.array([list(each.values()) for each in run.observations], np.float32), run.actions


@pytest.mark.parametrize("algorithm", ["PPO", "SAC"])
def test_a_model_without_vec_normalize_is_recorded_as_it_is(algorithm, tmp_path):
    model = trained(algorithm, pendulum())
    model.save(tmp_path / "model.zip")
    for expert in (model, model.policy, type(model).load(tmp_path / "model.zip")):
        seen, actions = recorded(expert)
        np.testing.assert_allclose(actions, model.predict(seen, deterministic=True)[0], atol=1e-6)


@pytest.mark.parametrize("algorithm", ["PPO", "SAC"])
def test_a_model_sees_normalized_observations_and_the_run_holds_the_raw_ones(algorithm, tmp_path):
    env = VecNormalize(pendulum())
    model = trained(algorithm, env)
    model.save(tmp_path / "model.zip")
    env.save(tmp_path / "statistics.pkl")
    statistics = VecNormalize.load(tmp_path / "statistics.pkl", pendulum())
    count = env.obs_rms.count
    for expert in (model, type(model).load(tmp_path / "model.zip", env=statistics)):
        seen, actions = recorded(expert)
        np.testing.assert_allclose(np.hypot(seen[:, 0], seen[:, 1]), 1, atol=1e-6)  # a cosine and a sine
        expected = model.predict(env.normalize_obs(seen), deterministic=True)[0]
        np.testing.assert_allclose(actions, expected, atol=1e-6)
    assert env.obs_rms.count == count
    with pytest.raises(wl.InputError, match="trained under VecNormalize"):
        recorded(type(model).load(tmp_path / "model.zip"))
