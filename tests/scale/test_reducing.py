import numpy as np
import pytest

import watchlearn as wl
from watchlearn import vacuum
from watchlearn.scale import reducing
from watchlearn.scale.condensing import Condenser


def steps(clone):
    return sum(map(len, clone.runs))


def quadrants(count, seed, noise=0.0):
    """Runs whose action is the observation's quadrant, or now and then any."""
    dice, runs = np.random.default_rng(seed), []
    for place in range(count):
        seen = dice.random((500, 2))
        actions = np.where(dice.random(500) < noise, dice.integers(4, size=500), (seen > 0.5) @ [1, 2])
        runs.append(wl.Run(seen, actions, name=f"{seed}-{place}"))
    return runs


def accuracy(clone, runs):
    return np.mean([np.equal(clone.predict(run), run.actions) for run in runs])


@pytest.mark.parametrize(
    "spec",
    ["reactive", "reactive:neighbours=3,ties=all", "k-ordered:k=4", "k-ordered:k=3,ties=all", "edit:k=3"],
)
def test_merging_equal_cases_changes_no_vote(spec):
    def run():
        weights = dice.integers(3, size=1500)
        return wl.Run(dice.integers(2, size=(1500, 1)), dice.choice(["a", "b"], 1500), weights=weights)

    dice = np.random.default_rng(0)
    clone, query = wl.learner(spec).fit([run(), run()]), run()[:100]
    small = Condenser(clone).shrunk(2999)
    assert steps(small) < 400
    for ours, theirs in zip(small.probabilities(query), clone.probabilities(query), strict=True):
        assert ours == pytest.approx(theirs)


def test_condensing_beats_a_sample_of_the_same_size():
    condenser, test = Condenser(wl.learner("reactive").fit(quadrants(10, 0))), quadrants(4, 1)
    errors = [1 - accuracy(condenser.shrunk(250, condense), test) for condense in (True, False)]
    assert errors[0] < 0.7 * errors[1]


@pytest.mark.parametrize("spec", ["reactive", "auto:budget=0"])
def test_condensing_does_not_gather_noise(spec):
    clone, test = wl.learner(spec).fit(quadrants(10, 0, noise=0.2)), quadrants(4, 1)
    assert accuracy(Condenser(clone).shrunk(500), test) > accuracy(clone, test) - 0.02


@pytest.mark.parametrize(("spec", "reach"), [("k-ordered:k=5", 2), ("tb", 500), ("cues", 500)])
def test_a_kept_case_keeps_its_past_and_its_place_in_the_log(spec, reach):
    logs = {run.name: run for run in quadrants(6, 0)}
    learner = wl.learner("reactive", cues=[len]) if "cues" in spec else wl.learner(spec)
    small = Condenser(learner.fit(logs.values())).shrunk(700)
    assert 650 < steps(small) <= 700
    for run in small.runs:
        name, _, start = run.name.removesuffix(":]").partition("[")
        start = int(start or 0)
        original = logs[name][start : start + len(run)]
        assert (run.observations, run.actions) == (original.observations, original.actions)
        assert not start or not run.weights[:reach].any()
        assert run.weights[-1]


def signs(count, seed):
    """Long runs in which the expert turns, at a rare junction, as the last sign said."""
    dice, runs = np.random.default_rng(seed), []
    for place in range(count):
        seen = dice.choice(["wall", "left", "right", "junction"], 1500, p=[0.77, 0.1, 0.1, 0.03]).tolist()
        seen[0], sign, actions = "left", "left", []
        for each in seen:
            sign = each if each in ("left", "right") else sign
            actions.append(sign if each == "junction" else "on")
        runs.append(wl.Run({"seen": seen}, actions, name=f"{seed}-{place}"))
    return runs


def test_auto_keeps_short_stretches_in_which_its_cues_keep_their_values():
    logs, test = {run.name: run for run in signs(3, 0)}, signs(2, 1)
    clone = wl.learner("auto").fit(logs.values())
    small = Condenser(clone).shrunk(300)
    assert len(small.runs) > 20
    assert accuracy(small, test) == 1
    for run in small.runs:
        name, _, start = run.name.removesuffix(":]").partition("[")
        voting = np.flatnonzero(run.weights)
        originals = clone.explanations(logs[name], voting + int(start or 0))
        assert [why.cues for why in small.explanations(run, voting)] == [why.cues for why in originals]


