"""Exact neighbour search by other libraries.

Only the L1 distance gives watchlearn's answers, but a peer is timed at whichever of its settings is fastest.
"""

import os
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from measuring import Timed, timed
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_info

# FAISS's own OpenBLAS is old, and three times slower on a processor that it does not know. NumPy's knows.
for library in threadpool_info():
    if library.get("architecture") in ("SkylakeX", "Cooperlake", "SapphireRapids"):
        os.environ.setdefault("OPENBLAS_CORETYPE", "SkylakeX")

import faiss  # noqa: E402

WARM_UP = 2

Search = Callable[[np.ndarray], np.ndarray]  # from queries to their neighbours' distances, a row each
Peer = Callable[[np.ndarray, int], Search]  # from the stored rows and the number of neighbours


def _faiss(metric: int, rows: np.ndarray, neighbours: int) -> Search:
    index = faiss.IndexFlat(rows.shape[1], metric)
    index.add(rows)

    def search(queries: np.ndarray) -> np.ndarray:
        # For a batch, L2 by a matrix product is much faster, yet the default waits for a larger batch.
        faiss.cvar.distance_compute_blas_threshold = 0 if len(queries) >= 20 else 2**30
        return index.search(queries, neighbours)[0]

    return search


def _sklearn(algorithm: str, p: int, rows: np.ndarray, neighbours: int) -> Search:
    index = NearestNeighbors(n_neighbors=neighbours, algorithm=algorithm, p=p).fit(rows)
    return lambda queries: index.kneighbors(queries)[0]


# The first of each is by the L1 distance.
FAISS: dict[str, Peer] = {
    "faiss L1": partial(_faiss, faiss.METRIC_L1),
    "faiss L2": partial(_faiss, faiss.METRIC_L2),
}
SKLEARN: dict[str, Peer] = {
    f"sklearn {algorithm} L{p}": partial(_sklearn, algorithm, p)
    for p in (1, 2)
    for algorithm in ("brute", "kd_tree", "ball_tree")
}


def one_by_one(search: Search, queries: np.ndarray) -> Timed:
    return timed(lambda query: search(query[None])[0, 0], [*queries[:WARM_UP], *queries], WARM_UP)


def fastest(
    peers: Iterable[Peer], rows: np.ndarray, queries: np.ndarray, neighbours: int
) -> tuple[Timed, list[float]]:
    """The fastest peer's timing, and each query's least distance by the first peer."""
    timings = [one_by_one(peer(rows, neighbours), queries) for peer in peers]
    return min(timings, key=lambda each: each.median), timings[0].answers
