import json
from pathlib import Path

import pytest

import watchlearn as wl


def test_predict_prints_one_action_a_line_and_nothing_else(command, toggling):
    fitted = command("fit", toggling, "--learner", "tb", "-o", "clone.wl")
    assert (fitted.status, fitted.out) == (0, "")
    assert "Read 3 runs, 144 steps" in fitted.err
    log = toggling / "day3.csv"
    expected = [row.split(",")[1] for row in log.read_text().splitlines()[1:]]
    assert command("predict", "clone.wl", log).out == "\n".join(expected) + "\n"


def test_predict_puts_the_name_before_the_parameters(command):
    Path("log.csv").write_text("x,power,move\n0.1,20.5,kick\n0.9,-3.25,turn\n")
    command("fit", "log.csv", "--action", "power,move", "--learner", "reactive", "-o", "clone.wl")
    assert command("predict", "clone.wl", "log.csv").out == "kick 20.5\nturn -3.25\n"


def test_a_line_break_in_an_action_does_not_make_another_line(command):
    Path("log.csv").write_text('x,action\n0.1,"a\nb"\n0.9,"\x1b[2J"\n')
    command("fit", "log.csv", "--learner", "reactive", "-o", "clone.wl")
    assert command("predict", "clone.wl", "log.csv").out == "a\\nb\n\\x1b[2J\n"


def test_evaluate_json_keeps_the_contract(command, toggling):
    ended = command("evaluate", toggling, "--learner", "k-ordered:k=11", "--learner", "reactive", "--json")
    results = json.loads(ended.out)["results"]
    assert [each["learner"] for each in results] == ["k-ordered:k=11", "reactive", "majority", "repeat"]
    for each in results:
        assert each.keys() >= {"learner", "accuracy", "macro_f1", "folds"}
        assert all(fold.keys() >= {"run", "accuracy", "macro_f1"} for fold in each["folds"])
        assert [Path(fold["run"]).name for fold in each["folds"]] == ["day2.csv", "day3.csv", "day4.csv"]
    assert results[2]["accuracy"] == 108 / 144


def test_evaluate_takes_several_tests_and_reads_them_as_it_read_the_runs(command, toggling):
    logs = sorted(toggling.iterdir())
    for log in logs:
        log.write_text(log.read_text().replace("action", "move"))
    arguments = logs[0], "--test", logs[1], "--test", logs[2], "--learner", "tb", "--action", "move"
    result = json.loads(command("evaluate", *arguments, "--json").out)["results"][0]
    assert [fold["steps"] for fold in result["folds"]] == [48, 60]
    assert result["f1_by_action"].keys() == {"ahead", "left", "right"}


def test_the_cap_is_announced_and_can_be_lifted(command, toggling):
    capped = command("evaluate", toggling, "--learner", "majority", "--json", "--max-steps", 72)
    assert json.loads(capped.out)["steps"] == 72
    assert "Scoring 72 of the 144 steps" in capped.err and "--max-steps 0" in capped.err
    lifted = command("evaluate", toggling, "--learner", "majority", "--json", "--max-steps", 0)
    assert json.loads(lifted.out)["steps"] == 144 and "Scoring" not in lifted.err


def test_evaluate_shows_tables_in_which_markup_stays_text(command):
    Path("log.csv").write_text("x,action\n" + "0,[bold]a[/bold]\n1,:smile:\n" * 10)
    rows = [row.split() for row in command("evaluate", "log.csv", "--learner", "reactive").out.splitlines()]
    assert ["reactive", "1.000", "1.000", "1.000", "0.000", "1.000"] in rows
    assert ["[bold]a[/bold]", "10", "0"] in rows and [":smile:", "0", "10"] in rows


def test_explain_names_the_cases_and_sets_the_pasts_side_by_side(command, toggling):
    command("fit", toggling / "day2.csv", "--learner", "tb", "-o", "clone.wl")
    rows = [
        r.split() for r in command("explain", "clone.wl", toggling / "day3.csv", "--step", 7).out.splitlines()
    ]
    # Every stored wall matches for two steps back. Step 2's past then runs out, so the next one wins.
    assert rows[:2] == [["Step", "7", "of", "day3.csv:", "right"], ["The", "expert:", "right"]]
    assert ["day2.csv", "5", "right"] in [row[:3] for row in rows]
    assert any(row[:5] == ["sight", "wall", "open", "open", "open"] and "(wall)" in row for row in rows)


def test_explain_flags_a_tie_and_a_new_situation(command):
    Path("log.csv").write_text("x,action\n0,a\n0,b\n" + "1,a\n2,a\n3,a\n" * 5)
    Path("new.csv").write_text("x,action\n0,a\n90,a\n")
    command("fit", "log.csv", "--learner", "reactive", "-o", "clone.wl")
    tied, new = (command("explain", "clone.wl", "new.csv", "--step", step).out for step in (0, 1))
    assert "Tie:" in tied and "Novel:" not in tied
    assert "Novel:" in new


def test_explain_shows_no_vote_for_actions_that_are_only_numbers(command):
    Path("log.csv").write_text("x,action\n0.1,0.123456\n0.9,0.5\n")
    command("fit", "log.csv", "--learner", "reactive", "-o", "clone.wl")
    lines = command("explain", "clone.wl", "log.csv", "--step", 0).out.splitlines()
    assert lines[:3] == ["Step 0 of log.csv: 0.1235", "The expert: 0.1235", ""]


