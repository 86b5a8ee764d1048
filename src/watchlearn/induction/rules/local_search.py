"""Shortening a decision list by one change at a time."""

from __future__ import annotations

import math
from collections.abc import Iterator
from operator import attrgetter

import numpy as np

from watchlearn.induction.rules.bounds import with_round_bounds
from watchlearn.induction.rules.columns import Columns
from watchlearn.induction.rules.covering import grown, refitted, with_entry
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.editor import Draft, Editor
from watchlearn.induction.rules.lengths import LEAST_GAIN, NO_TEST, NO_VALUE, RESULT

_RIVALS = 3  # tests that are tried in each one's place
_CONFUSIONS = 6  # of a clause and a label, for which a new clause is sought
_HOPELESS = 1.25  # times the length to beat
_MOST_REORDERED = 24  # clauses
_LENGTH = attrgetter("length")


def improved(columns: Columns, rules: DecisionList, to_beat: float = math.inf) -> DecisionList:
    """A list that no one change shortens. It gives up once the list alone is too long to beat some length."""
    editor = Editor(columns, rules)
    found = editor.decoded(_Climb(editor, rules.scale, to_beat).best().clauses)
    return found if found is rules or found.length > _HOPELESS * to_beat else with_round_bounds(found)


def pruned(rules: DecisionList) -> DecisionList:
    """A list without the clauses and tests that do not pay."""
    editor = Editor(Columns.of(rules.table, rules.table.rows.present[:1]), rules)
    return editor.decoded(editor.pruned(editor.start.copy()).clauses)


