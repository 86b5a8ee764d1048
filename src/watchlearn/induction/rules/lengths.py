"""The kernels that score a decision list and its moves, on sets of rows with a bit for each.

Here a list is an array with a row for each clause, and a last row for the default. A row has the place of its
result, and then those of its tests. `DecisionList.length` is the slow twin of `_length`.
"""

from typing import NamedTuple

import numpy as np

from watchlearn._base.compiled import bit_count, in_place, inner
from watchlearn.induction import objective

RESULT = 0  # the first entry of a clause
NO_TEST = 0  # in each of its other entries that is empty
DROPPED = -1  # in place of the result of a clause that was pruned
NO_VALUE = -1  # that a result gives, if it is a label

RIGHT, DEFINED = range(2)  # the sets of a result
VALUE, COST = range(2)  # of a test
PART, N_PARTS, OWN_COST, REFERENCE_COST = range(
    4
)  # of each part of a value; N_PARTS counts itself and those in it
# The sets that are worked on. The first is given: the rows that directly follow another.
CONTINUING, WRONG, APPLYING, WANTED, UNWANTED = SETS = range(5)
SEEN_TESTS, SEEN_VALUES, SEEN_PARTS = SEEN = range(3)
# The figures. The last two are results: the list's own length, and that of its errors beyond the slips'.
N_ROWS, N_LABELS, CLAUSE_NATS, TEST_NATS, CONTINUED_SHARE, SLIPS, SCALE, OWN_LENGTH, UNEXPLAINED = FIGURES = (
    range(9)
)
LEAST_GAIN = 1e-4  # nats, as rounding may gain or lose

_errors_length = inner(objective.errors_length)
_softened = inner(objective.softened)


class Coded(NamedTuple):
    """What the places in a list stand for, and room to work in.

    Attributes:
        results: of (results, 2, words). `result_values` has the value that each gives.
        holds: the set of each test. `tests` has its value and its cost.
        parts: those of each value, outermost first, from `first_parts` to the next value's.
    """

    results: np.ndarray
    result_values: np.ndarray
    holds: np.ndarray
    tests: np.ndarray
    parts: np.ndarray
    first_parts: np.ndarray
    sets: np.ndarray
    seen: np.ndarray
    figures: np.ndarray


@in_place
def prune(clauses: np.ndarray, first: int, stop: int, coded: Coded) -> float:
    """Drop what does not pay in some clauses, from the last. Returns the list's length."""
    least = _length(clauses, coded)
    place = stop - 1
    while place >= first:
        best = -1
        for entry in range(clauses.shape[1] if clauses[place, RESULT] != DROPPED else 0):
            kept = clauses[place, entry]
            if entry == RESULT or kept != NO_TEST:
                clauses[place, entry] = DROPPED if entry == RESULT else NO_TEST
                length = _length(clauses, coded)
                clauses[place, entry] = kept
                if length < least - LEAST_GAIN:
                    least = length
                    best = entry
        if best < 0:
            place -= 1
        else:
            clauses[place, best] = DROPPED if best == RESULT else NO_TEST
    return _length(clauses, coded) if stop > first else least


@in_place
def contest(
    clauses: np.ndarray, place: int, is_last_word: bool, barred: np.ndarray, costs: np.ndarray, coded: Coded
) -> None:
    """Find the rows at which one clause ought to apply and those at which not, among those where it does.

    Rows at which the later clauses give the same answer, or another wrong one, are in neither set.

    Args:
        is_last_word: whether to count the rows as if no later clause could be right.
        barred: infinity for each value that may not be tested, and else 0.
        costs: gets the nats that testing each value would add.
    """
    sets = coded.sets
    _length(clauses, coded)
    for value in range(len(costs)):
        costs[value] = barred[value] + _value_cost(value, False, coded.parts, coded.first_parts, coded.seen)
    _find_wrong(clauses, place + 1, coded.results, coded.holds, sets)
    for other in range(place, -1, -1):
        _find_applying(clauses[other], coded.results, coded.holds, sets)
        right = coded.results[clauses[place, RESULT], RIGHT]
        for word in range(sets.shape[1] if other == place else 0):
            later = sets[WRONG, word]
            sets[WANTED, word] = sets[APPLYING, word] & right[word] & (right[word] if is_last_word else later)
            sets[UNWANTED, word] = sets[APPLYING, word] & ~(
                right[word] | (right[word] if is_last_word else later)
            )
        for word in range(0 if other == place else sets.shape[1]):
            sets[WANTED, word] &= ~sets[APPLYING, word]
            sets[UNWANTED, word] &= ~sets[APPLYING, word]


