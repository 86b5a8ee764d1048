import random

import numpy as np
import pytest
from problems import KINDS, SETS, check, problem
from scipy.optimize import linear_sum_assignment

import watchlearn as wl
from watchlearn.clone.clone import fitted_of
from watchlearn.retrieval.matching import assign


def test_the_assignment_is_as_cheap_as_scipys():
    dice = np.random.default_rng(0)
    for _ in range(300):
        rows = int(dice.integers(1, 9))
        columns = rows + int(dice.integers(4))
        costs = dice.integers(dice.choice([2, 10, 200_000]), size=(rows, columns))
        work = np.empty((6, columns + 1), np.int64)
        least = costs[linear_sum_assignment(costs)].sum()
        assert assign(costs, rows, columns, work) == least
        pairs = [(row - 1, column) for column, row in enumerate(work[0, 1:]) if row]
        assert sorted(row for row, _ in pairs) == list(range(rows))
        assert sum(costs[pair] for pair in pairs) == least


@pytest.mark.parametrize("matcher", ["greedy", "optimal", "sorted"])
@pytest.mark.parametrize("distance", ["scaled", "plane", "ranked"])
def test_pruned_matching_gives_the_references_best_cases(matcher, distance):
    for seed in range(4):
        check("reactive", problem("reactive", seed, ["bit", *SETS], [20], matcher=matcher, distance=distance))


@pytest.mark.parametrize("name", ["reactive", "k-ordered", "edit"])
def test_the_order_of_objects_never_matters(name):
    def shuffled(run):
        seen = [{key: dice.sample(each, len(each)) for key, each in o.items()} for o in run.observations]
        return wl.Run(seen, run.actions, kinds=KINDS)

    def answers(asked):
        clone = wl.learner(name, **asked.options).fit([shuffled(run) for run in asked.runs])
        return [why.cases for why in clone.explanations(shuffled(asked.query))]

    dice = random.Random(0)
    for seed in range(8):
        asked = problem(name, seed, SETS)
        assert answers(asked) == answers(asked)


def explained(stored, query, **options):
    """A last step, which cannot vote, fixes the range of x at 0 to 10."""
    steps = [{"dot": [{"x": x} for x in each]} for each in (stored, [0, 10], query)]
    clone = wl.learner("reactive", **options).fit(wl.Run(steps[:2], ["a", "b"], weights=[1, 0]))
    return clone.explain(wl.Run(steps[2:], ["a"]), 0)


@pytest.mark.parametrize(
    ("options", "similarity", "pairs"),
    [
        ({"matcher": "greedy"}, 1 - (0.1 + 0.4 + 1) / 3, {(4, 5), (6, 2), (None, 0)}),
        ({"matcher": "optimal"}, 1 - (0.2 + 0.1 + 1) / 3, {(4, 2), (6, 5), (None, 0)}),
        ({"matcher": "sorted"}, 1 - (0.4 + 0.4 + 1) / 3, {(4, 0), (6, 2), (None, 5)}),
        ({"matcher": "optimal", "penalty": 0.3}, 1 - (0.2 + 0.1 + 0.3) / 3, {(4, 2), (6, 5), (None, 0)}),
    ],
)
def test_a_worked_match(options, similarity, pairs):
    why = explained([5, 0, 2], [6, 4], **options)
    assert why.cases[0].similarity == pytest.approx(similarity, abs=1e-4)
    assert {(pair.query and pair.query["x"], pair.case["x"]) for pair in why.pairings} == pairs


def test_two_empty_sets_are_equal_and_an_object_against_none_costs_the_penalty():
    assert explained([], []).cases[0].similarity == 1
    why = explained([], [3], penalty=0.25)
    assert why.cases[0].similarity == 0.75
    assert [(pair.type, pair.query, pair.case) for pair in why.pairings] == [("dot", {"x": 3}, None)]


@pytest.mark.parametrize("matcher", ["greedy", "sorted"])
@pytest.mark.parametrize("distance", ["scaled", "plane", "ranked"])
def test_matching_side_by_side_gives_the_scores_of_matching_one_case_at_a_time(matcher, distance):
    random = np.random.default_rng(0)

    def seen(most):
        def one():
            near = random.choice([None, 1.0, 2.0, 30 * random.random()])
            return {
                "distance": near,
                "direction": 45.0 * random.integers(-5, 5),
                "side": "ab"[random.integers(2)],
            }

        return {
            "few": [one() for _ in range(random.integers(2))],
            "many": [one() for _ in range(random.integers(most))],
        }

    run, asked = (
        wl.Run([seen(most) for _ in range(n)], ["a"] * n, kinds={"direction": "angle"})
        for most, n in ((9, 700), (14, 25))
    )
    fitted = fitted_of(wl.learner("reactive", matcher=matcher, distance=distance, penalty=0.3).fit(run))
    base = fitted.model.base
    moments = list(fitted.query(asked).moments())
    together = [base.scores(each.values, each.objects).tolist() for each in moments]
    base.sets._side_by_side = 0
    assert together == [base.scores(each.values, each.objects).tolist() for each in moments]
