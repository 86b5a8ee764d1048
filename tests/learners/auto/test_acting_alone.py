"""`auto` returns a clone that can act, and `evaluate` measures that as a player would show it."""

import json

import numpy as np
import pytest
from scipy.signal import lfilter

import watchlearn as wl
from watchlearn.clone.clone import fitted_of
from watchlearn.learners.horizons import Horizons, restarts


def wandering(seed, steps):
    return (20 + 2 * lfilter([1], [1, -0.97], np.random.default_rng(seed).normal(size=steps) * 0.243)).round(
        2
    )


def thermostat(seed, overrides=(), steps=1_200):
    temp = wandering(seed, steps)
    heats = temp < 19
    for start, stop in overrides:
        heats[start:stop] ^= True
    return wl.Run({"temp": temp}, np.where(heats, "heat", "idle").tolist())


def played(clone, run):
    return list(map(clone.player().act, run.observations))


def test_overrides_make_neither_a_toggle_nor_patches():
    runs = [thermostat(0, [(200, 230), (900, 915)]), thermostat(1, [(400, 425), (1_000, 1_060)])]
    clone = wl.learner("auto").fit(runs)
    assert clone.cues == []
    for run in (thermostat(seed) for seed in range(5, 9)):
        assert np.mean(np.equal(played(clone, run), run.actions)) > 0.99


def test_an_expert_who_truly_toggles_keeps_its_program_in_spite_of_slips():
    def toggling(seed, slips):
        random = np.random.default_rng(seed)
        pressed = random.random(600) < 0.15
        is_on = np.cumsum(pressed ^ (random.random(600) < slips)) % 2
        return wl.Run({"pressed": pressed}, np.where(is_on, "on", "off").tolist())

    clone = wl.learner("auto").fit([toggling(seed, 0.01) for seed in range(4)])
    assert clone.predict(toggling(9, 0))[1:] == list(toggling(9, 0).actions)[1:]


def test_a_slow_number_follows_its_input_and_does_not_just_stay():
    load = wandering(0, 200).repeat(10) + np.random.default_rng(1).normal(0, 0.3, 2_000).round(2)
    run = wl.Run({"load": load}, (wandering(0, 200).repeat(10) / 40).round(2).tolist())
    valves = np.array(played(wl.learner("auto").fit(run), run))
    assert np.abs(valves - run.actions).mean() < 0.3 * np.abs(run.actions - np.median(run.actions)).mean()


def test_fit_and_diagnose_say_first_that_a_clone_only_repeats(caplog):
    random = np.random.default_rng(0)
    run = wl.Run({"x": random.integers(0, 3, 900)}, (np.cumsum(random.random(900) < 0.06) % 2).tolist())
    wl.learner("auto", budget=0.1).fit(run)
    assert "For 'action', nothing better than repeating" in caplog.text
    diagnosis = wl.diagnose(run, budget=0.1)
    assert diagnosis.repeating == ["action"]
    assert str(diagnosis).splitlines()[1].startswith("For 'action', nothing better than repeating")


def last_action(past):
    return past[1] if len(past) > 1 else None


@pytest.mark.parametrize(
    "learner",
    [
        "repeat",
        "k-ordered:k=3",
        "tb",
        "tree:window=2",
        "reactive",
        wl.learner("reactive", cues=[last_action]),
    ],
    ids=str,
)
def test_the_figures_alone_are_those_of_a_player(learner):
    train, test = thermostat(0, [(50, 90)], 300), thermostat(3, [(100, 140)], 300)
    result = wl.evaluate(train, [learner], test).results[0]
    own = played(wl.learner(learner).fit(train), test)
    assert result.alone.accuracy == pytest.approx(np.mean(np.equal(own, test.actions)))


def test_a_number_alone_drifts_and_the_json_says_so():
    run = wl.Run({"x": np.zeros(100)}, (np.arange(100) / 10).tolist())
    test = wl.Run({"x": np.ones(50)}, (np.arange(50) / 10 + 0.05).tolist())
    result = json.loads(json.dumps(wl.evaluate(run, "repeat", test).to_dict()))["results"][0]
    own = played(wl.learner("repeat").fit(run), test)
    assert result["alone"]["parameter_error"] == {
        "action": pytest.approx(np.abs(np.subtract(own, test.actions)).mean())
    }
    assert wl.evaluate(run, "repeat", test, alone=False).results[0].alone is None


def test_restarted_errors_agree_with_a_player_that_is_put_back_on_the_log():
    run = thermostat(0, [(60, 80), (250, 256)], 400)
    text = """action
      'heat' if held(action == 'idle') > 9 and temp < 20
      'idle' if temp > 21
      action otherwise"""
    clone = wl.learner("program", text=text).fit(run)
    fitted = fitted_of(clone)
    steps = np.arange(len(run))
    is_wrong = np.not_equal(clone.predict(run), run.actions)
    expected = []
    for horizon in (100, 1_000):
        errors = []
        for step in steps:
            if step == 0 or restarts(steps, is_wrong, horizon)[step]:
                player = clone.player()
                for observation, action in zip(run.observations[:step], run.actions[:step], strict=True):
                    player.act(observation)
                    player.correct(action)
            errors.append(player.act(run.observations[step]) != run.actions[step])
        expected.append(errors)
    horizons = Horizons(fitted.cases, [(fitted.model, steps)])
    assert horizons.alone.sum() > horizons.next_step.sum() == is_wrong.sum()
    assert horizons.alone[:, 0].tolist() == np.mean(expected, axis=0).tolist()
