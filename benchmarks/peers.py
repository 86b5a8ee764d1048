"""Exact neighbour search by other libraries, one query at a time.

Only the L1 distance gives watchlearn's answers, but a peer is timed at whichever of its settings is fastest.
"""

import numpy as np
from measuring import Timed, timed

WARM_UP = 2


def faiss_search(rows: np.ndarray, queries: np.ndarray, neighbours: int) -> tuple[Timed, np.ndarray]:
    """The fastest timing, and each query's least L1 distance."""
    import faiss

    def search(metric: int) -> Timed:
        index = faiss.IndexFlat(rows.shape[1], metric)
        index.add(rows)
        return timed(lambda query: index.search(query[None], neighbours), _warmed(queries), WARM_UP)

    return _fastest(search(faiss.METRIC_L1), search(faiss.METRIC_L2))


def sklearn_search(rows: np.ndarray, queries: np.ndarray, neighbours: int) -> tuple[Timed, np.ndarray]:
    """The fastest timing, and each query's least L1 distance."""
    from sklearn.neighbors import NearestNeighbors

    def search(algorithm: str, p: int) -> Timed:
        index = NearestNeighbors(n_neighbors=neighbours, algorithm=algorithm, p=p).fit(rows)
        return timed(lambda query: index.kneighbors(query[None]), _warmed(queries), WARM_UP)

    return _fastest(*(search(each, p) for p in (1, 2) for each in ("brute", "kd_tree", "ball_tree")))


def _warmed(queries: np.ndarray) -> np.ndarray:
    return np.vstack([queries[:WARM_UP], queries])


def _fastest(by_l1: Timed, *others: Timed) -> tuple[Timed, np.ndarray]:
    least = np.array([distances[0, 0] for distances, _ in by_l1.answers])
    return min(by_l1, *others, key=lambda each: each.median), least
