import gymnasium
import numpy as np
import pandas as pd
import pytest
from environments import BOX, FIXED, SETS, Corridor, Echo, Echoer, Quiz
from gymnasium import spaces

import watchlearn as wl
from watchlearn import vacuum
from watchlearn.formats.write import write_table

PAIRS = {f"sees {name}": (space, FIXED["discrete"]) for name, space in (FIXED | SETS).items()}
PAIRS |= {f"does {name}": (BOX, space) for name, space in FIXED.items()}
DIGIT = spaces.Discrete(3)
NEAREST = wl.learner("reactive:adapt=nearest")


@pytest.mark.parametrize("pair", PAIRS)
def test_every_space_is_recorded_cloned_and_played_also_through_a_table(pair, tmp_path):
    quiz = Quiz(*PAIRS[pair])
    runs = wl.record(quiz, quiz.expert, runs=3)
    write_table(runs, tmp_path / "runs.csv")
    for source in (runs, wl.read(tmp_path / "runs.csv")):
        trial = wl.play(NEAREST.fit(source), quiz, expert=quiz.expert, episodes=2)
        assert (trial.returns, trial.agreement) == ([4, 4], 1)


@pytest.mark.parametrize("pair", PAIRS)
def test_every_space_can_be_taught_also_to_a_clone_of_a_table(pair, tmp_path):
    quiz = Quiz(*PAIRS[pair])
    runs = wl.record(quiz, quiz.expert, runs=3)
    write_table(runs, tmp_path / "runs.csv")
    for source in (runs, wl.read(tmp_path / "runs.csv")):
        clone = NEAREST.fit([source[0][:1], source[0][:1]])
        assert wl.play(clone, quiz, episodes=1).returns == [1]
        assert wl.play(wl.teach(clone, quiz, quiz.expert, episodes=3), quiz, episodes=1).returns == [4]


HYBRIDS = {
    "two names and a number": spaces.Dict(gear=DIGIT, horn=spaces.Discrete(2), steer=FIXED["one number"]),
    "names alone": spaces.Dict(gear=DIGIT, horn=DIGIT),
    "tuple of names": spaces.Tuple([DIGIT, DIGIT]),
    "tuple of names and numbers": spaces.Tuple([DIGIT, BOX, DIGIT]),
    "buttons and a stick": spaces.Dict(buttons=spaces.MultiBinary(3), stick=BOX),
    "whole numbers": spaces.Box(-50, 50, (2,), np.int64),
    "name and whole numbers": spaces.Tuple([DIGIT, spaces.Box(0, 500, (2,), np.int32)]),
}


@pytest.mark.parametrize("described", [True, False], ids=["as recorded", "as another tool logs it"])
@pytest.mark.parametrize("name", HYBRIDS)
def test_a_table_of_mixed_actions_is_played_and_taught(name, described, tmp_path):
    quiz = Quiz(BOX, HYBRIDS[name])
    write_table(wl.record(quiz, quiz.expert, runs=3), tmp_path / "runs.csv")
    table = pd.read_csv(tmp_path / "runs.csv")
    runs = wl.read(tmp_path / "runs.csv" if described else table.drop(columns="_observed"))
    trial = wl.play(NEAREST.fit(runs), quiz, expert=quiz.expert, episodes=2)
    assert (trial.returns, trial.agreement) == ([4, 4], 1)
    taught = wl.teach(NEAREST.fit([runs[0][:1], runs[0][:1]]), quiz, quiz.expert, episodes=3)
    assert wl.play(taught, quiz, episodes=1).returns == [4]


def test_a_recorded_table_is_never_taken_for_a_leak(tmp_path):
    """The expert answers a sensor that is named like an outcome, and that gives its action away."""
    space = spaces.Dict(reward=spaces.Discrete(2), next_light=DIGIT, game_id=DIGIT, time=DIGIT, done=DIGIT)
    quiz = Quiz(space, FIXED["discrete"])
    runs = wl.record(quiz, lambda seen: seen["reward"], runs=100)
    write_table(runs, tmp_path / "runs.csv")
    read = wl.read(tmp_path / "runs.csv")
    assert [(run.observations, run.actions) for run in read] == [(r.observations, r.actions) for r in runs]


class Timed(Corridor):
    def reset(self, **options):
        return super().reset(**options)[0], {"now": 100}

    def step(self, action):
        return *super().step(action)[:4], {"now": 100 + self.place**2}


