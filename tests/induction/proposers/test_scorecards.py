from itertools import product

import numpy as np
import pytest
from searching import first_round

import watchlearn as wl
from watchlearn.induction.loop import Search
from watchlearn.induction.proposers.scorecards import Scorecards, least_points
from watchlearn.programs.operators import arithmetic


def runs_of(decide, slips=0.0):
    def run(seed):
        random = np.random.default_rng(seed)
        columns = dict(zip("abcdef", random.integers(0, 10, (6, 500)), strict=True))
        return wl.Run(columns, (decide(**columns) ^ (random.random(500) < slips)).tolist())

    return [run(seed) for seed in range(6)]


def searched(runs):
    search = Search(first_round(runs), [Scorecards()])
    search.run()
    return search.rules


@pytest.mark.parametrize("slips", [0, 0.01])
def test_one_bound_on_a_score_replaces_a_clause_for_each_combination(slips):
    rules = searched(
        runs_of(lambda a, b, c, d, e, f: 2 * (a > 5) + (b > 4) + (c < 4) + (d > 6) + (e > 3) >= 4, slips)
    )
    (score,) = rules.cues
    assert len(rules.clauses) == 1 and rules.errors <= 1.5 * slips * rules.table.size
    assert sorted(points for points, _ in arithmetic.terms_of(score)) == [1, 1, 1, 1, 2]


def test_separate_conditions_get_no_score():
    rules = searched(
        runs_of(lambda a, b, c, d, e, f: (a > 6) & (b > 4) | (c > 6) & (d > 4) | (e > 6) & (f > 4))
    )
    assert (len(rules.clauses), rules.cues) == (3, [])


def test_the_points_are_the_fewest_that_tell_the_patterns_apart():
    holds = np.array(list(product([False, True], repeat=4)))
    wanted = holds @ [2, 1, -1, 0] >= 2
    smallest = min(
        (
            each
            for each in product(range(-3, 4), repeat=4)
            if (holds @ each)[wanted].min() > (holds @ each)[~wanted].max()
        ),
        key=lambda each: np.abs(each).sum(),
    )
    assert least_points(holds, wanted, np.full(16, 100)).tolist() == list(smallest)
