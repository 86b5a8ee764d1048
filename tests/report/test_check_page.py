"""The page of a check."""

import pytest
from pages import LEVEL, MARKUP, PHONE, TANK, fits, tank

import watchlearn as wl

PROGRAM = wl.learner("program", text=TANK)


@pytest.mark.parametrize(("recipe", "device"), [(PROGRAM, PHONE), (wl.learner("reactive"), {})])
def test_the_overview_leads_to_each_departure_and_its_cases(opened, tmp_path, recipe, device):
    clone = recipe.fit([tank(seed) for seed in range(4)])
    found = wl.write_check(clone, [tank(8), tank(9, stuck=range(100, 140))], tmp_path / "check.html")
    page = opened(tmp_path / "check.html", **device)
    assert page.inner_text("h1") == "The log departs from the clone"
    marks = page.locator("#overview .flag")
    assert marks.count() == page.locator(".departure").count() == len(found.departures)
    assert marks.first.inner_text().startswith("2023-11-19") and "action" in marks.first.inner_text()
    marks.first.click()
    departure = page.locator(".departure:target")
    assert f"should have been off{MARKUP}" in departure.inner_text()
    assert "they differ" in departure.locator(".outcome").inner_text()
    assert "at fault" not in departure.inner_text()
    case = departure.locator("a.case").first
    case.click()
    assert page.inner_text(".cited > h4").startswith("Step " + case.inner_text().split()[-1])
    assert "they agree" in page.inner_text(".cited .outcome")
    assert fits(page)


def test_the_edit_that_explains_the_log_is_shown(opened, tmp_path):
    clone = PROGRAM.fit([tank(seed) for seed in range(4)])
    wl.write_check(clone, [tank(8, low=5), tank(9, low=5)], tmp_path / "check.html")
    page = opened(tmp_path / "check.html")
    assert ") < 3" in page.locator("#edit .removed").first.inner_text()
    assert ") < 5" in page.locator("#edit .added").first.inner_text()


def test_the_page_doubts_the_clone_where_a_new_situation_came_first(tmp_path):
    flooded = wl.Run({LEVEL: [50.0] * 30, "noise": [0.5] * 30}, ["on"] * 30)
    wl.write_check(PROGRAM.fit([tank(0), tank(1)]), flooded, tmp_path / "check.html")
    assert "the clone may be at fault" in (tmp_path / "check.html").read_text(encoding="utf-8")


def test_a_log_that_follows_the_clone_has_only_the_overview(opened, tmp_path):
    wl.write_check(PROGRAM.fit([tank(0), tank(1)]), tank(8), tmp_path / "check.html")
    page = opened(tmp_path / "check.html")
    assert page.inner_text("h1") == "The log follows the clone"
    assert page.locator("section").count() == 0
