import formula_experts
import numpy as np
from searching import first_round

import watchlearn as wl
from watchlearn.induction.loop import Search
from watchlearn.induction.proposers import formulas
from watchlearn.induction.proposers.formulas import Formulas
from watchlearn.induction.rules.finishing import finished
from watchlearn.programs.parser import parse


def runs_of(name):
    return formula_experts.runs_of(*formula_experts.record(name))


def rules_for(runs, given=()):
    """The rules of a search in which only formulas are proposed."""
    search = Search(first_round(runs, given=given), [Formulas()])
    search.run()
    return finished(search.columns, search.rules)


def test_each_boundary_of_a_reactive_expert_gets_its_formula():
    rules = rules_for(runs_of("parcel"))
    assert (rules.errors, len(rules.cues)) == (0, 2)


def test_one_formula_serves_two_thresholds_and_replaces_a_rough_one():
    rules = rules_for(runs_of("body_mass"), given=["weight - 90 * height"])
    assert rules.cues == [parse("weight / height ** 2")]


def test_no_contrast_is_solved_twice(monkeypatch):
    posed = []
    monkeypatch.setattr(formulas, "solve_formulas", lambda _, contrast, *rest: posed.append(contrast) or [])
    now = first_round(runs_of("body_mass"))
    proposer = Formulas()
    for _ in range(20):
        list(proposer.propose(now))
    assert len({(each.steps.tobytes(), each.wanted.tobytes()) for each in posed}) == len(posed) > 0


def test_where_one_change_is_tested_a_formula_may_read_the_others():
    def run(seed):
        x, y = np.random.default_rng(seed).normal(size=(2, 400)).cumsum(axis=1)
        return wl.Run({"x": x, "y": y}, (np.diff(2 * x + y, prepend=np.inf) > 0).tolist())

    runs = [run(seed) for seed in range(4)]
    assert first_round(runs, given=["x - lag(x)"]).rules.errors > 100
    assert rules_for(runs, given=["x - lag(x)"]).errors == 0