def test_auto_keeps_a_situation_that_only_one_run_has():
    rare = wl.Run([[2, 2]] * 4, [0] * 4)
    clone = wl.learner("auto:budget=0").fit([*quadrants(10, 0), rare])
    assert Condenser(clone).shrunk(100).predict(rare) == clone.predict(rare) == [0] * 4


@pytest.mark.parametrize("spec", ["reactive", "k-ordered", "weighted", "auto:budget=0"])
def test_a_rare_action_is_kept_and_the_clone_can_be_saved(spec, tmp_path):
    seen = np.random.default_rng(0).random((100, 2))
    rare = wl.Run(seen, [0] * 100, labels=[9 if step in (3, 8) else 0 for step in range(100)])
    reduction = wl.reduce(wl.learner(spec).fit([*quadrants(4, 0), rare]), 0.1)
    reduction.clone.save(tmp_path / "small.wl")
    small = wl.load(tmp_path / "small.wl")
    assert reduction.steps == (2100, steps(small))
    assert steps(small) <= 210
    assert sum(np.equal(run.labels, 9) @ run.weights for run in small.runs) == 2
    assert small.predict(rare) == reduction.clone.predict(rare)


def test_the_loss_is_that_of_the_two_clones_on_the_test_runs():
    clone, test = wl.learner("reactive").fit(quadrants(4, 0)), quadrants(2, 1)
    reduction = wl.reduce(clone, 40, test=test)
    before, after, *_ = reduction.evaluation.results
    assert (before.accuracy, after.accuracy) == (accuracy(clone, test), accuracy(reduction.clone, test))


@pytest.mark.parametrize(("runs", "held_out"), [(1, 100), (5, 500)])
def test_without_test_runs_the_scored_steps_are_not_among_the_cases(runs, held_out):
    evaluation = wl.reduce(wl.learner("reactive").fit(quadrants(runs, 0, noise=1)), 0.5).evaluation
    assert evaluation.steps == held_out
    assert max(each.accuracy for each in evaluation.results) < 0.4


def test_a_time_is_met_with_about_as_many_steps_as_it_allows(monkeypatch):
    monkeypatch.setattr(reducing, "_milliseconds", lambda clone, _: 0.1 + steps(clone) / 1000)
    clone = wl.learner("reactive").fit(quadrants(6, 0))
    reduction = wl.reduce(clone, milliseconds=0.6)
    assert 400 < reduction.steps[1] <= 500
    assert reduction.milliseconds[1] <= 0.6
    with pytest.raises(wl.InputError, match="Allow more time"):
        wl.reduce(clone, milliseconds=0.05)


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        ("tb", {}, "either --size"),
        ("tb", {"size": 0.5, "milliseconds": 1}, "either --size"),
        *[("tb", {"size": size}, "size is") for size in (0, 1, 2.5, -3, "10%", True, float("nan"))],
        ("tb", {"milliseconds": -1}, "milliseconds is"),
        ("tb", {"size": 2}, "Keep more"),
        ("majority", {"size": 0.5}, "does not answer from its cases"),
    ],
)
def test_what_cannot_be_done_is_refused(spec, options, message):
    with pytest.raises(wl.InputError, match=message):
        wl.reduce(wl.learner(spec).fit(vacuum.record("zigzag", runs=2, steps=50)), **options)


@pytest.mark.parametrize("tested_on_its_own_runs", [False, True])
def test_copies_of_a_run_do_not_hide_the_loss(tested_on_its_own_runs):
    runs = quadrants(5, 0, noise=1)
    clone = wl.learner("reactive").fit(runs + runs)
    reduction = wl.reduce(clone, 0.5, test=runs if tested_on_its_own_runs else None)
    assert reduction.evaluation.results[0].accuracy == pytest.approx(0.25, abs=0.08)
