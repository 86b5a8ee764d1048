"""A team's logs as the paper saw them, and the ways to split them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

import watchlearn as wl
from watchlearn.validation.metrics import macro_f1
from watchlearn.validation.splits import run_folds

TYPES = ("ball", "flag", "line", "goal", "teammate", "opponent", "unknown")
FOLDS = 10
LEAST_STEPS = 500
BLOCK = 50  # steps
ASIDE = 5  # one block in so many is set aside for tuning

Split = tuple[wl.Run, wl.Run]  # to learn from, and to score


@dataclass(frozen=True)
class Team:
    """One team's logs laid end to end. A step is known by its place in them."""

    name: str
    run: wl.Run  # without the actions' parameters, the play mode or the goals' sides
    counts: np.ndarray  # objects in view, by step and type
    games: np.ndarray  # each step's

    @classmethod
    def of(cls, name: str, logs: Sequence[wl.Run]) -> "Team":
        for log in logs:
            if not set(TYPES) <= set(log.features):
                raise wl.InputError(
                    f"{log.name} is not a soccer log. Give a folder of .lsf files for each team."
                )
        lengths = [len(log) for log in logs]
        if (total := sum(lengths)) < LEAST_STEPS:
            raise wl.InputError(f"{name} has {total} observations. Give logs with {LEAST_STEPS} or more.")
        sets: dict[str, list[Any]] = {kind: [] for kind in TYPES}
        for log in logs:
            for seen in log.observations:
                for kind, steps in sets.items():
                    steps.append([_position(each["distance"], each["direction"]) for each in seen[kind]])
        actions = [getattr(action, "name", action) for log in logs for action in log.actions]
        return cls(
            name,
            wl.Run(sets, actions, kinds={"direction": "angle"}),
            np.column_stack([list(map(len, steps)) for steps in sets.values()]),
            np.repeat(_games([log.name or "" for log in logs]), lengths),
        )

    @property
    def aside(self) -> np.ndarray:
        """The steps on which types and options are chosen."""
        return np.flatnonzero(np.arange(len(self.run)) // BLOCK % ASIDE == 0)

    @property
    def scored(self) -> np.ndarray:
        return np.setdiff1d(np.arange(len(self.run)), self.aside, assume_unique=True)

    def sample(self, steps: np.ndarray, count: int, seed: int) -> wl.Run:
        """Up to `count` of the steps, in a random order."""
        return self.run[np.random.default_rng(seed).permutation(steps)[:count]]

    def tuning_sample(self, count: int) -> wl.Run:
        """Steps set aside, in order. A fair sample would have too few kicks, so rare actions go first."""
        steps = np.random.default_rng(0).permutation(self.aside)
        actions = np.array(self.run[steps].actions)
        first = np.zeros(len(steps), bool)
        for action in np.unique(actions):
            first[np.flatnonzero(actions == action)[: count // 50]] = True
        return self.run[np.sort(np.r_[steps[first], steps[~first]][:count])]

    def shuffled_folds(self, count: int, seed: int) -> list[Split]:
        """The paper's protocol: ten folds of a random sample."""
        return folds_of(self.sample(self.scored, count, seed), FOLDS)

    def game_folds(self, count: int, seed: int) -> list[Split]:
        """Folds of whole games, with samples as large as in `shuffled_folds`: only the leak differs."""
        steps = self.scored
        games = self.games[steps]
        names = np.unique(games)
        folds = [np.isin(games, names[places]) for places in run_folds(names.tolist(), FOLDS)]
        return [
            (
                self.sample(steps[~held], count - count // FOLDS, seed),
                self.sample(steps[held], int(np.ceil(count * held.mean())), seed),
            )
            for held in folds
            if not held.all()
        ]


@cache
def _position(distance: float, direction: float) -> dict[str, float]:
    """An object as the paper saw it. The server rounds both numbers, so a million objects share few dicts."""
    return {"distance": distance, "direction": direction}


def _games(names: Sequence[str]) -> np.ndarray:
    """Each log's game, by the last "game" and number in its name. Logs without that count as one game."""
    found = [re.findall(r"game[-_ ]?(\d+)", name, re.IGNORECASE) for name in names]
    return np.unique([each[-1] if each else "" for each in found], return_inverse=True)[1]


def folds_of(run: wl.Run, count: int) -> list[Split]:
    steps = np.arange(len(run))
    return [(run[np.delete(steps, held)], run[held]) for held in np.array_split(steps, count)]


def pooled_f(learner: Any, splits: Iterable[Split]) -> float:
    """The mean F over the actions, after pooling the folds: one fold alone has about one kick."""
    truth = []
    given = []
    for train, test in splits:
        truth += test.actions
        given += learner.fit(train).predict(test)
    return macro_f1(*np.unique([truth, given], return_inverse=True)[1].reshape(2, -1))
