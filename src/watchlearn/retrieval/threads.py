"""Sharing one long scan among threads. Scores are whole numbers, so their count never changes an answer."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

import numpy as np

from watchlearn.retrieval.retriever import Best

LEAST_WORK = 2_000_000  # cases times steps for one thread: ten times what it costs to start


def in_parts(scan: Callable[[int, int], Best], length: int, steps: int) -> Best:
    """The best of all that `scan(begin, end)` finds from 0 to `length`. Both give a row a step."""
    worthwhile = length * steps // LEAST_WORK
    threads = min(worthwhile, _allowed()) if worthwhile > 1 else 1
    if threads == 1:
        return scan(0, length)
    first, *rest = pairwise(length * part // threads for part in range(threads + 1))
    # A pool that outlived the call would not survive a fork.
    with ThreadPoolExecutor(len(rest)) as pool:
        running = [pool.submit(scan, *part) for part in rest]
        found = [scan(*first), *(each.result() for each in running)]
    cases, scores = (np.hstack(each) for each in zip(*found, strict=True))
    order = np.lexsort((cases, -scores))[:, : cases.shape[1] // threads]
    return np.take_along_axis(cases, order, 1), np.take_along_axis(scores, order, 1)


def _allowed() -> int:
    """joblib and Dask set this variable for their workers, as users do for NumPy and FAISS."""
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    return max(int(limit), 1) if limit.isdecimal() else _cores()


@cache
def _cores() -> int:
    from joblib import cpu_count  # it heeds a container's quota

    return int(cpu_count())
