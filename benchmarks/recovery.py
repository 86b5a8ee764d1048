"""How often `auto` recovers an expert whose rules are known, beside boosting on a window and AALpy.

python benchmarks/recovery.py [NAME...] --data DIR [--peers] [--programs]

An expert is recovered if nine test runs in ten are repeated without one error.
"""

import argparse
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from time import process_time

import numpy as np
import tasks
from measuring import one_thread
from tasks import Outcome

import watchlearn as wl

BOOSTING = "boosting:window=8"

Method = Callable[[list[wl.Run], list[wl.Run]], Outcome | None]


def aalpy(train: list[wl.Run], test: list[wl.Run]) -> Outcome | None:
    """State merging by `run_GSM`. It applies where each observation is one symbol and no run has a slip."""
    from aalpy.learning_algs import run_GSM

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
    return tasks.outcome_of(test, [_replies(machine, run) for run in test], seconds)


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


def _cell(outcome: Outcome | None) -> str:
    return f"{outcome.macro_f1:.3f} {outcome.whole_runs:5.2f} {outcome.seconds:5.1f} s" if outcome else ""


def _summary(outcomes: Sequence[Outcome]) -> str:
    recovered = [each for each in outcomes if each.is_recovered]
    exact = sum(each.whole_runs == 1 for each in outcomes)
    sizes = [each.size or np.inf for each in recovered if any(each.program for each in outcomes)]
    return (
        f"{len(recovered)} of {len(outcomes)} recovered, {exact} exact, "
        f"F1 {np.mean([each.macro_f1 for each in outcomes]):.3f}, "
        f"whole runs {np.mean([each.whole_runs for each in outcomes]):.3f}, "
        f"median fit {np.median([each.seconds for each in outcomes]):.2f} s"
        + (f", median recovered program {np.median(sizes):.0f} characters" if sizes else "")
    )


def compare(methods: dict[str, Method], chosen: Sequence[tasks.Task], shows_programs: bool) -> None:
    print(f"{'macro F1, whole runs, CPU time':<42}" + "".join(f"{name:<23}" for name in methods))
    outcomes = defaultdict(list)
    for task in chosen:
        train, test = task.load()
        if not outcomes:  # keep imports, and most compiling, out of the first row's seconds
            for method in methods.values():
                method([run[:40] for run in train[:4]], test[:1])
        row = {name: method(train, test) for name, method in methods.items()}
        first = next(iter(row.values()))
        cells = "".join(f"{_cell(each):<23}" for each in row.values())
        print(f"{task.group:<13}{task.name:<29}{cells}{first.size or ''}", flush=True)
        if shows_programs and first.program:
            print(first.program)
        for name in filter(row.get, row):
            outcomes[task.group, name].append(row[name])
    print()
    for (group, name), own in outcomes.items():
        print(f"{group}, {name}: {_summary(own)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    tasks.add_arguments(parser)
    parser.add_argument("--learner", default="auto", metavar="SPEC", help="in place of auto")
    parser.add_argument("--peers", action="store_true", help="also run boosting and AALpy")
    parser.add_argument("--programs", action="store_true", help="print each program")
    options = parser.parse_args()
    methods: dict[str, Method] = {options.learner: partial(tasks.trial, options.learner)}
    if options.peers:
        methods |= {BOOSTING: partial(tasks.trial, BOOSTING), "AALpy": aalpy}
    with one_thread(), warnings.catch_warnings(action="ignore"):
        compare(methods, tasks.chosen(parser, options), options.programs)


if __name__ == "__main__":
    main()
