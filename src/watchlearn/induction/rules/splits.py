"""The kernel that finds the tests that best take in some wanted rows and leave out the unwanted ones.

It first counts both kinds of rows in a few bins of each column, as bit sets. That bounds what any threshold
on the column can be worth. Only a column whose bound is high enough is then counted rank by rank.
"""

import numpy as np

from watchlearn._base.compiled import bit_count, in_place, inner

ABOVE, BELOW, EQUAL, UNEQUAL, AMONG = range(5)  # the kinds of test
# What is found for each column. A threshold may lie anywhere between the ranks LOW and HIGH. A set of values
# has a bit for each rank in LOW.
WORTH, KIND, LOW, HIGH, WITH_MISSING, IS_EXACT = FOUND = range(6)
# What is given for each column. Any value of a key may be tested for or against, and any of a count for.
FIRST_BIN, N_BINS, N_RANKS, IS_ORDERED, IS_KEY, IS_COUNT = range(6)
BOUND_COST, EQUAL_COST = range(2)  # of a test of each column
PLACES, COUNTS = SCRATCH = range(2)
INFORMATION = 0.0  # in place of a penalty: the merit is FOIL's information gain
MOST_AMONG = 52  # ranks of a column, for which a float has a bit each
NEGATION_COST = 0.5
JOINING_COST = 1.0  # of each further value in a set
_WANTED = 1 << 16  # one number counts both kinds of rows: the wanted ones times this, plus the unwanted ones


@in_place
def best_splits(
    ranks: np.ndarray,
    bins: np.ndarray,
    columns: np.ndarray,
    test_costs: np.ndarray,
    logs: np.ndarray,
    scratch: np.ndarray,
    sides: np.ndarray,
    value_costs: np.ndarray,
    found: np.ndarray,
    best: np.ndarray,
    penalty: float,
    nats: float,
    least: float,
) -> int:
    """Fill `best` with the columns whose best tests are worth most, and `found` with those tests.

    Returns how many columns are worth more than `least`.
    A test's worth is its merit times `nats`, less its cost.

    Args:
        ranks: of (columns, rows), with 0 for a missing value.
        bins: the set of rows in each bin of each column. A column's first bin is its missing value.
        logs: the logarithm of each count.
        scratch: of (`SCRATCH`, rows + 1). Its counts are given and left as zeros.
        sides: the set of the wanted rows, and that of the unwanted ones.
        penalty: a test's merit is the wanted rows that it takes in, less this times the unwanted.
    """
    places, counts = scratch[PLACES], scratch[COUNTS]
    everything = _count(sides, sides[0]) // _WANTED * _WANTED + _count(sides, sides[1]) % _WANTED
    if everything < _WANTED or everything % _WANTED == 0:
        return 0
    n_wanted = everything // _WANTED
    n_rows = n_wanted + everything % _WANTED
    for column in range(len(columns)):
        found[column, WORTH] = np.inf if value_costs[column] < np.inf else -np.inf
        found[column, IS_EXACT] = -1  # nothing is counted yet
    n_places = n_best = 0
    while n_best < len(best):
        column = 0
        for other in range(len(columns)):
            column = other if found[other, WORTH] > found[column, WORTH] else column
        own = found[column]
        if not own[WORTH] > least:
            break
        if own[IS_EXACT] > 0:
            best[n_best] = column
            n_best += 1
            own[WORTH] = -np.inf
            continue
        size = columns[column, N_BINS] if own[IS_EXACT] < 0 else 0
        for place in range(size):
            counts[place] = _count(sides, bins[columns[column, FIRST_BIN] + place])
        if not size:
            n_places = n_places or _list_places(sides, places)
            size = columns[column, N_RANKS]
            for place in range(np.uint64(n_rows)):
                counts[ranks[column, places[place]]] += _WANTED if place < n_wanted else 1
        own[IS_EXACT] = size == columns[column, N_RANKS]
        _scan(counts, size, columns[column], test_costs[column], everything, penalty, nats, logs, own)
        own[WORTH] -= value_costs[column]
    return n_best


