import numpy as np
from pages import data_of

import watchlearn as wl
from watchlearn.report.page.details import Detail
from watchlearn.report.page.timelines import fitting


def test_a_step_takes_under_50_bytes_with_details_for_500_mistakes_first(tmp_path):
    """The manual promises 100,000 steps in 5 MB. A fifth of that is a stricter test, and a quicker one."""
    random = np.random.default_rng(0)

    def run_of(steps, slips):
        sights = random.integers(2, size=steps)
        actions = np.where(np.isin(np.arange(steps), slips), 1 - sights, sights)
        return wl.Run({"sight": sights}, actions)

    slips = range(7, 2_000, 80)
    test = [run_of(2_000, slips) for _ in range(10)]
    wl.write_report(run_of(30, []), tmp_path / "report.html", "reactive", test, max_steps=None)
    data = data_of(tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size < 1_000_000
    timelines = data["traces"][slice(*data["timelines"])]
    assert sum(len(each["values"][0]) for each in timelines) == 20_000 and len(data["details"]) == 500
    detailed = {(run, step) for run, step, _ in data["details"]}
    assert {(each["run"], step) for each in timelines for step in slips} <= detailed


def test_large_details_give_way_until_they_fit_and_mistakes_go_last():
    details = [Detail(place, place % 10 == 0, {"past": "x" * 1_000}) for place in range(300)]
    kept = fitting(details, 50_000)
    assert 45 <= len(kept) < 50
    assert sum(each.mistake for each in kept) == 30
    assert max(each.place for each in kept if not each.mistake) == 299
