"""What every learner must do. One that is added to the registry is checked here with no further word."""

import copy
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import watchlearn as wl
from watchlearn.clone.clone import fitted_of
from watchlearn.learners import registry
from watchlearn.learners.neighbours.similarities import SIMILARITIES


def same_present(one, other):
    return float(one[0] == other[0])


OWN = {"own": {"similarity": same_present}, "estimator": {"estimator": LogisticRegression()}}
SMALLER = {"lstm": "lstm:units=8,epochs=30"}
VARIANTS = [
    "k-ordered:k=4,cues=lag(action, 2)",
    "tree:window=2",
    "reactive:select=true",
    "naive-bayes:select=weights",
]
NAMES = [*SIMILARITIES, *(name for name in registry.RECIPES if name != "program")]  # that one needs a text
SPECS = [*(SMALLER.get(name, name) for name in NAMES), *VARIANTS]
BASELINES = ("majority", "repeat")
# These weigh the whole past, in which the present is too small a part to decide.
DIFFUSE = ("k-ordered", "ordered", "k-unordered", "unordered", "edit", "compression")

FORMS = {
    "strings": ["stop", "go"],
    "integers": [7, 3],
    "booleans": [False, True],
    "numbers": [0.25, 1.5],
    "tuples": [("brake", 1), ("gas", 0)],
    "dicts": [{"pedal": "brake", "force": 0.5}, {"pedal": "gas", "force": 1.5}],
    "arrays": [np.array([0.5, -1], np.float32), np.array([1.5, 2], np.float32)],
    "named": [wl.Action("stop"), wl.Action("go", {"speed": 2.5})],
}


@pytest.fixture(scope="module", params=SPECS)
def learner(request):
    if request.param.startswith("lstm") and not find_spec("torch"):
        pytest.skip("needs PyTorch")
    return wl.learner(request.param, **OWN.get(request.param, {}))


def name_of(learner):
    return learner.spec.partition(":")[0]


def lights(seed, steps=40, answers=("stop", "go"), **keywords):
    """An expert who stops at red."""
    green = np.random.default_rng(seed).integers(2, size=steps)
    return wl.Run({"light": np.array(["red", "green"])[green]}, [answers[each] for each in green], **keywords)


def street(seed, steps=40):
    """Every kind of observation, each missing at times, with actions that have parameters and slip."""
    random = np.random.default_rng(seed)

    def sometimes(value):
        return None if random.random() < 0.15 else value

    def car():
        kind = sometimes(["bus", "van"][random.integers(2)])
        return {
            "distance": sometimes(random.uniform(1, 9)),
            "direction": random.uniform(-180, 180),
            "is": kind,
        }

    observations = [
        {
            "light": sometimes(["red", "green"][random.integers(2)]),
            "speed": sometimes(random.uniform(0, 30)),
            "heading": sometimes(random.uniform(0, 360)),
            "constant": 1.0,
            "never": None,
            "car": [car() for _ in range(random.integers(4))],
            "tram": [],
        }
        for _ in range(steps)
    ]
    actions = [
        wl.Action("go", {"speed": random.uniform(1, 2)})
        if (seen["light"] == "green") != (random.random() < 0.1)
        else wl.Action("hoot" if len(seen["car"]) == 3 else "stop")
        for seen in observations
    ]
    return wl.Run(observations, actions, kinds={"heading": "angle", "direction": "angle"})


@pytest.fixture(scope="module")
def clone(learner):
    return learner.fit([street(0), street(1)])


@pytest.fixture(scope="module")
def query():
    return street(2, steps=15)


def played(player, run):
    answers = []
    for observation, action in zip(run.observations, run.actions, strict=True):
        answers.append(player.act(observation))
        player.correct(action)
    return answers


def assert_same(actions, others):
    assert [each.name for each in actions] == [each.name for each in others]
    assert [dict(each.parameters) for each in actions] == [pytest.approx(each.parameters) for each in others]


def test_a_corrected_player_answers_as_predict_does(clone, query):
    assert_same(played(clone.player(), query), clone.predict(query))


def test_a_player_remembers_its_own_actions(clone, query):
    player = clone.player()
    actions = [player.act(each) for each in query.observations]
    assert_same(clone.predict(wl.Run(query.observations, actions)), actions)


def test_a_reloaded_clone_answers_the_same(clone, query, tmp_path):
    clone.save(tmp_path / "clone.wl")
    loaded = wl.load(tmp_path / "clone.wl", **OWN.get(name_of(clone.learner), {}))
    assert loaded.probabilities(query) == clone.probabilities(query)
    assert loaded.predict(query) == clone.predict(query)
    assert_same(played(loaded.player(), query), clone.predict(query))
    assert (loaded.learner.spec, loaded.cues, loaded.selected) == (
        clone.learner.spec,
        clone.cues,
        clone.selected,
    )


