import numpy as np
import pytest
from searching import list_of, table_of

import watchlearn as wl
from watchlearn.induction.rules.columns import Columns
from watchlearn.induction.rules.finishing import finished
from watchlearn.programs.parser import parse


def finished_tests(runs, default, *rules):
    table = table_of(runs)
    found = list_of(table, default, *rules)
    assert not found.wrong
    return finished(Columns.of(table, table.rows.present), found).tests


def answered(seed, patience):
    """Every eighth step answers any call since the last such step, unless that is older than some steps."""
    calls = np.random.default_rng(seed).random(160) < 0.1
    ticks = np.arange(160) % 8 == 7
    calls[ticks] = False
    actions = [
        "answer" if tick and calls[max(t - patience, 0) : t].any() else "wait" for t, tick in enumerate(ticks)
    ]
    return wl.Run({"call": calls * 1, "tick": ticks * 1}, actions)


@pytest.mark.parametrize(
    ("patience", "cue"), [(7, "latch(call == 1, action == 'answer')"), (4, "since(call == 1)")]
)
def test_a_timer_that_never_runs_out_becomes_a_latch(patience, cue):
    runs = [answered(seed, patience) for seed in range(10)]
    tests = finished_tests(runs, "wait", ("answer", "tick == 1", f"since(call == 1) <= {patience}"))
    assert parse(cue) in tests[-1].parts()


def test_steps_before_a_run_do_not_count_unless_the_log_shows_it():
    closed = np.random.default_rng(0).random((10, 100)) < 0.7
    closed[:, 0] = False
    pressed = closed & np.roll(closed, 1, axis=1) & np.roll(closed, 2, axis=1)
    runs = [
        wl.Run({"closed": own * 1}, np.where(on, "on", "off").tolist())
        for own, on in zip(closed, pressed, strict=True)
    ]
    (test,) = finished_tests(runs, "off", ("on", "since(closed == 0) > 2"))
    assert test.inputs == (parse("held(closed == 1)"),)
    (test,) = finished_tests(runs, "off", ("on", "held(since(closed == 0) > 2) > 0"))
    assert parse("since(closed == 0)") not in test.parts()
