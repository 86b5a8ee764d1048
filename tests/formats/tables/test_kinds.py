import numpy as np
import pytest

import watchlearn as wl
from watchlearn.clone.clone import fitted_of

LEVELS = (50 + np.cumsum(np.random.default_rng(0).normal(size=60))).round(2).tolist()


def log(cells, separator=","):
    return f"x{separator}action\n" + "".join(f"{cell}{separator}go\n" for cell in cells)


def values(run):
    return [each["x"] for each in run.observations]


@pytest.mark.parametrize(
    ("numbers", "words"),
    [
        (LEVELS, ["I/O Timeout", "Bad Input"]),
        (LEVELS, ["Kalibrierung", "Störung"]),
        (LEVELS, ["Shutdown"] * 100),
        (list(range(300, 360)), ["Arc Off"]),
        ([0, 1] * 30, ["Comm Fail"] * 10),
        ([20, 21, 22, 23, 22, 21] * 10, ["Shutdown"] * 30),
        ([1, 2, 3] * 20, ["#DIV/0!"]),
    ],
)
def test_status_words_among_readings_are_missing_and_named(read, caplog, numbers, words):
    run = read(log([*numbers[:5], *words, *numbers[5:]]))
    assert values(run) == [*numbers[:5], *[None] * len(words), *numbers[5:]]
    assert repr(words[0]) in caplog.text


@pytest.mark.parametrize(
    "cells",
    [
        [1, 2, 3, 4, "R", "N"] * 10,
        [*range(2, 11), "J", "Q", "K", "A"] * 5,
        [200, 200, 404, "timeout"] * 15,
        ["Good", "Bad"] * 30,
    ],
)
def test_a_category_with_numbered_values_stays_one(read, cells):
    assert values(read(log(cells))) == cells


@pytest.mark.parametrize("cell", ["12.5.1", "4O.2", "<0.5"])
def test_a_mistyped_number_is_no_status(read, cell):
    with pytest.raises(wl.InputError, match=f"line 63: 'x' is '{cell}'"):
        read(log([*LEVELS, "Bad", cell]))


def test_a_status_word_is_no_action(read):
    with pytest.raises(wl.InputError, match="line 62: 'action' is 'Bad'"):
        read("x,action\n" + "".join(f"1,{cell}\n" for cell in [*LEVELS, "Bad", 1]))


def test_infinities_and_large_counts_are_kept(read):
    assert values(read(log(["inf", "-Infinity", "-∞", 3_000_000_001]))) == [np.inf, -np.inf, -np.inf, 3e9 + 1]


def test_an_infinite_action_is_refused(read):
    with pytest.raises(wl.InputError, match="line 3"):
        read("x,action\n1,0.5\n1,inf\n1,0.5\n")


def test_labels_and_flags_are_spelled_alike_in_all_files(save):
    runs = wl.read(
        [save("x,action\nyes,heat\nno,wait\n", "a.csv"), save("x,action\n1,HEAT\n0,Wait\n", "b.csv")]
    )
    assert (values(runs[1]), runs[1].actions) == (["yes", "no"], ["heat", "wait"])


@pytest.mark.parametrize(
    "cells",
    [
        ["TRUE", "false", ""],
        ["on", "Off", "NA"],
        ["1.5", "-2", "null", "N/A", "\u22123", "inf"],
        ["21,5 °C", "1.200,5 °C", "-", "Bad"],
        ["1,5", "1.200", "3"],
        ["$1,200.50", "$3"],
        ["007", "5.0", "R", "R", "R", "'=x"],
        [*map(str, LEVELS), "Störung"],
    ],
)
def test_a_player_reads_cells_as_the_reader_did(read, cells):
    run = read(log(cells, ";"))
    (feature,) = fitted_of(wl.learner("majority").fit(run)).schema.features
    np.testing.assert_array_equal([*map(feature.encode, cells)], [*map(feature.encode, values(run))])


def test_another_unit_is_refused(read):
    clone = wl.learner("majority").fit(read(log(["20 °C", "21 °C"])))
    with pytest.raises(wl.InputError, match="'70 °F'"):
        clone.player().act({"x": "70 °F"})
    with pytest.raises(wl.InputError, match="in '°F', but the other logs in '°C'"):
        clone.predict(read(log(["70 °F"])))
    with pytest.raises(wl.InputError, match="in '°F', but the other logs in '°C'"):
        clone.with_runs(read(log(["70 °F"])))


def test_a_number_may_be_declared_missing(read):
    run = read(log([1.5, -999, "off", 2.5]), missing="-999,off")
    (feature,) = fitted_of(wl.learner("majority").fit(run)).schema.features
    assert values(run) == [1.5, None, None, 2.5]
    assert np.isnan([feature.encode(-999.0), feature.encode("OFF")]).all()
