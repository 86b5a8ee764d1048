"""Reading, `evaluate` and `report` on a controller's log, and on one ten times as long.

python benchmarks/scaling.py [ROWS of the shorter log]

Each is a whole process with default options, measured by its CPU time and peak memory. It needs POSIX.
"""

import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measuring import Figure

RUN_STEPS = 1_000
WORK = {
    "read": ["-c", "import watchlearn; watchlearn.read('log.csv')"],
    "evaluate": ["-m", "watchlearn", "evaluate", "log.csv", "--learner", "auto"],
    "report": ["-m", "watchlearn", "report", "log.csv", "-o", "report.html"],
}


def write_pump_log(rows: int, path: Path) -> None:
    """A pump that starts above one level and stops below another, with 1% of slips and four idle sensors."""
    import pandas as pd
    from scipy.signal import lfilter

    random = np.random.default_rng(0)
    step = np.arange(rows)
    level, *idle = lfilter([1], [1, -0.95], random.normal(size=(5, rows))).round(3)
    switched = np.maximum.accumulate(np.where((abs(level) > 2) | (step % RUN_STEPS == 0), step, 0))
    pumping = (level[switched] > 2) ^ (random.random(rows) < 0.01)
    sensors = {f"sensor{n}": values for n, values in enumerate(idle, 1)}
    shift = random.choice(["day", "night"], rows)
    action = np.where(pumping, "pump", "rest")
    columns = {"run": step // RUN_STEPS, "level": level, **sensors, "shift": shift, "action": action}
    pd.DataFrame(columns).to_csv(path, index=False)


def cost(arguments: list[str], folder: Path) -> tuple[float, float]:
    """A process's CPU seconds and peak megabytes."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    _, status, usage = os.wait4(subprocess.Popen([sys.executable, *arguments], cwd=folder, **quiet).pid, 0)
    if status:
        sys.exit(f"python {' '.join(arguments)} failed.")
    unit = 1 if sys.platform == "darwin" else 1024  # bytes
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def main(rows: int = 100_000) -> None:
    with TemporaryDirectory() as name:
        warming, short, long = folders = [Path(name, each) for each in ("warming", "short", "long")]
        for folder, size in zip(folders, (2 * RUN_STEPS, rows, 10 * rows), strict=True):
            folder.mkdir()
            # A child's peak memory starts at its parent's, so this process has to stay small.
            with ProcessPoolExecutor(1) as elsewhere:
                elsewhere.submit(write_pump_log, size, folder / "log.csv").result()
        cost(WORK["report"], warming)  # compiles the kernels
        print(f"{10 * rows:,} rows against {rows:,}")
        for what, arguments in WORK.items():
            before, small = cost(arguments, short)
            after, large = cost(arguments, long)
            times = f"{after:.1f} s against {before:.1f} s"
            sizes = f"{large:.0f} MB against {small:.0f} MB"
            print(Figure(f"{what}: time", after / before, "x", most=15, detail=times))
            print(Figure(f"{what}: memory", large / small, "x", most=12, detail=sizes), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
