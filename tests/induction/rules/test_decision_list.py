import pytest
import scripts
from searching import validator_of

from watchlearn.induction.rules.columns import Columns
from watchlearn.induction.rules.covering import covered_from
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.local_search import improved, pruned, with_round_bounds
from watchlearn.induction.rules.table import Table
from watchlearn.induction.rules.writing import written
from watchlearn.programs.parser import parse


def table_of(script=scripts.reactive, **options):
    validator = validator_of(scripts.record(script, **options))
    return Table(validator, validator.sample, validator.budget)


def list_of(table, default, *rules):
    label = table.sample.target.values.index
    clauses = [table.clause(label(result), tuple(map(parse, tests))) for result, *tests in rules]
    return DecisionList(table, clauses, label(default))


def lines(rules):
    return [f"{rule.result} {rule.condition_text({})}" for rule in written(rules).rules]


def test_a_change_is_priced_as_the_changed_list_is():
    table = table_of(slips=0.05)
    rules = list_of(table, "roll", ("go", "light == 'green'"), ("brake", "speed > 4", "light == 'red'"))
    others = list_of(
        table, "roll", ("brake", "speed > 4"), ("go", "lag(speed) > 2", "light == 'red'")
    ).clauses
    for place in range(2):
        assert rules.length_with(place, None) == pytest.approx(rules.replacing(place, None).length)
        for clause in others:
            assert rules.length_with(place, clause) == pytest.approx(rules.replacing(place, clause).length)
            inserted = rules.inserting(place, clause)
            assert rules.length_with(place, clause, is_new=True) == pytest.approx(inserted.length)


def test_what_does_not_pay_is_dropped():
    rules = [("go", "light == 'green'", "speed >= 0"), ("brake", "speed > 4"), ("roll", "speed < 2")]
    assert lines(pruned(list_of(table_of(), "roll", *rules))) == [
        "go if light == 'green'",
        "brake if speed > 4",
        "roll otherwise",
    ]


def test_slips_get_no_rules_of_their_own():
    table = table_of(slips=0.05)
    columns = Columns(table, table.validator.present)
    rules = improved(columns, covered_from(columns, list_of(table, "roll")))
    assert len(rules.clauses) == 2 and rules.is_solved


def test_a_bound_becomes_the_roundest_in_its_gap():
    table = table_of(scripts.lender)
    ratios = table.signal(parse("debt / income"))
    rules = list_of(table, "lend", ("decline", f"debt / income > {ratios[ratios <= 0.4].max() + 1e-9}"))
    assert lines(with_round_bounds(rules))[0] == "decline if debt / income > 0.4"
