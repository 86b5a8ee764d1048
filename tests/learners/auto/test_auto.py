import pytest
import scripts

import watchlearn as wl

AUTO = wl.learner("auto")


@pytest.mark.parametrize(
    "script",
    [
        scripts.t_maze,
        scripts.parity,
        scripts.thermostat,
        scripts.two_digits,
        scripts.automaton,
        scripts.nested,
        scripts.last_seen,
    ],
)
def test_it_recovers_a_rule_that_the_present_cannot_explain(script):
    runs = scripts.record(script, steps=500)
    assert scripts.accuracy(wl.learner("tree").fit(runs), script) < 0.97
    assert scripts.accuracy(AUTO.fit(runs), script) >= 0.995


@pytest.mark.parametrize("options", [{"slips": 0.03}, {"runs": 1, "steps": 1_000}])
def test_slips_or_a_single_run_do_not_hide_the_cue(options):
    clone = AUTO.fit(scripts.record(scripts.parity, **options))
    assert clone.cues == ["the number of steps when seen is dirt so far, modulo 2"]
    assert scripts.accuracy(clone, scripts.parity) == 1


@pytest.mark.parametrize("script", [scripts.reactive, scripts.gambler])
def test_an_expert_without_memory_gets_no_cue(script):
    assert AUTO.fit(scripts.record(script, slips=0.02)).cues == []


def test_a_seed_gives_the_same_clone():
    runs = scripts.record(scripts.nested, steps=100, slips=0.1)
    assert AUTO.fit(runs).probabilities(runs[0]) == AUTO.fit(runs).probabilities(runs[0])


def test_a_decision_shows_its_cue_and_cases_that_share_it():
    runs = scripts.record(scripts.t_maze)
    player = AUTO.fit(runs).player()
    for sign in ("left", *["none"] * 100):
        player.act({"sign": sign, "junction": 0})
    assert player.act({"sign": "none", "junction": 1}) == "left"
    explanation, by_name = player.explain(), {run.name: run for run in runs}
    assert list(explanation.cues.values()) == ["left"]
    assert {by_name[case.run].actions[case.step] for case in explanation.cases} == {"left"}


@pytest.mark.parametrize("spec", ["auto:budget=-1", "auto:seed=x", "auto:select=true"])
def test_a_bad_option_is_refused(spec):
    with pytest.raises(wl.InputError, match=spec[5:9]):
        wl.learner(spec).fit(scripts.record(scripts.reactive))


@pytest.mark.parametrize(("task", "least"), [("dirt_parity", 0.99), ("t_maze", 0.99), ("thermostat", 0.98)])
def test_the_recorded_tasks(task, least, shared):
    train, test = (wl.read(shared / "memory" / task / part) for part in ("train", "test"))
    assert wl.evaluate(train, ["auto"], test).results[0].macro_f1 >= least
