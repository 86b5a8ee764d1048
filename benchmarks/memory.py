"""How well learners clone experts whose rules are known: macro F1 on test runs, and CPU seconds of the fit.

python benchmarks/memory.py [--only NAME...] [--learner SPEC]... [--tasks DIR] [--seed N] [--cues]
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from time import process_time
from typing import NamedTuple

import experts
import numpy as np
from measuring import one_thread

import watchlearn as wl
from watchlearn.validation.metrics import macro_f1

LEARNERS = ["auto", "tree", "boosting:window=8"]


class Task(NamedTuple):
    name: str
    group: str
    train: list[wl.Run]
    test: list[wl.Run]


class Result(NamedTuple):
    f1: float
    seconds: float
    cues: list[str]


def tasks(names: Iterable[str], folders: dict[str, Path], seed: int) -> Iterator[Task]:
    for name in names:
        if name in folders:
            yield Task(name, "tasks", wl.read(folders[name] / "train"), wl.read(folders[name] / "test"))
        else:
            yield Task(name, experts.EXPERTS[name].group, *experts.runs(name, seed))


def trial(learner: wl.Learner, task: Task) -> Result:
    start = process_time()
    clone = learner.fit(task.train)
    seconds = process_time() - start
    truth = [action for run in task.test for action in run.actions]
    predicted = [action for run in task.test for action in clone.predict(run)]
    codes = np.unique(truth + predicted, return_inverse=True)[1]
    return Result(macro_f1(*np.split(codes, 2)), seconds, clone.cues)


def print_row(name: str, group: str, cells: Iterable[str], width: int) -> None:
    print(f"{name:<21}{group:<12}" + "".join(cell.rjust(width) for cell in cells), flush=True)


def mean(results: Iterable[Result]) -> str:
    f1, seconds = np.mean([(result.f1, result.seconds) for result in results], axis=0)
    return f"{f1:.3f} {seconds:5.1f} s"


def compare(learners: list[wl.Learner], chosen: Iterable[Task], cues: bool) -> None:
    specs = [learner.spec for learner in learners]
    width = max(13, *map(len, specs)) + 3
    print_row("expert", "group", specs, width)
    groups = defaultdict(list)
    for task in chosen:
        if not groups:  # keep imports, and most compiling, out of the first row's seconds
            for learner in learners:
                learner.fit([run[:100] for run in task.train])
        results = [trial(learner, task) for learner in learners]
        groups[task.group].append(results)
        print_row(task.name, task.group, (mean([result]) for result in results), width)
        for spec, result in zip(specs, results, strict=True):
            for cue in result.cues if cues else ():
                print(f"    {spec}: {cue}")
    print()
    for group, rows in groups.items():
        print_row(f"mean of {len(rows)}", group, map(mean, zip(*rows, strict=True)), width)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these experts or tasks (default: all)")
    parser.add_argument("--learner", action="append", metavar="SPEC", help=f"default: {' '.join(LEARNERS)}")
    parser.add_argument("--tasks", type=Path, metavar="DIR", help="more logs, in DIR/NAME/train and test")
    parser.add_argument("--seed", type=int, default=0, help="of the generated runs")
    parser.add_argument("--cues", action="store_true", help="print what each clone remembers")
    options = parser.parse_args()

    found = sorted(options.tasks.glob("*/train")) if options.tasks else []
    if options.tasks and not found:
        parser.error(f"{options.tasks} has no folder NAME/train.")
    folders = {train.parent.name: train.parent for train in found}
    known = folders | experts.EXPERTS
    if unknown := [name for name in options.only or () if name not in known]:
        parser.error(f"There is no expert {unknown[0]!r}. Choose from {', '.join(known)}.")
    try:
        learners = [wl.learner(spec) for spec in options.learner or LEARNERS]
        with one_thread():
            compare(learners, tasks(options.only or known, folders, options.seed), options.cues)
    except wl.InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
