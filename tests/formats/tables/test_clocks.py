from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from small_logs import column, noise, rows_of, table

import watchlearn as wl
from watchlearn.runs.run import steps_of

START = datetime(2024, 3, 1, 22, 0, tzinfo=UTC)
MOMENTS = [START + timedelta(minutes=90 * step) for step in range(40)]
SECONDS = [moment.timestamp() for moment in MOMENTS]


@pytest.mark.parametrize(
    "layout",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%S.000Z",
        "%Y-%m-%dT%H:%M:%S+05:30",
        "%Y/%m/%d %H:%M",
        "%d.%m.%Y %H:%M",
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M:%S %p",
        "%m/%d/%y %H:%M",
        "%d-%b-%y %H:%M:%S",
        "%a %b %d %H:%M:%S %Y",
        "[%d/%b/%Y:%H:%M:%S -0700]",
        "%Y%m%dT%H%M%S",
        "%Y%m%d%H%M%S",
    ],
)
def test_dates_become_seconds_on_the_logs_own_wall_clock(read, layout):
    run = read(table(when=[moment.strftime(layout) for moment in MOMENTS]))
    assert (run.times.tolist(), run.features) == (SECONDS, ("x",))


def test_a_date_and_a_time_of_day_make_one_clock(read):
    dates = [f"{moment:%d/%m/%Y}" for moment in MOMENTS]
    hours = [f"{moment:%H:%M}" for moment in MOMENTS]
    assert read(table(Date=dates, Time=hours)).times.tolist() == SECONDS


def test_a_date_that_fits_either_order_is_read_like_the_other_logs(save, caplog):
    doubtful = save(table(time=["01/03/2024 22:00"]), "a.csv")
    runs = wl.read([doubtful, save(table(time=["13/03/2024 22:00"]), "b.csv")])
    assert runs[0].times[0] == wl.read(doubtful, **steps_of(runs[0]).reading)[0].times[0] == SECONDS[0]
    assert "--dates" not in caplog.text
    assert wl.read(doubtful)[0].times[0] == START.replace(month=1, day=3).timestamp()
    assert "--dates day-first" in caplog.text


def test_a_time_of_day_counts_on_past_midnight(read):
    assert read(table(time=["23:59:58", "23:59:59", "00:00:01"])).times.tolist() == [86398, 86399, 86401]


@pytest.mark.parametrize("scale", [1, 10**3, 10**6, 10**9])
@pytest.mark.parametrize("name", ["created", "round_begin_ts", "z"])
def test_an_epoch_time_is_a_clock_in_any_unit(read, name, scale):
    run = read(table(**{name: [int(each) * scale for each in SECONDS]}))
    assert (run.times.tolist(), run.features) == (SECONDS, ("x",))


@pytest.mark.parametrize(
    ("name", "second"), [("time", 500), ("time_ms", 0.5), ("Time [us]", 0.0005), ("t (min)", 30_000)]
)
def test_a_numeric_clock_takes_its_unit_from_its_name(read, name, second):
    assert read(table(**{name: [0, 500, 900]})).times[1] == second


def test_a_counter_and_a_large_reading_are_no_clocks(read):
    run = read(table(step=range(30), revenue=[1.5e9 + 1e6 * each for each in noise(30)]))
    assert (run.times, run.features) == (None, ("revenue", "x"))


@pytest.mark.parametrize(("name", "options"), [("cpu_time", {}), ("time", {"keep": "time"})])
def test_a_clock_that_is_a_feature_gives_times_too(read, name, options):
    run = read(table(**{name: range(0, 60, 2)}), **options)
    assert run.times.tolist() == column(run, name) == list(range(0, 60, 2))


def test_the_user_may_name_the_clock(read):
    run = read(table(zeit=[3, 1, 2]), time="zeit")
    assert (run.times.tolist(), column(run), run.features) == ([1, 2, 3], [1, 2, 0], ("x",))
    with pytest.raises(wl.InputError, match="'zeit' holds 'a', 'b', which cannot be read as a time"):
        read(table(zeit="ab"), time="zeit")


def test_a_missing_time_is_that_of_the_row_above(read):
    assert read(table(time=["", 1, 2, "", 4])).times.tolist() == [1, 1, 2, 2, 4]


CLOCKS = {
    "time": list(range(40)),
    "t": [each / 4 for each in range(40)],
    "step": list(range(40)),
    "timestamp": SECONDS,
    "logged_at": [f"{moment:%d/%m/%Y %H:%M}" for moment in MOMENTS],
}
ORDERS = {
    "newest first": range(39, -1, -1),
    "shuffled": np.random.default_rng(0).permutation(40).tolist(),
    "one late row": [*range(1, 20), 0, *range(20, 40)],
    "two swapped": [1, 0, *range(2, 40)],
    "halves swapped": [*range(20, 40), *range(20)],
}


