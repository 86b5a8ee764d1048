import pytest

import watchlearn as wl
from watchlearn.runs.columns import categories_of, value_at
from watchlearn.runs.labels import LabelCodes, merge_twins


def merged(*parts):
    columns = merge_twins([categories_of(part) for part in parts])
    return [[value_at(column, step) for step in range(len(column))] for column in columns]


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([["WAIT", "wait", "wait "], ["Wait"]], [["WAIT"] * 3, ["WAIT"]]),
        ([["WAIT", "wait", "wait"], ["Wait"] * 5], [["wait"] * 3, ["wait"] * 5]),
        ([["up", "Up", "moveLeft", "MOVELEFT"]], [["up", "up", "moveLeft", "moveLeft"]]),
        ([["Straße", "STRASSE"]], [["Straße"] * 2]),
        ([["l", "r"], ["L", "R"]], [["l", "r"]] * 2),
        ([["y", "Y", "n"]], [["y", "y", "n"]]),
        ([["a", "A", "Enter", "enter", " "]], [["a", "A", "Enter", "Enter", " "]]),
        ([["yes", "no"], [True, False], ["OFF", "ON"]], [["yes", "no"], ["yes", "no"], ["no", "yes"]]),
    ],
)
def test_spellings_of_one_label_are_merged(parts, expected):
    assert merged(*parts) == expected


@pytest.mark.parametrize(
    "parts",
    [
        [["K", "k", "Q"], ["q"]],
        [["K", "Q", "P"], ["k", "q", "p"]],
        [["a"], ["A"]],
        [["h", "i"], ["H", "e"]],
        [["wK", "WK", "gg", "GG"]],
        [["Bxc3", "bxc3", "e4"]],
        [["RNBQKBNR"], ["rnbqkbnr"]],
        [["AA", "Aa", "aa"]],
        [["ctrl+a", "ctrl+A"]],
        [["on", "yes", "off", "no"]],
    ],
)
def test_case_that_carries_meaning_is_kept(parts):
    assert merged(*parts) == parts


@pytest.mark.parametrize(
    ("known", "value", "code"),
    [
        (["open", "shut"], " SHUT", 1),
        (["L", "R"], "r", 1),
        (["K", "k", "Q"], "k ", 1),
        (["K", "k", "Q"], "q", None),
        (["no", "yes"], True, 1),
        ([False, True], "TRUE", 1),
        ([0, 1], "on", 1),
        ([5, 7], "7.0", 1),
        (["off", "on", "auto"], "yes", None),
        (["left", "Left"], "Left", 1),  # as a clone file of format 1 may hold
    ],
)
def test_a_label_is_found_however_it_is_written(known, value, code):
    assert LabelCodes(known).find(value) == code


def test_runs_players_and_queries_share_labels():
    def run(style):
        seen = [{"door": style(door), "people": [{"role": style("guest")}]} for door in ("open", "shut")]
        return wl.Run(seen, [style("heat"), style("wait")])

    clone = wl.learner("reactive").fit([run(str.lower), run(str.upper)])
    assert clone.runs[1].observations == run(str.lower).observations
    assert clone.predict(run(str.title)) == ["heat", "wait"]
    assert list(clone.probabilities(run(str.title))[0]) == ["heat", "wait"]
    assert clone.player().act({"door": "Shut ", "people": []}) == "wait"


def test_exact_labels_stay_apart():
    run = wl.Run({"word": ["polish", "Polish"]}, ["rub", "Rub"], kinds={"word": "exact", "action": "exact"})
    assert wl.learner("reactive").fit(run).predict(run) == ["rub", "Rub"]
