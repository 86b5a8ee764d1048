"""A Gymnasium environment, as recording, trials and teaching use it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from enum import IntEnum
from typing import Any

import gymnasium
import numpy as np

from watchlearn._base.messages import InputError, listing, notice
from watchlearn._base.options import check_whole
from watchlearn.clone.clone import Clone
from watchlearn.domains.vacuum.room import ACTIONS, FEATURES
from watchlearn.domains.vacuum.world import VACUUM_ID, VacuumWorld
from watchlearn.runs import spaces
from watchlearn.runs.action import NAME, NAMED, VALUE, Action, assemble, form_of, take_apart
from watchlearn.runs.observations import flatten

LONGEST = 10_000  # steps, where nothing else ends an episode
_MOST = 10**9

Environment = gymnasium.Env | str
Actor = Callable[[Any], Any]


class Purpose(IntEnum):
    """One seed gives each purpose other episodes, so that no clone is tried on those it learned from."""

    RECORDING = 0
    TRIAL = 1
    TEACHING = 2
    CHOOSING = 3


def seeds(purpose: Purpose, seed: int, episodes: int) -> list[int]:
    check_whole("the number of episodes", episodes, 1, 10**6)
    check_whole("seed", seed, 0, 2**63)
    return np.random.default_rng([seed, purpose]).integers(2**31, size=episodes).tolist()


class World:
    """An environment, with the translations between its values and a clone's."""

    def __init__(self, env: gymnasium.Env, steps: int | None) -> None:
        if steps is not None:
            check_whole("steps", steps, 1, _MOST)
        self.env, self._steps = env, steps
        self.name = env.spec.id if env.spec else type(env.unwrapped).__name__
        self.kinds = spaces.kinds_of(env.observation_space, env.action_space)
        self.action_names: tuple[str, ...] = ()
        self._feature_names: tuple[str, ...] = ()
        if isinstance(env.unwrapped, VacuumWorld):  # named as `vacuum.record` names them, unless wrapped
            self.action_names = ACTIONS if env.action_space == env.unwrapped.action_space else ()
            if env.observation_space == env.unwrapped.observation_space:
                self._feature_names, self.kinds = FEATURES, {}

    def episode(self, actor: Actor, seed: int) -> Iterator[float]:
        """Let the actor take each step, and yield its reward."""
        observation, _ = self.env.reset(seed=seed)
        longest = self._steps or (self.env.spec and self.env.spec.max_episode_steps) or LONGEST
        for _ in range(longest):
            observation, reward, terminated, truncated, _ = self.env.step(self.action(actor(observation)))
            yield float(reward)
            if terminated or truncated:
                return
        if self._steps is None:
            notice(f"An episode of {self.name} was cut at {longest:,} steps. Set another limit with steps.")

    def observation(self, given: Any) -> dict[str, Any]:
        """The observation as a run holds it."""
        seen = spaces.observation_of(self.env.observation_space, given)
        return dict(zip(self._feature_names, seen.values(), strict=True)) if self._feature_names else seen

    def seen_by(self, clone: Clone, given: Any) -> Mapping[str, Any]:
        """The observation under the clone's names, or by position where only one of the two has names."""
        seen, schema = self.observation(given), clone._schema
        if self._feature_names and set(schema.names).isdisjoint(seen):
            seen = flatten(list(seen.values()))
        return schema.align(seen, self.name)

    def action(self, action: Any) -> Any:
        """The action as the environment takes it."""
        if isinstance(action, str) and action in self.action_names:
            return self.action_names.index(action)
        try:
            return spaces.action_in(self.env.action_space, action)
        except (TypeError, ValueError):
            names = f", or {listing(self.action_names)}" if self.action_names else ""
            raise InputError(
                f"{action!r} is not an action of {self.name}, which takes {self.env.action_space}{names}. "
                "Use the environment that the clone or the expert was made for."
            ) from None

    def agree(self, one: Any, other: Any) -> bool:
        return spaces.agree(self.env.action_space, self.action(one), self.action(other))

    def check(self, clone: Clone) -> None:
        """Refuse a clone of something else before it takes a step."""
        if not isinstance(clone, Clone):
            raise InputError(f"Expected a clone, not a {type(clone).__name__}. Use fit or load to get one.")
        schema, first = clone._schema, self.env.reset(seed=0)[0]
        seen = self.observation(first)
        try:
            fits = not self.seen_by(clone, first).keys().isdisjoint(schema.names)
        except InputError:
            fits = False
        if not fits:
            raise InputError(
                f"The clone does not fit {self.name}: it learned from {len(schema.names)} features "
                f"({listing(schema.names)}), but the observation has {len(seen)} ({listing(seen)}). "
                "Use the environment that its runs came from."
            )
        actions = schema.actions
        for code in range(len(actions.keys)):
            self._check_action(actions.decode(code, np.full(len(actions.parameters), 0.5)), clone)

    def _check_action(self, action: Any, clone: Clone) -> None:
        space, parameters = self.env.action_space, clone._schema.actions.parameters
        try:
            taken = self.action(action)
        except InputError:
            taken = None
        if taken is None or not (parameters or space.contains(taken)):
            has = f"the numbers {listing(parameters)}" if parameters else f"the action {action!r}"
            raise InputError(
                f"The clone does not fit {self.name}: it has {has}, but the actions there are {space}. "
                "Use the environment that its runs came from, and read whole-number actions with --category."
            )

    def in_form_of(self, clone: Clone, action: Any) -> Any:
        """Anyone's action, in the form that the clone's runs give theirs."""
        schema, action = clone._schema.actions, self.action(action)
        if self.action_names and any(name in self.action_names for name in schema.names):
            return self.action_names[action]
        parts = take_apart(form_of(action), action)
        if isinstance(action, dict | tuple):
            if schema.form != NAMED:
                return action
            numbers = {key: parts.pop(f"{NAME}.{key}") for key in schema.parameters}
            return Action(next(iter(parts.values()), None), numbers)
        values = list(parts.values())
        if schema.form == NAMED and schema.parameters:
            return Action(None, dict(zip(schema.parameters, values, strict=True)))
        form = VALUE if schema.form == NAMED else schema.form
        return assemble(form, dict(zip(schema.naming or schema.parameters, values, strict=True)))


@contextmanager
def opened(env: Environment, steps: int | None = None, **options: Any) -> Iterator[World]:
    """An environment that is given by its id is made here, with the options, and closed afterwards."""
    if isinstance(env, str):
        with make(env, max_episode_steps=steps, **options) as made:
            yield World(made, steps)
    elif isinstance(env, gymnasium.Env):
        yield World(env, steps)
    else:
        raise InputError(f"A {type(env).__name__} is not one Gymnasium environment. Give one, or its id.")


def make(name: str, **options: Any) -> gymnasium.Env:
    try:
        return gymnasium.make(VACUUM_ID if name == "vacuum" else name, **options)
    except (gymnasium.error.Error, ImportError, ValueError, TypeError) as error:
        cause = str(error) if str(error).endswith((".", "?")) else f"{error}."
        raise InputError(
            f"Cannot make the environment {name!r}: {cause} "
            "Give 'vacuum', a Gymnasium id such as 'CartPole-v1', or MODULE:ID for another package's."
        ) from error
