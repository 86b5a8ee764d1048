"""How long the command makes a person wait, the first time and afterwards.

python benchmarks/startup.py
"""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from measuring import Figure

# What is run, and the most seconds that it should take with nothing compiled and then afterwards.
WAITS = {
    "--help": (None, 0.3),
    "evaluate small.csv --learner k-ordered": (20, 3),
    "evaluate small.csv": (20, 3),
    "demo": (60, None),
}


def seconds(arguments: str, folder: Path, cache: str) -> float:
    start = perf_counter()
    subprocess.run(
        [sys.executable, "-m", "watchlearn", *arguments.split()],
        cwd=folder,
        env=os.environ | {"NUMBA_CACHE_DIR": str(folder / cache)},
        capture_output=True,
        check=True,
    )
    return perf_counter() - start


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        seconds("record zigzag --runs 5 --steps 200 -o small.csv", folder, "recording")
        print("small.csv is 5 runs of 200 steps of the zigzag expert")
        for place, (arguments, (first, later)) in enumerate(WAITS.items()):
            print(f"watchlearn {arguments}")
            if first:
                print(Figure("the first time", seconds(arguments, folder, f"cache{place}"), "s", most=first))
            waits = [seconds(arguments, folder, f"cache{place}") for _ in range(3 if later else 1)]
            print(Figure("afterwards", median(waits), "s", most=later), flush=True)


if __name__ == "__main__":
    main()
