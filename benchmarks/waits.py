"""The waits that people feel, each as a ratio within one run: to a peer, or to an earlier release.

python benchmarks/waits.py DATA --release CHECKOUT

Every figure comes from a new process. DATA holds the folders protocols, control and soccer.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

PROBES = Path(__file__).with_name("probes.py")
IMPORTS = "import numpy, pandas, sklearn.ensemble, numba"

Ratio = tuple[str, float, str]  # what was measured, its value, and its target


@dataclass(frozen=True)
class Bench:
    data: Path
    release: Path | None
    folder: Path

    def seconds(self, *arguments: str, **environment: str) -> float:
        """The wall time of a Python process, which may use every core."""
        variables = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
        variables.pop("PYTHONDONTWRITEBYTECODE", None)  # or every import would be compiled anew
        start = perf_counter()
        command = [sys.executable, *arguments]
        subprocess.run(command, cwd=self.folder, env=variables | environment, capture_output=True, check=True)
        return perf_counter() - start

    def probe(self, name: str, of_release: bool = False) -> np.ndarray:
        """The figures that a function of probes.py prints."""
        variables = (
            os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"} | self.source(of_release)
        )
        command = [sys.executable, str(PROBES), name, str(self.data)]
        return np.array(
            subprocess.run(command, env=variables, stdout=subprocess.PIPE, check=True).stdout.split(), float
        )

    def source(self, of_release: bool) -> dict[str, str]:
        return {"PYTHONPATH": str(self.release / "src")} if of_release and self.release else {}

    def over_release(self, name: str) -> np.ndarray:
        return self.probe(name) / self.probe(name, of_release=True)


def evaluate(bench: Bench) -> Iterator[Ratio]:
    bench.seconds("-m", "watchlearn", "record", "zigzag", "--runs", "5", "--steps", "200", "-o", "small.csv")
    imports = min(bench.seconds("-c", IMPORTS) for _ in range(2))
    with TemporaryDirectory() as cache:
        for what, target in (("first evaluate", "8"), ("the same again", "2.5")):
            seconds = bench.seconds("-m", "watchlearn", "evaluate", "small.csv", NUMBA_CACHE_DIR=cache)
            yield f"{what}, over the imports", seconds / imports, target
            yield f"{what}, in seconds", seconds, ""


def protocols(bench: Bench) -> Iterator[Ratio]:
    ours, theirs = bench.probe("protocols")
    yield "fitting the clean protocols, over AALpy's run_GSM", ours / theirs, "2"


def cheetah(bench: Bench) -> Iterator[Ratio]:
    ours, theirs = bench.probe("cheetah")
    yield "act on HalfCheetah, over an MLP's predict", ours / theirs, "1"


def zigzag(bench: Bench) -> Iterator[Ratio]:
    medians, means = bench.probe("zigzag").reshape(2, 2).T
    yield "median k-ordered step on ZigZag, at 10^6 cases over 20,000", medians[1] / medians[0], "2"
    yield "the mean step", means[1] / means[0], "2"


def soccer(bench: Bench) -> Iterator[Ratio]:
    yield (
        "act among 10,000 soccer cases, the worst of the run similarities, over the release's",
        bench.over_release("soccer").max(),
        "0.2",
    )


def selection(bench: Bench) -> Iterator[Ratio]:
    yield (
        "fitting reactive:select=true on a Krislet game, over the release's",
        bench.over_release("selection")[0],
        "0.33",
    )


def table_4(bench: Bench) -> Iterator[Ratio]:
    yield "the soccer study's Table 4, over the release's", bench.over_release("table_4")[0], "0.33"


def faiss(bench: Bench) -> Iterator[Ratio]:
    # FAISS is bound by the memory's speed, so these differ by machine. The release's are the ones to keep.
    for whose, of_release in (("", False), ("the release's ", True)):
        k_ordered, weighted, peer = bench.probe("faiss", of_release)
        target = "" if of_release else "the release's"
        yield f"FAISS over {whose}k-ordered at 10^6 cases", peer / k_ordered, target
        yield f"FAISS over {whose}weighted", peer / weighted, target


MEASURES: dict[str, Callable[[Bench], Iterator[Ratio]]] = {
    each.__name__: each for each in (evaluate, protocols, cheetah, zigzag, soccer, selection, table_4, faiss)
}
NEED_RELEASE = ("soccer", "selection", "table_4", "faiss")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--release", type=Path, metavar="CHECKOUT", help="of the release to compare with")
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--runs", type=int, default=5, metavar="N")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        bench = Bench(options.data.resolve(), options.release and options.release.resolve(), Path(folder))
        for name in options.only:
            if name in NEED_RELEASE and not options.release:
                print(f"{name} needs --release")
                continue
            for ratios in zip(*(list(MEASURES[name](bench)) for _ in range(options.runs)), strict=True):
                what, _, target = ratios[0]
                values = [value for _, value, _ in ratios]
                spread = f"{np.median(values):.3g} ({min(values):.3g} to {max(values):.3g})"
                print(f"{what}: {spread}" + f", target {target}" * bool(target), flush=True)


if __name__ == "__main__":
    main()
