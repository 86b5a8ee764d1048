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


def test_whole_runs_is_the_share_of_runs_without_one_error():
    test = [run_of("aaa"), run_of("aab"), run_of("a"), run_of("bbbb")]
    assert wl.evaluate(run_of("aab"), "majority", test=test).results[0].whole_runs == 0.5


def test_a_run_that_is_scored_only_in_part_is_no_whole_run():
    assert np.isnan(wl.evaluate(run_of("a" * 50), "majority").results[0].whole_runs)
    assert np.isnan(wl.evaluate([run_of("a" * 50)] * 2, "majority", max_steps=20).results[0].whole_runs)


def test_the_log_loss_is_that_of_the_clones_probabilities():
    result = wl.evaluate(run_of("aaab"), "majority", test=run_of("baa")).to_dict()["results"][0]
    assert result["log_loss"] == pytest.approx(-np.log([1 / 4, 3 / 4, 3 / 4]).mean())
    assert result["outputs"] == {}


def test_several_outputs_are_scored_one_by_one(tmp_path):
    (tmp_path / "train.csv").write_text("x,move,fire\n0,up,no\n0,up,no\n0,down,yes\n")
    (tmp_path / "test.csv").write_text("x,move,fire\n0,up,no\n0,up,yes\n0,up,yes\n0,down,yes\n")
    train, test = (wl.read(tmp_path / f"{name}.csv", action="move,fire") for name in ("train", "test"))
    evaluation = wl.evaluate(train, "majority", test=test)
    assert evaluation.results[0].accuracy == 1 / 4
    assert evaluation.results[0].outputs == {
        "move": {"accuracy": 3 / 4, "macro_f1": pytest.approx(3 / 7)},
        "fire": {"accuracy": 1 / 4, "macro_f1": pytest.approx(1 / 5)},
    }
    assert evaluation.to_frame(by="output").loc[("majority", "move"), "accuracy"] == 3 / 4


def test_whole_numbers_that_are_names_to_one_fold_are_scored_as_numbers():
    result = wl.evaluate(run_of([3.0, 3.0, 4.0]), "majority", test=run_of(np.arange(40.0))).results[0]
    assert result.parameter_error == {"action": np.abs(np.arange(40) - 3).mean()}
    assert np.isnan([result.accuracy, result.whole_runs, result.log_loss]).all()


def test_a_random_expert_is_not_predicted_from_copies_of_its_logs():
    random = np.random.default_rng(0)
    runs = [wl.Run(random.normal(size=(200, 3)), random.choice(list("abc"), 200)) for _ in range(3)]
    for copied in (runs + runs, [runs[0], runs[0][:150]]):
        assert wl.evaluate(copied, "reactive").results[0].accuracy < 0.45


def test_a_capped_score_is_that_of_whole_runs_and_each_step_has_its_past():
    # Repeating is right throughout the first third, and wrong after it.
    runs = [run_of("a" * 2_000 + late * 2_000) for late in ("bc", "cb")]
    assert wl.evaluate(runs, "repeat", max_steps=1_000).results[0].accuracy == pytest.approx(1 / 3, abs=0.03)
