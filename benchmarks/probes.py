"""The timings behind waits.py, which runs each in a new process. They run on the last release too."""

import logging
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from time import process_time

import numpy as np
import workloads
from measuring import Timed, timed

import watchlearn as wl

RUN_SIMILARITIES = ("tb", "k-ordered", "ordered", "weighted", "k-unordered", "unordered", "edit")
TEAMS = ("krislet", "dirtydozen")


def stepping(clone: wl.Clone, run: wl.Run) -> Timed:
    """The time of each `act` along a run, whose own actions are the past."""
    player = clone.player()

    def step(pair: tuple) -> None:
        player.act(pair[0])
        player.correct(pair[1])

    return timed(step, zip(run.observations, run.actions, strict=True), warm_up=10)


def protocols(data: Path) -> Iterator[float]:
    from aalpy.learning_algs import run_GSM

    logs = [
        wl.read(each) for each in sorted(data.glob("protocols/*/train*")) if "noisy" not in each.parent.name
    ]
    wl.learner("auto").fit(logs[0])  # loads the kernels
    start = process_time()
    for runs in logs:
        wl.learner("auto").fit(runs)
    yield process_time() - start
    traces = [
        [
            [(*seen.values(), done) for seen, done in zip(run.observations, run.actions, strict=True)]
            for run in runs
        ]
        for runs in logs
    ]
    start = process_time()
    for each in traces:
        run_GSM(each, output_behavior="mealy", transition_behavior="deterministic")
    yield process_time() - start


def cheetah(data: Path) -> Iterator[float]:
    from sklearn.neural_network import MLPRegressor

    *runs, asked = wl.read(data / "control" / "HalfCheetah.npz")[:3]
    observations = workloads.table(asked)
    yield timed(wl.learner("auto").fit(runs).player().act, observations, warm_up=10).median
    network = MLPRegressor(hidden_layer_sizes=(64, 64), random_state=0).fit(
        observations, np.array(asked.actions)
    )
    yield timed(network.predict, observations[:, None], warm_up=10).median


def zigzag(data: Path) -> Iterator[float]:
    runs = workloads.zigzag(1_000_000)
    asked = workloads.zigzag(5_000, seed=1)
    for cases in (20_000, 1_000_000):
        clone = wl.learner("k-ordered").fit(workloads.first(runs, cases))
        stepping(clone, asked[0])  # loads the kernels
        seconds = np.concatenate([stepping(clone, run).seconds for run in asked[1:]])
        yield from (np.median(seconds), seconds.mean())


def soccer(data: Path) -> Iterator[float]:
    *runs, asked = wl.read(data / "soccer" / "krislet")
    runs = workloads.first(runs, 10_000)
    for spec in RUN_SIMILARITIES:
        yield stepping(wl.learner(spec).fit(runs), asked[1_000:1_060]).median


def selection(data: Path) -> Iterator[float]:
    runs = wl.read(sorted(data.glob("soccer/krislet/game1_*")))
    wl.learner("reactive:select=true").fit(runs[0][:200])  # loads the kernels
    yield timed(wl.learner("reactive:select=true").fit, [runs]).median


def table_4(data: Path) -> Iterator[float]:
    """For both teams, with the study's tuning, on two processes."""
    from watchlearn.formats.options import Options
    from watchlearn.studies.soccer import samples, study

    # A release without the option always reads directions from the neck.
    options = {"directions": "neck"} if hasattr(Options, "directions") else {}
    teams = [samples.Team.of(name, wl.read(data / "soccer" / name, **options)) for name in TEAMS]
    plan = study.Plan(matching=250, sizes=(250,), side_repeats=1)  # the other parts at their least
    yield timed(lambda team: study.reproduce(team, plan, jobs=2), teams).seconds.sum()


def faiss(data: Path) -> Iterator[float]:
    import faiss

    runs = workloads.continuous(1_000_000)
    asked = workloads.continuous(1_000, seed=1)[0][:200]
    for spec in ("k-ordered:k=11", "weighted"):
        yield stepping(wl.learner(spec).fit(runs), asked).median
    names = range(workloads.ACTIONS)
    windows = workloads.windows(runs, 11, names)
    index = faiss.IndexFlatL2(windows.shape[1])
    index.add(windows)
    yield timed(
        lambda row: index.search(row, 1), workloads.windows([asked], 11, names)[:40, None], warm_up=10
    ).median


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    warnings.filterwarnings("ignore", module="aalpy")
    print(*globals()[sys.argv[1]](Path(sys.argv[2])))
