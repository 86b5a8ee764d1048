"""Every learner at 1,000 to 10,000,000 cases, beside FAISS, scikit-learn and one read of memory.

python benchmarks/sizes.py [--data NAME...] [--only NAME...] [--logs LSF...] [--json FILE] [--plot SVG]

Each cell runs on one thread in a process of its own, under a cap on time and on memory. It needs Linux and
the `benchmarks` extra.
"""

import argparse
import json
import multiprocessing
import resource
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import peers
import workloads
from measuring import Timed, memory, one_read, one_thread, timed
from playing import NEIGHBOURS, K, as_near, least_distances, shown

import watchlearn as wl
from watchlearn.soccer import sample_logs

LEARNERS = ["reactive", "tb", "k-ordered", "ordered", "weighted", "k-unordered", "unordered", "edit"]
LEARNERS += ["compression", "auto", "tree", "svm", "naive-bayes", "boosting", "majority", "repeat"]
LEARNERS += ["lstm:epochs=1"] if find_spec("torch") else []
PEERS = peers.FAISS | {f"sklearn {n}": peers.SKLEARN[f"sklearn {n}"] for n in ("brute L2", "kd_tree L1")}
FLOOR = "one read"
SIZES = [10**power for power in range(3, 8)]
_COMPARED = range(K, K + 10)  # the steps whose best cases are held against the peers'
_LEAST_STEPS = 2 * K
_TIMED_SHARE = 0.015  # of the cap, for timing `act`, and again for `predict`

Cell = dict[str, Any]


def data_of(name: str, options: argparse.Namespace) -> tuple[list[wl.Run], wl.Run]:
    """Runs to learn from, and one of 2,000 steps that is not among them."""
    if name == "soccer":
        stored, asked = workloads.soccer(options.logs or sample_logs())
        return stored, asked[0][:2000]
    make = workloads.zigzag if name == "discrete" else workloads.continuous
    return make(max(options.sizes)), make(2000, steps=2000, seed=1)[0]


def for_a_while(items: Iterator[Any], seconds: float) -> Iterator[Any]:
    end = perf_counter() + seconds
    for _, item in takewhile(lambda each: each[0] < _LEAST_STEPS or perf_counter() < end, enumerate(items)):
        yield item


def figures(fit: Timed, one: Timed, batch: Callable[[int], Any], seconds: float, held: int) -> Cell:
    """`batch` answers the first so many steps at once."""
    steps = int(np.clip(3 * seconds / one.median, 5, 1000))
    rate = steps / timed(batch, [steps]).median
    peak = memory("VmHWM") - held
    return {"fit": fit.median, "median": one.median, "p99": one.p99, "rate": rate, "memory": peak}


def learner_cell(name: str, runs: list[wl.Run], query: wl.Run, seconds: float) -> Cell:
    held = memory("VmRSS")
    fit = timed(wl.learner(name).fit, [runs])
    (clone,) = fit.answers
    player = clone.player()
    acts = timed(player.act, for_a_while(shown(player, query[:1000]), seconds), K)
    # The run's end, since `edit` and `compression` remember the windows that they were just asked about.
    cell = figures(fit, acts, lambda steps: clone.predict(query[-steps:]), seconds, held)
    return cell | ({"nearest": least_distances(clone, query, _COMPARED)} if name == "k-ordered" else {})


def peer_cell(name: str, runs: list[wl.Run], query: wl.Run, seconds: float) -> Cell:
    """The peers search the windows of `k-ordered`. Making those counts in their memory, not in their time."""
    held = memory("VmRSS")
    names = sorted({action for run in [*runs[:100], query] for action in run.actions})
    rows = workloads.windows(runs, K, names)
    queries = workloads.windows([query], K, names)
    fit = timed(partial(PEERS[name], neighbours=NEIGHBOURS), [rows])
    (search,) = fit.answers
    ones = timed(lambda row: float(search(row[None])[0, 0]), for_a_while(iter(queries[:1000]), seconds), K)
    cell = figures(fit, ones, lambda steps: search(queries[-steps:]), seconds, held)
    return cell | ({"nearest": ones.answers[: len(_COMPARED)]} if name.endswith("L1") else {})


