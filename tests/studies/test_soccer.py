import numpy as np
import pytest

import watchlearn as wl
from watchlearn import soccer
from watchlearn.studies.soccer import tables
from watchlearn.studies.soccer.samples import TYPES, Team, pooled_f
from watchlearn.studies.soccer.trees import tree_shape
from watchlearn.studies.soccer.tuning import Choice, tuned


@pytest.fixture(scope="module")
def logs():
    return wl.read(soccer.sample_logs())


@pytest.fixture(scope="module")
def krislet(logs):
    return Team.of("krislet", logs)


def watching(balls, actions, name=None):
    """A log in which only the ball is ever seen, at each (distance, direction)."""
    seen = [{kind: [] for kind in TYPES} | {"ball": [{"distance": r, "direction": a}]} for r, a in balls]
    return wl.Run(seen, actions, kinds={"direction": "angle"}, name=name)


@pytest.fixture(scope="module")
def numbered():
    """Three games of two logs each. The ball's distance is the step's place."""
    places = np.arange(3_000).reshape(6, 500).tolist()
    return Team.of(
        "numbered",
        [
            watching([(step, 0) for step in steps], ["dash"] * 499 + ["kick"], f"game9/game{log // 2}_{log}")
            for log, steps in enumerate(places)
        ],
    )


def places(run):
    return [int(seen["ball"][0]["distance"]) for seen in run.observations]


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("krislet", "1/1.0 34/14.0 1/1.0 2/0.8 10/3.8 11/5.1 21/6.8 80/32.4 160"),
        ("dirtydozen", "1/0.5 36/13.9 2/1.0 2/0.5 10/3.2 11/4.2 18/0.6 80/23.9 160"),
    ],
)
def test_table_3_has_the_counts_of_the_recordings(shared, folder, expected):
    counts = Team.of(folder, wl.read(shared / "soccer" / folder)).counts
    assert " ".join(map(str, tables._counts(counts.max(axis=0), counts.mean(axis=0)))) == expected


def test_the_study_sees_only_what_the_paper_saw(krislet, logs):
    assert krislet.run.features == TYPES
    assert {key for seen in krislet.run[:500].observations for goal in seen["goal"] for key in goal} == {
        "distance",
        "direction",
    }
    assert krislet.run.actions == [action.name for log in logs for action in log.actions]


def test_shuffled_folds_score_each_step_of_a_sample_once(numbered):
    folds = [(places(train), places(test)) for train, test in numbered.shuffled_folds(200, seed=0)]
    sample = {step for _, test in folds for step in test}
    assert len(sample) == 200 and [len(test) for _, test in folds] == [20] * 10
    assert all(set(train) == sample - set(test) for train, test in folds)
    assert places(numbered.shuffled_folds(200, seed=1)[0][1]) != folds[0][1]


def test_a_game_that_is_left_out_is_not_learned_from(numbered):
    def games(run):
        return {step // 1_000 for step in places(run)}

    folds = numbered.game_folds(300, seed=0)
    assert [(games(train), games(test)) for train, test in folds] == [
        ({1, 2}, {0}),
        ({0, 2}, {1}),
        ({0, 1}, {2}),
    ]
    assert [(len(train), len(test)) for train, test in folds] == [(270, 100)] * 3


def test_no_step_is_both_tuned_on_and_scored(numbered):
    tuning = set(places(numbered.tuning_sample(10**6)))
    for protocol in (numbered.shuffled_folds, numbered.game_folds):
        used = {step for run in protocol(10**6, 0)[0] for step in places(run)}
        assert (len(tuning), len(used), len(tuning & used)) == (600, 2_400, 0)


def test_the_tuning_sample_keeps_a_rare_action():
    actions = ["kick" if step in (3, 260) else "dash" for step in range(5_000)]
    team = Team.of("rare", [watching([(1, 0)] * 5_000, actions)])
    assert team.tuning_sample(100).actions.count("kick") == 2


def test_folds_are_pooled_before_f_is_taken():
    train = watching([(1, 0), (9, 0)], ["kick", "dash"])
    tests = [watching([(1, 0), (9, 0)], ["kick", "dash"]), watching([(1, 0), (9, 0)], ["dash", "dash"])]
    # Kick has F = 2/3 and dash 4/5. The mean of the folds' own scores would be 5/6.
    assert pooled_f(wl.learner("reactive"), [(train, test) for test in tests]) == pytest.approx(11 / 15)


def test_tuning_outvotes_slips():
    random = np.random.default_rng(0)
    distances = random.uniform(1, 9, 150)
    actions = np.where((distances < 5) ^ (random.random(150) < 0.15), "kick", "dash")
    choice = tuned(Choice("reactive", {"ball": 1}), watching([(each, 0) for each in distances], actions))
    assert choice.options["neighbours"] > 1 and choice.weights == {"ball": 1}


def test_the_tree_finds_krislets_thresholds(krislet):
    tests = tree_shape(krislet.run, ["ball"]).tests
    assert {"ball.1.direction <= -0.5", "ball.1.direction <= 0.5", "ball.1.distance <= 1.05"} <= set(tests)


def test_intervals_and_the_paired_test_are_students():
    # With 2 degrees of freedom, t(0.975) is 4.303, and t = √12 has p = 1 - √(12/14).
    assert tables.interval(np.array([0.7, 0.8, 0.9])) == "0.800 ±0.248"
    assert tables.paired(np.array([0.2, 0.9, 0.5]), np.array([0.1, 0.7, 0.2])) == "+0.200 p=0.074"
    assert tables.paired(np.array([0.2, 0.9]), np.array([0.2, 0.9])) == "+0.000"


def test_logs_that_cannot_be_studied_are_refused(logs):
    with pytest.raises(wl.InputError, match=r"day\.csv is not a soccer log"):
        Team.of("team", [wl.Run([[1.0]], ["dash"], name="day.csv")])
    with pytest.raises(wl.InputError, match="has 499 observations"):
        Team.of("team", [logs[0][:499]])


@pytest.mark.parametrize("name", ["edit", "compression"])
def test_similarities_of_symbols_learn_from_soccer_logs(logs, name):
    def accuracy(spec):
        given = wl.learner(spec).fit(logs[0][:300]).predict(unseen)
        return np.mean([a.name == b.name for a, b in zip(given, unseen.actions, strict=True)])

    unseen = logs[1][:100]
    assert accuracy(name) > accuracy("majority")
