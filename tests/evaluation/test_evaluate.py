import json

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, f1_score

import watchlearn as wl
from watchlearn import vacuum


def run_of(actions, **options):
    return wl.Run(np.zeros((len(actions), 1)), list(actions), **options)


def test_figures_pool_all_steps_as_scikit_learn_does():
    runs = [run[: 40 * n] for n, run in enumerate(vacuum.record("zigzag", runs=4), 1)]
    truth, given, changes = [], [], []
    for held in runs:
        truth += held.actions
        given += wl.learner("k-ordered").fit([run for run in runs if run is not held]).predict(held)
        changes += [False, *(a != b for a, b in zip(held.actions, held.actions[1:], strict=False))]
    result, names = wl.evaluate(runs, "k-ordered").results[0], sorted(set(truth))
    right = np.equal(truth, given)
    assert result.accuracy == right.mean() < 1
    assert result.change_accuracy == right[changes].mean()
    assert result.macro_f1 == pytest.approx(f1_score(truth, given, labels=names, average="macro"))
    assert [fold.accuracy for fold in result.folds] == [e.mean() for e in np.split(right, [40, 120, 240])]
    matrix = [[result.confusion[row].get(column, 0) for column in names] for row in names]
    assert matrix == confusion_matrix(truth, given, labels=names).tolist()


def test_f1_averages_over_the_actions_of_the_test_steps():
    result = wl.evaluate(run_of("aaac"), "majority", test=run_of("ab")).results[0]
    assert result.f1_by_action == {"a": pytest.approx(2 / 3), "b": 0}
    assert result.macro_f1 == pytest.approx(1 / 3)


def test_a_baseline_that_was_asked_for_is_scored_once():
    results = wl.evaluate([run_of("ab")] * 2, ["repeat", "tb"]).results
    assert [each.learner for each in results] == ["repeat", "tb", "majority"]


def test_labels_are_scored_and_steps_of_weight_0_are_not():
    test = run_of("bbbb", labels=list("aabb"), weights=[1, 1, 1, 0])
    evaluation = wl.evaluate(run_of("aa"), "majority", test=test)
    assert (evaluation.steps, evaluation.results[0].accuracy) == (3, 2 / 3)


def test_parameter_errors_wrap_angles_and_skip_wrong_names():
    kinds = {"moment": "angle"}
    turns = [wl.Action("turn", {"moment": moment}) for moment in (175, -175, 145)]
    test = run_of([*turns[1:], wl.Action("wait", {"moment": 0})], kinds=kinds)
    result = wl.evaluate(run_of(turns[:1], kinds=kinds), "majority", test=test).results[0]
    assert result.parameter_error == result.folds[0].parameter_error == {"moment": (10 + 30) / 2}


def test_actions_that_are_only_numbers_have_errors_and_no_accuracy():
    evaluation = wl.evaluate(run_of([0.5, 0.5]), "majority", test=run_of([1.0, 2.25]))
    result = json.loads(json.dumps(evaluation.to_dict(), allow_nan=False))["results"][0]
    assert (result["accuracy"], result["macro_f1"]) == (None, None)
    assert result["parameter_error"] == {"action": (0.5 + 1.75) / 2}
    assert evaluation.to_frame(by="action").empty


def test_results_convert_to_frames_and_show_in_a_notebook():
    runs = [wl.Run([{"x": 0}] * 3, list("aab"), name=name) for name in ("one", "two")]
    evaluation = wl.evaluate(runs, "reactive:weights.x=2")
    assert evaluation.to_frame().loc["majority", "accuracy"] == 2 / 3
    assert evaluation.to_frame(by="fold").loc[("majority", "two"), "steps"] == 3
    assert evaluation.to_frame(by="action").loc[("majority", "a"), "f1"] == 0.8
    assert "<td>0.667</td>" in evaluation._repr_html_()


def test_a_frame_holds_the_name_of_a_file_that_is_not_utf_8():
    runs = [wl.Run([{"x": 0}] * 3, list("aab"), name=name) for name in ("caf\udce9", "two")]
    assert wl.evaluate(runs, "majority").to_frame(by="fold").loc[("majority", r"caf\udce9"), "steps"] == 3


def test_a_notebook_shows_markup_as_text():
    run = run_of([wl.Action("a", {"<b>": 1.5})] * 2)
    assert "error of &lt;b&gt;" in wl.evaluate([run, run], "majority")._repr_html_()


@pytest.mark.parametrize(
    ("expert", "least"),
    [
        ("ZigZag", {"tb": 0.93, "k-ordered": 0.87, "weighted": 0.86, "k-unordered": 0.82, "ordered": 0.68}),
        ("FixedSequence", dict.fromkeys(["k-ordered", "weighted", "k-unordered", "ordered"], 0.98)),
    ],
)
def test_accuracy_on_the_real_traces(shared, expert, least):
    accuracy = wl.evaluate(wl.read(shared / "vacuum" / "traces" / expert), least).to_frame().accuracy
    assert {spec: accuracy[spec] for spec in least if accuracy[spec] < least[spec]} == {}


def test_tb_fails_on_the_fixed_sequence_as_the_paper_argues(shared):
    runs = wl.read(shared / "vacuum" / "traces" / "FixedSequence")
    # Two of the seven traces are one file. Scoring each after learning the other would give 0.664.
    assert wl.evaluate(runs, "tb").results[0].accuracy == pytest.approx(0.593, abs=0.001)
