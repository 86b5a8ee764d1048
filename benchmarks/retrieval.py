"""How fast a clone decides, beside other libraries and beside its targets, all on one thread.

python benchmarks/retrieval.py [NAME...] [--cases N] [--logs LSF...]

It needs the `benchmarks` extra, and exits with 1 if a target is missed.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import peers
import workloads
from measuring import Figure, Timed, agreement, bytes_held, speed_up, timed
from threadpoolctl import threadpool_limits

import watchlearn as wl
from watchlearn.retrieval import reactive
from watchlearn.similarity.pasts import Reactive
from watchlearn.soccer import sample_logs

K, NEIGHBOURS = 11, 5
CODE = 1 / 65_520  # the step of the 16-bit scale


def acting(clone: wl.Clone, run: wl.Run, warm_up: int = K) -> Timed:
    """Each `act` of a player that is told the run's own actions; telling it is not timed."""
    player = clone.player()

    def observations() -> Iterator[np.ndarray]:
        for observation, action in zip(workloads.table(run), run.actions, strict=True):
            yield observation
            player.correct(action)

    return timed(player.act, observations(), warm_up)


def same_best(clone: wl.Clone, run: wl.Run, distances: np.ndarray) -> Iterator[bool]:
    """Whether the best case from step K on is as near as the peer's, to within the scale's rounding."""
    for why, distance in zip(clone.explanations(run, range(K, len(run))), distances, strict=False):
        yield abs(1 - distance / K - why.cases[0].similarity) < 2 * CODE


def continuous(options: argparse.Namespace) -> Iterator[Figure]:
    """Cases of 8 continuous features, beside FAISS's exact index"""
    runs, (query,) = workloads.continuous(options.cases), workloads.continuous(300, steps=300, seed=1)
    names = range(workloads.ACTIONS)
    rows, queries = workloads.windows(runs, K, names), workloads.windows([query], K, names)
    faiss, distances = peers.faiss_search(rows, queries[K : K + 30], NEIGHBOURS)
    clone = wl.learner("k-ordered", k=K).fit(runs)
    ours = acting(clone, query)
    yield speed_up("k-ordered against FAISS", ours, faiss, 20)
    yield agreement("best cases that agree", same_best(clone, query, distances))
    yield speed_up("weighted against FAISS", acting(wl.learner("weighted").fit(runs), query), faiss, 12)
    raw = np.vstack([workloads.table(run) for run in runs])
    floor = timed(np.max, [raw.view(np.int32)] * 50)
    yield Figure("k-ordered over one read of the raw data", ours.median / floor.median, "x", most=2)
    held = bytes_held(lambda: wl.learner("k-ordered", k=K).fit(runs))
    yield Figure("the clone's bytes over the raw data's", held / raw.nbytes, "x", most=3)


def zigzag(_: argparse.Namespace) -> Iterator[Figure]:
    """6,000 ZigZag cases, beside scikit-learn's fastest neighbour search"""
    runs, (query,) = workloads.zigzag(6000), workloads.zigzag(1000, seed=1)
    names = sorted({action for run in [*runs, query] for action in run.actions})
    rows, queries = workloads.windows(runs, K, names), workloads.windows([query], K, names)
    sklearn, distances = peers.sklearn_search(rows, queries[K : K + 200], NEIGHBOURS)
    clone = wl.learner("k-ordered", k=K).fit(runs)
    yield speed_up("k-ordered against scikit-learn", acting(clone, query), sklearn, 10)
    yield agreement("best cases that agree", same_best(clone, query, distances))
    for name in ("reactive", "tb", "ordered", "weighted", "k-unordered", "unordered", "edit", "compression"):
        yield Figure(name, acting(wl.learner(name).fit(runs), query[:300]).median * 1e6, "us")


def history(_: argparse.Namespace) -> Iterator[Figure]:
    """The cost of a step late in a run, over 20,000 cases"""
    runs, (query,) = workloads.continuous(20_000, steps=10_000), workloads.continuous(10_100, 8, 10_100, 1)
    for name in ("ordered", "weighted"):
        seconds = acting(wl.learner(name).fit(runs), query, warm_up=0).seconds
        ratio = np.median(seconds[9950:10_050]) / np.median(seconds[50:150])
        yield Figure(f"{name}, step 10,000 over step 100", ratio, "x", most=1.2)


def soccer(options: argparse.Namespace) -> Iterator[Figure]:
    """Object sets from soccer logs, pruned beside the full scan"""
    stored, asked = workloads.soccer(options.logs or sample_logs(), 100_000)
    clone = wl.learner("reactive").fit(stored)
    every = [moment for run in asked for moment in clone._query(run).moments()]
    moments = every[:: max(len(every) // 200, 1)]

    def searching(prune: bool) -> Timed:
        search = reactive.index(clone._model.base, Reactive(), prune)()

        def best(moment: object) -> list[list[float]]:
            search.advance(moment)
            return [each.tolist() for each in search.best(1, False)]

        return timed(best, moments, warm_up=1)

    pruned, full = searching(True), searching(False)
    cases = f"{sum(map(len, stored)):,} cases"
    # Means, since a query's cost depends on how many objects it holds.
    ratio, detail = full.seconds.mean() / pruned.seconds.mean(), f"medians {pruned} against {full}"
    yield Figure(f"pruned against full, {cases}", ratio, "x", least=10, detail=detail)
    yield Figure("pruned, 99th percentile", pruned.p99 * 1e3, "ms", most=20)
    yield agreement("answers that agree", map(list.__eq__, pruned.answers, full.answers))


BENCHMARKS = {each.__name__: each for each in (continuous, zigzag, history, soccer)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}")
    parser.add_argument("--cases", type=int, default=1_000_000, help="how many, for `continuous`")
    parser.add_argument("--logs", type=Path, nargs="+", help="for `soccer`; by default the sample logs")
    options = parser.parse_args()
    if unknown := set(options.names) - BENCHMARKS.keys():
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}")
    met = True
    for name in options.names or BENCHMARKS:
        print(f"{name}: {BENCHMARKS[name].__doc__}", flush=True)
        for figure in BENCHMARKS[name](options):
            print(figure, flush=True)
            met &= figure.met
    return 0 if met else 1


if __name__ == "__main__":
    # The limit reaches only libraries that are already loaded.
    import faiss  # noqa: F401
    import sklearn.neighbors  # noqa: F401

    with threadpool_limits(1):
        raise SystemExit(main())
