import json

import pytest

import watchlearn as wl
from watchlearn.runs.run import steps_of

BALL = [{"distance": 3, "direction": -20}]
STEPS = [
    {"observation": {"ball": BALL, "mode": "play"}, "action": {"name": "kick", "power": 100}, "reward": 1},
    {"observation": {"ball": [], "mode": "stop"}, "action": "turn", "label": "wait", "weight": 0.5},
]


def lines(steps):
    return "".join(json.dumps(step) + "\n" for step in steps)


@pytest.mark.parametrize("text", [lines(STEPS), json.dumps(STEPS, indent=2), "\ufeff\n" + lines(STEPS)])
@pytest.mark.parametrize("name", ["log.jsonl", "game.log"])
def test_object_sets_actions_labels_and_weights_are_read(read, text, name):
    run = read(text, name)
    kick = wl.Action("kick", {"power": 100})
    assert run.observations == [step["observation"] for step in STEPS]
    assert (run.actions, run.labels) == ([kick, wl.Action("turn")], [kick, wl.Action("wait")])
    assert run.weights.tolist() == [1, 0.5]


def test_options_reach_object_sets_and_their_attributes(read):
    assert read(lines(STEPS), ignore="ball", keep="reward").features == ("mode", "reward")
    run = read(lines(STEPS), ignore="ball.distance", angle="direction")
    assert run.observations[0]["ball"] == [{"direction": -20}]
    assert steps_of(run).kinds["ball.direction"] == "angle"


def test_text_in_an_action_joins_its_name_with_a_notice(read, caplog):
    run = read(lines([{"observation": 1, "action": {"name": "pass", "to": "wing"}}]))
    assert run.actions == [wl.Action("pass+wing")]
    assert "part of its name" in caplog.text


def test_an_object_set_needs_a_name(read):
    with pytest.raises(wl.InputError, match=r"line 1: .*Give the set a name"):
        read(lines([{"observation": BALL, "action": "go"}]))


def test_flat_records_are_a_table(save):
    steps = [{"episode": n // 2, "weight": 70, "action": ["up", "fire"][:n]} for n in range(3)]
    runs = wl.read(save(lines(steps), "log.jsonl"))
    assert [run.actions for run in runs] == [["none", "up"], ["fire+up"]]
    assert runs[1].observations == [{"weight": 70}]


def test_lists_of_numbers_keep_their_form(read):
    run = read(lines([{"observation": [1, 2], "action": [0.5, 1]}]), "log.jsonl")
    assert (run.observations, run.actions) == ([{"x1": 1, "x2": 2}], [[0.5, 1]])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"observation": {"ba', "not JSON"),
        ("3", "must be a JSON object"),
        ('{"action": "go"}', "has no observation"),
        ('{"observation": {"ball": 3}, "action": "go"}', "a list of objects elsewhere"),
        ('{"observation": {"ball": [{"distance": "far"}]}, "action": "go"}', "'ball.distance' is 'far'"),
        ('{"observation": {}}', "no action"),
        ('{"observation": {}, "action": "go", "weight": -1}', "the weight is -1"),
        ('{"observation": {"a": ' + "[" * 40 + "1" + "]" * 40 + "}}", "nested more than 16"),
        ("[" * 100_000, "nested more than 16"),
        (json.dumps({"observation": {"ball": [{}] * 1001}}), "limit of 1,000 objects"),
    ],
    ids=lambda value: value[:24],
)
def test_a_faulty_step_is_refused_with_its_line(read, line, message):
    with pytest.raises(wl.InputError, match=f"line 3: .*{message}"):
        read(f"{lines(STEPS)}{line}\n{lines(STEPS)}", "log.jsonl")


def test_a_new_name_on_every_line_is_refused_before_any_column_is_made(tmp_path, monkeypatch):
    monkeypatch.delattr("watchlearn.formats.text.records.column_from_values")
    path = tmp_path / "ids.jsonl"
    path.write_text(lines({"obs": {f"id{step}": 1}, "action": "a"} for step in range(11_000)))
    with pytest.raises(wl.InputError, match=r"ids\.jsonl, line 10000 has 10,001 columns"):
        wl.read(path)
