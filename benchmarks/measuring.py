"""What every benchmark shares: clocks, memory, and a figure printed beside its target."""

import argparse
import gc
import os
import tracemalloc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any
from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class Timed:
    """The seconds that each call took, and what it returned."""

    seconds: np.ndarray
    answers: list[Any]

    @property
    def median(self) -> float:
        return float(np.median(self.seconds))

    @property
    def p99(self) -> float:
        return float(np.quantile(self.seconds, 0.99))

    def __str__(self) -> str:
        return f"{self.median * 1e3:.3g} ms"


def timed(call: Callable[[Any], Any], inputs: Iterable[Any], warm_up: int = 0) -> Timed:
    """Call once for each input, and leave out the first `warm_up` calls."""
    seconds = []
    answers = []
    for each in inputs:
        start = perf_counter()
        answer = call(each)
        seconds.append(perf_counter() - start)
        answers.append(answer)
    return Timed(np.array(seconds[warm_up:]), answers[warm_up:])


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit watchlearn, the libraries that are loaded, and new processes to one thread."""
    with patch.dict(os.environ, OMP_NUM_THREADS="1"), threadpool_limits(1):
        yield


def one_read(size: int) -> Timed:
    """Reading so many bytes from memory, with vector instructions: the floor for a scan of them."""
    return timed(np.max, [np.ones(size // 4, np.int32)] * 30, warm_up=5)


def memory(field: str) -> int:
    """This process's resident bytes, on Linux: "VmRSS" now, or "VmHWM" at their peak."""
    return 1024 * int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0])


def bytes_held(make: Callable[[], Any]) -> int:
    """The memory that stays allocated for as long as the result of `make` lives."""
    tracemalloc.start()
    try:
        made = make()
        gc.collect()
        held = tracemalloc.get_traced_memory()[0]
        del made
        return held
    finally:
        tracemalloc.stop()


@dataclass(frozen=True)
class Figure:
    """One measured value, and the bounds that it should keep."""

    what: str
    value: float
    unit: str
    least: float | None = None
    most: float | None = None
    detail: str = ""

    @property
    def met(self) -> bool:
        return (self.least is None or self.value >= self.least) and (
            self.most is None or self.value <= self.most
        )

    def __str__(self) -> str:
        bounds = {">=": self.least, "<=": self.most}
        target = " ".join(f"{sign} {bound:g}" for sign, bound in bounds.items() if bound is not None)
        verdict = ""
        if target:
            verdict = "met" if self.met else "MISSED"
        return f"  {self.what:<42}{self.value:>7.4g} {self.unit:<3}{target:<8}{verdict:<7}{self.detail}"


def speed_up(what: str, ours: Timed, theirs: Timed, least: float | None = None) -> Figure:
    return Figure(what, theirs.median / ours.median, "x", least, detail=f"{ours} against {theirs}")


def agreement(what: str, agreed: Iterable[bool]) -> Figure:
    return Figure(what, 100 * float(np.mean(list(agreed))), "%", least=100)


def run_named(
    benchmarks: dict[str, Callable[[argparse.Namespace], Iterable[Figure]]], parser: argparse.ArgumentParser
) -> int:
    """Run those that the command line names, or all. The exit status is 1 if a target is missed."""
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(benchmarks)}")
    options = parser.parse_args()
    if unknown := set(options.names) - benchmarks.keys():
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}")
    met = True
    for name in options.names or benchmarks:
        print(f"{name}: {benchmarks[name].__doc__}", flush=True)
        for figure in benchmarks[name](options):
            print(figure, flush=True)
            met &= figure.met
    return 0 if met else 1