@inner
def _length(clauses: np.ndarray, coded: Coded) -> float:
    """The nats to state a list and its errors. A test or a part that recurs is spelled out once."""
    results, result_values, holds, tests, parts, first_parts, sets, seen, figures = coded
    for kind in range(len(seen)):
        for place in range(seen.shape[1]):
            seen[kind, place] = False
    own = 0.0
    for place in range(len(clauses) - 1):
        for entry in range(clauses.shape[1] if clauses[place, RESULT] != DROPPED else 0):
            item = clauses[place, entry]
            if entry == RESULT:
                own += figures[CLAUSE_NATS]
                value = result_values[item]
            elif item == NO_TEST:
                continue
            else:
                own += figures[TEST_NATS] + (0.0 if seen[SEEN_TESTS, item] else tests[item, COST])
                seen[SEEN_TESTS, item] = True
                value = int(tests[item, VALUE])
            if value != NO_VALUE:
                own += _value_cost(value, True, parts, first_parts, seen)
    _find_wrong(clauses, 0, results, holds, sets)
    n_wrong = n_continued = 0
    carried = np.uint64(0)
    for word in range(sets.shape[1]):
        wrong = sets[WRONG, word]
        n_wrong += bit_count(wrong)
        n_continued += bit_count(wrong & (wrong << np.uint64(1) | carried) & sets[CONTINUING, word])
        carried = wrong >> np.uint64(63)
    errors = n_wrong - (1 - figures[CONTINUED_SHARE]) * n_continued
    length = _errors_length(errors, figures[N_ROWS], figures[N_LABELS])
    figures[OWN_LENGTH] = own
    figures[UNEXPLAINED] = excess = length - figures[SLIPS] if length > figures[SLIPS] else 0.0
    return own + length - excess + _softened(excess, figures[SCALE])


@inner
def _value_cost(
    value: int, is_taken: bool, parts: np.ndarray, first_parts: np.ndarray, seen: np.ndarray
) -> float:
    """The nats that a value adds to those that were seen. If it is taken, it then counts as seen."""
    if seen[SEEN_VALUES, value]:
        return 0.0
    seen[SEEN_VALUES, value] = is_taken
    total = 0.0
    place = first_parts[value]
    while place < first_parts[value + 1]:
        is_known = seen[SEEN_PARTS, int(parts[place, PART])]
        seen[SEEN_PARTS, int(parts[place, PART])] = is_known | is_taken
        total += parts[place, REFERENCE_COST if is_known else OWN_COST]
        place += int(parts[place, N_PARTS]) if is_known else 1
    return total


@inner
def _find_wrong(
    clauses: np.ndarray, first: int, results: np.ndarray, holds: np.ndarray, sets: np.ndarray
) -> None:
    """Find the rows at which a list would be wrong if it began at some place."""
    wrong, applying = sets[WRONG], sets[APPLYING]
    for place in range(len(clauses) - 1, first - 1, -1):
        if clauses[place, RESULT] != DROPPED:
            _find_applying(clauses[place], results, holds, sets)
            right = results[clauses[place, RESULT], RIGHT]
            for word in range(len(wrong)):
                wrong[word] = (applying[word] & ~right[word]) | (wrong[word] & ~applying[word])


@inner
def _find_applying(clause: np.ndarray, results: np.ndarray, holds: np.ndarray, sets: np.ndarray) -> None:
    applying, defined = sets[APPLYING], results[clause[RESULT], DEFINED]
    for word in range(len(applying)):
        applying[word] = defined[word]
    for entry in range(1, len(clause)):
        if clause[entry] != NO_TEST:
            own = holds[clause[entry]]
            for word in range(len(applying)):
                applying[word] &= own[word]
