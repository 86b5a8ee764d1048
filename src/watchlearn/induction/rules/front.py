"""The front of size against error: lists of which none is both shorter and more exact than another."""

from collections.abc import Iterable
from operator import attrgetter

import numpy as np

from watchlearn.induction.rules.decision_list import DecisionList, shortest
from watchlearn.induction.rules.local_search import improved
from watchlearn.induction.rules.tests import Columns

_SCALES = (1_000, 300, 100, 50, 30, 15, 8)  # of errors; the smaller, the shorter the best list
_FEWER = 0.9  # of a list's errors, that the next longer one may have
_OFTEN = 0.1  # a share of the changes of action


def front(columns: Columns, most_exact: DecisionList) -> list[DecisionList]:
    """From the shortest to the most exact. Each scale is tried with all columns, and without the cues.

    A tiny list without cues is kept even if one with cues is as short and more exact.
    """
    plain = columns.without({cue for cue in columns.cues if cue.operands})
    constant = most_exact.with_clauses([], most_exact.table.commonest(most_exact.table.everywhere)[0])
    found = [constant, most_exact]
    for scale in _SCALES:
        found.append(improved(columns, shortest(each.on_scale(scale) for each in found)))
        found.append(improved(plain, constant.on_scale(scale)))
    shorter = [
        each
        for each in found
        if each.own_length < most_exact.own_length and each.errors > most_exact.errors and not _stalls(each)
    ]
    kept = dict.fromkeys([*_undominated(shorter), *_undominated(filter(_is_plain, shorter))])
    return [*sorted(kept, key=attrgetter("own_length")), most_exact]


def telling(lists: list[DecisionList]) -> list[DecisionList]:
    """The lists of a front that mend most of the errors that any does."""
    gain = lists[0].errors - lists[-1].errors
    most_errors = lists[0].errors - lists[0].table.settings.telling_share * gain
    return [each for each in lists if each.errors <= most_errors]


def leading(lists: list[DecisionList]) -> DecisionList:
    """The list of a front to show first: one that solves the log, or else that at the front's knee.

    Where a tiny list without cues comes close, cues tend only to guess what happened between two samples.
    """
    if lists[-1].is_solved:
        return lists[-1]
    scale = lists[0].table.settings.leading_scale
    close = telling(lists)
    return min(list(filter(_is_plain, close)) or close, key=lambda each: each.on_scale(scale).length)


def _undominated(lists: Iterable[DecisionList]) -> list[DecisionList]:
    kept: list[DecisionList] = []
    for each in sorted(lists, key=attrgetter("own_length", "errors")):
        if not kept or each.errors < _FEWER * kept[-1].errors:
            kept.append(each)
    return kept


def _is_plain(rules: DecisionList) -> bool:
    """Whether a list is tiny, and reads only the observation and the previous action."""
    is_tiny = rules.own_length < rules.table.settings.tiny_length
    return is_tiny and not any(value.operands for value in rules.values)


def _stalls(rules: DecisionList) -> bool:
    """Whether a list that repeats the previous action never leaves one that the expert often does leave."""
    table = rules.table
    previous = table.sample.target.previous
    if previous is None or previous not in rules.values:
        return False
    before = table.codes(previous)
    is_change = ~table.flags(table.right(previous)) & (before >= 0)
    changes = np.bincount(before[is_change].astype(int))
    followed = np.bincount(before[is_change & ~table.flags(rules.wrong)].astype(int), minlength=len(changes))
    return bool(((changes > _OFTEN * changes.sum()) & (followed < _OFTEN * changes)).any())
