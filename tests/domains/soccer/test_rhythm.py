"""Against a model of the server's timer: it wakes every 10 ms, and sends sees on ticks of 37.5 ms."""

import math

import pytest

from watchlearn.domains.soccer.rhythm import Rhythm

TICKS_BETWEEN = {"(change_view narrow high)": 2, "(change_view normal high)": 4}


def played(first_tick, slower=1):
    """The milliseconds left in the cycle at each see, and the commands that were sent."""
    rhythm, tick, between, left, sent = Rhythm(), first_tick, 4, [], []
    for now in range(0, 30_000, 10):
        if now % 100 == 0:
            rhythm.begin_cycle(now * slower)
        if now == math.ceil(tick * 3.75) * 10:
            left.append(100 - now % 100)
            if command := rhythm.see(now * slower):
                sent.append(command)
                between = TICKS_BETWEEN[command]
            tick += between
    return left, sent


@pytest.mark.parametrize("slower", [1, 3])
def test_a_player_on_the_worst_beat_takes_one_narrow_view_and_then_has_time(slower):
    left, sent = played(1, slower)
    assert sent == list(TICKS_BETWEEN)
    assert (min(left[:10]), min(left[20:])) == (10, 30)


@pytest.mark.parametrize(("first_tick", "least"), [(2, 20), (3, 30), (4, 50)])
def test_players_on_the_other_beats_stay_there(first_tick, least):
    left, sent = played(first_tick)
    assert (min(left), sent) == (least, [])
