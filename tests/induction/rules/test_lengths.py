"""The kernels that score a decision list, against `DecisionList`, on random lists."""

import math
from random import Random

import numpy as np
import pytest
import scripts
from searching import table_of

from watchlearn.induction.rules import lengths
from watchlearn.induction.rules.columns import Columns
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.editor import Editor
from watchlearn.induction.rules.table import Table
from watchlearn.programs.parser import parse

# Some of these compare one value, and some values have a part in common.
TESTS = [
    "light == 'green'",
    "light == 'red'",
    "missing(light)",
    "speed > 4",
    "speed < 2",
    "lag(speed) > 2",
    "speed - lag(speed) > 0",
    "since(speed > 7 and light == 'red') > 3",
    "count(speed > 7 and light == 'red') > 5",
    "action == 'go'",
]
N_LISTS = 40


@pytest.fixture(
    scope="module",
    params=[(0.0, None, math.inf), (0.03, None, 200), (0.0, 25.0, 20)],
    ids=["plain", "slips", "bursts"],
)
def lists(request):
    slip_rate, burst, scale = request.param
    plain = table_of(scripts.record(scripts.reactive, slips=0.05))
    table = Table(plain.rows, plain.budget, slip_rate, burst)
    dice = Random(0)

    def clause():
        tests = tuple(map(parse, dice.sample(TESTS, dice.randint(1, 3))))
        return table.clause(dice.choice([0, 1, 2, parse("action")]), tests)

    return [
        DecisionList(table, [clause() for _ in range(dice.randint(1, 5))], dice.randrange(3), scale)
        for _ in range(N_LISTS)
    ]


def editor_of(rules):
    return Editor(Columns.of(rules.table, rules.table.rows.present), rules)


def digits_cost(rules):
    """The kernels leave out the digits of bounds, which are rounded later."""
    return sum(rules.table.test(test).digits_cost for test in rules.tests)


def length_of(rules):
    return rules.length - digits_cost(rules)


def slowly_pruned(rules):
    """From the last clause up, drop the clause or the test whose loss helps most, for as long as one does."""
    place = len(rules.clauses) - 1
    while place >= 0:
        clause = rules.clauses[place]
        shorter = [rules.replacing(place, each) for each in (None, *map(clause.without, clause.tests))]
        best = min(shorter, key=lambda each: round(length_of(each), 4))
        if length_of(best) > length_of(rules) - lengths.LEAST_GAIN:
            place -= 1
        else:
            place -= best is shorter[0]
            rules = best
    return rules


def test_a_list_is_as_long_as_its_slow_twin_says(lists):
    for rules in lists:
        editor = editor_of(rules)
        draft = editor.scored(editor.start)
        expected = length_of(rules), rules.own_length - digits_cost(rules), rules.unexplained
        assert (draft.length, draft.own_length, draft.unexplained) == pytest.approx(expected)


def test_pruning_drops_what_trying_each_part_would(lists):
    for rules in lists:
        editor = editor_of(rules)
        draft = editor.pruned(editor.start.copy())
        expected = slowly_pruned(rules)
        assert editor.decoded(draft.clauses).clauses == expected.clauses
        assert draft.length == pytest.approx(length_of(expected))


@pytest.mark.parametrize("is_last_word", [False, True])
def test_a_clause_contests_the_rows_at_which_it_makes_a_difference(lists, is_last_word):
    for rules in lists:
        editor = editor_of(rules)
        for place, clause in enumerate(rules.clauses):
            costs = np.empty(len(editor.barred))
            lengths.contest(editor.start, place, is_last_word, editor.barred, costs, editor._coded)
            found = [int.from_bytes(each, "little") for each in editor._coded.sets[lengths.WANTED :]]
            covered = rules.covered(place)
            last_word = covered & ~clause.wrong, covered & clause.wrong
            assert tuple(found) == (last_word if is_last_word else rules.contested(place))
