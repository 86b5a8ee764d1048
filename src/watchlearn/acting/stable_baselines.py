"""A Stable-Baselines3 model or policy as an expert. The library itself is never imported."""

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError


class PolicyActor:
    """Acts for one episode. A model trained under VecNormalize sees observations as it did in training."""

    def __init__(self, policy: Any) -> None:
        if "deterministic" not in inspect.signature(policy.predict).parameters:
            raise InputError(
                f"{type(policy).__name__}.predict is not that of a Stable-Baselines3 policy. "
                "Give a function from one observation to its action."
            )
        self._policy = policy
        self._normalizer = _normalizer_of(policy)
        self._state = None

    def __call__(self, observation: Any) -> Any:
        if self._normalizer is not None:
            observation = self._normalizer.normalize_obs(observation)  # its statistics stay as they are
        action, self._state = self._policy.predict(observation, state=self._state, deterministic=True)
        return action


def _normalizer_of(model: Any) -> Any:
    """The model's VecNormalize, or None if it needs none."""
    if not hasattr(model, "get_vec_normalize_env"):
        return None
    normalizer = model.get_vec_normalize_env()
    if normalizer is None and _was_normalized(model):
        algorithm = type(model).__name__
        raise InputError(
            f"This {algorithm} model was trained under VecNormalize, whose statistics are not in its file. "
            f"Load it as {algorithm}.load(path, env=VecNormalize.load(statistics, venv)). "
            "If it needs none, give the function lambda x: model.predict(x, deterministic=True)[0]."
        )
    return normalizer


def _was_normalized(model: Any) -> bool:
    """Whether a saved model shows signs of VecNormalize. Only its last observations of training can."""
    original = getattr(model, "_last_original_obs", None)
    if original is None:
        return False
    if not hasattr(model, "replay_buffer"):
        return True  # on-policy algorithms keep an original only under VecNormalize
    last = getattr(model, "_last_obs", None)
    space = model.observation_space
    return last is not None and _is_within(space, original) and not _is_within(space, last)


def _is_within(space: Any, batch: Any) -> bool:
    """Whether a batch of observations keeps to the space's bounds."""
    if isinstance(batch, Mapping):
        return all(_is_within(space[key], part) for key, part in batch.items())
    return not hasattr(space, "low") or bool(np.all((space.low <= batch) & (batch <= space.high)))