@pytest.mark.parametrize(("clock", "times"), [(0.5, [0, 0.5, 1]), ("now", [100, 101, 104]), (None, None)])
def test_a_clock_gives_recorded_and_taught_runs_their_times(clock, times):
    (run,) = wl.record(Timed(), lambda place: place % 2, runs=1, steps=3, clock=clock)
    clone = NEAREST.fit(run[:1])
    taught = wl.teach(clone, Timed(), lambda place: place % 2, episodes=1, steps=3, clock=clock)
    for each in (run, taught.runs[0]):
        np.testing.assert_equal(each.times, times)


@pytest.mark.parametrize(
    ("clock", "cause"), [("time", "no 'time' in its info, which has 'now'"), (0, "clock is 0")]
)
def test_a_clock_that_cannot_work_is_named(clock, cause):
    with pytest.raises(wl.InputError, match=cause):
        wl.record(Timed(), lambda _: 0, clock=clock)


def test_a_run_pairs_each_observation_with_the_action_that_answered_it():
    (run,) = wl.record(Corridor(), lambda place: place % 2, runs=1)
    assert run.observations == [{"x1": place} for place in range(10)]
    assert run.actions == [0, 1] * 5


def test_an_array_that_the_environment_or_the_expert_reuses_is_copied():
    seen, done = np.zeros(1, np.float32), np.zeros(1, np.float32)

    class Reusing(Corridor):
        observation_space = action_space = spaces.Box(0, 99, (1,))

        def reset(self, **options):
            return seen, {}

        def step(self, action):
            return np.add(seen, 1, out=seen), 0, False, False, {}

    (run,) = wl.record(Reusing(), lambda x: np.multiply(x, 2, out=done), runs=1, steps=3)
    assert [each["x1"] for each in run.observations] == [0, 1, 2]
    assert np.ravel(run.actions).tolist() == [0, 2, 4]


class Resettable(Echoer):
    reset = Echoer.__init__


@pytest.mark.parametrize("expert", [Echoer, lambda: Echoer(), Resettable()])
def test_an_experts_memory_is_cleared_for_each_run(expert):
    for run in wl.record(Echo(), expert, runs=8):
        assert run.actions == [0, *(each["x1"] for each in run.observations[:-1])]


def test_more_runs_add_to_a_seeds_first_ones_and_another_seed_gives_others():
    few, more, other = (
        [list(run.observations) for run in wl.record("CartPole-v1", lambda _: 0, runs=runs, seed=seed)]
        for runs, seed in ((2, 0), (3, 0), (2, 1))
    )
    assert few == more[:2] != other


def test_the_vacuum_world_is_recorded_under_its_own_names():
    (run,), (built_in,) = wl.record("vacuum", "zigzag", runs=1, steps=250), vacuum.record("zigzag", runs=1)
    assert (run.features, len(run)) == (built_in.features, 250)
    assert run.actions == list(map(vacuum.expert("zigzag"), run.observations))


def test_an_endless_episode_is_cut_with_a_notice(caplog, monkeypatch):
    monkeypatch.setattr("watchlearn.acting.environments.LONGEST", 7)
    assert len(wl.record(vacuum.VacuumWorld(), "zigzag", runs=1)[0]) == 7
    assert "cut at 7 steps" in caplog.text


@pytest.mark.parametrize(
    ("env", "expert", "cause"),
    [
        ("CartPole-v7", lambda _: 0, "Cannot make the environment 'CartPole-v7'"),
        ("no_such_module:Game-v0", lambda _: 0, "Cannot make the environment"),
        (gymnasium.make_vec("CartPole-v1", 2), lambda _: 0, "not one Gymnasium environment"),
        ("CartPole-v1", "zigzag", "Only vacuum experts have names"),
        ("vacuum", "zigzog", "Did you mean 'zigzag'"),
        ("CartPole-v1", 3, "is not an expert"),
        ("CartPole-v1", lambda _: 2, "2 is not an action of CartPole-v1"),
        ("CartPole-v1", lambda _: 0.5, "0.5 is not an action"),
        ("CartPole-v1", lambda _: None, "None is not an action"),
        ("Pendulum-v1", lambda _: [1, 2], "is not an action"),
        (Quiz(BOX, spaces.Sequence(BOX)), lambda _: (), "whose size varies"),
        (Quiz(spaces.Graph(BOX, None), BOX), lambda _: 0, "A Graph space cannot be learned from"),
    ],
)
def test_what_cannot_be_recorded_is_named(env, expert, cause):
    with pytest.raises(wl.InputError, match=cause):
        wl.record(env, expert)
