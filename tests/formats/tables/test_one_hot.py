import numpy as np
import pytest

from watchlearn.formats.log import Log
from watchlearn.formats.tables.one_hot import copies, siblings
from watchlearn.runs.columns import categories_of

CHOICE = np.arange(60) % 3
FIRST, SECOND, THIRD = np.eye(3)[CHOICE].T


def logs(**columns):
    return [Log("log", columns, np.arange(60))]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"go_left": FIRST, "go_right": SECOND, "go_up": THIRD, "wall": THIRD}, ["go_right", "go_up"]),
        ({"left": FIRST, "right": SECOND, "ahead": THIRD}, ["right", "ahead"]),
        ({"a0": FIRST, "a1": SECOND}, ["a1"]),
        ({"turnLeft": FIRST, "turnRight": 1 - FIRST}, ["turnRight"]),
        ({"heat": FIRST, "warm": 1 - FIRST}, []),
        ({"valve_open": FIRST, "valve_fault": SECOND}, []),
        ({"go": FIRST, "light_red": SECOND, "light_amber": THIRD}, []),
    ],
)
def test_siblings(columns, expected):
    assert siblings(logs(**columns), [next(iter(columns))]) == expected


def test_copies():
    move = categories_of(["left", "right", "up"] * 20)
    found = copies(
        logs(move=move, move_left=FIRST, move_up=THIRD, move_right=FIRST, wall_right=SECOND), ["move"]
    )
    assert found == ["move_left", "move_up"]
