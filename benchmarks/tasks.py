"""Experts whose rules are known, as training and test runs, and a learner's scores on them."""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import process_time

import experts
import numpy as np
from experts import library

import watchlearn as wl
from watchlearn.programs.program import size_of
from watchlearn.validation.metrics import macro_f1

FOLDERS = ("memory", "controllers", "libraries", "laws", "strategies", "protocols")  # of the data folder
RECOVERED = 0.9  # the share of test runs that must be repeated without one error
TOLERANCE = 0.001  # of a number's range, by which a repeat may miss it


@dataclass(frozen=True)
class Task:
    group: str
    name: str
    load: Callable[[], tuple[list[wl.Run], list[wl.Run]]]  # the training runs, and the test runs

    @property
    def path(self) -> str:
        return f"{self.group}/{self.name}"

    @property
    def names(self) -> set[str]:
        """What the command line may call it."""
        return {self.group, self.name, self.path}


@dataclass(frozen=True)
class Outcome:
    """How a clone did on a task's test runs."""

    macro_f1: float  # at the next step; NaN where the action is a number
    whole_runs: float  # the share of the runs that it repeats without one error, acting alone
    seconds: float  # of CPU time, to fit
    program: str | None = None

    @property
    def is_recovered(self) -> bool:
        return self.whole_runs >= RECOVERED

    @property
    def size(self) -> int | None:
        return size_of(self.program) if self.program else None


def f1_of(test: list[wl.Run], predicted: list[list]) -> float:
    actions = [str(action) for run in [run.actions for run in test] + predicted for action in run]
    return macro_f1(*np.split(np.unique(actions, return_inverse=True)[1], 2))


def trial(spec: str, train: list[wl.Run], test: list[wl.Run]) -> Outcome:
    start = process_time()
    clone = wl.learner(spec).fit(train)
    return outcome_of(clone, test, process_time() - start)


def outcome_of(clone: wl.Clone, test: list[wl.Run], seconds: float) -> Outcome:
    actions = [action for run in test for action in run.actions]
    is_number = any(isinstance(action, float) for action in actions)
    tolerance = TOLERANCE * np.ptp(actions) if is_number else None
    f1 = np.nan if is_number else f1_of(test, [clone.predict(run) for run in test])
    whole_runs = np.mean([_repeats(clone, run, tolerance) for run in test])
    return Outcome(f1, float(whole_runs), seconds, clone.program)


def _repeats(clone: wl.Clone, run: wl.Run, tolerance: float | None) -> bool:
    """Whether a clone that acts alone does what the expert did at every step."""
    player = clone.player()
    times = [None] * len(run) if run.times is None else run.times
    for observation, time, wanted in zip(run.observations, times, run.actions, strict=True):
        action = player.act(observation, time)
        if not (action == wanted if tolerance is None else abs(action - wanted) <= tolerance):
            return False
    return True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="groups or experts (default: all)")
    parser.add_argument("--data", type=Path, help=f"a folder that holds any of {', '.join(FOLDERS)}")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth expert")
    parser.add_argument("--seed", type=int, default=0, help="of the scripted experts' runs")


def chosen(parser: argparse.ArgumentParser, options: argparse.Namespace) -> list[Task]:
    """The tasks that the arguments of `add_arguments` ask for."""
    tasks = every(options.data, options.seed)
    known = {name for task in tasks for name in task.names}
    if unknown := set(options.names) - known:
        parser.error(f"There is no group or expert {unknown.pop()!r}. Is --data missing?")
    named = [task for task in tasks if not options.names or task.names & set(options.names)]
    return named[:: options.every]


def every(data: Path | None, seed: int) -> list[Task]:
    return [*_in_folders(data), *_scripted(seed)]


def _in_folders(data: Path | None) -> Iterator[Task]:
    for group in FOLDERS if data else ():
        for train in sorted((data / group).glob("*/train*")):
            yield Task(group, train.parent.name, partial(_read, train))


def _read(train: Path) -> tuple[list[wl.Run], list[wl.Run]]:
    return wl.read(train), wl.read(train.with_name(train.name.replace("train", "test")))


def _scripted(seed: int) -> Iterator[Task]:
    for name, expert in experts.EXPERTS.items():
        yield Task(expert.group, name, partial(experts.runs, name, seed))
    for group, names in library.GROUPS.items():
        yield from (Task(group, name, partial(library.runs, group, name, seed)) for name in names)
