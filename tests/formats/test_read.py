import json
from pathlib import Path

import pytest

import watchlearn as wl
from watchlearn.formats.summary import summarise
from watchlearn.runs.run import steps_of


def column(run, name):
    return [each[name] for each in run.observations]


def table(**columns):
    columns.setdefault("action", ["go", "go", "stop"] * 20)
    rows = [columns, *zip(*columns.values(), strict=False)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def test_a_folder_gives_its_logs_in_order_and_nothing_else(save, tmp_path):
    for name in ("b.csv", "a/z.log", "README.txt", "README.md", ".hidden.csv", "map.xml", "settings.json"):
        save("a,action\n1,go\n", name)
    expected = [str(tmp_path / "a" / "z.log"), str(tmp_path / "b.csv")]
    for source in (tmp_path, f"{tmp_path}/*", expected[::-1]):
        assert [run.name for run in wl.read(source)] == expected


def test_columns_match_by_name_and_kinds_span_files(save):
    first = save("Top Speed,gear,action\n1,2,go\n", "a.csv")
    second = save("action,gear,top_speed\ngo,R,3\ngo,N,4\n", "b.csv")
    runs = wl.read([first, second])
    assert runs[1].observations[0] == {"Top Speed": 3, "gear": "R"}
    assert steps_of(runs[0]).kinds == {"Top Speed": "number", "gear": "category", "action": "category"}


@pytest.mark.parametrize(
    ("text", "options", "actions"),
    [
        ("a,action\n1,5.0\n1,2.0\n", {}, [5, 2]),
        ("a,action\n1,5.0\n1,2.0\n", {"number": "action"}, [5.0, 2.0]),
        ("a,action\n1,5\n1,2.5\n", {}, [5.0, 2.5]),
        ("a,action\n1,[1 0]\n1,[0 2]\n", {}, [[1, 0], [0, 2]]),
        ("a,up,fire\n1,1,True\n1,0,False\n1,,TRUE\n", {"action": "up,fire"}, ["up+fire", "none", "fire"]),
        (
            "a,do,v\n1,kick,9\n1,wait,\n",
            {"action": [2, 3]},
            [wl.Action("kick", {"v": 9.0}), wl.Action("wait")],
        ),
        ("a,do,v\n1,3,0.5\n", {"action": "do,v"}, [wl.Action(3, {"v": 0.5})]),
        ("a,gas,brake\n1,0.5,0\n", {"action": "gas,brake"}, [wl.Action(None, {"gas": 0.5, "brake": 0.0})]),
    ],
)
def test_actions_take_the_form_of_their_columns(read, text, options, actions):
    run = read(text, **options)
    assert (repr(run.actions), run.features) == (repr(actions), ("a",))


@pytest.mark.parametrize(
    ("marks", "options"),
    [
        ({"Episode": "aabbb"}, {}),
        ({"run": [2**60] * 2 + [2**60 + 1] * 3}, {}),
        ({"day": "11112", "game": "11222", "b": "11122"}, {"run": "game", "ignore": "day,b"}),
        ({"over": [False, True, False, False, True]}, {"done": "over"}),
        ({"score": [0, 5, 0, 0, 7]}, {"run_starts": "score=0", "ignore": "score"}),
    ],
)
def test_a_file_is_split_into_runs(save, marks, options):
    runs = wl.read(save(table(a=range(5), **marks)), **options)
    assert [run.observations for run in runs] == [[{"a": 0}, {"a": 1}], [{"a": 2}, {"a": 3}, {"a": 4}]]


def test_interleaved_runs_are_put_together_and_named(save, caplog):
    runs = wl.read(save(table(run=[7, 3, 7], a=range(3))))
    assert {Path(run.name).name: column(run, "a") for run in runs} == {"log.csv#7": [0, 2], "log.csv#3": [1]}
    assert "stand apart" in caplog.text


def test_a_run_may_end_on_the_other_players_row(save):
    text = table(player=[1, 2] * 3, a=range(6), done=[0, 0, 0, 1, 0, 0])
    runs = wl.read(save(text), where="player=1", done="done")
    assert [run.observations for run in runs] == [[{"a": 0}, {"a": 2}], [{"a": 4}]]


def test_shifts_and_outcomes_never_cross_runs(save):
    path = save(table(run="11122", a=range(5), score=range(10, 15), action=["u", "v", "w", "x", "y"]))
    shifted = wl.read(path, action_shift=1)
    assert [(column(run, "a"), run.actions) for run in shifted] == [([0, 1], ["v", "w"]), ([3], ["y"])]
    assert column(wl.read(path, action_shift=-1)[1], "a") == [4]
    assert [column(run, "score") for run in wl.read(path, after="score")] == [[None, 10, 11], [None, 13]]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("step", range(60)),
        ("Time (s)", [n / 7 for n in range(60)]),
        ("when", [f"2024-03-01 10:00:{n:02}" for n in range(60)]),
        ("sessionId", [4] * 60),
        ("camera", [f"img/{n}.jpg" for n in range(60)]),
        ("key", [f"f{n}e" for n in range(60)]),
    ],
)
def test_metadata_is_left_out_unless_kept(read, caplog, name, values):
    text = table(**{name: values}, a=[1, 2] * 30)
    assert read(text).features == ("a",)
    assert repr(name) in caplog.text and "--keep" in caplog.text
    assert read(text, keep=[name]).features == (name, "a")


