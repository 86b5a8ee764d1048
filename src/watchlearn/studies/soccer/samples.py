"""A team's logs as the paper saw them, and the ways to split them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import watchlearn as wl
from watchlearn._base.messages import InputError
from watchlearn.runs.action import NAME
from watchlearn.runs.archive import Archive
from watchlearn.runs.columns import Objects, as_categories
from watchlearn.runs.run import Run, as_runs, run_names, steps_of
from watchlearn.validation.metrics import macro_f1
from watchlearn.validation.splits import run_folds

TYPES = ("ball", "flag", "line", "goal", "teammate", "opponent", "unknown")
FOLDS = 10
LEAST_STEPS = 500
BLOCK, ASIDE = 50, 5  # every fifth block of 50 steps is set aside for tuning

Split = tuple[Run, Run]  # to learn from, and to score


@dataclass(frozen=True)
class Team:
    """A step is known by its place in the logs laid end to end."""

    name: str
    run: Run  # without the actions' parameters, the play mode or the goals' sides
    counts: np.ndarray  # objects in view, by step and type
    games: np.ndarray  # each step's

    @classmethod
    def of(cls, name: str, logs: Sequence[Run]) -> "Team":
        for log in logs:
            if not all(isinstance(steps_of(log).columns.get(kind), Objects) for kind in TYPES):
                raise InputError(
                    f"{log.name} is not a soccer log. Give a folder of .lsf files for each team."
                )
        if (length := sum(map(len, logs))) < LEAST_STEPS:
            raise InputError(f"{name} has {length} observations. Give logs with {LEAST_STEPS} or more.")
        logs = as_runs(logs)
        steps = Archive.of(logs).steps
        sets = {kind: _unlabelled(steps.columns[kind]) for kind in TYPES}
        names = as_categories(steps.actions.parts[NAME])
        return cls(
            name,
            wl.Run(sets, np.array(names.values)[names.codes], kinds={"direction": "angle"}),
            np.column_stack([np.diff(each.offsets) for each in sets.values()]),
            np.repeat(_games(run_names(logs)), [len(log) for log in logs]),
        )

    @property
    def aside(self) -> np.ndarray:
        """The steps on which types and options are chosen."""
        return np.flatnonzero(np.arange(len(self.run)) // BLOCK % ASIDE == 0)

    @property
    def scored(self) -> np.ndarray:
        return np.setdiff1d(np.arange(len(self.run)), self.aside, assume_unique=True)

    def sample(self, steps: np.ndarray, count: int, seed: int) -> Run:
        """Up to `count` of the steps, in a random order."""
        return self.run[np.random.default_rng(seed).permutation(steps)[:count]]

    def tuning_sample(self, count: int) -> Run:
        """Steps set aside, in order. A fair sample would have too few kicks, so rare actions go first."""
        steps = np.random.default_rng(0).permutation(self.aside)
        actions = np.array(self.run[steps].actions)
        first = np.zeros(len(steps), bool)
        for action in np.unique(actions):
            first[np.flatnonzero(actions == action)[: count // 50]] = True
        return self.run[np.sort(np.r_[steps[first], steps[~first]][:count])]

    def shuffled_folds(self, count: int, seed: int) -> list[Split]:
        """The paper's protocol."""
        return folds_of(self.sample(self.scored, count, seed), FOLDS)

    def game_folds(self, count: int, seed: int) -> list[Split]:
        """As many steps are learned from and scored as in `shuffled_folds`, so that only the leak differs."""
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


def _unlabelled(objects: Any) -> Objects:
    kept = {key: each for key, each in objects.attributes.items() if key in ("distance", "direction")}
    return replace(objects, attributes=kept)


def _games(names: Sequence[str]) -> np.ndarray:
    """By the last "game" and number in a log's name. Logs without that count as one game."""
    found = [re.findall(r"game[-_ ]?(\d+)", name, re.IGNORECASE) for name in names]
    return np.unique([each[-1] if each else "" for each in found], return_inverse=True)[1]


def folds_of(run: Run, count: int) -> list[Split]:
    steps = np.arange(len(run))
    return [(run[np.delete(steps, held)], run[held]) for held in np.array_split(steps, count)]


def pooled_f(learner: Any, splits: Iterable[Split]) -> float:
    """The mean F over the actions, after pooling the folds: one fold alone has about one kick."""
    truth, given = [], []
    for train, test in splits:
        truth += test.actions
        given += learner.fit(train).predict(test)
    return macro_f1(*np.unique([truth, given], return_inverse=True)[1].reshape(2, -1))
