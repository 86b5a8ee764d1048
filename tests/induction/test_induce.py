"""The search from end to end, on experts whose rules are known."""

import json
import math
import os
import subprocess
import sys
from functools import cache

import experts
import exported
import formula_experts
import numpy as np
import pytest
import scripts

import watchlearn as wl

AUTO = wl.learner("auto")


def fifo_cache(dice):
    """Keeps three pages, and evicts the one that came in first."""
    kept = []
    while True:
        page = dice.choice("abcdefgh")
        is_kept = page in kept
        kept = kept if is_kept else [*kept, page][-3:]
        yield {"page": page}, "hit" if is_kept else "fetch"


def watchman(dice):
    """Raises an alert if three of an account's last five attempts were bad."""
    attempts = {account: [] for account in "abcde"}
    while True:
        account, result = dice.choice("abcde"), dice.choice(["good", "bad"])
        attempts[account].append(result)
        yield (
            {"account": account, "result": result},
            "alert" if attempts[account][-5:].count("bad") >= 3 else "log",
        )


def chance_of_buying(price):
    return 1 / (1 + math.exp(1.5 * price - 3))


def shopper(dice):
    while True:
        price = round(dice.uniform(0, 4), 1)
        buys = dice.random() < chance_of_buying(price)
        yield {"price": price, "hum": dice.random()}, "buy" if buys else "pass"


@cache
def learned(name):
    """An expert's clone, and some runs that it has not seen."""
    if name == "fifo_cache":
        return AUTO.fit(scripts.record(fifo_cache, runs=6, steps=500)), scripts.record(fifo_cache, seed=1)
    train, test = experts.runs(name)
    return AUTO.fit(train[:10]), test[:4]


def acting_alone(clone, runs):
    return exported.own_actions(clone, runs, corrected=False)


def actions_of(runs):
    return [action for run in runs for action in run.actions]


@pytest.mark.parametrize("name", ["demerits", "motor", "leaky_tank", "wear", "stock_keeper"])
def test_an_expert_with_one_register_is_recovered(name):
    clone, unseen = learned(name)
    assert acting_alone(clone, unseen) == actions_of(unseen)
    assert len(clone.rules) == 2


def test_an_expert_with_state_for_each_key_is_recovered():
    clone, unseen = AUTO.fit(scripts.record(watchman, steps=750)), scripts.record(watchman, seed=1)
    assert acting_alone(clone, unseen) == actions_of(unseen)
    assert "for each account" in clone.program


def test_an_expert_that_is_a_block_is_recovered_by_its_name():
    clone, unseen = learned("fifo_cache")
    assert acting_alone(clone, unseen) == actions_of(unseen)
    assert "fifo_cache(page, size=3)" in clone.program


@pytest.mark.parametrize("name", ["fifo_cache", "lockout"])
def test_a_found_program_is_the_same_after_saving(name, tmp_path):
    clone, unseen = learned(name)
    clone.save(tmp_path / "expert.clone")
    loaded = wl.load(tmp_path / "expert.clone")
    assert loaded.program == clone.program
    assert acting_alone(loaded, unseen) == acting_alone(clone, unseen)


@pytest.mark.parametrize("suffix", [".rules", ".py"])
@pytest.mark.parametrize("name", ["fifo_cache", "lockout"])
def test_a_found_program_keeps_its_answers_when_exported(name, suffix, tmp_path):
    assert exported.differences(*learned(name), suffix, tmp_path) == []


@pytest.mark.parametrize("name", ["fifo_cache", "lockout"])
def test_a_found_program_reads_back_as_itself(name):
    clone, _ = learned(name)
    assert wl.learner("program", text=clone.program).fit(clone.runs).program == clone.program


def test_the_odds_of_an_expert_who_rolls_dice_are_found():
    clone = wl.learner("auto", budget=0.3).fit(scripts.record(shopper, runs=6, steps=500))
    assert "with log odds" in clone.program
    assert "hum" not in clone.program and clone.cues == []
    (unseen,) = scripts.record(shopper, runs=1, seed=1)
    found = np.array([each["buy"] for each in clone.probabilities(unseen)])
    assert found == pytest.approx([chance_of_buying(each["price"]) for each in unseen.observations], abs=0.04)


def test_a_diagnosis_says_how_the_search_went():
    diagnosis = wl.diagnose(scripts.record(scripts.parity))
    ((output, search),) = json.loads(json.dumps(diagnosis.to_dict()))["searches"].items()
    assert (output, search["stop"]) == ("action", "solved")
    assert all(each.keys() == {"proposer", "calls", "wins", "work"} for each in search["proposers"])
    assert all(each["calls"] >= max(each["wins"], 1) for each in search["proposers"])
    assert any(each["wins"] and each["work"] for each in search["proposers"])


# The budget is too small to solve it, so the rules and the counts depend on the search's random choices.
SEARCH = """
import experts
from searching import rows_of
from watchlearn.induction.induce import induce

induced = induce(rows_of(experts.runs("stamina")[0][:10]), effort=0.1, seed=7)
print(induced.rules.clauses, induced.tree_cues, induced.counts)
"""


def test_a_seed_gives_the_same_search_in_another_process(capsys):
    exec(SEARCH, {})
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONHASHSEED": "random"}
    other = subprocess.run([sys.executable, "-c", SEARCH], env=environment, capture_output=True, text=True)
    assert other.stdout == capsys.readouterr().out, other.stderr


def test_a_wind_along_a_bearing_is_named():
    program = AUTO.fit(
        formula_experts.runs_of(*formula_experts.record("crosswind", steps=4000, slips=0.02))
    ).program
    alike = ("component(wind, bearing, towards=130) > 15", "component(wind, bearing, towards=310) < -15")
    assert any(each in program for each in alike)


def test_a_ratio_is_turned_so_that_its_bounds_are_round():
    columns = {
        name: np.random.default_rng(seed).uniform(1, 9, 3000).round(2) for seed, name in enumerate("ab")
    }
    grades = np.digitize(columns["a"] / columns["b"], [0.3, 0.7])
    program = AUTO.fit(formula_experts.runs_of(columns, np.array(["low", "mid", "high"])[grades])).program
    assert "a / b" in program and "b / a" not in program


def test_a_value_is_compared_with_its_set_point_and_not_with_a_constant_for_each():
    random = np.random.default_rng(0)
    columns = {"wanted": np.repeat([40, 55] * 5, 100), "level": random.uniform(30, 65, 1000).round(1)}
    actions = np.where(columns["level"] < columns["wanted"] - 2, "fill", "rest")
    player = AUTO.fit(formula_experts.runs_of(columns, actions)).player()
    assert player.act({"wanted": 70, "level": 60}) == "fill"
    assert player.act({"wanted": 20, "level": 35}) == "rest"


def test_a_step_without_its_key_does_not_stop_the_search_for_each_key():
    (first, *others), (unseen, *_) = experts.runs("lockout")
    observations = [
        each | {"account": None} if step == 50 else each for step, each in enumerate(first.observations)
    ]
    clone = AUTO.fit([wl.Run(observations, first.actions), *others[:7]])
    assert clone.predict(unseen) == list(unseen.actions)


def test_an_exact_lookup_ends_the_search_however_many_actions_it_has():
    keys = np.random.default_rng(0).integers(30, size=3000)
    run = wl.Run(
        {"key": [f"k{key}" for key in keys], "hum": np.sin(np.arange(3000))}, [f"a{key}" for key in keys]
    )
    (search,) = wl.diagnose(run).to_dict()["searches"].values()
    assert search["stop"] == "solved"
    assert sum(each["work"] for each in search["proposers"]) < 1e6
