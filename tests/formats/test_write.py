import pytest
from hypothesis import given
from hypothesis import strategies as st

import watchlearn as wl
from watchlearn.formats.write import write_table

WORDS = st.sampled_from(["go", "None", "a,b", 'say "x"', "=1+1", "-", "two\nlines", "#x", "NA", "true", "é"])
NUMBERS = st.floats(allow_nan=False, allow_infinity=False)
OBSERVATIONS = st.fixed_dictionaries(
    {
        "a": st.none() | NUMBERS,
        "b": st.none() | WORDS,
        "ball": st.lists(st.fixed_dictionaries({"x": NUMBERS}), max_size=2),
    }
)
ACTIONS = [
    WORDS,
    st.integers(-3, 3),
    st.lists(NUMBERS, min_size=2, max_size=2),
    st.builds(wl.Action, WORDS, st.fixed_dictionaries({"power": NUMBERS})),
    st.builds(wl.Action, st.none(), st.fixed_dictionaries({"gas": NUMBERS})),
]


def content(runs):
    return [(list(run.observations), run.actions, run.labels, run.weights.tolist()) for run in runs]


@given(st.data(), st.sampled_from(ACTIONS), st.sampled_from(["out.csv", "out.tsv"]))
def test_a_written_table_reads_back_the_same(tmp_path, data, action, name):
    def some(values):
        return st.lists(values, min_size=2, max_size=2)

    run = st.builds(
        wl.Run,
        some(OBSERVATIONS),
        some(action),
        labels=st.none() | some(action),
        weights=st.none() | some(st.sampled_from([0, 0.5])),
    )
    runs = data.draw(st.lists(run, min_size=1, max_size=3))
    write_table(runs, tmp_path / name)
    assert content(wl.read(tmp_path / name)) == content(runs)


def test_text_is_no_formula_to_a_spreadsheet(tmp_path):
    write_table([wl.Run([{"@a": -1}], ["=1+1"])], tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().startswith("run,_observed,'@a,action\n1,")
    assert (tmp_path / "out.csv").read_text().endswith(",-1,'=1+1\n")
    assert wl.read(tmp_path / "out.csv")[0].features == ("@a",)


def test_what_would_be_misread_is_not_written(tmp_path):
    with pytest.raises(wl.InputError, match="feature called 'Run'"):
        write_table([wl.Run([{"Run": 1}], ["go"])], tmp_path / "out.csv")
    with pytest.raises(wl.InputError, match="End the name in"):
        write_table([wl.Run([{"a": 1}], ["go"])], tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())
