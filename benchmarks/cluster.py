"""A large evaluation on one single-threaded Dask worker and on two, all on this machine.

python benchmarks/cluster.py
"""

from time import perf_counter

import workloads
from distributed import LocalCluster
from measuring import Figure, agreement

import watchlearn as wl

CASES = 200_000
STEPS = 20_000  # in each of ten runs
LEARNERS = ["k-ordered", "weighted"]


def on_workers(count: int, runs: list[wl.Run]) -> tuple[float, dict]:
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=count, **options) as cluster:
        address = cluster.scheduler_address
        wl.evaluate([run[:2_000] for run in runs], LEARNERS, scheduler=address)  # loads the kernels
        start = perf_counter()
        evaluation = wl.evaluate(runs, LEARNERS, max_steps=CASES // 4, scheduler=address)
        return perf_counter() - start, evaluation.to_dict()


def main() -> None:
    runs = workloads.continuous(CASES, steps=STEPS)
    one, alone = on_workers(1, runs)
    two, shared = on_workers(2, runs)
    print(f"{' and '.join(LEARNERS)} on {CASES:,} cases, in {len(runs)} folds")
    print(Figure("two workers against one", one / two, "x", 1.6, detail=f"{two:.1f} s against {one:.1f} s"))
    print(agreement("the same figures", [alone == shared]))


if __name__ == "__main__":
    main()
