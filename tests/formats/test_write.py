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


def test_times_are_written_and_read_back(tmp_path):
    times = [[1.7e12, 1.7e12 + 0.25], None, [0.5, 0.5]]
    write_table([wl.Run([{"a": 1}] * 2, ["go"] * 2, times=each) for each in times], tmp_path / "out.csv")
    assert [
        None if run.times is None else run.times.tolist() for run in wl.read(tmp_path / "out.csv")
    ] == times


def test_a_written_feature_is_a_feature_whatever_it_looks_like(tmp_path):
    observations = [
        {"time": 60 - step, "game_id": step // 9, "reward": step, "done": step % 7 == 0, "heater": step % 2}
        for step in range(60)
    ]
    write_table([wl.Run(observations, ["wait", "heat"] * 30)], tmp_path / "out.csv")
    assert [run.observations for run in wl.read(tmp_path / "out.csv")] == [observations]
