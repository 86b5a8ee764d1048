import numpy as np
import pytest
import scripts
from searching import list_of, table_of

import watchlearn as wl
from watchlearn.induction.rules.bounds import with_round_bounds
from watchlearn.induction.rules.columns import Columns
from watchlearn.induction.rules.covering import covered_from
from watchlearn.induction.rules.finishing import finished
from watchlearn.induction.rules.local_search import improved, pruned
from watchlearn.induction.rules.writing import written
from watchlearn.programs.parser import parse


def lines(rules):
    return [f"{rule.result} {rule.condition_text({})}" for rule in written(rules).rules]


def test_what_does_not_pay_is_dropped():
    rules = [("go", "light == 'green'", "speed >= 0"), ("brake", "speed > 4"), ("roll", "speed < 2")]
    assert lines(pruned(list_of(table_of(scripts.record(scripts.reactive)), "roll", *rules))) == [
        "go if light == 'green'",
        "brake if speed > 4",
        "roll otherwise",
    ]


def test_slips_get_no_rules_of_their_own():
    table = table_of(scripts.record(scripts.reactive, slips=0.05))
    columns = Columns.of(table, table.rows.present)
    rules = improved(columns, covered_from(columns, list_of(table, "roll")))
    assert len(rules.clauses) == 2 and rules.is_solved


def test_a_bound_becomes_the_roundest_in_its_gap():
    table = table_of(scripts.record(scripts.lender))
    ratios = table.rows.signal(parse("debt / income"))
    rules = list_of(table, "lend", ("decline", f"debt / income > {ratios[ratios <= 0.4].max() + 1e-9}"))
    assert lines(with_round_bounds(rules))[0] == "decline if debt / income > 0.4"


@pytest.mark.parametrize(("blur", "is_solved"), [(0.0, True), (0.6, False)])
def test_errors_at_the_one_rounded_reading_beside_a_bound_leave_a_list_solved(blur, is_solved):
    random = np.random.default_rng(0)
    level = random.uniform(0, 5, 3_000)
    is_high = level + random.uniform(-blur, blur, 3_000) > 2.5
    table = table_of([wl.Run({"level": level.round(1)}, np.where(is_high, "on", "off").tolist())])
    rules = list_of(table, "off", ("on", "level > 2.5"))
    assert rules.errors > 20 and rules.is_solved == is_solved


def test_a_bound_that_only_tells_a_runs_first_step_gets_the_test_for_that():
    def run(seed):
        x = 50 + np.random.default_rng(seed).normal(size=100).cumsum()
        return wl.Run({"x": x}, ["begin"] + ["go"] * 99)

    table = table_of([run(seed) for seed in range(8)])
    rules = list_of(table, "go", ("begin", "x - default(lag(x), 0) > 20"))
    (clause,) = finished(Columns.of(table, rules.values), rules).clauses
    assert parse("start") in clause.tests


def test_a_rare_action_that_is_never_foreseen_is_no_slip():
    random = np.random.default_rng(0)
    actions = np.where(random.random(3_000) < 0.015, "alarm", "ok").tolist()
    table = table_of([wl.Run({"hum": random.random(3_000)}, actions)])
    assert not list_of(table, "ok").is_solved


def test_the_changes_of_an_action_that_lasts_are_no_slips():
    random = np.random.default_rng(0)
    actions = np.where((random.random(3_000) < 0.02).cumsum() % 2, "on", "off").tolist()
    table = table_of([wl.Run({"hum": random.random(3_000)}, actions)])
    assert not list_of(table, "off", ("on", "action == 'on'")).is_solved