class _Climb:
    """Hill climbing. Each move offers changed lists, and one that is shorter is taken at once."""

    def __init__(self, editor: Editor, scale: float, to_beat: float) -> None:
        self._editor = editor
        self._table = editor.table
        self._scale = scale
        self._longest = _HOPELESS * to_beat
        self._draft = editor.pruned(editor.start.copy())

    def best(self) -> Draft:
        """Go round the moves until none helps. The dearer ones wait until the first two are done."""
        while self._draft.own_length <= self._longest:
            before = self._draft
            self._other_results()
            self._other_tests()
            while self._draft.own_length <= self._longest and self._new_clause():
                pass
            for move in (self._other_values, self._wider_clause, self._other_order):
                if self._draft is before:
                    move()
            if self._draft is before:
                break
            self._draft = self._editor.pruned(self._clauses.copy())
        return self._draft

    @property
    def _clauses(self) -> np.ndarray:
        return self._draft.clauses

    @property
    def _error_nats(self) -> float:
        """About how much one more error would add to the length."""
        return self._table.settings.error_nats / (1 + self._draft.unexplained / self._scale)

    def _takes(self, draft: Draft) -> bool:
        is_shorter = draft.length < self._draft.length - LEAST_GAIN
        self._draft = draft if is_shorter else self._draft
        return is_shorter

    def _other_results(self) -> None:
        """Give a clause the commonest label of its rows, or a cue; or give the default the last label."""
        editor = self._editor
        last = len(self._clauses) - 1
        for place, rows in enumerate(editor.covered(self._clauses)):
            for result in [*self._table.commonest(rows)[:1], *editor.cue_results * (place < last)]:
                if result != self._clauses[place, RESULT]:
                    self._takes(editor.scored(with_entry(self._clauses, place, RESULT, result)))
        if last and editor.value_of(label := self._clauses[-2, RESULT]) == NO_VALUE:
            self._takes(editor.pruned(with_entry(self._clauses, last, RESULT, label)))

    def _other_tests(self) -> None:
        """Replace or add one test of a clause, for as long as that helps. Its other tests may then go."""
        place = len(self._clauses) - 2
        while place >= 0:
            drafts = [
                self._editor.pruned(each, range(place, place + 1)) for each in self._with_other_tests(place)
            ]
            size = len(self._clauses)
            is_taken = bool(drafts) and self._takes(min(drafts, key=_LENGTH))
            place -= not is_taken or len(self._clauses) < size

    def _with_other_tests(self, place: int) -> Iterator[np.ndarray]:
        editor = self._editor
        row = self._clauses[place].tolist()
        in_use = set(self._clauses[:, 1:].ravel().tolist())
        entries = [entry for entry in range(1, len(row)) if row[entry]]
        for entry in entries + [entry for entry in range(1, len(row)) if not row[entry]][:1]:
            without = with_entry(self._clauses, place, entry, NO_TEST)
            found = editor.best_tests(without, place, 1.0, self._error_nats, _RIVALS)
            # A test that the list has elsewhere costs less.
            found += [
                test for test in sorted(in_use) if test and editor.values[test] == editor.values[row[entry]]
            ]
            yield from (with_entry(without, place, entry, test) for test in found if test not in row)

    def _new_clause(self) -> bool:
        """Put one more clause above one that is often wrong."""
        editor = self._editor
        drafts = []
        for place, result in self._confusions() if len(self._clauses) <= self._table.most_clauses else ():
            longer = np.vstack([self._clauses[:place], editor.clause(result), self._clauses[place:]])
            first = min(map(editor.scored, grown(editor, longer, place, 1.0, self._error_nats)), key=_LENGTH)
            drafts += [first, editor.scored(refitted(editor, first.clauses, place, 1.0, self._error_nats))]
        return bool(drafts) and self._takes(min(drafts, key=_LENGTH))

    def _confusions(self) -> list[tuple[int, int]]:
        """The places and results that could mend the most errors of one clause."""
        editor = self._editor
        table = self._table
        counts: dict[tuple[int, int], int] = {}
        for place, rows in enumerate(editor.covered(self._clauses)):
            if wrong := rows ^ (rows & table.right(editor.results[self._clauses[place, RESULT]])):
                for result in [*table.commonest(wrong)[:_CONFUSIONS], *editor.cue_results]:
                    counts[place, result] = (wrong & table.right(editor.results[result])).bit_count()
        return sorted(filter(counts.get, counts), key=lambda each: -counts[each])[:_CONFUSIONS]

    def _other_values(self) -> None:
        """Let each test of one value give way to the best test of another, and so do without that value."""
        editor = self._editor
        for value in sorted({editor.values[test] for test in self._clauses[:, 1:].ravel().tolist() if test}):
            clauses = self._clauses.copy()
            slots = np.argwhere(np.take(editor.values, clauses[:, 1:]) == value)[::-1].tolist()
            was_barred, editor.barred[value] = editor.barred[value], math.inf
            for place, slot in slots if len(slots) > 1 or was_barred else ():
                clauses[place, slot + 1] = NO_TEST
                clauses[place, slot + 1] = next(
                    iter(editor.best_tests(clauses, place, 1.0, self._error_nats)), NO_TEST
                )
            editor.barred[value] = was_barred
            self._takes(editor.pruned(clauses))

    def _wider_clause(self) -> None:
        """Drop a clause, and widen another with its result to do the work of both."""
        editor = self._editor
        clauses = self._clauses
        results = clauses[:-1, RESULT]
        for dropped, kept in np.argwhere(
            (results[:, None] == results) & ~np.eye(len(results), dtype=bool)
        ).tolist():
            shared = [test for test in clauses[kept, 1:].tolist() if test and test in clauses[dropped, 1:]]
            rest = np.delete(clauses, dropped, axis=0)
            place = kept - (kept > dropped)
            rest[place] = editor.clause(results[kept])
            rest[place, 1 : 1 + len(shared)] = shared
            if any(map(self._takes, map(editor.scored, grown(editor, rest, place, 1.0, self._error_nats)))):
                return

    def _other_order(self) -> None:
        """Move a clause as far as it can go, if that makes some tests needless."""
        editor = self._editor
        places = list(range(len(self._clauses)))
        for place in places[:-1] if len(places) <= _MOST_REORDERED else ():
            rest = places[:place] + places[place + 1 :]
            moved = [editor.scored(self._clauses[[*rest[:to], place, *rest[to:]]]) for to in range(len(rest))]
            limit = min(map(_LENGTH, moved)) + LEAST_GAIN
            best = [to for to, each in enumerate(moved) if each.length < limit]
            if any(
                self._takes(editor.pruned(moved[to].clauses)) for to in sorted({best[0], best[-1]} - {place})
            ):
                return
