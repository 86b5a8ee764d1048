"""Sharded prediction on two local workers beside one machine, and what a worker pays for a case.

python benchmarks/shards.py [CASES]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import workloads
from distributed import LocalCluster
from measuring import Figure, agreement, memory, one_thread, timed

import watchlearn as wl

SPEC = "k-ordered"
FILES = 40


def write_logs(folder: str, cases: int) -> None:
    for place, run in enumerate(workloads.continuous(cases, steps=cases // FILES)):
        np.savez(Path(folder, f"{place:02}.npz"), observations=workloads.table(run), actions=run.actions)


def main(cases: int) -> None:
    (query,) = workloads.continuous(5000, steps=5000, seed=1)
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None, "memory_limit": 0}
    with TemporaryDirectory() as folder, LocalCluster(n_workers=2, **options) as cluster:
        write_logs(folder, cases)

        def sharded(run: wl.Run, logs: object = folder) -> list[object]:
            return wl.predict_sharded(logs, SPEC, run, scheduler=cluster.scheduler_address)[0]

        with cluster.get_client() as client:
            sharded(query[:2], sorted(Path(folder).iterdir())[:2])  # each worker loads the kernels
            idle = sum(client.run(memory, "VmHWM").values())
            start = timed(sharded, [query[:1]])
            whole = timed(sharded, [query])
            peak = sum(client.run(memory, "VmHWM").values()) - idle
        with one_thread():
            alone = timed(lambda run: wl.learner(SPEC).fit(wl.read(folder)).predict(run), [query])
    print(f"{SPEC} over {cases:,} cases of 8 features, on a run of {len(query):,} steps")
    print(agreement("answers that equal one machine's", np.equal(whole.answers[0], alone.answers[0])))
    times = f"{whole.median:.1f} s against {alone.median:.1f} s"
    print(Figure("two workers against one thread", alone.median / whole.median, "x", detail=times))
    each = cases / 2
    print(Figure("reading and encoding, a worker's case", start.median / each * 1e9, "ns"))
    print(Figure("a step, a worker's case", (whole.median - start.median) / len(query) / each * 1e9, "ns"))
    print(Figure("peak memory, a case", peak / cases, "B"))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 8_000_000)
