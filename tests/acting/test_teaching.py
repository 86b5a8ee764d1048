import numpy as np
import pytest
from environments import Corridor, Echo, Echoer

import watchlearn as wl


@pytest.fixture(scope="module")
def clone():
    """It knows places 0 to 5, and does 0."""
    return wl.learner("reactive").fit(wl.record(Corridor(), lambda _: 0, runs=2, steps=6))


class Expert:
    """Does 1 from place 6 on."""

    def __init__(self, patience=np.inf):
        self.asked, self.patience = [], patience

    def __call__(self, place):
        if len(self.asked) == self.patience:
            raise KeyboardInterrupt
        self.asked.append(place)
        return int(place > 5)


def test_the_expert_is_asked_only_what_is_new_and_the_clone_learns_it(clone):
    expert = Expert()
    taught = wl.teach(clone, Corridor(), expert, episodes=3)
    assert expert.asked == [6, 7, 8, 9]
    assert [wl.play(each, Corridor(), episodes=1).returns for each in (clone, taught)] == [[0], [4]]


@pytest.mark.parametrize(("obey", "done"), [(False, 0), (True, 1)])
def test_the_past_holds_what_was_done_and_the_label_what_the_expert_said(clone, obey, done, tmp_path):
    wl.teach(clone, Corridor(), Expert(), obey=obey).save(tmp_path / "taught.wl")
    run = wl.load(tmp_path / "taught.wl").runs[0]
    assert run.actions == [0] * 6 + [done] * 4
    assert run.labels[6:] == [1] * 4
    assert run.weights.tolist() == [0] * 6 + [1] * 4


@pytest.mark.parametrize(("expert", "labels"), [(Expert(patience=2), None), (Expert(), 2)])
def test_ctrl_c_and_a_limit_on_labels_keep_what_was_taught(clone, expert, labels):
    taught = wl.teach(clone, Corridor(), expert, labels=labels)
    assert expert.asked == [6, 7]
    assert taught.predict(wl.Run([[6], [7]], [0, 0])) == [1, 1]


@pytest.mark.parametrize(("sure", "asked"), [(0.6, []), (0.9, [3])])
def test_a_divided_vote_is_a_question(sure, asked):
    runs = [wl.record(Corridor(), lambda place, n=n: int(place == n), runs=1)[0] for n in (3, 3, None)]
    expert = Expert()
    wl.teach(wl.learner("tree").fit(runs), Corridor(), expert, episodes=1, sure=sure)
    assert expert.asked == asked


def test_an_expert_with_a_memory_sees_the_steps_at_which_it_is_not_asked():
    clone = wl.learner("reactive").fit(wl.record(Echo(), Echoer, runs=2))
    taught = wl.teach(clone, Echo(), Echoer).runs[:-2]
    assert any(not run.weights.all() for run in taught)
    for run in taught:
        before = [0, *(each["x1"] for each in run.observations)]
        assert all(run.labels[step] == before[step] for step in np.flatnonzero(run.weights))


@pytest.mark.parametrize(
    "options", [{"sure": 90}, {"labels": 0}, {"episodes": 0}, {"steps": 0}, {"seed": -1}]
)
def test_an_option_out_of_range_is_refused(clone, options):
    with pytest.raises(wl.InputError, match=next(iter(options))):
        wl.teach(clone, Corridor(), Expert(), **options)


def test_an_action_with_no_precedent_at_its_observation_is_a_question_however_sure_the_clone():
    run = wl.Run([[0]] * 50 + [[1], [2], [3]], [0] * 50 + [0, 1, 0])
    expert = Expert()
    wl.teach(wl.learner("majority").fit(run), Corridor(), expert, episodes=1, sure=0)
    assert expert.asked == [2, 4, 5, 6, 7, 8, 9]


def test_auto_can_be_taught_to_use_a_feature_that_had_not_mattered():
    runs = [wl.Run([[step % 2, 0] for step in range(40)], ["even", "odd"] * 20)] * 4
    lesson = wl.Run([[0, 1], [1, 1]], ["stop", "stop"])
    assert wl.learner("auto:budget=0").fit(runs).with_runs(lesson).predict(lesson) == ["stop", "stop"]