def floor_cell(name: str, runs: list[wl.Run], query: wl.Run, seconds: float) -> Cell:
    """Every value of every case, and its action, at 16 bits."""
    seen = query.observations[::50]
    values = sum(sum(map(len, v)) if isinstance(v, list) else 1 for each in seen for v in each.values())
    read = one_read(2 * sum(map(len, runs)) * (values // len(seen) + 1))
    return {"median": read.median, "p99": read.p99}


def cell_of(name: str) -> Callable[..., Cell]:
    """The function that measures one row of the table."""
    if name in PEERS:
        return peer_cell
    return floor_cell if name == FLOOR else learner_cell


def capped(work: Callable[[], Cell], options: argparse.Namespace) -> Cell:
    def in_the_child() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (int(options.gigabytes * 1e9),) * 2)
        try:
            theirs.send(work())
        except MemoryError:
            theirs.send({"skipped": "over the memory cap"})
        except wl.InputError as error:
            theirs.send({"skipped": f"refused: {error}"})

    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(target=in_the_child)
    child.start()
    theirs.close()
    try:
        return ours.recv() if ours.poll(options.cap) else {"skipped": "over the time cap"}
    except EOFError:
        return {"skipped": "its process died"}
    finally:
        child.kill()
        child.join()


def foregone(smaller: list[Cell], growth: float, options: argparse.Namespace) -> Cell | None:
    """A cell is not started if smaller ones show that it would pass a cap."""
    before, last = [{}, {}, *smaller][-2:]
    if "skipped" in last:
        return last
    fit = last.get("fit", 0) ** 2 / before.get("fit", np.inf)  # if it grows as it last did
    if max(fit, last.get("median", 0) * growth * _LEAST_STEPS) > 1.5 * options.cap:
        return {"skipped": "over the time cap"}
    if last.get("memory", 0) * growth > options.gigabytes * 1e9:
        return {"skipped": "over the memory cap"}
    return None


def measure(data: str, options: argparse.Namespace, cells: dict[str, dict[str, Cell]]) -> Iterator[str]:
    runs, query = data_of(data, options)
    sizes = [size for size in sorted(options.sizes) if size <= sum(map(len, runs))]
    for name in options.only:
        if name in PEERS and data == "soccer":
            continue  # object sets are not vectors
        cell = cell_of(name)
        if cell is learner_cell:
            warm_up(name, runs, query)
        for size, before in zip(sizes, [0, *sizes], strict=False):
            work = partial(cell, name, workloads.first(runs, size), query, _TIMED_SHARE * options.cap)
            smaller = [cells[name][str(each)] for each in sizes if each < size]
            made = foregone(smaller, size / max(before, 1), options) or capped(work, options)
            cells.setdefault(name, {})[str(size)] = made
            yield line(name, size, made, cells.get("k-ordered", {}).get(str(size), {}))


def warm_up(name: str, runs: list[wl.Run], query: wl.Run) -> None:
    """Load the libraries and kernels here, those of the indexes too, so that no cell pays for that."""
    indexed = name in ("reactive", "tb", "k-ordered", "k-unordered") and not workloads.has_objects(query)
    for size in (200, 30_000) if indexed else (200,):
        clone = wl.learner(name).fit(
            workloads.first([run[:100] for run in runs] if size < 999 else runs, size)
        )
        clone.predict(query[:2])
        clone.player().act(query.observations[0])


def line(name: str, size: int, cell: Cell, ours: Cell) -> str:
    text = f"  {name:<22}{size:>11,}"
    if "skipped" in cell:
        return f"{text}   {cell['skipped']}"
    text += f"{cell['median'] * 1e3:>11.3g}{cell['p99'] * 1e3:>11.3g}"
    if "fit" in cell:
        text += f"{cell['rate']:>12,.0f}{cell['fit']:>9.2f}{cell['memory'] / 1e6:>9,.0f}"
    if name in PEERS and "nearest" in cell and "nearest" in ours:
        text += "   agree" if all(as_near(ours["nearest"], cell["nearest"], K)) else "   DIFFER"
    return text


def main() -> None:
    every = [*LEARNERS, *PEERS, FLOOR]
    data = ["discrete", "continuous", "soccer"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", nargs="*", choices=data, default=data)
    parser.add_argument("--only", nargs="+", choices=every, default=every, metavar="NAME")
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES, help="in whole thousands")
    parser.add_argument("--cap", type=float, default=10, help="seconds for a cell")
    parser.add_argument("--gigabytes", type=float, default=5, help="for a cell")
    parser.add_argument("--logs", type=Path, nargs="+", help="for soccer; by default the sample logs")
    parser.add_argument("--json", type=Path, help="add the cells to this file")
    parser.add_argument("--plot", type=Path, help="draw them in this file")
    options = parser.parse_args()
    results = json.loads(options.json.read_text()) if options.json and options.json.exists() else {}
    for name in options.data:
        print(f"{name:<24}      cases  median ms     p99 ms     steps/s    fit s  peak MB", flush=True)
        for text in measure(name, options, results.setdefault(name, {})):
            print(text, flush=True)
            if options.json:
                options.json.write_text(json.dumps(results))
    if options.plot:
        from sizes_plot import draw

        draw(results, options.plot)


if __name__ == "__main__":
    with one_thread():
        main()
