"""Runs of any expert in any environment."""

from typing import Any

from watchlearn._base.progress import track
from watchlearn.acting import experts
from watchlearn.acting.environments import Environment, Purpose, World, opened, seeds
from watchlearn.runs.run import Run


def record(
    env: Environment, expert: Any, *, runs: int = 10, steps: int | None = None, seed: int = 0
) -> list[Run]:
    """Let an expert act, and give a run for each episode.

    Args:
        env: a Gymnasium environment, its id, or "vacuum".
        expert: a function from observation to action, a Stable-Baselines3 policy, a clone, or a vacuum
            expert's name. One with a memory is a class or a function of no arguments, which is called for
            each episode, or has a method `reset`.
        runs: how many.
        steps: the most that an episode may have.
        seed: draws the episodes. More runs only add to a seed's first ones.
    """
    starts = seeds(Purpose.RECORDING, seed, runs)
    with opened(env, steps) as world:
        return [
            _run(world, expert, start, f"episode-{place:0{len(str(runs))}}")
            for place, start in enumerate(track(starts, "Recording"), 1)
        ]


def _run(world: World, expert: Any, seed: int, name: str) -> Run:
    decide, observations, actions = experts.start(expert, world), [], []

    def act(observation: Any) -> Any:
        observations.append(world.observation(observation))
        action = decide(observation)
        actions.append(
            world.action_names[world.action(action)] if world.action_names else world.action(action)
        )
        return action

    sum(world.episode(act, seed))
    return Run(observations, actions, kinds=world.kinds, name=name)
