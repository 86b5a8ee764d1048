import json
import re

import numpy as np

import watchlearn as wl
from watchlearn.report.page.details import Detail
from watchlearn.report.page.timelines import fitting


def test_100_000_steps_take_under_5_mb_with_details_for_500_mistakes_first(tmp_path):
    random = np.random.default_rng(0)

    def run_of(steps, slips):
        sights = random.integers(2, size=steps)
        actions = np.where(np.isin(np.arange(steps), slips), 1 - sights, sights)
        return wl.Run({"sight": sights}, actions)

    slips = range(7, 10_000, 400)
    test = [run_of(10_000, slips) for _ in range(10)]
    wl.write_report(run_of(30, []), tmp_path / "report.html", "reactive", test, max_steps=None)
    text = (tmp_path / "report.html").read_text(encoding="utf-8")
    data = json.loads(re.search(r'id="data">(.*?)</script>', text)[1])
    assert len(text.encode()) < 5_000_000
    assert len(data["expert"]) == 100_000 and len(data["details"]) == 500
    assert {str(10_000 * run + step) for run in range(10) for step in slips} <= data["details"].keys()


def test_large_details_give_way_until_they_fit_and_mistakes_go_last():
    details = [Detail(place, place % 10 == 0, {"past": "x" * 1_000}) for place in range(300)]
    kept = fitting(details, 50_000)
    assert 45 <= len(kept) < 50
    assert sum(each.mistake for each in kept) == 30
    assert max(each.place for each in kept if not each.mistake) == 299


def test_a_report_on_numeric_actions_from_an_absolute_path_shows_no_accuracy(tmp_path):
    rows = "".join(f"{step % 7},{step // 10 * 2.5}\n" for step in range(60))
    (tmp_path / "log.csv").write_text("x,action\n" + rows)
    wl.write_report(wl.read(tmp_path / "log.csv"), tmp_path / "page.html", "reactive")
    page = (tmp_path / "page.html").read_text()
    assert "error of action" in page
    assert "Accuracy on held-out steps" not in page
    assert "macro F1</th>" not in page
