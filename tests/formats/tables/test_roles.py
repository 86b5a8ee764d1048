import json

import pytest
from small_logs import column, table

import watchlearn as wl
from watchlearn.runs.run import steps_of

PLANT = table(time=[1, 2], L_1=[1, 2], L_2=[3, 4], S_1=[0, 1], S_2=[1, 1], action=None)


@pytest.mark.parametrize(
    ("options", "features"),
    [
        ({"only": "L_*"}, ("L_1", "L_2")),
        ({"only": "l_[2-9],x"}, ("L_2", "x")),
        ({"only": "*_*"}, ("L_1", "L_2", "S_2")),
        ({"ignore": "S_*"}, ("L_1", "L_2", "x")),
        ({"only": "L_*", "ignore": "L_1"}, ("L_2",)),
        ({"only": "time,x"}, ("time", "x")),
    ],
)
def test_columns_are_chosen_by_name_or_pattern(read, options, features):
    run = read(PLANT, action="S_1", **options)
    assert (run.features, run.times.tolist()) == (features, [1, 2])
    assert read(PLANT, **steps_of(run).reading).features == features


def test_patterns_name_the_action_and_outcomes_too(read):
    run = read(PLANT, action="S_*", after="L_*")
    assert (run.actions, column(run, "L_2")) == (["S_2", "S_1+S_2"], [None, 3])


def test_a_pattern_that_matches_nothing_is_refused(read):
    with pytest.raises(wl.InputError, match=r"--only: Unknown column 'F_\*'"):
        read(PLANT, action="S_1", only="F_*")


def test_a_name_that_looks_like_a_pattern_is_a_name(read):
    assert read(table(**{"v [m]": [1], "v m": [2]}), only="v [m]").features == ("v [m]",)


def test_only_reaches_the_attributes_of_objects(read):
    step = {"observation": {"ball": [{"far": 1, "size": 2}], "x": 3}, "action": "go"}
    run = read(json.dumps(step), "log.jsonl", only="ball.far")
    assert run.observations == [{"ball": [{"far": 1}]}]
    assert read(json.dumps(step), "log.jsonl", **steps_of(run).reading).observations == run.observations


def test_the_request_for_an_action_shows_the_likely_columns(read):
    columns = {f"s{place}": range(place, 60) for place in range(20)}
    with pytest.raises(wl.InputError, match=r"likely: 'move', 'heading'"):
        read(table(**columns, move=range(60), heading=range(60), action=None, x=None))


def test_a_log_written_across_is_refused_in_short(read):
    row = ",".join(f"[{place}.5 {place}]" for place in range(30))
    with pytest.raises(wl.InputError, match="one step a row") as refusal:
        read(f"{row}\n{row.replace('.5', '.25')}\n")
    assert len(str(refusal.value)) < 400


def test_a_column_with_no_value_on_the_chosen_rows_is_called_empty(read, caplog):
    memo = [f"note{row}x" if row % 2 else "" for row in range(120)]
    assert read(table(is_bot=[0, 1] * 60, memo=memo), where="is_bot=0").features == ("x",)
    assert "'memo' (empty)" in caplog.text


def test_one_hot_flags_are_part_of_the_action_or_left_out(read):
    flags = {"go_left": [1, 0, 0] * 10, "go_right": [0, 1, 0] * 10, "go_up": [0, 0, 1] * 10}
    run = read(table(**flags, action=None), action="go_left")
    assert (run.features, run.actions[:3]) == (("x",), list(flags))
    assert read(table(**flags, action=None, x=[1]), **steps_of(run).reading).actions == ["go_left"]
    assert read(table(**flags, go=["left", "right", "up"] * 10, action=None), action="go").features == ("x",)