@pytest.mark.parametrize("name", CLOCKS)
@pytest.mark.parametrize("order", ORDERS.values(), ids=ORDERS)
def test_rows_are_put_in_time_order(read, caplog, name, order):
    text = table(**{name: [CLOCKS[name][row] for row in order]}, x=order)
    run = read(text)
    assert (column(run), run.features) == (list(range(40)), ("x",))
    assert "--rows as-is" in caplog.text
    assert column(read(text, rows="as-is")) == list(order)
    assert column(read(text, **steps_of(run).reading)) == list(range(40))


def test_a_whole_log_turned_round_reads_as_the_original(save):
    columns = {"game": [1] * 20 + [2] * 20, "time": [*range(20), *range(20)], "x": list(range(40))}
    backwards = table(**{name: values[::-1] for name, values in columns.items()})
    assert rows_of(wl.read(save(backwards))) == rows_of(wl.read(save(table(**columns))))


def test_end_flags_are_read_once_the_rows_are_turned_round(save):
    text = table(timestamp=SECONDS[4::-1], done="10010", x=[4, 3, 2, 1, 0])
    assert rows_of(wl.read(save(text))) == [[0, 1], [2, 3, 4]]


@pytest.mark.parametrize(
    "columns",
    [
        {"time": [*range(12), *range(8), *range(20)]},
        {"step": [*range(1, 13), *range(1, 9), *range(1, 21)]},
        {"time": [each + noise(40)[each * 2 - 1] / 2 for each in (*range(12), *range(8), *range(20))]},
        {"timestamp": SECONDS, "frame": [*range(12), *range(8), *range(20)]},
        {"date": [CLOCKS["logged_at"][row] for row in (*range(12), *range(8), *range(20))]},
    ],
)
def test_a_clock_that_restarts_starts_a_run(save, columns):
    assert rows_of(wl.read(save(table(**columns)))) == [[*range(12)], [*range(12, 20)], [*range(20, 40)]]


def test_machines_logged_one_after_another_are_not_interleaved(save):
    rows = [*range(0, 20), *range(10, 30)]
    text = table(timestamp=[SECONDS[row] for row in rows], machine="a" * 20 + "b" * 20)
    assert rows_of(wl.read(save(text))) == [[*range(20)], [*range(20, 40)]]


def test_the_hour_repeated_when_summer_time_ends_keeps_its_order(read):
    minutes = [*range(0, 180, 15), *range(120, 300, 15)]
    run = read(table(time=[f"2024-10-27 {each // 60:02}:{each % 60:02}" for each in minutes]))
    assert column(run) == list(range(24))
    assert (np.diff(run.times) >= 0).all()


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("clock", {"clock": [24 - each / 2 for each in range(40)]}),
        ("time", {"time": range(400, 360, -1), "frame": range(40)}),
        ("time", {"time": [*range(400, 370, -1), *range(400, 390, -1)], "run": "1" * 30 + "2" * 10}),
        ("time", {"time": [*range(10, 0, -1)] * 4}),
        ("elapsed", {"elapsed": [*range(12), *range(8), *range(20)], "timestamp": SECONDS}),
        ("seconds", {"seconds": [*range(0, 60, 5)] * 4}),
        ("frame", {"frame": [*range(8)] * 6, "episode": [1] * 48}),
        ("score", {"score": ["15:30", "0:15", "40:30", "A:40", "30:15"] * 8}),
        ("seconds", {"seconds": noise(40)}),
        ("T", {"T": [90 - each * 1.3 for each in range(40)]}),
        ("step", {"step": [1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 6] * 3}),
    ],
)
def test_a_countdown_or_a_duration_is_a_feature_whatever_its_name(save, name, columns):
    runs = wl.read(save(table(**columns)))
    assert len(runs) == len(set(columns.get("run", "1")))
    assert [value for run in runs for value in column(run, name)] == list(columns[name])


@pytest.mark.parametrize("second", [range(45, 25, -1), range(50, 30, -1)])
def test_a_falling_time_that_may_be_either_is_asked_about(save, second):
    path = save(table(run="1" * 20 + "2" * 20, time=[*range(50, 30, -1), *second]))
    with pytest.raises(wl.InputError, match=r"--time time.*--keep time"):
        wl.read(path)
    assert column(wl.read(path, time="time")[0])[0] == 19
    assert column(wl.read(path, keep="time")[0], "time")[0] == 50


def test_dates_of_birth_do_not_order_the_rows(read):
    born = [f"{1950 + int(50 * each)}-01-{1 + row % 28:02}" for row, each in enumerate(noise(40))]
    run = read(table(birth_date=born))
    assert (column(run), run.times) == (list(range(40)), None)


def test_a_spreadsheets_day_numbers_are_dates(read):
    days = [round(45352 + 5 * step / 86400, 10) for step in range(20)]
    midnight = datetime(2024, 3, 1, tzinfo=UTC).timestamp()
    assert read(table(time=days)).times.tolist() == [midnight + 5 * step for step in range(20)]
    uneven = [round(45352 + minutes / 1440, 10) for minutes in (0, 30, 116, 266)]
    assert np.diff(read(table(timestamp=uneven)).times).tolist() == [1800, 5160, 9000]
    seconds = [45352 + step / 30 for step in range(20)]
    assert read(table(time=seconds)).times.tolist() == seconds