def test_explain_counts_steps_on_through_a_logs_runs(command):
    Path("log.csv").write_text("run,x,action\n1,0.5,a\n1,1.5,b\n2,1.5,b\n2,0.5,a\n")
    command("fit", "log.csv", "--learner", "reactive", "-o", "clone.wl")
    ended = command("explain", "clone.wl", "log.csv", "--step", 3)
    assert "is step 1 of its run" in ended.err
    assert ended.out.splitlines()[0].endswith(": a")


def test_report_writes_one_file_and_prints_nothing(command, toggling):
    ended = command("report", toggling, "--learner", "tb", "-o", "report.html")
    assert (ended.status, ended.out) == (0, "")
    assert sorted(each.name for each in Path().iterdir()) == ["logs", "report.html"]
    assert ">state-based</em>" in Path("report.html").read_text(encoding="utf-8")


FILES = {
    "ragged.csv": "sight,action\nopen,ahead\nwall,left,1\n",
    "empty.csv": "",
    "nameless.csv": "sight,move\nopen,ahead\nwall,left\n",
    "other.csv": "smell,action\nopen,ahead\nwall,left\n",
    "foreign.wl": "not a clone, though long enough to hold a header",
}


@pytest.mark.parametrize(
    ("arguments", "cause", "remedy"),
    [
        ("evaluate ragged.csv --learner tb", "ragged.csv, line 3", "Fix"),
        ("evaluate empty.csv --learner tb", "empty.csv", "Give"),
        ("evaluate nameless.csv --learner tb", "nameless.csv", "--action"),
        ("evaluate absent.csv --learner tb", "absent.csv", "Check"),
        ("evaluate logs --learner k-orderd", "'k-orderd'", "Did you mean 'k-ordered'"),
        ("evaluate logs --learner tb:depth=2", "'depth'", "Choose from"),
        ("evaluate logs --learner tb --test other.csv", "lacks 'sight'", "Give the same features"),
        ("evaluate logs --learner tb --group (", "not a regular expression", "Try"),
        ("evaluate logs --learner tb --group day", "every run in the group", "Give a pattern"),
        ("evaluate logs --learner tb --jobs 0", "jobs is 0", "Give a whole number"),
        ("evaluate logs --learner tb --max-steps -1", "max_steps is -1", "Give a whole number"),
        ("evaluate logs --learners tb", "--learners", "for help"),
        ("predict clone.wl other.csv", "lacks 'sight'", "Give the same features"),
        ("predict cut.wl logs/day2.csv", "cut.wl", "again"),
        ("predict foreign.wl logs/day2.csv", "foreign.wl", "fit"),
        ("explain clone.wl logs/day2.csv --step 36", "no step 36", "Give 0 to 35"),
        ("fit logs -o absent/clone.wl", "no folder absent", "Make it first"),
        ("fit logs -o logs", "it is a folder", "Give the name of a file"),
        ("fit logs/day2.csv -o logs/day2.csv", "also an input", "Give another name"),
        ("fit logs -o logs/day2.csv", "also an input", "Give another name"),
        ("fit logs/*.csv -o logs/day2.csv", "also an input", "Give another name"),
        ("report logs -o absent/report.html", "no folder absent", "Make it first"),
        ("report other.csv -o report.html", "too few", "Give 20 or more"),
        ("reproduce state-based logs", "Whose runs", "in its name"),
    ],
)
def test_bad_input_exits_2_with_the_cause_and_the_remedy(command, toggling, arguments, cause, remedy):
    for name, text in FILES.items():
        Path(name).write_text(text)
    wl.learner("tb").fit(wl.read(toggling)).save("clone.wl")
    Path("cut.wl").write_bytes(Path("clone.wl").read_bytes()[:-9])
    ended = command(*arguments.split())
    assert (ended.status, ended.out) == (2, "")
    assert cause in ended.err and remedy in ended.err


def test_predict_answers_a_last_row_whose_action_is_open(command, toggling):
    command("fit", toggling, "--learner", "tb", "-o", "clone.wl")
    Path("new.csv").write_text("sight,action\nopen,ahead\nwall,left\nopen,ahead\nopen,ahead\nwall,\n")
    assert command("predict", "clone.wl", "new.csv").out.split()[4:] == ["right"]
    assert "Step 4 of new.csv: right" in command("explain", "clone.wl", "new.csv", "--step", 4).out
    Path("new.csv").write_text("sight,action\nopen,\nwall,left\n")
    assert "line 2: the step has no action" in command("predict", "clone.wl", "new.csv").err


@pytest.mark.parametrize("header", ["x,action", "x,valve", ""])
def test_without_an_action_column_the_clones_own_actions_are_its_past(command, header):
    Path("log.csv").write_text(f"{header}\n" + "1,open\n1,open\n1,shut\n" * 20)
    Path("new.csv").write_text(header[:1] + "\n1" * 6)
    flags = ["--action", "valve"] if "valve" in header else []
    command("fit", "log.csv", *flags, "--learner", "tb", "-o", "clone.wl")
    ended = command("predict", "clone.wl", "new.csv")
    assert ended.out.split() == ["open", "open", "shut"] * 2, ended.err


def test_a_clone_fitted_on_runs_reads_its_features_as_features(command):
    wl.learner("reactive").fit(wl.Run({"reward": [0, 9]}, ["wait", "take"])).save("clone.wl")
    Path("new.csv").write_text("reward\n9\n0\n9\n")
    assert command("predict", "clone.wl", "new.csv").out.split() == ["take", "wait", "take"]