def test_a_clone_can_be_sent_to_another_process(clone, query):
    assert pickle.loads(pickle.dumps(clone)).predict(query) == clone.predict(query)


def test_a_pickled_learner_fits_the_same_again(clone, query):
    again = pickle.loads(pickle.dumps(clone.learner)).fit([street(0), street(1)])
    assert again.probabilities(query) == clone.probabilities(query)


def test_shares_add_up_to_one_and_the_answer_has_the_greatest(clone, query):
    for action, shares in zip(clone.predict(query), clone.probabilities(query), strict=True):
        assert set(shares) == {"go", "stop", "hoot"}
        assert min(shares.values()) >= 0 and sum(shares.values()) == pytest.approx(1)
        if clone.learner.spec != "repeat":  # it repeats even an expert who seldom does
            assert shares[action.name] == pytest.approx(max(shares.values()))


def test_a_step_sees_neither_its_own_action_nor_the_future(clone, query):
    expected = clone.predict(query)[:8]
    for name in ("stop", "hoot", "never done before"):
        assert_same(
            clone.predict(wl.Run(query.observations[:8], [*query.actions[:7], wl.Action(name)])), expected
        )


def test_the_order_of_objects_and_of_features_changes_nothing(clone, query):
    reordered = [dict(reversed((seen | {"car": seen["car"][::-1]}).items())) for seen in query.observations]
    assert_same(clone.predict(wl.Run(reordered, query.actions)), clone.predict(query))


def test_what_training_never_saw_gets_an_answer(clone):
    crowd = [{"distance": 1e30, "direction": 720.0, "is": "tank"}] * 9
    strange = [
        {"light": "blue", "speed": np.inf, "heading": -np.inf, "constant": 2, "never": "now", "car": crowd},
        {"speed": -1e300, "constant": None, "tram": [{"distance": 3.0}], "ship": [{"distance": 1.0}]},
    ]
    run = wl.Run(strange * 2, [wl.Action("fly", {"height": 3.0})] * 4)
    assert_same(played(clone.player(), run), clone.predict(run))
    assert all(sum(shares.values()) == pytest.approx(1) for shares in clone.probabilities(run))


def test_other_features_are_refused(clone):
    with pytest.raises(wl.InputError, match="lacks 'constant'"):
        clone.player().act({"colour": "red"})


def test_an_explanation_is_of_the_decision_that_was_made(clone, query):
    player = clone.player()
    action = played(player, query)[-1]
    for explanation in (player.explain(), clone.explain(query, len(query) - 1)):
        assert_same([explanation.action], [action])
        shares = {name: share for name, share in clone.probabilities(query)[-1].items() if share}
        assert {name: share for name, share in explanation.vote.items() if share} == pytest.approx(shares)


def test_a_sampling_player_follows_its_seed(clone, query):
    assert played(clone.player(sample=True, seed=3), query) == played(
        clone.player(sample=True, seed=3), query
    )


def test_threads_share_a_clone(clone, query):
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(lambda _: played(clone.player(), query), range(3)))
    assert answers == [played(clone.player(), query)] * 3


def test_further_runs_can_bring_new_actions(clone, query):
    more = clone.with_runs(wl.Run(query.observations, [wl.Action("park")] * len(query)))
    assert set(more.probabilities(query)[0]) == {"go", "stop", "hoot", "park"}


@pytest.mark.parametrize("form", FORMS)
def test_actions_come_back_in_their_form(learner, form):
    example = FORMS[form][0]
    for action in learner.fit(lights(0, 12, FORMS[form])).predict(lights(1, 4, FORMS[form])):
        assert type(action) is type(example)
        if form == "arrays":
            assert (action.shape, action.dtype) == (example.shape, example.dtype)
        elif form == "numbers":
            assert 0.25 <= action <= 1.5
        else:
            assert action in FORMS[form]


def test_a_plain_rule_is_learned(learner):
    if name_of(learner) in BASELINES + DIFFUSE:
        run = wl.Run({"light": ["red"] * 30}, ["stop"] * 30)
        assert learner.fit([run, lights(0, 6)]).predict(run) == run.actions
    else:
        run = lights(2)
        right = np.equal(learner.fit([lights(0), lights(1)]).predict(run), run.actions)
        assert right.mean() >= (0.8 if name_of(learner) == "weighted" else 1)


