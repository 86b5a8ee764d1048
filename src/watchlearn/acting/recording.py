"""Runs of any expert in any environment."""

from dataclasses import replace
from typing import Any

from watchlearn._base.progress import track
from watchlearn.acting import experts
from watchlearn.acting.environments import Clock, Environment, Purpose, World, opened, seeds
from watchlearn.runs.run import Run, run_of, steps_of
from watchlearn.runs.spaces import shapes_of_space


def record(
    env: Environment,
    expert: Any,
    *,
    runs: int = 10,
    steps: int | None = None,
    seed: int = 0,
    clock: Clock = None,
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
        clock: gives the steps times. It is the seconds that a step takes, or the key under which the
            environment's `info` holds the time.
    """
    starts = seeds(Purpose.RECORDING, seed, runs)
    with opened(env, steps, clock) as world:
        return [
            _run(world, expert, start, f"episode-{place:0{len(str(runs))}}")
            for place, start in enumerate(track(starts, "Recording"), 1)
        ]


def _run(world: World, expert: Any, seed: int, name: str) -> Run:
    decide = experts.start(expert, world)
    observations = []
    actions = []
    times = []

    def act(observation: Any) -> Any:
        observations.append(world.observation(observation))
        times.append(world.time)
        action = decide(observation)
        actions.append(world.recorded_action(action))
        return action

    sum(world.episode(act, seed))
    run = Run(observations, actions, times=None if world.time is None else times, kinds=world.kinds)
    return run_of(replace(steps_of(run), shapes=shapes_of_space(world.env.observation_space)), name)