def test_features_that_merely_rise_are_kept(read):
    rising = {"position": range(60), "level": [n**1.5 for n in range(60)], "time_since_hit": range(60)}
    assert read(table(**rising, T=[20, 21, 19] * 20)).features == (*rising, "T")


def test_a_clean_log_is_read_without_a_word(read, caplog):
    assert len(read(table(a=[1, 2, 3, 4] * 15))) == 60
    assert not caplog.text


def test_the_reading_makes_a_short_log_read_like_the_long_one(read):
    text = table(step=range(60), id=range(60), gear=["R", "N", 1] * 20, note="x" * 60, gas=range(60))
    long = read(text, action="gas", ignore="note,action", keep="id")
    reading = json.loads(json.dumps(steps_of(long).reading))
    short = read("Step;ID;Gear;Gas\n0;5;1;3\n", **reading)
    assert repr((list(short.observations), short.actions)) == "([{'id': 5.0, 'gear': 1}], [3.0])"
    assert steps_of(short).kinds == steps_of(long).kinds


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ignor": "speed"}, "Unknown reading option 'ignor'. Did you mean 'ignore'"),
        ({"ignore": "sped"}, "--ignore: Unknown column 'sped'. Did you mean 'speed'"),
        ({"action": 9}, "--action: Unknown column '9'"),
        ({"ignore": "action"}, "is the action"),
        ({"where": "speed"}, "COL=VALUE"),
        ({"where": "speed=9"}, "no row fits"),
        ({"done": "speed"}, "line 2: 'speed' is 3, which is neither"),
        ({"number": "action"}, "line 2: 'action' is 'go'"),
        ({"number": "speed", "category": "speed"}, "Choose one"),
        ({"action_shift": 1}, "no run is long enough"),
    ],
)
def test_a_wrong_option_is_refused(read, options, message):
    with pytest.raises(wl.InputError, match=message):
        read("speed,action\n3,go\n", **options)


def test_a_path_without_logs_is_refused(tmp_path):
    with pytest.raises(wl.InputError, match="no file or folder"):
        wl.read(tmp_path / "absent.csv")
    with pytest.raises(wl.InputError, match="no logs in"):
        wl.read(tmp_path)


def test_the_summary_says_what_was_understood(read):
    assert summarise([read("a,road,to,action\n1,wet,90,go\n2,dry,0,stop\n", angle="to")]) == (
        "1 run, 2 steps.\n"
        "Features: 1 number ('a'); 1 category ('road'); 1 angle ('to').\n"
        "Actions: 2 names ('go', 'stop')."
    )


@pytest.mark.parametrize(("folder", "separator"), [("traces/ZigZag", None), ("toggle", ",")])
def test_the_real_traces_are_read_cell_for_cell(shared, folder, separator):
    paths = sorted((shared / "vacuum" / folder).iterdir())
    for path, run in zip(paths, wl.read(shared / "vacuum" / folder), strict=True):
        rows = [[float(cell) for cell in line.split(separator)] for line in path.read_text().splitlines()]
        assert [
            [*seen.values(), done] for seen, done in zip(run.observations, run.actions, strict=True)
        ] == rows


def test_a_reset_value_that_never_occurs_is_named(save, caplog):
    assert len(wl.read(save(table(score=[1, 5, 1])), run_starts="score=0")) == 1
    assert "'score' is never '0'" in caplog.text


def test_a_clone_in_the_place_of_a_log_is_called_a_clone(save):
    with pytest.raises(wl.InputError, match="is a clone, not a log"):
        wl.read(save("", "clone.wl"))


def test_the_reading_keeps_how_the_text_is_written(read):
    text = "old|action\nTür|action\n1,250|go\n".encode("cp1252")
    first = read(text, header=2, separator="|", decimal=",", encoding="cp1252")
    again = read(text, **json.loads(json.dumps(steps_of(first).reading)))
    assert again.observations == [{"Tür": 1.25}]


@pytest.mark.parametrize(
    ("cells", "beside", "options", "numbers"),
    [
        (["84,4%", "7%"], "1", {}, [84.4, 7]),
        (["1.200,5 €", "3,25 €"], "1", {}, [1200.5, 3.25]),
        (["$1,200.50", "$3.25"], "1", {}, [1200.5, 3.25]),
        (["1.234 kg", "2 kg"], "0,5", {}, [1234, 2]),
        (["1.234 kg", "2 kg"], "0.5", {}, [1.234, 2]),
        (["1,234 kg", "2 kg"], "1", {"decimal": ","}, [1.234, 2]),
    ],
)
def test_a_number_with_a_unit_takes_either_decimal_mark(read, cells, beside, options, numbers):
    text = "a;b;action\n" + "".join(f"{cell};{beside};go\n" for cell in cells)
    assert column(read(text, **options), "a") == numbers


def test_a_doubtful_mark_before_a_unit_is_asked_about(read):
    with pytest.raises(wl.InputError, match="--decimal"):
        read("a;action\n" + "".join(f"1,{200 + n} kg;go\n" for n in range(30)))


@pytest.mark.parametrize(
    ("actions", "options", "said"),
    [
        (range(60), {}, True),
        (range(60), {"number": "action"}, False),
        ([n / 2 for n in range(60)], {}, False),
    ],
)
def test_many_whole_actions_are_said_to_be_read_as_a_quantity(read, caplog, actions, options, said):
    read(table(a=[1, 2, 3, 4] * 15, action=actions), **options)
    assert ("--category action" in caplog.text) == said