def test_one_step_is_enough(learner):
    run = wl.Run([[0.5, 1.0]], ["wait"])
    assert learner.fit(run).player().act(np.array([3.0, 4.0])) == "wait"


def test_steps_of_weight_zero_are_never_the_answer(learner):
    run = lights(0, 20)
    actions = [*run.actions[:10], *["crash"] * 10]
    clone = learner.fit(wl.Run(run.observations, actions, weights=[1] * 10 + [0] * 10))
    assert all(not shares["crash"] for shares in clone.probabilities(run))


def test_heavier_steps_outvote_lighter_ones(learner):
    if name_of(learner) in ("repeat", "tb"):
        pytest.skip("it takes no vote")
    # Runs of one step have no past to differ in.
    runs = [wl.Run([[1.0]], [name], weights=[weight]) for name, weight in [("a", 1), ("a", 1), ("b", 9)] * 4]
    voting = wl.learner(learner, ties="all") if name_of(learner) in SIMILARITIES else learner
    assert voting.fit(runs).player().act([1.0]) == "b"


def test_labels_are_learned_in_place_of_the_actions_done(learner):
    run = lights(0, 20)
    taught = wl.Run(run.observations, run.actions, labels=["wait"] * 20)
    answers = learner.fit(taught).predict(run)
    assert answers[0] == "wait" and (name_of(learner) == "repeat" or set(answers) == {"wait"})


def strict_json(state):
    return json.loads(json.dumps(state, allow_nan=False, sort_keys=True))


def go_on(player, run):
    """All that a player says from here on: it explains, is corrected, and acts."""
    said = []
    for step, (observation, action) in enumerate(zip(run.observations, run.actions, strict=True)):
        why = player.explain()
        said += [why, [each.cues for each in why.cases]]
        if step % 3 == 0:
            player.correct(action)
        said.append(player.act(observation))
    return said


@pytest.mark.parametrize("sample", [False, True])
def test_a_saved_player_goes_on_exactly_in_a_reloaded_clone(clone, sample, tmp_path):
    clone.save(tmp_path / "clone.wl")
    loaded = wl.load(tmp_path / "clone.wl", **OWN.get(name_of(clone.learner), {}))
    run = street(3, steps=60)
    for steps in (2, 50):  # within any window, and longer than any stored run
        player = clone.player(sample=sample, seed=1)
        played(player, run[:steps])
        player.correct(wl.Action("fly", {"height": 3.0}))
        resumed = loaded.player(state=strict_json(player.state()))
        assert resumed.state() == player.state()
        assert go_on(resumed, run[steps : steps + 7]) == go_on(player, run[steps : steps + 7])


def test_a_copied_or_pickled_player_goes_on_by_itself(clone, query):
    player = clone.player(sample=True, seed=1)
    played(player, query[:8])
    copies = [copy.copy(player), copy.deepcopy(player), pickle.loads(pickle.dumps(player))]
    expected = go_on(player, query[8:12])
    assert [go_on(each, query[8:12]) for each in copies] == [expected] * 3


def test_any_steps_of_several_runs_are_predicted_as_in_each_whole_run(clone):
    fitted = fitted_of(clone)
    alone = [action for run in clone.runs for action in clone.predict(run)]
    assert_same(fitted.model.predict(fitted.cases).actions(), alone)
    for steps in ([0, 7, 30, 31, 41, 79], [25, 70], range(10, 75)):
        some = fitted.model.predict(fitted.cases, np.array(steps))
        assert_same(some.actions(), [alone[step] for step in steps])


def test_the_order_of_the_columns_changes_nothing(learner):
    def probabilities(order):
        def run(a, b, c):
            columns = {"a": a, "b": b, "c": c}
            return wl.Run({name: columns[name] for name in order}, np.where(a > 0, "go", "stop"))

        x, y, z = np.random.default_rng(0).normal(size=(3, 30))
        # Any of the three explains the training run, and they disagree afterwards.
        return learner.fit(run(x, x**3, np.sign(x))).probabilities(run(x, y, z))

    assert probabilities("cab") == [pytest.approx(each) for each in probabilities("abc")]


def test_infinity_lies_beyond_the_numbers_on_its_side(learner):
    if name_of(learner) in (*BASELINES, *DIFFUSE, "own", "lstm", "tb", "weighted"):
        pytest.skip("it does not answer by the present number alone")
    gaps = np.r_[5, np.random.default_rng(0).permutation(60) % 11]
    clone = learner.fit(wl.Run({"gap": gaps}, np.where(gaps > 6, "far", np.where(gaps < 4, "near", "mid"))))
    assert [clone.player().act([gap]) for gap in (-np.inf, np.inf)] == ["near", "far"]
