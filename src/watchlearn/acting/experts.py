"""Experts as users give them, each as a function for one episode."""

import inspect
from typing import Any

from watchlearn._base.messages import InputError
from watchlearn.acting.environments import Actor, World
from watchlearn.acting.stable_baselines import PolicyActor
from watchlearn.clone.clone import Clone
from watchlearn.domains.vacuum import experts as vacuum


def start(expert: Any, world: World) -> Actor:
    """The expert at the start of an episode, with nothing in its memory."""
    if isinstance(expert, str):
        if not world.action_names:
            raise InputError(
                f"Only vacuum experts have names. For {world.name}, give a function or a policy."
            )
        return vacuum.expert(expert)
    if isinstance(expert, Clone):
        return _Playing(expert, world)
    return fresh(expert)


def fresh(expert: Any) -> Actor:
    """The same for an expert that needs to know no environment."""
    if _is_a_factory(expert):
        expert = expert()
    if hasattr(expert, "reset"):
        expert.reset()
    if hasattr(expert, "predict"):
        return PolicyActor(expert)
    if not callable(expert):
        raise InputError(
            f"A {type(expert).__name__} is not an expert. Give a function from observation to action, "
            "a class or function that makes one, a Stable-Baselines3 policy or a clone."
        )
    return expert


def remembers(expert: Any) -> bool:
    """Whether the expert may have a memory, and so must be shown every step."""
    has_state = any(hasattr(expert, method) for method in ("reset", "predict"))
    return has_state or isinstance(expert, str) or _is_a_factory(expert)


def tell(actor: Actor, done: Any) -> None:
    """Say what was really done, to an expert that remembers its own actions."""
    if hasattr(actor, "correct"):
        actor.correct(done)


def _is_a_factory(expert: Any) -> bool:
    """Whether the expert is a class, or a function of no arguments, that makes the real one."""
    if isinstance(expert, type):
        return True
    try:
        inspect.signature(expert).bind()
    except (TypeError, ValueError):
        return False
    # A wrapper's (*args), as in a PyTorch module, says nothing of what it needs.
    return all(each.kind != each.VAR_POSITIONAL for each in inspect.signature(expert).parameters.values())


class _Playing:
    """A clone as the expert of one episode."""

    def __init__(self, clone: Clone, world: World) -> None:
        self._clone = clone
        self._world = world
        self._player = clone.player()

    def __call__(self, observation: Any) -> Any:
        return self._player.act(self._world.seen_by(self._clone, observation), self._world.time)

    def correct(self, action: Any) -> None:
        self._player.correct(self._world.in_form_of(self._clone, action))
