import numpy as np
from searching import first_round, list_of

import watchlearn as wl
from watchlearn.programs.operators.log import ACTION
from watchlearn.programs.parser import parse


def run(seed, slips):
    """An expert who takes up each order, and else goes on with the last."""
    random = np.random.default_rng(seed)
    orders = random.choice(["none", "a", "b", "c"], 300, p=[0.7, 0.1, 0.1, 0.1])
    orders[0] = "a"
    actions = orders[np.maximum.accumulate(np.arange(300) * (orders != "none"))]
    logged = np.where(random.random(300) < slips, random.choice(["a", "b", "c"], 300), actions)
    return wl.Run({"order": orders, "dial": random.integers(200, size=300)}, logged.tolist())


def test_a_result_that_is_a_cue_leaves_the_screen_nothing_to_explain():
    first = first_round([run(seed, slips=0.02) for seed in range(20)])
    assert ACTION in first.rules.results and first.rules.wrong
    first.pool.deepen(0)
    assert all(each.net_gain < 100 for each in first.pool.best(1))


def test_errors_that_a_longer_list_explained_are_told_from_slips():
    random = np.random.default_rng(0)
    dials = random.integers(1000, size=(20, 300))
    meant = np.select([dials < 5, dials < 500], ["rare", "low"], "high")
    logged = np.where(
        random.random(dials.shape) < 0.02, random.choice(["rare", "low", "high"], dials.shape), meant
    )
    first = first_round(
        [wl.Run({"dial": own}, done.tolist()) for own, done in zip(dials, logged, strict=True)]
    )
    longer = list_of(first.table, "high", ("rare", "dial < 5"), ("low", "dial < 500"))
    shorter = list_of(first.table, "high", ("low", "dial < 500"))
    later = first.next(longer, first.columns).next(shorter, first.columns)
    unexplained = first.table.flags(shorter.wrong & ~later.known_slips)
    assert unexplained.any() and (first.rows.signal(parse("dial"))[unexplained] < 5).all()
    assert not first.next(longer, first.columns).known_slips
