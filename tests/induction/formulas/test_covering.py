import formula_experts
import numpy as np
import pytest
from searching import sample_of

from watchlearn.induction.budget import Budget
from watchlearn.induction.contrast import Contrast
from watchlearn.induction.formulas import solve_formulas
from watchlearn.programs import inputs
from watchlearn.programs.parser import parse
from watchlearn.programs.printer import text_of

# The formulas of each expert's first rule.
TRUTHS = {
    "body_mass": ["weight / height ** 2"],
    "breaker": ["volts * amps", "heat + 2 * amps"],
    "axle_limit": ["load - table(kind, {'van': 3.5, 'bus': 18, 'lorry': 32, 'tanker': 40})"],
    "margin": ["(cost + fee) / price"],
    "geofence": ["(east - 60) ** 2 + (north - 30) ** 2"],
    "tolerance": ["abs(size - target) + wear / 40"],
    "marks": ["5 * exam + 3 * essay + 2 * lab - 20 * absent"],
    "reorder": ["stock + ordered - demand * days"],
    "boiler": ["flow * (hot - cold) - 100 * (member == 'yes')"],
    "two_ways": ["a + 0.4 * b", "e - 5 * c / d"],
    "rare_overlap": ["a - b", "c / d"],
}


def solved(columns, wanted, tested=None, further=()):
    """A sample, the formulas for some wanted steps, and the share of a search's budget that they took."""
    sample = sample_of(formula_experts.runs_of(columns, np.where(wanted, "yes", "no")))
    budget = Budget(1, 6_000, sample.settings)
    contrast = Contrast(np.arange(len(sample)), wanted, tested and parse(tested))
    values = [*inputs.present(sample.cases.schema), *map(parse, further)]
    return sample, solve_formulas(sample, contrast, values, budget), budget.spent


def is_rescaled(sample, cue, truth):
    """Whether a cue is the true one but for its scale, or is its inverse."""
    values = sample.signals[cue]
    true = sample.signals[parse(truth)]
    with np.errstate(all="ignore"):
        return any(abs(np.corrcoef(each, true)[0, 1]) > 1 - 1e-12 for each in (values, 1 / values))


def uniform(steps=2_000, **ranges):
    random = np.random.default_rng(0)
    return {name: random.uniform(*bounds, steps).round(2) for name, bounds in ranges.items()}


@pytest.mark.parametrize("name", TRUTHS)
def test_the_true_formulas_are_found_through_slips_and_irrelevant_features(name):
    columns, actions = formula_experts.record(name, steps=4_000, slips=0.02)
    sample, found, _ = solved(columns, actions == next(iter(formula_experts.EXPERTS[name][1])))
    for truth in TRUTHS[name]:
        assert any(is_rescaled(sample, cue, truth) for cue in found), list(map(text_of, found))


def test_a_formula_is_written_as_its_author_would():
    seen = uniform(score=(500, 800), amount=(50, 400), value=(200, 500))
    _, found, _ = solved(seen, seen["score"] < 450 + 200 * seen["amount"] / seen["value"])
    assert list(map(text_of, found)) == ["score - 200 * amount / value"]


def test_a_clumsy_formula_comes_back_plain():
    seen = uniform(a=(0, 50), b=(0, 900), c=(0, 9))
    _, found, _ = solved(seen, seen["a"] + seen["b"] / 50 > 30, tested="0.0203 * b + 1.01 * a - 0.001 * c")
    assert list(map(text_of, found)) == ["a + b / 50"]


def test_a_known_formula_is_preferred_to_its_inverse():
    seen = uniform(a=(1, 50), b=(1, 50))
    for known in ("a / b", "b / a"):
        assert solved(seen, seen["a"] > 2 * seen["b"], further=[known])[1] == [parse(known)]


def test_a_remembered_value_may_be_a_term():
    seen = uniform(a=(1, 50), b=(1, 5))
    _, found, _ = solved(seen, np.roll(seen["a"], 1) * seen["b"] > 60, further=["lag(a)"])
    assert len(found) == 1
    assert {parse("lag(a)"), parse("b")} <= set(found[0].parts())


def test_missing_and_infinite_readings_do_not_hide_a_formula():
    seen = uniform(a=(0, 50), b=(0, 50), c=(0, 9))
    seen["a"][::7] = np.nan
    seen["c"][::11] = np.inf
    _, found, _ = solved(seen, np.isnan(seen["a"]) | (seen["a"] + 3 * seen["b"] > 120))
    assert list(map(text_of, found)) in (["a + 3 * b"], ["b + a / 3"])


def test_plain_thresholds_get_no_formula():
    seen = uniform(a=(0, 50), b=(0, 50), c=(1, 9))
    assert solved(seen, (seen["a"] > 30) | (seen["b"] < 10))[1] == []


@pytest.mark.parametrize("share", [0.5, 0.05, 0.001, 0])
def test_random_answers_get_no_formula_and_little_work(share):
    columns, _ = formula_experts.record("triage")
    _, found, spent = solved(columns, np.random.default_rng(1).random(3_000) < share)
    assert found == []
    assert spent < 0.004
