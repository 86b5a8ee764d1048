import zipfile
from datetime import timedelta

import openpyxl
import pytest

import watchlearn as wl

FORMULAS = [["x", "y", "action"], [1.5, "=A2*2", "go"], [2.5, "=A3*2", "stop"]]


@pytest.fixture
def book(tmp_path):
    def book(rows, merges=(), edits=()):
        """A workbook, with `edits` made in its XML."""
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        for merge in merges:
            workbook.active.merge_cells(merge)
        workbook.save(tmp_path / "first.xlsx")
        with (
            zipfile.ZipFile(tmp_path / "first.xlsx") as old,
            zipfile.ZipFile(tmp_path / "log.xlsx", "w") as new,
        ):
            for name in old.namelist():
                xml = old.read(name).decode().replace("<v />", "<v></v>").replace("<v/>", "<v></v>")
                for edit in edits:
                    xml = xml.replace(*edit)
                new.writestr(name, xml)
        return tmp_path / "log.xlsx"

    return book


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_typed_numbers_keep_their_values_beside_decimal_commas(book, options):
    rows = [["x", "y", "wait", "action"], [1.234, "1,5", timedelta(days=1), "go"], [0.5, "2,5", 1e-7, "go"]]
    (run,) = wl.read(book(rows), **options)
    assert run.observations == [{"x": 1.234, "y": 1.5, "wait": 86_400}, {"x": 0.5, "y": 2.5, "wait": 1e-7}]


def test_typed_numbers_prove_no_decimal_mark(book):
    with pytest.raises(wl.InputError, match="'1,234' may be a fraction"):
        wl.read(book([["x", "y", "action"], [0.5, "1,234", "go"]]))


def test_a_merged_value_is_in_each_of_its_cells(book):
    rows = [["Day 2"], ["run", "a", "b", "action"], [1, 5, None, "go"], [None, 6, 7], [2, 8, None, "stop"]]
    runs = wl.read(book(rows, ["A1:D1", "A3:A4", "B3:C3", "D3:D4"]))
    assert [run.actions for run in runs] == [["go", "go"], ["stop"]]
    assert runs[0].observations == [{"a": 5, "b": 5}, {"a": 6, "b": 7}]
    assert runs[1].observations == [{"a": 8, "b": None}]


@pytest.mark.parametrize(
    ("top", "bottom", "merges"), [("action", None, ["E1:E2"]), (None, "action", [])], ids=["tall", "low"]
)
def test_a_merged_header_groups_the_names_below_it(book, top, bottom, merges):
    rows = [["ball", None, "own", None, top], ["x", "y", "x", "y", bottom], [1, 2, 3, 4, "go"]]
    (run,) = wl.read(book(rows, ["A1:B1", "C1:D1", *merges]))
    assert run.observations == [{"ball.x": 1, "ball.y": 2, "own.x": 3, "own.y": 4}]


def test_the_action_may_be_a_group_but_a_step_is_no_part_of_the_header(book):
    rows = [["x", "action"], [None, "steer", "gas"], [1, 0.5, 0.25]]
    assert wl.read(book(rows, ["B1:C1"]))[0].actions == [wl.Action(None, {"steer": 0.5, "gas": 0.25})]
    with pytest.raises(wl.InputError, match="more than one column is called 'road'"):
        wl.read(book([["road", None, "action"], ["wet", "wide", "go"], ["dry", "wide", "go"]], ["A1:B1"]))


@pytest.mark.parametrize("stored", ["<v></v>", "<v>0</v>"], ids=["openpyxl", "XlsxWriter"])
def test_a_formula_that_was_never_calculated_is_refused_unless_ignored(book, stored):
    path = book(FORMULAS, edits=[("<v></v>", stored)])
    with pytest.raises(wl.InputError, match=r"cell B2: the formula has never been calculated.*--ignore 'y'"):
        wl.read(path)
    for options in ({"ignore": "y"}, {"only": "x"}):
        assert wl.read(path, **options)[0].observations == [{"x": 1.5}, {"x": 2.5}]


def test_a_calculated_formula_gives_its_value_even_if_that_is_zero_or_empty(book):
    edits = [("A2*2</f><v>", "A2*2</f><v>0"), ('r="B3"', 'r="B3" t="str"'), ('fullCalcOnLoad="1"', "")]
    assert [seen["y"] for seen in wl.read(book(FORMULAS, edits=edits))[0].observations] == [0, None]


def test_a_total_below_the_steps_needs_no_value(book):
    rows = [["x", "action"], [1.5, "go"], [2.5, "stop"], ["=SUM(A2:A3)"]]
    assert wl.read(book(rows))[0].actions == ["go", "stop"]