@inner
def _count(sides: np.ndarray, rows: np.ndarray) -> int:
    """The wanted and the unwanted rows in a set, as one number."""
    wanted = unwanted = 0
    for word in range(len(rows)):
        wanted += bit_count(sides[0, word] & rows[word])
        unwanted += bit_count(sides[1, word] & rows[word])
    return wanted * _WANTED + unwanted


@inner
def _list_places(sides: np.ndarray, places: np.ndarray) -> int:
    """Write the places of the wanted rows, and then those of the unwanted. Returns their number."""
    size = 0
    for side in range(2):
        for word in range(sides.shape[1]):
            bits = sides[side, word]
            while bits:
                places[size] = 64 * word + bit_count(~bits & (bits - np.uint64(1)))
                bits &= bits - np.uint64(1)
                size += 1
    return size


@inner
def _scan(
    counts: np.ndarray,
    size: int,
    column: np.ndarray,
    costs: np.ndarray,
    everything: int,
    penalty: float,
    nats: float,
    logs: np.ndarray,
    found: np.ndarray,
) -> None:
    """Find one column's best test from its counts, and zero those. Bins give only a bound on it."""
    prior = logs[everything // _WANTED] - logs[everything // _WANTED + everything % _WANTED]
    is_exact = size == column[N_RANKS]
    missing = counts[0] + 0
    found[WORTH] = -np.inf
    below = before = among = inside = outside = n_inside = n_outside = 0
    for rank in range(size):
        count = counts[rank] + 0  # as a signed number
        if not count:
            continue
        counts[rank] = 0
        # At best, a test within a bin takes in all its wanted rows, and none of the others.
        spared = 0 if is_exact else count % _WANTED
        if column[IS_COUNT]:
            worth = nats * _merit(count - spared, penalty, prior, logs) - costs[EQUAL_COST]
            _keep(found, worth, EQUAL, rank, rank, 0)
        if column[IS_KEY] or rank == 0:
            merit = nats * _merit(count, penalty, prior, logs)
            _keep(found, merit - costs[EQUAL_COST], EQUAL, rank, rank, 0)
            worth = nats * _merit(everything - count, penalty, prior, logs) - costs[EQUAL_COST]
            _keep(found, worth - NEGATION_COST, UNEQUAL, rank, rank, 0)
            is_member = merit > 0
            among += count * is_member
            inside |= is_member << rank % MOST_AMONG
            outside |= (not is_member) << rank % MOST_AMONG
            n_inside += is_member
            n_outside += not is_member
        if column[IS_ORDERED] and (before if is_exact else rank):
            lower = below if is_exact else below + count - spared
            upper = everything - missing - below - spared
            for with_missing in range(2 if missing >= _WANTED else 1):
                cost = costs[BOUND_COST] + with_missing * NEGATION_COST
                worth = nats * _merit(lower + with_missing * missing, penalty, prior, logs) - cost
                _keep(found, worth, BELOW, before, rank, with_missing)
                worth = nats * _merit(upper + with_missing * missing, penalty, prior, logs) - cost
                _keep(found, worth, ABOVE, before, rank, with_missing)
        below += count if rank else 0
        before = rank
    listed = n_inside if n_inside <= n_outside else n_outside
    if not column[IS_ORDERED] and size <= MOST_AMONG and listed > 1:
        worth = nats * _merit(among, penalty, prior, logs) - listed * (costs[EQUAL_COST] + JOINING_COST)
        members = inside if n_inside <= n_outside else ((1 << size) - 1) ^ outside
        _keep(found, worth + JOINING_COST, AMONG, members, 0, 0)


@inner
def _merit(count: int, penalty: float, prior: float, logs: np.ndarray) -> float:
    good = count >> 16
    bad = count & (_WANTED - 1)
    if penalty == INFORMATION:
        return good * (logs[np.uint64(good)] - logs[np.uint64(good + bad)] - prior)
    return good - penalty * bad


@inner
def _keep(found: np.ndarray, worth: float, kind: int, low: int, high: int, with_missing: int) -> None:
    if worth > found[WORTH]:
        found[WORTH] = worth
        found[KIND] = kind
        found[LOW] = low
        found[HIGH] = high
        found[WITH_MISSING] = with_missing
