"""How fast soccer logs are read, unpacking included.

python benchmarks/soccer_reading.py [LOG...]      (default: the sample logs)
"""

import sys
from pathlib import Path
from statistics import median
from time import perf_counter

from watchlearn import read
from watchlearn.soccer import sample_logs

REPEATS = 5


def rate(logs: list[Path]) -> float:
    start = perf_counter()
    return sum(map(len, read(logs))) / (perf_counter() - start)


if __name__ == "__main__":
    logs = [Path(name) for name in sys.argv[1:]] or sample_logs()
    read(logs[0])  # compiles, or loads the compiled kernel
    rates = [rate(logs) for _ in range(REPEATS)]
    print(f"{median(rates):,.0f} observations a second (from {min(rates):,.0f} to {max(rates):,.0f})")
