"""Whether the programs of `probe` hold on inputs unlike the logs, beside those of steps recorded at random.

python benchmarks/probing.py [NAME...] --data DIR [--recorded] [--programs]

The experts are the programs in tests/true_rules. Each scoring run takes every column from another test run,
on a clock of half or twice the speed. A program that is called equivalent is checked on further such runs.
"""

import argparse
import logging
import warnings
from pathlib import Path
from time import process_time

import numpy as np
import tasks
from measuring import one_thread

import watchlearn as wl
from watchlearn.probing.guiding import acted
from watchlearn.probing.oracle import Stimulus

RULES = Path(__file__).parents[1] / "tests" / "true_rules"
SPEEDS = 0.5, 2
CHECKED_RUNS = 200


def unfamiliar(test: list[wl.Run], expert: wl.Clone) -> list[wl.Run]:
    runs = []
    for place, run in enumerate(test):
        others = [test[(place + shift) % len(test)] for shift in range(len(run.features))]
        length = min(map(len, others))
        columns = {
            name: [row[name] for row in list(other.observations)[:length]]
            for name, other in zip(run.features, others, strict=True)
        }
        rows = [dict(zip(columns, each, strict=True)) for each in zip(*columns.values(), strict=True)]
        runs.append(acted(expert, Stimulus(rows, other_clock(run, length, SPEEDS[place % 2]))))
    return runs


def wrong_runs(clone: wl.Clone, expert: wl.Clone, test: list[wl.Run]) -> int:
    """In how many further runs a clone errs. Each of their columns begins at any step of the test runs."""
    random = np.random.default_rng(0)
    rows = [row for run in test for row in run.observations]
    wrong = 0
    for place in range(CHECKED_RUNS):
        run = test[place % len(test)]
        firsts = {name: random.integers(len(rows)) for name in run.features}
        mixed = [
            {name: rows[(first + step) % len(rows)][name] for name, first in firsts.items()}
            for step in range(len(run))
        ]
        stimulus = Stimulus(mixed, other_clock(run, len(run), random.choice(SPEEDS)))
        wrong += list(acted(clone, stimulus).actions) != list(acted(expert, stimulus).actions)
    return wrong


def other_clock(run: wl.Run, length: int, factor: float) -> list[float] | None:
    return (
        None if run.times is None else (run.times[0] + (run.times[:length] - run.times[0]) * factor).tolist()
    )


def recorded(train: list[wl.Run], expert: wl.Clone, steps: int) -> wl.Clone:
    """A clone of as many steps, on observations that are drawn from the logs at random."""
    random = np.random.default_rng(0)
    rows = [row for run in train for row in run.observations]
    runs = []
    while sum(map(len, runs)) < steps:
        run = Stimulus.of(train[random.integers(len(train))])
        runs.append(
            acted(
                expert,
                Stimulus([rows[each] for each in random.integers(len(rows), size=len(run))], run.times),
            )
        )
    return wl.learner("auto").fit(runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    tasks.add_arguments(parser)
    parser.add_argument("--recorded", action="store_true", help="also fit as many random steps")
    parser.add_argument("--programs", action="store_true", help="print each result")
    options = parser.parse_args()
    for task in tasks.chosen(parser, options):
        train, test = task.load()
        expert = wl.learner("program", text=next(RULES.rglob(f"{task.name}.rules")).read_text()).fit(train)
        scoring = unfamiliar(test, expert)
        start = process_time()
        found = wl.probe(expert, train)
        seconds = process_time() - start
        line = f"{task.name:<20}{tasks.outcome_of(found.clone, scoring, 0).whole_runs:4.2f} of the runs, "
        line += f"{found.stop} after {found.steps:,} steps and {seconds:.0f} s"
        if found.equivalent:
            line += f", wrong in {wrong_runs(found.clone, expert, test)} of {CHECKED_RUNS} further runs"
        if options.recorded:
            rival = tasks.outcome_of(recorded(train, expert, found.steps), scoring, 0)
            line += f"; recorded at random, {rival.whole_runs:4.2f}"
        print(line, *[f"\n{found}"] * options.programs, flush=True)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with one_thread(), warnings.catch_warnings(action="ignore"):
        main()
