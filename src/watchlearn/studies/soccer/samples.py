"""A team's logs, and samples of them as the paper saw them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import watchlearn as wl
from watchlearn._base.messages import InputError
from watchlearn.runs.run import Run
from watchlearn.scoring.metrics import macro_f1

TYPES = ("ball", "flag", "line", "goal", "teammate", "opponent", "unknown")
FOLDS = 10
LEAST_STEPS = 500
BLOCK, ASIDE = 50, 5  # every fifth block of 50 steps is set aside for tuning

Split = tuple[Run, Run]  # to learn from, and to score


@dataclass(frozen=True)
class Team:
    """A step is known by its place in the logs laid end to end."""

    name: str
    logs: list[Run]

    @classmethod
    def read(cls, folder: Path) -> "Team":
        logs = wl.read(folder)
        for log in logs:
            if not set(TYPES) <= set(log.features):
                raise InputError(
                    f"{log.name} is not a soccer log. Give a folder of .lsf files for each team."
                )
        if (steps := sum(map(len, logs))) < LEAST_STEPS:
            raise InputError(f"{folder} has {steps} observations. Give logs with {LEAST_STEPS} or more.")
        return cls(folder.resolve().name, logs)

    def steps(self, aside: bool) -> np.ndarray:
        """Those that are set aside for choosing types and options, or else those that are scored."""
        every = np.arange(sum(map(len, self.logs)))
        return every[(every // BLOCK % ASIDE == 0) == aside]

    def games(self) -> np.ndarray:
        """Each step's game, by "game" and a number in its log's name. Logs without that are one game."""
        found = [re.findall(r"game[-_ ]?(\d+)", str(log.name), re.IGNORECASE) for log in self.logs]
        return np.repeat([each[-1] if each else "" for each in found], [len(log) for log in self.logs])

    def pieces(self, steps: np.ndarray) -> list[Run]:
        """The steps, in order, as a part of each log."""
        edges, steps = np.cumsum([0, *map(len, self.logs)]), np.sort(steps)
        parts = np.split(steps, steps.searchsorted(edges[1:-1]))
        return [
            log[part - edge] for log, part, edge in zip(self.logs, parts, edges, strict=False) if len(part)
        ]


def draw(steps: np.ndarray, count: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(steps)[:count]


def as_in_the_paper(pieces: Sequence[Run]) -> Run:
    """One run, without the actions' parameters, the play mode or the goals' sides."""
    observations = [
        {
            kind: [{key: v for key, v in each.items() if key != "side"} for each in seen[kind]]
            for kind in TYPES
        }
        for piece in pieces
        for seen in piece.observations
    ]
    actions = [action.name for piece in pieces for action in piece.actions]
    return wl.Run(observations, actions, kinds={"direction": "angle"})


def shuffled_folds(run: Run, seed: int) -> list[Split]:
    folds = np.array_split(np.random.default_rng(seed).permutation(len(run)), FOLDS)
    return [(run[np.concatenate(folds[:k] + folds[k + 1 :])], run[held]) for k, held in enumerate(folds)]


def pooled_f(learner: Any, splits: Iterable[Split]) -> float:
    """The mean F over the actions, after pooling the folds: one fold alone has about one kick."""
    truth, given = [], []
    for train, test in splits:
        truth += test.actions
        given += learner.fit(train).predict(test)
    return macro_f1(*np.unique([truth, given], return_inverse=True)[1].reshape(2, -1))


def object_counts(logs: Sequence[Run]) -> np.ndarray:
    """How many objects of each type (a column) are in view at each step."""
    return np.array([[len(seen[kind]) for kind in TYPES] for log in logs for seen in log.observations])
