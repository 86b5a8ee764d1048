"""The kernel that finds, for each column, the tests that best take in wanted rows and leave out others."""

import numpy as np

from watchlearn._base.compiled import in_place

ABOVE, BELOW, EQUAL, UNEQUAL, AMONG = KINDS = range(5)
# What is found for each column and kind. A threshold may lie anywhere between the ranks LOW and HIGH.
MERIT, LOW, HIGH, WITH_MISSING = FIELDS = range(4)
WANTED, UNWANTED = range(2)
INFORMATION = 0.0  # in place of a penalty: the merit is FOIL's information gain


@in_place
def best_splits(
    ranks: np.ndarray,
    offsets: np.ndarray,
    is_ordered: np.ndarray,
    is_key: np.ndarray,
    wanted: np.ndarray,
    unwanted: np.ndarray,
    penalty: float,
    logs: np.ndarray,
    counts: np.ndarray,
    found: np.ndarray,
) -> None:
    """Fill `found`, of (columns, kinds, fields).

    Args:
        ranks: of (columns, rows), with 0 for a missing value.
        offsets: where each column's ranks begin in `counts`, and where the last's end.
        is_ordered, is_key: whether each column is tested against bounds, and against single values.
        wanted, unwanted: places of rows.
        penalty: the merit of a test is the wanted rows that it takes in, less this times the unwanted.
        logs: the logarithm of each count.
        counts: of (2, all ranks). It is filled with the wanted and the unwanted rows at each.
    """
    n_wanted = len(wanted)
    n_unwanted = len(unwanted)
    prior = logs[n_wanted] - logs[n_wanted + n_unwanted]
    for column in range(len(ranks)):
        own = ranks[column]
        good = counts[WANTED, offsets[column] : offsets[column + 1]]
        bad = counts[UNWANTED, offsets[column] : offsets[column + 1]]
        for rank in range(len(good)):
            good[rank] = bad[rank] = 0
        for row in wanted:
            good[np.uint32(own[np.uint32(row)])] += 1
        for row in unwanted:
            bad[np.uint32(own[np.uint32(row)])] += 1
        best = found[column]
        for kind in range(len(best)):
            best[kind, MERIT] = -np.inf
        good_below = bad_below = good_among = bad_among = before = 0
        for rank in range(len(good)):
            if not good[rank] and not bad[rank]:
                continue
            if is_key[column] or rank == 0:
                merit = _merit(good[rank], bad[rank], penalty, prior, logs)
                _keep(best[EQUAL], merit, rank, rank, 0)
                if merit > 0:
                    good_among += good[rank]
                    bad_among += bad[rank]
                merit = _merit(n_wanted - good[rank], n_unwanted - bad[rank], penalty, prior, logs)
                _keep(best[UNEQUAL], merit, rank, rank, 0)
            if is_ordered[column] and before:
                for with_missing in range(2 if good[0] else 1):
                    good_in = good_below + good[0] * with_missing
                    bad_in = bad_below + bad[0] * with_missing
                    _keep(
                        best[BELOW], _merit(good_in, bad_in, penalty, prior, logs), before, rank, with_missing
                    )
                    good_in = n_wanted - good_below - good[0] * (1 - with_missing)
                    bad_in = n_unwanted - bad_below - bad[0] * (1 - with_missing)
                    _keep(
                        best[ABOVE], _merit(good_in, bad_in, penalty, prior, logs), before, rank, with_missing
                    )
            if rank:
                good_below += good[rank]
                bad_below += bad[rank]
                before = rank
        if is_key[column] and not is_ordered[column]:
            best[AMONG, MERIT] = _merit(good_among, bad_among, penalty, prior, logs)


@in_place
def _merit(good: int, bad: int, penalty: float, prior: float, logs: np.ndarray) -> float:
    if penalty == INFORMATION:
        return good * (logs[good] - logs[good + bad] - prior)
    return good - penalty * bad


@in_place
def _keep(best: np.ndarray, merit: float, low: int, high: int, with_missing: int) -> None:
    if merit > best[MERIT]:
        best[MERIT] = merit
        best[LOW] = low
        best[HIGH] = high
        best[WITH_MISSING] = with_missing
