"""The kernel that chooses tests, against trying every test."""

import math
from itertools import combinations

import numpy as np
import pytest
from searching import table_of

import watchlearn as wl
from watchlearn.induction.rules import splits
from watchlearn.induction.rules.columns import Columns
from watchlearn.induction.rules.tests import Split
from watchlearn.programs.parser import parse

CUES = ["reading", "gappy", "digit", "colour", "flag", "since(digit == 0 and flag)"]
NATS = 6.0
PENALTIES = [0.5, 1.0, 8.0, splits.INFORMATION]


@pytest.fixture(scope="module")
def columns():
    """Columns of every kind. Some have more values than bins, and some have missing values."""
    random = np.random.default_rng(0)
    steps = 300
    seen = {
        "reading": random.normal(size=steps).round(1),
        "gappy": np.where(random.random(steps) < 0.2, np.nan, random.integers(60, size=steps) / 4),
        "digit": random.integers(10, size=steps),
        "colour": random.choice(["red", "green", "blue", "grey", "pink", "teal"], steps),
        "flag": random.random(steps) < 0.5,
    }
    table = table_of([wl.Run(seen, random.integers(2, size=steps).tolist())])
    return Columns.of(table, map(parse, CUES))


def every_split(column, is_counted):
    """The tests that a column allows. A threshold has counted rows on both sides."""
    ranks = sorted(set(column.ranks[is_counted].tolist()))
    for rank in ranks:
        if column.is_key or column.is_count or rank == 0:
            yield Split(splits.EQUAL, rank, False)
        if column.is_key or rank == 0:
            yield Split(splits.UNEQUAL, rank, False)
    for rank in [each for each in ranks if each][1:] if column.is_ordered else ():
        for kind in (splits.ABOVE, splits.BELOW):
            yield from (Split(kind, rank, with_missing) for with_missing in (False, True))


def cost_of(split, column):
    bound, equal = column.test_costs
    if split.kind in (splits.ABOVE, splits.BELOW):
        return bound + split.with_missing * splits.NEGATION_COST
    return equal + (split.kind == splits.UNEQUAL) * splits.NEGATION_COST


def merit_of(holds, wanted, unwanted, penalty):
    good, bad = np.count_nonzero(holds & wanted), np.count_nonzero(holds & unwanted)
    if penalty != splits.INFORMATION:
        return good - penalty * bad
    prior = wanted.sum() / (wanted | unwanted).sum()
    return good * math.log(good / (good + bad) / prior) if good else 0


def best_splits(columns, wanted, unwanted, penalty, value_costs, count, least=-math.inf):
    """The place and the test of each column that the kernel picks, the best first."""
    table = columns.table
    scratch = np.zeros((len(splits.SCRATCH), table.size + 2), np.uint32)
    found = np.empty((len(CUES), len(splits.FOUND)))
    best = np.empty(count, np.int64)
    sides = table.words_of(np.array([wanted, unwanted]))
    arguments = (*columns.stacked[:4], table.logs, scratch, sides, value_costs, found, best)
    n_found = splits.best_splits(*arguments, penalty, NATS, least)
    assert not scratch[splits.COUNTS].any()
    picked = []
    for place in best[:n_found].tolist():
        _, kind, low, high, with_missing, _ = map(int, np.nan_to_num(found[place], neginf=0))
        picked.append((place, Split(kind, low if kind == splits.AMONG else high, bool(with_missing))))
    return picked


def random_sides(columns, random):
    """Wanted and unwanted rows that some test of some column nearly tells apart."""
    column = columns.columns[parse(random.choice(CUES))]
    allowed = [*every_split(column, np.ones(columns.table.size, bool))]
    holds = allowed[random.integers(len(allowed))].holds(column)
    is_wanted = holds ^ (random.random(len(holds)) < 0.15)
    is_counted = random.random(len(holds)) < random.choice([0.3, 1])
    return is_wanted & is_counted, ~is_wanted & is_counted


@pytest.mark.parametrize("penalty", PENALTIES)
def test_the_columns_come_in_order_of_worth_and_each_with_its_best_test(columns, penalty):
    random = np.random.default_rng(0)
    own = list(columns.columns.values())
    for _ in range(30):
        wanted, unwanted = random_sides(columns, random)
        value_costs = random.uniform(0, 20, len(own))
        value_costs[CUES.index("colour")] = math.inf

        def worth(place, split, sides=(wanted, unwanted), costs=value_costs):
            merit = merit_of(split.holds(own[place]), *sides, penalty)
            return NATS * merit - cost_of(split, own[place]) - costs[place]

        expected = [
            max(worth(place, split) for split in every_split(column, wanted | unwanted))
            for place, column in enumerate(own)
        ]
        expected = sorted(filter(math.isfinite, expected), reverse=True)
        for count in (1, len(own)):
            found = best_splits(columns, wanted, unwanted, penalty, value_costs, count)
            assert [worth(*each) for each in found] == pytest.approx(expected[:count])
        least = (expected[1] + expected[2]) / 2
        assert len(best_splits(columns, wanted, unwanted, penalty, value_costs, len(own), least)) == 2


@pytest.mark.parametrize("size", range(1, 6))
def test_any_set_of_names_is_found_as_one_test(columns, size):
    colour = columns.columns[parse("colour")]
    for ranks in combinations(range(1, 7), size):
        wanted = np.isin(colour.ranks, ranks)
        ((place, split),) = best_splits(columns, wanted, ~wanted, 1.0, np.zeros(len(CUES)), 1)
        assert CUES[place] == "colour"
        assert split.holds(colour).tolist() == wanted.tolist()


def test_no_test_is_found_where_one_side_is_empty(columns):
    every = np.ones(columns.table.size, bool)
    for wanted in (every, ~every):
        assert best_splits(columns, wanted, ~wanted, 1.0, np.zeros(len(CUES)), 1) == []
