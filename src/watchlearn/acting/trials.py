"""How a clone does when it acts, and lives with its own mistakes."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.progress import track
from watchlearn.acting import experts
from watchlearn.acting.environments import Clock, Environment, Purpose, World, opened, seeds
from watchlearn.clone.clone import Clone, fitted_of
from watchlearn.clone.player import episode_of
from watchlearn.validation.student import mean_interval

FILMED_STEPS = 500


@dataclass(frozen=True)
class Divergence:
    """The first step of an episode at which the expert would have acted otherwise."""

    step: int
    action: Any
    expert_action: Any


@dataclass(frozen=True)
class Trial:
    """How a clone did in some episodes. The comparisons with an expert are None without one."""

    seeds: list[int]  # for `env.reset`
    returns: list[float]
    steps: int
    unfamiliar: float | None  # the share of steps unlike any stored; None if the learner keeps no cases
    expert_returns: list[float] | None = None  # from the same starts
    agreement: float | None = None  # the share of the clone's steps at which the expert would do the same
    divergences: list[Divergence | None] | None = None  # None for an episode that has none

    @property
    def mean_return(self) -> float:
        return float(np.mean(self.returns))

    @property
    def interval(self) -> tuple[float, float] | None:
        """The mean return's 95% confidence interval. One episode gives none."""
        return mean_interval(self.returns)

    def to_dict(self) -> dict[str, Any]:
        return {"mean_return": self.mean_return, "interval": self.interval} | asdict(self)


def play(
    clone: Clone,
    env: Environment,
    *,
    episodes: int = 20,
    expert: Any = None,
    steps: int | None = None,
    seed: int = 0,
    clock: Clock = None,
) -> Trial:
    """Let a clone act. An expert watches each step, and then plays from the same starts.

    The arguments are those of `record`, whose episodes are others than these, whatever the seed.
    """
    starts = seeds(Purpose.TRIAL, seed, episodes)
    with opened(env, steps, clock) as world:
        world.check(clone)
        played = [_Attempt(clone, world, expert, explain=True).play(s) for s in track(starts, "Playing")]
        taken = sum(each.steps for each in played)
        has_cases = any(each.has_cases for each in played)
        unfamiliar = sum(each.novel for each in played) / taken if has_cases else None
        trial = Trial(starts, [each.total for each in played], taken, unfamiliar)
        if expert is None:
            return trial
        own = [sum(world.episode(experts.start(expert, world), s)) for s in track(starts, "The expert plays")]
    return replace(
        trial,
        expert_returns=own,
        agreement=sum(each.agreed for each in played) / taken,
        divergences=[each.divergence for each in played],
    )


def choose(
    clone: Clone,
    env: Environment,
    *,
    episodes: int = 20,
    expert: Any = None,
    steps: int | None = None,
    seed: int = 0,
    clock: Clock = None,
) -> Clone:
    """The clone that acts best, among the finalists behind an `auto` clone.

    That is the one with the highest return or, given the expert, that agrees with it most. The clone
    itself, which is best on the logs, stays unless it is beaten by more than chance.
    """
    starts = seeds(Purpose.CHOOSING, seed, episodes)
    with opened(env, steps, clock) as world:
        world.check(clone)
        candidates = finalists(clone)
        if len(candidates) == 1:
            return clone
        scores = np.array(
            [
                [_Attempt(finalist, world, expert).play(start).score for start in starts]
                for finalist in track(candidates, "Choosing")
            ]
        )
    assured_gains = [_lower_bound(gains) for gains in scores - scores[0]]
    return candidates[int(np.argmax(assured_gains))]


def finalists(clone: Clone) -> list[Clone]:
    """The clones that `auto` weighed, the best on the logs first. Any other clone stands alone."""
    return [clone, *map(Clone, fitted_of(clone).alternatives())]


def _lower_bound(gains: np.ndarray) -> float:
    """The lower end of the mean's 95% interval. One episode assures no gain."""
    span = mean_interval(gains)
    return 0.0 if span is None else span[0]


def film(
    actor: Any, env: str, seed: int, steps: int | None = None, clock: Clock = None
) -> list[tuple[np.ndarray, float]]:
    """A clone's or an expert's episode as pictures, each with the return so far."""
    from gymnasium.error import DependencyNotInstalled

    with opened(env, steps, clock, render_mode="rgb_array") as world:
        frames: list[Any] = []
        try:
            total = 0.0
            for reward in world.episode(experts.start(actor, world), seed):
                total += reward
                frames.append((world.env.render(), total))
                if len(frames) == FILMED_STEPS:
                    break
        except DependencyNotInstalled as error:
            raise InputError(f"Cannot draw {world.name}: {error}") from error
    if not isinstance(frames[0][0], np.ndarray):
        raise InputError(f"{world.name} draws no pictures. Leave --gif out.")
    return frames


class _Attempt:
    """One episode of a clone, and its tallies. With `explain` it counts novel steps, which costs time."""

    def __init__(self, clone: Clone, world: World, expert: Any, explain: bool = False) -> None:
        self._clone = clone
        self._world = world
        self._player = clone.player()
        self._expert = None if expert is None else experts.start(expert, world)
        self._explain = explain
        self.total = 0.0
        self.steps = 0
        self.novel = 0
        self.agreed = 0
        self.has_cases = False
        self.divergence: Divergence | None = None

    def play(self, seed: int) -> Self:
        self.total = sum(self._world.episode(self._act, seed))
        return self

    @property
    def score(self) -> float:
        """The return or, with an expert, the share of steps at which it agreed."""
        return self.total if self._expert is None else self.agreed / self.steps

    def _act(self, observation: Any) -> Any:
        world = self._world
        action = self._player.act(world.seen_by(self._clone, observation), world.time)
        if self._explain:
            evidence = episode_of(self._player).runner.evidence()  # `explain` would cost far more
            self.novel += evidence.novel
            self.has_cases |= bool(len(evidence.cases))
        if self._expert is not None:
            label = self._expert(observation)
            experts.tell(self._expert, world.action(action))
            if world.agree(action, label):
                self.agreed += 1
            elif self.divergence is None:
                self.divergence = Divergence(self.steps, action, world.in_form_of(self._clone, label))
        self.steps += 1
        return action
