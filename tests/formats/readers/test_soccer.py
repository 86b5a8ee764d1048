import logging
import lzma
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import watchlearn as wl
from watchlearn import Action, InputError
from watchlearn.domains.soccer.protocol import Unreadable
from watchlearn.domains.soccer.viewpoint import SETS, Viewpoint
from watchlearn.formats.options import Options
from watchlearn.formats.readers import soccer
from watchlearn.formats.readers.soccer_sees import object_sets
from watchlearn.runs.columns import value_at
from watchlearn.runs.run import steps_of
from watchlearn.soccer import sample_logs

SEE = (
    "(see 1 ((f g r t) 9.5 -0 0 0) ((g l) 61.6 -3) ((g r) 3 4) ((G) 2 170) ((B) 0.7 -120) ((l b) 12)"
    ' ((p "Red" 1 goalie) 30 12 0 0 5 0) ((p "Reds") 40 1) ((p) 50 2) ((P) 1 99))'
)
LOG = f"""(init Red (version 9))
(init r 7 before_kick_off)
(dash 1)
(see 0 ((b) 5 0))
(sense_body 1 (view_mode high normal) (head_angle 0) (kick 0) (dash 0))
(hear 1 referee kick_off_l)
{SEE}
(say "(dash 3")(turn_neck 5)
(hear 1 referee goal_r_1)
(kick 100.0 -1.5E1)
(turn 40)
(hear 2 referee yellow_card_l_4)
(hear 2 -30 a(b)
(see 3)
(turn_neck 1)(dash 603.0)
"""
NOTHING = {name: [] for name in SETS}


def read_soccer(path, **options):
    (run,) = wl.read(path, **options)
    return run


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("soccer") / "player.lsf"

    def read(text, **options):
        path.write_bytes(text.encode())
        return read_soccer(path, **options)

    return read


def at(distance, direction, **labels):
    return {"distance": distance, "direction": direction, **labels}


def test_a_see_is_paired_with_the_first_body_command_after_it(read):
    run = read(LOG)
    assert run.actions == [Action("kick", {"power": 100, "direction": -15}), Action("dash", {"power": 603})]
    assert run.observations == [
        {
            "ball": [at(0.7, -120)],
            "flag": [at(9.5, 0)],
            "line": [{"direction": 12}],
            "goal": [at(61.6, -3, side="opposing"), at(3, 4, side="own"), at(2, 170)],
            "teammate": [at(30, 12)],
            "opponent": [at(40, 1)],
            "unknown": [at(50, 2), at(1, 99)],
            "mode": "kick_off_opposing",
        },
        {**NOTHING, "mode": "goal_own"},
    ]


