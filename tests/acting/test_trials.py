import gymnasium
import numpy as np
import pytest
from environments import BOX, FIXED, Corridor, Echo, Echoer, Quiz
from scipy import stats

import watchlearn as wl
from watchlearn import vacuum
from watchlearn.acting.trials import Divergence
from watchlearn.clone.clone import fitted_of
from watchlearn.clone.episode import Episode
from watchlearn.domains.vacuum.room import ACTIONS


def corridor_clone(rule, steps=10, spec="reactive"):
    return wl.learner(spec).fit(wl.record(Corridor(), rule, runs=2, steps=steps))


def test_a_trial_counts_returns_agreement_and_the_first_divergence():
    trial = wl.play(corridor_clone(lambda place: int(place < 7)), Corridor(), expert=lambda _: 1, episodes=2)
    assert (trial.returns, trial.expert_returns, trial.steps) == ([7, 7], [10, 10], 20)
    assert (trial.agreement, trial.unfamiliar) == (0.7, 0)
    assert trial.divergences == [Divergence(7, 0, 1)] * 2


@pytest.mark.parametrize(("spec", "share"), [("reactive", 0.4), ("tree", None)])
def test_situations_that_no_run_had_are_unfamiliar_where_there_are_cases(spec, share):
    trial = wl.play(corridor_clone(lambda place: place % 2, 6, spec), Corridor(), episodes=1)
    assert (trial.unfamiliar, trial.interval, trial.agreement) == (share, None, None)


def test_the_seeds_replay_the_returns_and_the_interval_is_students():
    runs = wl.record("CartPole-v1", lambda _: 1, runs=5)
    trial, env = (
        wl.play(wl.learner("reactive").fit(runs), "CartPole-v1", episodes=5),
        gymnasium.make("CartPole-v1"),
    )
    for seed, total in zip(trial.seeds, trial.returns, strict=True):
        start, _ = env.reset(seed=seed)
        assert all(run.observations[0]["x1"] != start[0] for run in runs)
        assert total == next(step for step in range(1, 99) if env.step(1)[2])
    assert trial.interval == pytest.approx(stats.ttest_1samp(trial.returns, 0).confidence_interval())


def test_the_clone_and_the_expert_start_each_episode_with_no_past():
    clone = wl.learner("tree:window=1").fit(wl.record(Echo(), Echoer, runs=30))
    trial = wl.play(clone, Echo(), expert=Echoer)
    assert sum(trial.returns) == sum(trial.expert_returns) == trial.steps


def test_a_vacuum_clone_gets_its_features_by_name_or_else_by_position():
    runs = vacuum.record("wall-follower", runs=40, steps=50)
    reordered = [wl.Run([dict(reversed(o.items())) for o in run.observations], run.actions) for run in runs]
    bare = [
        wl.Run([list(o.values()) for o in run.observations], list(map(ACTIONS.index, run.actions)))
        for run in runs
    ]
    trials = [
        wl.play(wl.learner("reactive").fit(each), "vacuum", expert="wall-follower", episodes=3, steps=50)
        for each in (runs, reordered, bare)
    ]
    assert trials[0].agreement == trials[1].agreement == trials[2].agreement > 0.8


@pytest.mark.parametrize(
    ("seen", "done", "cause"),
    [
        ("grid", "discrete", r"learned from 3 features .* the observation has 4"),
        ("dict", "discrete", r"the observation has 4 \('gear'"),
        ("box", "multi-binary", r"it has the action .* the actions there are MultiBinary\(4\)"),
        ("box", "box", "the actions there are Box"),
    ],
)
def test_an_environment_that_does_not_fit_is_refused_with_the_cause(seen, done, cause):
    quiz = Quiz(BOX, FIXED["discrete"])
    clone = wl.learner("reactive").fit(wl.record(quiz, quiz.expert))
    with pytest.raises(wl.InputError, match=cause):
        wl.play(clone, Quiz(FIXED[seen], FIXED[done]))


@pytest.mark.parametrize(("actions", "cause"), [([0, 2], "the action 2"), ([0.25, 1.0], "the numbers")])
def test_a_clone_with_an_action_that_the_environment_lacks_is_refused_before_it_acts(actions, cause):
    with pytest.raises(wl.InputError, match=cause):
        wl.play(wl.learner("reactive").fit(wl.Run(np.eye(2, 4), actions)), "CartPole-v1")


def test_choosing_takes_the_best_return_or_with_an_expert_the_most_agreement(monkeypatch):
    half, same, eager, idle = (corridor_clone(lambda place, n=n: int(place < n)) for n in (5, 5, 9, 1))
    monkeypatch.setattr("watchlearn.acting.trials.finalists", lambda _: [half, same, eager, idle])
    assert wl.choose(half, Corridor(), episodes=2) is eager
    assert wl.choose(half, Corridor(), episodes=2, expert=lambda _: 0) is idle
    assert wl.choose(half, Corridor(), episodes=2, expert=same) is half


def test_a_clone_of_another_learner_is_its_own_choice():
    clone = corridor_clone(lambda _: 0)
    assert wl.choose(clone, Corridor()) is clone


def test_a_clone_with_a_cue_in_seconds_is_given_the_time_or_refused(monkeypatch):
    clone = wl.learner("majority").fit(wl.record(Corridor(), lambda _: 1, runs=1))
    monkeypatch.setattr(fitted_of(clone).model, "needs_time", True)
    with pytest.raises(wl.InputError, match=r"cue in seconds.*--clock"):
        wl.play(clone, Corridor())
    times = []
    monkeypatch.setattr(Episode, "act", lambda self, observation, time: times.append(time) or 1)
    wl.play(clone, Corridor(), episodes=2, steps=3, clock=2)
    clone.policy().predict(np.array([0, 0]), time=[7, 8])
    assert times == [0, 2, 4, 0, 2, 4, 7, 8]
