from datetime import UTC, datetime, timedelta

import pytest
from small_logs import column, noise, table

import watchlearn as wl
from watchlearn.runs.run import steps_of

MOMENTS = [datetime(2024, 3, 1, tzinfo=UTC) + timedelta(minutes=30 * step) for step in range(240)]
HOURS = [moment.hour + moment.minute / 60 for moment in MOMENTS]
LIGHTS = ["on" if 7 <= hour < 19 else "off" for hour in HOURS]
SPELLINGS = {
    "dates": [f"{moment:%Y-%m-%d %H:%M}" for moment in MOMENTS],
    "hours": [f"{moment:%H:%M}" for moment in MOMENTS],
    "epoch": [int(moment.timestamp()) for moment in MOMENTS],
}


@pytest.mark.parametrize("times", SPELLINGS.values(), ids=SPELLINGS)
@pytest.mark.parametrize("others", [None, noise(240)])
def test_a_time_of_day_that_alone_explains_the_action_is_a_feature(read, times, others):
    run = read(table(time=times, x=others, action=LIGHTS))
    assert column(run, "time") == HOURS
    later = read(table(time=times[15:16], x=others), **steps_of(run).reading)
    assert column(later, "time") == [7.5]


def test_a_time_of_day_is_left_out_where_a_feature_explains_as_much(read):
    sun = [(action == "on") + each / 2 for action, each in zip(LIGHTS, noise(240), strict=True)]
    assert read(table(time=SPELLINGS["dates"], x=sun, action=LIGHTS), keep="x").features == ("x",)


def test_a_time_of_day_that_explains_nothing_is_used_only_on_request(read):
    text = table(time=SPELLINGS["dates"], action=[each > 0.5 for each in noise(240)])
    assert read(text).features == ("x",)
    assert column(read(text, keep="time"), "time") == HOURS
    assert column(read(text, category="time"), "time") == SPELLINGS["dates"]
    assert column(read(table(ts=SPELLINGS["epoch"]), time_of_day="ts"), "ts") == HOURS


@pytest.mark.parametrize("times", SPELLINGS.values(), ids=SPELLINGS)
def test_a_player_takes_the_time_as_the_log_wrote_it(read, times):
    player = wl.learner("reactive").fit(read(table(time=times, x=None, action=LIGHTS))).player()
    assert [player.act({"time": times[row]}) for row in (4, 24, 44)] == ["off", "on", "off"]
