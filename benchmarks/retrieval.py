"""How fast a clone decides, beside other libraries and beside its targets, all on one thread.

python benchmarks/retrieval.py [NAME...] [--cases N] [--logs LSF...]

It needs the `benchmarks` extra, and exits with 1 if a target is missed.
"""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import peers
import workloads
from measuring import Figure, Timed, agreement, bytes_held, one_read, one_thread, run_named, speed_up, timed
from playing import NEIGHBOURS, K, acting, as_near, in_turn, least_distances

import watchlearn as wl
from watchlearn.clone.clone import fitted_of
from watchlearn.retrieval.best import best_of
from watchlearn.runs.arrays import Moment
from watchlearn.soccer import sample_logs


def continuous(options: argparse.Namespace) -> Iterator[Figure]:
    """Cases of 8 continuous features, beside FAISS's exact index"""
    runs = workloads.continuous(options.cases)
    (query,) = workloads.continuous(1000, seed=1)
    names = range(workloads.ACTIONS)
    steps = range(K, K + 30)
    rows = workloads.windows(runs, K, names)
    queries = workloads.windows([query], K, names)
    faiss, distances = peers.fastest(peers.FAISS.values(), rows, queries[steps], NEIGHBOURS)
    # Given many queries, L2 is a matrix product, and several times faster than L1.
    at_once = timed(peers.FAISS["faiss L2"](rows, NEIGHBOURS), [queries] * 2)
    clone = wl.learner("k-ordered", k=K).fit(runs)
    ours = acting(clone, query)
    yield speed_up("k-ordered against FAISS", ours, faiss, 20)
    yield agreement("best cases that agree", as_near(least_distances(clone, query, steps), distances, K))
    yield speed_up("predict of 1,000 steps against FAISS", timed(clone.predict, [query] * 3), at_once, 5)
    weighted = acting(wl.learner("weighted").fit(runs), query)
    yield speed_up("weighted against FAISS", weighted, faiss, 12)
    floor = one_read(2 * 9 * options.cases)  # the case base has 16 bits for each feature and the action
    for name, each in (("k-ordered", ours), ("weighted", weighted)):
        ratio = each.median / floor.median
        yield Figure(f"{name} over one read of the cases", ratio, "x", most=2, detail=f"a read takes {floor}")
    raw = 4 * 8 * options.cases
    held = bytes_held(lambda: wl.learner("k-ordered", k=K).fit(runs))
    yield Figure("the clone's bytes over the raw data's", held / raw, "x", most=3)


def reactive(options: argparse.Namespace) -> Iterator[Figure]:
    """One observation at a time, beside the faster of FAISS and scikit-learn"""
    for features in (2, 8, 64):
        runs = workloads.continuous(options.cases, features)
        (query,) = workloads.continuous(30, features, steps=30, seed=1)
        # At 64 features a tree takes minutes to build, and can rule nothing out.
        algorithm = "kd_tree" if features < 64 else "brute L2"
        sklearn = [each for name, each in peers.SKLEARN.items() if algorithm in name]
        rows = np.vstack([workloads.table(run) for run in runs])
        others = [*peers.FAISS.values(), *sklearn]
        theirs, distances = peers.fastest(others, rows, workloads.table(query)[2:], 1)
        clone = wl.learner("reactive").fit(runs)
        yield speed_up(f"{features} features", acting(clone, query, 2), theirs, 1)
        ours = least_distances(clone, query, range(2, 12))
        yield agreement("best cases that agree", as_near(ours, distances, features))


def zigzag(_: argparse.Namespace) -> Iterator[Figure]:
    """6,000 ZigZag cases, beside scikit-learn's fastest neighbour search"""
    runs = workloads.zigzag(6000)
    (query,) = workloads.zigzag(1000, seed=1)
    names = sorted({action for run in [*runs, query] for action in run.actions})
    steps = range(K, K + 200)
    rows = workloads.windows(runs, K, names)
    queries = workloads.windows([query], K, names)
    sklearn, distances = peers.fastest(peers.SKLEARN.values(), rows, queries[steps], NEIGHBOURS)
    clone = wl.learner("k-ordered", k=K).fit(runs)
    yield speed_up("k-ordered against scikit-learn", acting(clone, query), sklearn, 10)
    yield agreement("best cases that agree", as_near(least_distances(clone, query, steps), distances, K))


