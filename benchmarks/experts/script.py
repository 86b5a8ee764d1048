"""How an expert is written, and how its runs are recorded.

A script plays both the world and the expert, for ever: `done = yield observation, action`. `done` differs
from `action` at a slip. A script that ignores it goes on from its own action, as if the log were at fault.
An observation's "time" is the step's time in seconds, and no feature.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Literal

import watchlearn as wl

Play = Generator[tuple[dict[str, Any], str], str, None]


@dataclass(frozen=True)
class Expert:
    script: Callable[[Random], Play]
    kind: Literal["memory", "reactive", "random", "number"]
    group: str
    slips: float = 0  # the share of training steps at which it does another of its actions
    runs: int = 6
    steps: int = 500

    def record(self, seed: str, actions: Sequence[str] = ()) -> list[wl.Run]:
        """Runs from a seed. The expert slips only if it is given the `actions` to slip into."""
        return [self._run(Random(f"{seed} {place}"), actions) for place in range(self.runs)]

    def _run(self, rng: Random, actions: Sequence[str]) -> wl.Run:
        play = self.script(rng)
        observations = []
        done = []
        for _ in range(self.steps):
            observation, action = play.send(done[-1]) if done else next(play)
            if actions and rng.random() < self.slips:
                action = rng.choice([other for other in actions if other != action])
            observations.append(observation)
            done.append(action)
        times = [each.pop("time") for each in observations if "time" in each]
        return wl.Run(observations, done, times=times or None)


def pick(rng: Random, **odds: float) -> str:
    return rng.choices(list(odds), list(odds.values()))[0]


def drift(rng: Random, mean: float, spread: float, pull: float = 0.1) -> Iterator[float]:
    """Readings that wander about `mean` with the deviation `spread`; the weaker the pull, the slower."""
    value = rng.gauss(0, spread)
    while True:
        yield round(mean + value, 2)
        value = (1 - pull) * value + rng.gauss(0, spread * (pull * (2 - pull)) ** 0.5)


def sometimes_missing(rng: Random, value: float, share: float) -> float | None:
    return None if rng.random() < share else value
