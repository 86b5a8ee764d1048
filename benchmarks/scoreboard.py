"""Whether `auto` recovers each expert whose rules are known, with its program's size and its time.

python benchmarks/scoreboard.py [NAME...] --data DIR [--release CHECKOUT] [--runs N] [--peers] [--programs]

An expert is recovered if a clone that acts alone repeats nine test runs in ten without one error.
"""

import argparse
import json
import logging
import os
import subprocess
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from time import process_time

import numpy as np
import tasks
from measuring import one_thread
from tasks import Outcome, Task

import watchlearn as wl

BOOSTING = "boosting:window=8"
RELEASE = "the release"
WARM_UP = ("scripted/rate_limiter", "scripted/autoscaler", "random/villager")  # they load most kernels

Method = Callable[[Task], Outcome | None]


def fitted(spec: str, task: Task) -> Outcome:
    return tasks.trial(spec, *task.load())


class Release:
    """Another process, which runs this script on a release's source and fits the tasks that it is sent."""

    def __init__(self, checkout: Path) -> None:
        self._process = subprocess.Popen(
            [sys.executable, __file__, "--serve", *sys.argv[1:]],
            env=os.environ | {"PYTHONPATH": str(checkout.resolve() / "src")},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __call__(self, task: Task) -> Outcome:
        print(task.path, file=self._process.stdin, flush=True)
        return Outcome(**json.loads(self._process.stdout.readline()))


def serve(spec: str, by_path: dict[str, Task]) -> None:
    for line in sys.stdin:
        print(json.dumps(asdict(fitted(spec, by_path[line.strip()]))), flush=True)


def aalpy(task: Task) -> Outcome | None:
    """State merging by `run_GSM`. It applies where each observation is one symbol and no run has a slip."""
    from aalpy.learning_algs import run_GSM

    train, test = task.load()
    if any(
        len(each) != 1 or not isinstance(*each.values(), str) for run in train for each in run.observations
    ):
        return None
    traces = [list(zip(_symbols(run), run.actions, strict=True)) for run in train]
    start = process_time()
    try:
        machine = run_GSM(traces, output_behavior="mealy", transition_behavior="deterministic")
    except ValueError:
        return None
    seconds = process_time() - start
    replies = [_replies(machine, run) for run in test]
    whole_runs = np.mean([own == list(run.actions) for own, run in zip(replies, test, strict=True)])
    return Outcome(tasks.f1_of(test, replies), float(whole_runs), seconds)


def _symbols(run: wl.Run) -> list[str]:
    return [symbol for observation in run.observations for symbol in observation.values()]


def _replies(machine, run: wl.Run) -> list[str | None]:
    """A machine's outputs. Where it has no transition, it answers None and stays."""
    state = machine.initial_state
    replies = []
    for symbol in _symbols(run):
        replies.append(state.output_fun.get(symbol))
        state = state.transitions.get(symbol, state)
    return replies


def _row(methods: dict[str, Method], task: Task, runs: int) -> dict[str, Outcome]:
    """Each method's outcome, with its median time. The methods take turns, so that noise hits all alike."""
    turns = [{name: method(task) for name, method in methods.items()} for _ in range(runs)]
    return {
        name: replace(outcome, seconds=float(np.median([each[name].seconds for each in turns])))
        for name, outcome in turns[0].items()
        if outcome
    }


def _cell(outcome: Outcome | None) -> str:
    if not outcome:
        return ""
    verdict = "yes" if outcome.is_recovered else "no"
    scores = f"{outcome.whole_runs:4.2f} {outcome.macro_f1:5.3f}"
    return f"{verdict:<4}{scores} {outcome.size or '':>5} {outcome.seconds:5.1f} s"


def _summary(outcomes: Sequence[Outcome]) -> str:
    recovered = [each for each in outcomes if each.is_recovered]
    exact = sum(each.whole_runs == 1 for each in outcomes)
    sizes = [each.size or np.inf for each in recovered if any(each.program for each in outcomes)]
    return (
        f"{len(recovered)} of {len(outcomes)} recovered, {exact} exact, "
        f"F1 {np.nanmean([each.macro_f1 for each in outcomes]):.3f}, "
        f"median fit {np.median([each.seconds for each in outcomes]):.2f} s"
        + (f", median recovered program {np.median(sizes):.0f} characters" if sizes else "")
    )


def _against_release(rows: dict[Task, dict[str, Outcome]], ours: str) -> str:
    lost = [
        task.path for task, row in rows.items() if row[RELEASE].is_recovered and not row[ours].is_recovered
    ]
    now, then = (np.median([row[name].seconds for row in rows.values()]) for name in (ours, RELEASE))
    return f"The median fit takes {now / then:.2f} of the release's. Lost: {', '.join(lost) or 'none'}."


def compare(methods: dict[str, Method], chosen: Sequence[Task], runs: int, shows_programs: bool) -> None:
    print("Each cell: recovered, whole runs, macro F1, characters, CPU time")
    print(" " * 42 + "".join(f"{name:<32}" for name in methods))
    ours = next(iter(methods))
    rows = {}
    by_group = defaultdict(list)
    for task in chosen:
        row = rows[task] = _row(methods, task, runs)
        cells = "".join(f"{_cell(row.get(name)):<32}" for name in methods)
        print(f"{task.group:<13}{task.name:<29}{cells}".rstrip(), flush=True)
        if shows_programs and row[ours].program:
            print(row[ours].program)
        for name, outcome in row.items():
            by_group[task.group, name].append(outcome)
    print()
    for (group, name), outcomes in by_group.items():
        print(f"{group}, {name}: {_summary(outcomes)}")
    if RELEASE in methods:
        print(_against_release(rows, ours))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    tasks.add_arguments(parser)
    parser.add_argument("--learner", default="auto", metavar="SPEC", help="in place of auto")
    parser.add_argument("--release", type=Path, metavar="CHECKOUT", help="also run this release's source")
    parser.add_argument("--runs", type=int, default=1, metavar="N", help="take the median of N fits' times")
    parser.add_argument("--peers", action="store_true", help="also run boosting and AALpy")
    parser.add_argument("--programs", action="store_true", help="print each program")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    by_path = {task.path: task for task in tasks.every(options.data, options.seed)}
    with one_thread(), warnings.catch_warnings(action="ignore"):
        if options.serve:
            serve(options.learner, by_path)
            return
        methods: dict[str, Method] = {options.learner: partial(fitted, options.learner)}
        if options.release:
            methods[RELEASE] = Release(options.release)
        for path in WARM_UP:
            _row(methods, by_path[path], 1)
        if options.peers:
            methods |= {BOOSTING: partial(fitted, BOOSTING), "AALpy": aalpy}
        compare(methods, tasks.chosen(parser, options), options.runs, options.programs)


if __name__ == "__main__":
    main()
