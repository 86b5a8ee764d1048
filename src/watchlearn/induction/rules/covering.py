"""Growing a clause, and first decision lists: by separate-and-conquer, and from the leaves of a tree."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from watchlearn.induction.conditions import Conditions, conjunction
from watchlearn.induction.rules.columns import Columns
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.editor import Editor
from watchlearn.induction.rules.lengths import NO_TEST, RESULT
from watchlearn.induction.rules.splits import INFORMATION
from watchlearn.induction.rules.table import RowSet
from watchlearn.induction.selection.cross_validation import FittedTree
from watchlearn.models.trees.trees import LEAF
from watchlearn.programs.operators import logic

_PURE = 8.0  # the penalty for an unwanted row, where no later clause could mend it
_LABELS = 6  # the commonest so many are tried for the next clause


def with_entry(clauses: np.ndarray, place: int, entry: int, item: int) -> np.ndarray:
    changed = clauses.copy()
    changed[place, entry] = item
    return changed


def grown(
    editor: Editor, clauses: np.ndarray, place: int, penalty: float, nats: float
) -> Iterator[np.ndarray]:
    """A list with ever more tests in one clause, as FOIL adds them, after the clause's own tests.

    Args:
        penalty, nats: what an unwanted row counts for in wanted ones, and what one error costs.
    """
    settings = editor.table.settings
    is_last_word = penalty == _PURE
    entries = range(1 + np.count_nonzero(clauses[place, 1:]), 1 + settings.most_tests)
    yield clauses
    for test in editor.best_tests(clauses, place, penalty, nats, 1, is_last_word) if entries else ():
        yield with_entry(clauses, place, entries[0], test)
    for entry in entries:
        found = editor.best_tests(clauses, place, INFORMATION, nats / settings.error_nats, 1, is_last_word)
        if not found or not editor.narrows(found[0]):
            return
        clauses = with_entry(clauses, place, entry, found[0])
        yield clauses


def refitted(editor: Editor, clauses: np.ndarray, place: int, penalty: float, nats: float) -> np.ndarray:
    """A list with each test of one clause chosen again, since one grown early is seldom quite right."""
    entries = np.flatnonzero(clauses[place, 1:]) + 1
    for entry in entries.tolist() if len(entries) > 1 else ():
        clauses = with_entry(clauses, place, entry, NO_TEST)
        found = editor.best_tests(clauses, place, penalty, nats, 1, penalty == _PURE)
        clauses[place, entry] = next(iter(found), NO_TEST)
    return clauses


def covered_from(
    columns: Columns, start: DecisionList, n_kept: int = 0, to_beat: float = math.inf
) -> DecisionList:
    """A list's first clauses, followed each time by the nearly pure clause that says most for its length."""
    table = start.table
    editor = Editor(columns, start.with_clauses(start.clauses[:n_kept]))
    clauses = editor.start.copy()
    while True:
        left = editor.covered(clauses)[-1]
        labels = table.commonest(left)
        clauses[-1, RESULT] = labels[0] if labels else clauses[-1, RESULT]
        own_length = editor.scored(clauses).own_length
        if len(labels) < 2 or len(clauses) > table.most_clauses or own_length > to_beat:
            break
        results = [*labels[:_LABELS], *editor.cue_results]
        found = (_with_best_clause(editor, clauses, own_length, left, result) for result in results)
        worth, longer = max(found, key=lambda pair: pair[0])
        if worth <= 1:
            break
        clauses = longer
    return editor.decoded(clauses)


def _with_best_clause(
    editor: Editor, clauses: np.ndarray, own_length: float, left: RowSet, result: int
) -> tuple[float, np.ndarray]:
    """The list with the best last clause for a result, after the nats that it saves for each it costs."""
    table = editor.table
    nats = table.settings.error_nats
    right = table.right(editor.results[result])
    place = len(clauses) - 1
    surprises = [
        (rows & right, math.log(left.bit_count() / rows.bit_count()))
        for each in table.labelled
        if (rows := each & left) & right
    ]

    def worth(longer: np.ndarray) -> float:
        taken = editor.applying(longer[place].tolist(), left)
        errors = (taken ^ (taken & right)).bit_count()
        # A share of slips is no reason to pass a clause over, and any more errors are.
        if errors > table.settings.slip_share * taken.bit_count():
            return 0.0
        saved = sum((taken & rows).bit_count() * surprise for rows, surprise in surprises)
        return (saved - nats * errors) / (editor.scored(longer).own_length - own_length)

    longer = np.vstack([clauses[:-1], editor.clause(result), clauses[-1:]])
    best = max(grown(editor, longer, place, _PURE, nats), key=worth)
    best = max(best, refitted(editor, best, place, _PURE, nats), key=worth)
    return worth(best), best


def of_tree(constant: DecisionList, fitted: FittedTree) -> DecisionList | None:
    """A clause for each leaf that does not give a constant list's label; None if those are too many."""
    table = constant.table
    leaves = [
        (node, path)
        for node, path in Conditions(table.sample).branches(fitted.tree, fitted.columns)
        if fitted.tree.columns[node] == LEAF and fitted.answers[node] != constant.default
    ]
    if len(leaves) > table.most_clauses:
        return None
    clauses = (
        table.clause(
            int(fitted.answers[node]), tuple(logic.chained(conjunction(path), logic.and_) if path else ())
        )
        for node, path in leaves
    )
    return constant.with_clauses(clauses)
