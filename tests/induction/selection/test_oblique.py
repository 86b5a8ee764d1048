import formula_experts
import numpy as np
import pytest
from searching import validator_of

import watchlearn as wl
from watchlearn.induction.selection import oblique
from watchlearn.induction.selection.oblique import with_sums
from watchlearn.programs.parser import parse


def validator_for(name, **options):
    return validator_of(formula_experts.runs_of(*formula_experts.record(name, **options)))


def test_each_boundary_of_a_reactive_expert_gets_its_formula():
    validator = validator_for("parcel")
    result = with_sums(validator, validator.validate([]))
    assert result.is_exact
    assert len(result.cues) == 2


def test_one_formula_serves_two_thresholds_and_replaces_a_rough_one():
    validator = validator_for("body_mass")
    result = with_sums(validator, validator.validate([parse("weight - 90 * height")]))
    assert result.cues == (parse("weight / height ** 2"),)


def test_no_contrast_is_solved_twice(monkeypatch):
    posed = []
    monkeypatch.setattr(oblique, "solve_formulas", lambda _, contrast, *rest: posed.append(contrast) or [])
    validator = validator_for("body_mass")
    with_sums(validator, validator.validate([]))
    at_first = len(posed)
    with_sums(validator, validator.validate([]))
    assert len(posed) == at_first > 0


def test_a_vague_boundary_of_many_numbers_gets_a_weighted_sum():
    random = np.random.default_rng(0)
    seen = random.normal(size=(3_000, 6))
    validator = validator_of([wl.Run(seen, (seen.sum(axis=1) + random.logistic(size=3_000) > 0).tolist())])
    start = validator.validate([])
    assert with_sums(validator, start).error_rate < start.error_rate - 0.04


@pytest.mark.parametrize(("bounds", "ratio"), [((0.3, 0.5), "a / b"), ((1 / 3, 0.5), "b / a")])
def test_a_ratio_is_turned_so_that_all_its_thresholds_are_round(bounds, ratio):
    random = np.random.default_rng(0)
    seen = {"a": random.uniform(1, 60, 3_000), "b": random.uniform(30, 90, 3_000)}
    actions = np.array(["low", "mid", "high"])[np.digitize(seen["a"] / seen["b"], bounds)]
    validator = validator_of(formula_experts.runs_of(seen, actions))
    assert with_sums(validator, validator.validate([])).cues == (parse(ratio),)
