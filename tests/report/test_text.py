import numpy as np
import pytest

import watchlearn as wl
from watchlearn.report.text import action_text, share_text, short_names, value_text


@pytest.mark.parametrize(
    ("names", "short"),
    [
        (["logs/day1.csv", "logs/day2.csv"], ["day1.csv", "day2.csv"]),
        (["a/day1/x.csv", "a/day2/x.csv"], ["day1/x.csv", "day2/x.csv"]),
        (["C:\\logs\\x.csv"], ["x.csv"]),
        (["logs/x.csv", "run 1"], ["logs/x.csv", "run 1"]),
    ],
)
def test_run_names_lose_only_the_folders_that_all_share(names, short):
    assert list(short_names(names).values()) == short


@pytest.mark.parametrize(
    ("action", "text"),
    [
        (wl.Action("kick", {"power": 20.0, "direction": -0.5}), "kick 20 -0.5"),
        (np.array([0.5, 2]), "0.5 2"),
        (("left", 1), "left 1"),
        ("a\tb", "a\\tb"),
    ],
)
def test_an_action_of_any_form_is_one_line(action, text):
    assert action_text(action) == text


def test_a_share_is_rounded_neither_to_nothing_nor_to_the_whole():
    assert [share_text(each) for each in (0, 1e-5, 0.25, 0.99999, 1)] == [
        "0%",
        "<0.1%",
        "25%",
        ">99.9%",
        "100%",
    ]


def test_values_are_short_but_large_ones_keep_their_units():
    assert [value_text(each) for each in (0.123456, 123456.0, None)] == ["0.1235", "123456", "missing"]
