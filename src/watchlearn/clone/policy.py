"""A clone behind the interface of Stable-Baselines3."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.clone.episode import Episode
from watchlearn.clone.fitted import Fitted
from watchlearn.clone.player import Player, episode_of
from watchlearn.runs.action import Action
from watchlearn.runs.spaces import batch, unbatch, with_sets


class Policy:
    """Like a recurrent policy, it keeps no past: the caller hands back the `state` that it was given."""

    def __init__(self, fitted: Fitted, seed: int | None) -> None:
        self._fitted, self._random = fitted, np.random.default_rng(seed)

    def predict(
        self,
        observation: Any,
        state: tuple[Player, ...] | None = None,
        episode_start: Any = None,
        deterministic: bool = True,
    ) -> tuple[Any, tuple[Player, ...]]:
        """An action for one observation, or a batch of them for a vector environment's, and the state.

        Args:
            observation: one, or a batch.
            state: what the last call gave, a player for each environment. None starts new episodes.
            episode_start: for each environment, whether its episode starts with this observation.
            deterministic: if false, draw the action from the vote.
        """
        batched = self._is_batch(observation, episode_start)
        if sets := [each.name for each in self._fitted.schema.sets]:
            observation = with_sets(observation, sets)
        observations = unbatch(observation) if batched else [observation]
        players = self._players(len(observations), state, episode_start)
        actions = []
        for player, each in zip(players, observations, strict=True):
            episode_of(player).random = None if deterministic else self._random
            actions.append(_bare(player.act(each)))
        return batch(actions) if batched else actions[0], players

    def _players(self, count: int, state: tuple[Player, ...] | None, starts: Any) -> tuple[Player, ...]:
        if state is None:
            return tuple(Player(Episode(self._fitted)) for _ in range(count))
        starts = np.zeros(count, bool) if starts is None else np.ravel(starts)
        if not count == len(state) == len(starts):
            raise InputError(
                f"There are {count} observations, {len(state)} states and {len(starts)} episode starts. "
                "Give one of each for each environment, or state=None to start again."
            )
        return tuple(
            Player(Episode(self._fitted)) if new else old for old, new in zip(state, starts, strict=True)
        )

    def _is_batch(self, observation: Any, episode_start: Any) -> bool:
        schema = self._fitted.schema
        if schema.sets:  # sets of different sizes cannot be stacked
            return False
        shapes = list(_shapes(observation))
        if not all(shapes) or len({shape[0] for shape in shapes}) != 1:
            return False
        values, nested = sum(map(np.prod, shapes)), any(len(shape) > 1 for shape in shapes)
        if shapes[0][0] > 1:
            return values != len(schema.features) and (nested or len(shapes) == len(schema.features))
        # An array of one value is a Box's observation, or a batch of one from a Discrete space.
        return nested or np.ndim(episode_start) > 0 or any(f.kind == "category" for f in schema.features)


def _shapes(observation: Any) -> Iterator[tuple[int, ...]]:
    if isinstance(observation, Mapping | tuple):
        for each in observation.values() if isinstance(observation, Mapping) else observation:
            yield from _shapes(each)
    else:
        yield np.shape(observation)


def _bare(action: Any) -> Any:
    """Numbers that came from a table's columns, as the array that a Box takes."""
    if isinstance(action, Action) and action.name is None:
        action = list(action.parameters.values())
    return np.array(action, ndmin=1) if isinstance(action, list | float) else action