@pytest.mark.parametrize(
    "changes",
    [
        {"(f ": "(flag ", "(g ": "(goal ", "(G)": "(Goal)", "(B)": "(Ball)", "(l ": "(line "},
        {"(p": "(player", "(P)": "(Player)", '"Red"': "Red", " (version 9)": ""},
        {"5 0) ((p": "5 0 t) ((p", "9.5": "0.95e1"},
        {"\n": "\0\r\n\r\n", "(init Red": "\ufeff(init Red"},
        {") (": ")  (", "(see ": "  (see\t"},
        {"(dash 0))\n": "(dash 0))", "kick_off_l)\n": "kick_off_l)"},
    ],
)
def test_other_spellings_give_the_same_run(read, changes):
    text = LOG
    for old, new in changes.items():
        text = text.replace(old, new)
    run, clean = read(text), read(LOG)
    assert (run.observations, run.actions) == (clean.observations, clean.actions)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("((b) 5 0)", "((b) 5,5 0)", "line 4: the see has"),
        ("((b) 5 0)", "((cow) 5 0)", "line 4: 'cow' is not a ball"),
        ("((b) 5 0)", "((b) 1e999 0)", "line 4: a number .* is too large"),
        ("(turn 40)", "(turn left)", r"line 11: .* not of the form \(turn MOMENT\)"),
        ("(turn 40)", "(kick 40)", "line 11: .*POWER DIRECTION"),
        ("(turn 40)", "(turn 40", "line 11: .* not a whole message"),
        ("(turn 40)", "(init l 1 play_on)", "line 11: a second player"),
        ("(init Red (version 9))", "", "line 4: a see comes before"),
        pytest.param("(turn 40)", "(a " * 100_000, "line 11: ", id="deep"),
        pytest.param(LOG, "", "no player joins", id="empty"),
    ],
)
def test_a_line_that_cannot_be_read_is_named(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(LOG.replace(old, new))


JOINED = "(init Red (version 9))\n(init l 7 play_on)\n"


def test_directions_are_from_the_body(read):
    see = "(see 1 ((b) 9 10) ((B) 1 150) ((l r) 30 80))"
    lines = [
        "(sense_body 1 (head_angle 60))",
        "(turn_neck 20)",
        see,
        "(sense_body 2 (head_angle 80))",
        "(turn 70)",
    ]
    run = read(JOINED + "\n".join(lines))
    assert run.observations[0]["ball"] == [at(9, 70), at(1, -150)]
    assert run.observations[0]["line"] == [at(30, -40)]
    assert read(JOINED + "\n".join(lines), directions="neck").observations[0]["ball"] == [
        at(9, 10),
        at(1, 150),
    ]


def test_where_the_server_does_not_tell_the_neck_its_commands_are_followed(read):
    step = "(see 1 ((b) 9 0))\n(dash 1)(turn_neck 60)\n"
    assert [seen["ball"] for seen in read(JOINED + step * 3).observations] == [
        [at(9, n)] for n in (0, 60, 90)
    ]


@pytest.mark.parametrize(
    "speech",
    [
        "(hear 1 30 aB)c+d)",
        "(say aB)c+d)",
        "(hear 1 self a)(kick 9 9)",
        "(say a)(kick 9 9)",
        "(hear 1 30 a)(hear 1 referee time_over)",
        "(turn_neck 0)(say ((a)",
    ],
)
def test_unquoted_speech_is_only_speech(read, speech):
    run = read(f"{JOINED}(see 1)\n{speech}\n(dash 90)\n(see 2)\n(turn 9)\n{speech}")
    assert [action.name for action in run.actions] == ["dash", "turn"]
    assert run.observations[1]["mode"] == "play_on"


def test_a_log_may_begin_with_a_reconnect(read):
    run = read('(reconnect Red 7)\n(reconnect r kick_off_l)\n(see 1 ((p "Red") 5 0))\n(dash 90)')
    assert run.observations == [{**NOTHING, "teammate": [at(5, 0)], "mode": "kick_off_opposing"}]


def test_an_unknown_message_is_reported_and_its_command_goes_to_no_other_see(read, caplog):
    assert read(LOG.replace("(see 1", "(sea 1")).actions == [Action("dash", {"power": 603})]
    assert "line 7: left out" in caplog.text


def test_a_log_cut_off_anywhere_in_its_last_line_opens_with_a_notice(read, caplog):
    for line in (SEE, "(dash 100)"):
        for length in range(1, len(line)):
            caplog.clear()
            assert len(read(f"{LOG}(see 4)\n{line[:length]}")) == 2
            assert "line 17: the log is cut off" in caplog.text


PIECES = ["", *'() \t\n\0"-.0179eEtkbé', "((", "))", "nan", "1e999", "9" * 20, "(see ", "(init l 1 x)"]
edits = st.lists(st.tuples(st.integers(0, 999), st.integers(0, 4), st.sampled_from(PIECES)), max_size=3)


def mangled(text, edits, spared=0):
    for place, length, piece in edits:
        place = spared + place % (len(text) - spared)
        text = text[:place] + piece + text[place + length :]
    return text


@settings(max_examples=600)
@given(edits)
def test_a_mangled_log_is_read_or_its_line_is_named(read, edits):
    text = mangled(LOG, edits)
    try:
        run = read(text)
    except InputError as error:
        assert 1 <= int(re.search(r"player\.lsf, line (\d+): ", str(error))[1]) <= text.count("\n") + 1
    else:
        assert len(list(run.observations)) == len(run.actions) <= text.count("see")


@settings(max_examples=600)
@given(edits, st.sampled_from([0.0, 90.0, -75.0]))
def test_the_kernel_agrees_with_the_plain_parser(edits, neck):
    sees = [SEE, mangled(SEE, edits, spared=len("(see")).replace("\n", ""), SEE]
    viewpoint = Viewpoint("Red", "r", neck=neck)
    try:
        expected = [viewpoint.observation(see) for see in sees]
    except Unreadable:
        with pytest.raises(Unreadable) as caught:
            object_sets(sees, np.arange(3), np.full(3, neck), viewpoint)
        assert caught.value.see == 1
    else:
        sets = object_sets(sees, np.arange(3), np.full(3, neck), viewpoint)
        found = [{name: value_at(sets[name], step) for name in SETS} | {"mode": None} for step in range(3)]
        assert found == expected


def test_a_real_log_gives_what_a_live_player_would_have_observed():
    path = sample_logs()[-1]
    viewpoint, expected, see = Viewpoint(), [], None
    for line in lzma.decompress(path.read_bytes()).decode().splitlines():
        word = line[1:].split()[0]
        if word == "see":
            see = viewpoint.observation(line)
        elif word in ("dash", "turn", "kick") and see:
            expected.append(see)
            see = None
        else:
            viewpoint.follow(word, line[1 + len(word) : -1])
    assert read_soccer(path).observations == expected


def test_the_sample_logs_are_small_and_cover_both_games():
    assert {log.name[:5] for log in sample_logs()} == {"game1", "game2"}
    assert sum(log.stat().st_size for log in sample_logs()) < 1_500_000


# Counted by a separate script: kicks, dashes and turns, then the most and the mean number of each of SETS.
RECORDED = {
    "krislet": ((129, 33460, 13404), (1, 34, 1, 2, 10, 11, 21), (1.0, 14.0, 1.0, 0.8, 3.8, 5.1, 6.8)),
    "dirtydozen": ((266, 10654, 18277), (1, 36, 2, 2, 10, 11, 18), (0.5, 13.9, 1.0, 0.5, 3.2, 4.2, 0.6)),
    "krislet_lastseen": ((21, 10483, 2787), (1, 33, 1, 2, 10, 11, 19), (0.9, 14.2, 1.0, 0.7, 3.5, 5.4, 4.5)),
    "krislet_kickspin": ((19, 11005, 6777), (1, 34, 1, 2, 10, 11, 21), (0.8, 12.8, 1.0, 0.6, 3.3, 3.1, 4.1)),
}
PLAY_ON = {"krislet": 0.67, "dirtydozen": 0.45}


def logs(shared: Path, folder):
    return sorted((shared / "soccer" / folder).glob("*.lsf.xz"))


@pytest.mark.parametrize("folder", RECORDED)
def test_recorded_games_give_the_known_counts(shared, folder, caplog):
    runs = [read_soccer(path) for path in logs(shared, folder)]
    names = Counter(action.name for run in runs for action in run.actions)
    columns = [steps_of(run).columns for run in runs]
    sizes = np.array([np.concatenate([np.diff(each[name].offsets) for each in columns]) for name in SETS])
    counts = names["kick"], names["dash"], names["turn"]
    assert (counts, tuple(sizes.max(axis=1)), tuple(sizes.mean(axis=1).round(1))) == RECORDED[folder]
    if folder in PLAY_ON:
        modes = np.concatenate([np.array(each["mode"].values)[each["mode"].codes] for each in columns])
        assert np.mean(modes == "play_on") == pytest.approx(PLAY_ON[folder], abs=0.005)
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


def test_the_labs_logs_and_every_protocol_version_open(shared, caplog):
    assert [len(read_soccer(path)) > 100 for path in logs(shared, "lab")] == [True] * 9
    samples = logs(shared, "protocol_samples")
    steps = {path.name.split(".")[0]: len(soccer.read_soccer(str(path), Options())[0]) for path in samples}
    assert {version for version, count in steps.items() if not count} == {"v3", "v5", "v19"}
    assert "v3.lsf.xz has no steps" in caplog.text
    assert "v9.lsf.xz, line 230: left out" in caplog.text


def test_a_player_who_never_acted_gives_an_empty_run_beside_the_others(tmp_path):
    (tmp_path / "a.lsf").write_text(LOG[: LOG.index("(sense_body")])
    (tmp_path / "b.lsf").write_text(LOG)
    assert [len(run) for run in wl.read(tmp_path)] == [0, 2]
