"""The front of size against error: lists of which none is both shorter and more exact than another."""

from collections.abc import Iterable
from functools import cached_property, reduce
from operator import attrgetter

import numpy as np

from watchlearn.induction.budget import Budget
from watchlearn.induction.objective import softened
from watchlearn.induction.result import FoundRules, Induced
from watchlearn.induction.rows import Rows
from watchlearn.induction.rules.bounds import with_round_bounds
from watchlearn.induction.rules.columns import Columns
from watchlearn.induction.rules.decision_list import DecisionList, shortest
from watchlearn.induction.rules.finishing import supported
from watchlearn.induction.rules.local_search import improved, pruned
from watchlearn.induction.rules.table import Table
from watchlearn.induction.rules.writing import as_found, written
from watchlearn.induction.settings import Settings
from watchlearn.programs.naming import size_of_rules

_SCALES = (1_000, 300, 100, 50, 30, 15, 8)  # of errors; the smaller, the shorter the best list
_FEWER = 0.9  # of a list's errors, that the next longer one may have
_RIVAL_NATS = 8  # by which a list may be longer than another, and still be as likely
_OFTEN = 0.1  # a share of the changes of action


class Front:
    """Shorter lists than the one that a search found, on the cues that it had at the end."""

    def __init__(self, rows: Rows, induced: Induced) -> None:
        table = Table(rows.with_past(induced.past), Budget(0, 0, rows.settings), induced.slip_rate)
        clauses = (table.clause(*each) for each in induced.rules.clauses)
        self._rules = DecisionList(table, clauses, induced.rules.default)
        self._columns = Columns.of(table, induced.columns)
        self._present = self._columns.without({cue for cue in induced.columns if cue.remembers})

    def lists(self, with_memory: bool = True) -> list[FoundRules]:
        """From the shortest to the most exact."""
        found = _front(self._columns, self._rules) if with_memory else _front(self._present, self._memoryless)
        return [as_found(each) for each in found]

    def within(self, size: int, with_memory: bool = True) -> FoundRules:
        """The most exact list that has at most so many characters, or else one without any clause."""
        columns, rules = (self._columns, self._rules) if with_memory else (self._present, self._memoryless)
        shrunk = (_shrunk(each, size) for each in _front(columns, rules))
        return as_found(min(shrunk, key=attrgetter("errors", "own_length")))

    def rival(self, rules: FoundRules) -> FoundRules | None:
        """A list that does without one of another's values, errs no more, and is not much longer."""
        table = self._rules.table
        own = DecisionList(table, (table.clause(*each) for each in rules.clauses), rules.default)
        others = [
            improved(self._columns.without({value}), own.without_value(value))
            for value in sorted(own.values, key=repr)
        ]
        fitting = [
            each
            for each in others
            if each.errors <= own.errors and each.own_length < own.own_length + _RIVAL_NATS
        ]
        return as_found(shortest(fitting)) if fitting else None

    @cached_property
    def memoryless(self) -> FoundRules:
        """The best list that reads the present alone."""
        return as_found(self._memoryless)

    @cached_property
    def _memoryless(self) -> DecisionList:
        remembered = [value for value in self._rules.values if value.remembers]
        starts = [reduce(DecisionList.without_value, remembered, self._rules), self._rules.with_clauses([])]
        return with_round_bounds(shortest(improved(self._present, each) for each in starts))


def _front(columns: Columns, most_exact: DecisionList) -> list[DecisionList]:
    """From the shortest to the most exact. Each scale is tried with all columns, and without the cues.

    A tiny list without cues is kept even if one with cues is as short and more exact.
    """
    plain = columns.without({cue for cue in columns.cues if cue.is_derived})
    constant = most_exact.emptied()
    found = [constant, most_exact]
    for scale in _SCALES:
        found.append(improved(columns, shortest(each.on_scale(scale) for each in found)))
        found.append(improved(plain, constant.on_scale(scale)))
    shorter = [
        each
        for each in map(supported, found)
        if each.own_length < most_exact.own_length and each.errors > most_exact.errors and not _stalls(each)
    ]
    kept = dict.fromkeys(
        [
            *_undominated(shorter),
            *_undominated(each for each in shorter if _is_plain(each, columns.table.settings)),
        ]
    )
    return [*sorted(kept, key=attrgetter("own_length")), most_exact]


def _shrunk(rules: DecisionList, size: int) -> DecisionList:
    """A list without the parts that mend the fewest errors for their nats, until its text is short enough."""
    while rules.clauses and size_of_rules([written(rules)]) > size:
        shorter = [*rules.without_one_part(), *map(rules.without_value, sorted(rules.values, key=repr))]
        rates = [
            (each.errors - rules.errors) / max(rules.own_length - each.own_length, 1) for each in shorter
        ]
        rules = pruned(shorter[int(np.argmin(rates))])
    return rules if rules.clauses else rules.emptied()


def nearly_best(lists: list[FoundRules], settings: Settings) -> list[FoundRules]:
    """The lists of a front that mend most of the errors that any does."""
    gain = lists[0].errors - lists[-1].errors
    return [each for each in lists if each.errors <= lists[0].errors - settings.nearly_best_share * gain]


def leading(lists: list[FoundRules], settings: Settings) -> FoundRules:
    """The list of a front to show first: one that solves the log, or else that at the front's knee.

    Where a tiny list without cues comes close, cues tend only to guess what happened between two samples.
    """
    if lists[-1].is_solved:
        return lists[-1]
    close = nearly_best(lists, settings)
    return min(
        [each for each in close if _is_plain(each, settings)] or close,
        key=lambda each: each.own_length + softened(each.unexplained, settings.leading_scale),
    )


def _undominated(lists: Iterable[DecisionList]) -> list[DecisionList]:
    kept: list[DecisionList] = []
    for each in sorted(lists, key=attrgetter("own_length", "errors")):
        if not kept or each.errors < _FEWER * kept[-1].errors:
            kept.append(each)
    return kept


def _is_plain(rules: DecisionList | FoundRules, settings: Settings) -> bool:
    """Whether a list is tiny, and reads only the observation and the previous action."""
    is_tiny = rules.own_length < settings.tiny_length
    return is_tiny and not any(value.is_derived for value in rules.values)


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