def history(_: argparse.Namespace) -> Iterator[Figure]:
    """The cost of a step late in a run, over 200,000 cases"""
    runs = workloads.continuous(200_000, steps=20_000)
    (query,) = workloads.continuous(10_050, steps=10_050, seed=1)
    for name in ("ordered", "weighted"):
        clone = wl.learner(name).fit(runs)
        early, late = in_turn((clone, query, 50), (clone, query, 9950), steps=100)
        what = f"{name}, step 10,000 over step 100"
        yield Figure(what, late.median / early.median, "x", most=1.2, detail=f"{late} against {early}")


def growth(options: argparse.Namespace) -> Iterator[Figure]:
    """ZigZag cases, on a run that is among them so that every window has been seen"""
    runs = workloads.zigzag(10 * options.cases)
    for name in ("tb", "k-ordered", "auto"):
        few, many = (wl.learner(name).fit(each) for each in (runs[: len(runs) // 100], runs))
        small, large = in_turn((few, runs[0], K), (many, runs[0], K), steps=900)
        what = f"{name}, {10 * options.cases:,} over a hundredth"
        yield Figure(what, large.median / small.median, "x", most=2, detail=f"{large} against {small}")


_FIT = """
import sys, measuring, workloads, watchlearn as wl
runs = workloads.continuous(int(sys.argv[1]))
clone = wl.learner(sys.argv[2]).fit(runs)
clone.player().act([0.5] * 8)
print(measuring.memory("VmHWM"))
clone.save(sys.argv[3])
"""
_ANSWER = "import sys, watchlearn as wl; wl.load(sys.argv[1]).player().act([0.5] * 8)"


def large(options: argparse.Namespace) -> Iterator[Figure]:
    """Ten times the cases, of 8 continuous features, each figure in a new process"""

    def python(*arguments: object) -> bytes:
        return subprocess.check_output(
            [sys.executable, "-c", *map(str, arguments)], cwd=Path(__file__).parent
        )

    with TemporaryDirectory() as folder:
        for name in ("k-ordered", "weighted", "reactive"):
            path = Path(folder, "clone.wl")
            peak = int(python(_FIT, 10 * options.cases, name, path))
            yield Figure(f"{name}, peak memory with the runs", peak / 1e9, "GB", most=2)
            first = timed(lambda path: python(_ANSWER, path), [path] * 4, warm_up=1)
            size = f"a file of {path.stat().st_size / 1e6:.0f} MB"
            yield Figure(f"{name}, from start to first answer", first.median, "s", most=3, detail=size)


def soccer(options: argparse.Namespace) -> Iterator[Figure]:
    """Object sets from soccer logs, pruned beside the full scan"""
    stored, asked = workloads.soccer(options.logs or sample_logs())
    stored = workloads.first(stored, 100_000)
    clone = wl.learner("reactive").fit(stored)
    fitted = fitted_of(clone)
    every = [moment for run in asked for moment in fitted.query(run).moments()]
    moments = every[:: max(len(every) // 100, 1)]

    def searching(prune: bool) -> Timed:
        def best(moment: Moment) -> list[list[float]]:
            scores = fitted.model.base.scores(moment.values, moment.objects, moment, keep=1 if prune else 0)
            return [each.tolist() for each in best_of(scores, np.empty(0, np.float32), 1, False)]

        return timed(best, moments, warm_up=1)

    pruned = searching(prune=True)
    full = searching(prune=False)
    cases = f"{sum(map(len, stored)):,} cases"
    # Means, since a query's cost depends on how many objects it holds.
    ratio = full.seconds.mean() / pruned.seconds.mean()
    detail = f"medians {pruned} against {full}"
    yield Figure(f"pruned against full, {cases}", ratio, "x", least=10, detail=detail)
    yield agreement("answers that agree", map(list.__eq__, pruned.answers, full.answers))
    steps = np.concatenate([acting(clone, run[:1000]).seconds for run in asked])
    yield Figure("act, 99th percentile", np.quantile(steps, 0.99) * 1e3, "ms", most=20)


BENCHMARKS = {each.__name__: each for each in (continuous, reactive, zigzag, history, growth, large, soccer)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cases", type=int, default=1_000_000, help="`growth` and `large` take ten times it")
    parser.add_argument("--logs", type=Path, nargs="+", help="for `soccer`; by default the sample logs")
    return run_named(BENCHMARKS, parser)


if __name__ == "__main__":
    with one_thread():
        raise SystemExit(main())
