import bz2
import gzip
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

import watchlearn as wl
from watchlearn.formats.options import Options
from watchlearn.formats.text import grid, opening
from watchlearn.formats.text.layout import layout_of

CLEAN = "speed,road,action\n1.5,wet,brake\n-2.25,dry,go\n1200.5,wet,None\n"
SEEN = [{"speed": 1.5, "road": "wet"}, {"speed": -2.25, "road": "dry"}, {"speed": 1200.5, "road": "wet"}]
HEADER, BODY = CLEAN.split("\n", 1)
FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace(",", "   ").replace("\n", " \n"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "quoted thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "byte-order mark": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Windows": CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "title": "Action log, day 2\n\n" + CLEAN,
    "padded title": "Day 2,,\n,,\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "comments": "# by hand\n" + CLEAN + "# one, two, three\n",
    "savetxt": "# " + CLEAN.replace(",", " "),
    "units": f"{HEADER}\nkm/h,,\n{BODY}",
    "no units": f"{HEADER}\n-,,\n{BODY}",
    "units in cells": CLEAN.replace("5,", "5 km/h,"),
    "colours": CLEAN.replace("brake", "\x1b[31mbrake\x1b[0m"),
    "rule": f"{HEADER}\n---,---,---\n{BODY}",
    "total": CLEAN + "Total,,\n",
    "filled total": CLEAN + "Grand total,3,3\n",
    "header case": CLEAN.replace(",action", ", ACTION "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "minus sign": CLEAN.replace("-", "\u2212"),
    "index": f",{HEADER}\n" + "".join(f"{n},{line}\n" for n, line in enumerate(BODY.split())),
    "Python lists": "".join(f"{line.split(',')}\n" for line in CLEAN.split()),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_reads_the_same_however_it_was_saved(read, form):
    run = read(FORMS[form])
    assert (run.observations, run.actions) == (SEEN, ["brake", "go", "None"])


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_compressed_files_are_unpacked_and_cut_ones_refused(read, suffix, module):
    packed = module.compress(CLEAN.encode())
    assert read(packed, f"log.csv.{suffix}").observations == SEEN
    with pytest.raises(wl.InputError, match="Cannot read"):
        read(packed[:-12], f"log.csv.{suffix}")


@pytest.mark.parametrize(
    "text",
    [
        "0.02 -1.4 2.0 \n0.5 1 0.0 \n",
        "0,02;-1,4;2\n0,5;1;0\n",
        "0,02 -1,4 2\n0,5 1 0\n",
        "['+0.02', '-1.40', 2]\n['+0.50', '+1.00', 0]\n",
        "(array([0.02, -1.4], dtype=float32), 2)\n(array([0.5, 1. ], dtype=float32), np.int8(0))\n",
        "0,1,2\n0.02,-1.4,2\n0.5,1.0,0\n",
    ],
)
def test_without_a_header_the_last_column_is_the_action(read, caplog, text):
    run = read(text, "log.data")
    assert run.observations == [{"x1": 0.02, "x2": -1.4}, {"x1": 0.5, "x2": 1}]
    assert repr(run.actions) == "[2, 0]"
    assert "last column is the action" in caplog.text


@pytest.mark.parametrize("cell", ['"[1.5, 2]"', "[1.5, 2]", "[1.5 2. ]", '"(1.5, 2)"'])
def test_a_cell_that_holds_numbers_is_spread(read, cell):
    assert read(f"at,action\n{cell},go\n").observations == [{"at.1": 1.5, "at.2": 2}]


def test_missing_values_are_missing_but_none_may_be_a_name(read):
    run = read("a,b,action\n1,none,go\nNA,x,go\nnull,,go\ninf,x,go\n2,x,go\n")
    assert [each["a"] for each in run.observations] == [1, None, None, float("inf"), 2]
    assert [each["b"] for each in run.observations] == ["none", "x", None, "x", "x"]


def test_names_that_look_like_numbers_stay_as_written(read):
    run = read("cell,action\n1_2,010\n3_4,100\n")
    assert run.observations[0] == {"cell": "1_2"}
    assert list(map(str, run.actions)) == ["010", "100"]


def test_a_step_that_names_the_action_is_no_header(read):
    rows = [
        f"2022-05-01 00:0{n}:00,{tag},{value}\n"
        for n in range(6)
        for tag, value in (("level", n), ("pump", n % 2))
    ]
    assert read("Day 2\ntime,tag,value\n" + "".join(rows), action="pump").actions == [0, 1] * 3
    assert read("x,move\n1,move\n2,stop\n", action="move").actions == ["move", "stop"]


def test_the_features_to_keep_prove_a_header_even_of_one_column():
    layout = layout_of(
        [(1, ["Sight"]), (2, ["sight"]), (3, ["Sight"])], "log", "line", Options(keep=("sight?",))
    )
    assert layout.header == ["Sight"]


def test_a_column_of_actions_is_a_log(read):
    assert read("action\ngo\nstop\n").actions == ["go", "stop"]


def test_a_repeated_header_starts_a_run(save):
    assert [run.observations for run in wl.read(save(CLEAN + CLEAN))] == [SEEN, SEEN]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,action\n", "no steps"),
        ("a,b,action\n1,2,go\n\n1,go\n1,2,go\n", "line 4: the row has 2 cells, but the header has 3"),
        ("a,action\n1,2,go\n3,4,go\n", "line 2: the row has 3 cells"),
        ("1,2\n1,2,3\n1,2,3\n1,2,3\n", "line 1: the row has 2 cells"),
        ("a,move\n1,go\n", "no column called 'action'.*--action"),
        ("road,move\nwet,go\ndry,go\n", "no column called 'action'"),
        ("4O.2,2\n1.5,2\n2.5,4\n", "line 1: 'x1' is '4O.2'"),
        ("0,1,2,move\n0.5,1.5,2.5,go\n", "no column called 'action'"),
        ("a;b;action\n1.5;2,5;go\n", "line 2: 'b' is '2,5'.*--decimal"),
        ("a=1 action=go\n", "name=value pairs"),
        ("{'a': 1, 'action': 'go'}\n", "Python dicts"),
        ("a,a,action\n1,2,go\n", "more than one column is called 'a'"),
        ("a,action\n1,go\nfast,go\n3,go\n", "line 3: 'a' is 'fast'.* 2 other lines.*--category a"),
        ('a,action\n1,"g\no"\n2,\n3,go\n', "line 4: the step has no action"),
        ('a,action\n1,"go\n2,go\n', "line 2: .*quote"),
        ("a;action\n1,234;go\n", "'1,234' may be a fraction.*--decimal"),
        ('a,action\n"[1, 2]",go\n[3],go\n', "line 3: 'a' holds 1 numbers, but 2 above"),
        ("a,action\n1,go\n\0\0\n", "line 3: there is a NUL"),
        ("a,action\n1,café\n".encode("cp1252"), "line 2: this is not UTF-8.*--encoding"),
        ("a:action\n1:go\n", "only one column"),
        ("speed,1,2,3,4\naction,go,go,go,stop\n", "one step a row"),
        ("[1 2],[3 4],[5 6],[7 8]\n1,0,0,1\n", "one step a row"),
        (CLEAN.encode("utf-16-le"), "UTF-16 without a byte-order mark"),
        ("1," * 10_001 + "1\n", "the limit is 10,000"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_faulty_table_is_refused_with_its_cause(read, content, message):
    with pytest.raises(wl.InputError, match=f"log.csv.*{message}"):
        read(content)


def test_options_settle_what_is_ambiguous(read):
    assert read("a;action\n1,234;go\n", decimal=",").observations == [{"a": 1.234}]
    assert read("a;action\n1,234;go\n", decimal=".").observations == [{"a": 1234}]
    assert read("a,action\n1,café\n".encode("cp1252"), encoding="cp1252").actions == ["café"]
    assert read("wet,go\ndry,stop\n", header=0).actions == ["go", "stop"]
    assert read("x\n1:2\n7:8\n", header=2, separator=":", action="2").observations == [{"1": 7}]


def test_a_byte_order_mark_overrules_the_named_encoding(read):
    assert read("\ufeffa,action\n1,café\n", encoding="cp1252").actions == ["café"]


@pytest.mark.parametrize("encoding", ["klingon", "zlib"])
def test_an_unknown_encoding_is_refused(read, encoding):
    with pytest.raises(wl.InputError, match="Unknown encoding"):
        read(CLEAN, encoding=encoding)


def test_blocks_of_rows_agree_on_their_categories(read, monkeypatch):
    monkeypatch.setattr(grid, "_BLOCK", 1)
    run = read("a,action\n" + "1.0,1.0\n" * 250 + "x,stop\n" * 300)
    assert run.actions == [1] * 250 + ["stop"] * 300


def test_files_past_the_limits_are_refused(read, monkeypatch):
    monkeypatch.setattr(opening, "MAX_LINE", 20)
    with pytest.raises(wl.InputError, match="line 5: the line is longer"):
        read(CLEAN + "9" * 30)
    monkeypatch.setattr(opening, "MAX_BYTES", 1000)
    with pytest.raises(wl.InputError, match="limit of 1,000 bytes"):
        read(gzip.compress(CLEAN.encode() * 100), "log.csv.gz")


PIECES = ["action", "run", "t", "a", "1", "2.5", "1e999", "[", "]", "{", "}", *"\n\n\n,,,; \t\"'#-.:"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_is_read_or_refused_by_name(save, text):
    try:
        runs = wl.read(save(text))
    except wl.InputError as error:
        assert "log.csv" in str(error)
    else:
        assert all(len(run.actions) == len(list(run.observations)) > 0 for run in runs)


def test_a_last_row_is_a_step_where_total_is_one_of_the_first_columns_names(read):
    assert read("key,action\nplus,add\ntotal,print\n").actions == ["add", "print"]


def test_negatives_in_brackets_are_no_category_however_many_they_are(read):
    with pytest.raises(wl.InputError, match=r"line 2: 'x' is '\(1.5\)'"):
        read("x,action\n" + "(1.5),a\n(2.5),a\n" * 9 + "0.5,b\n")
