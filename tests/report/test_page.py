"""The report as a person meets it: in a browser, with no network."""

import numpy as np
import pytest
from pages import MARKUP, PHONE, chosen, fits, rows

import watchlearn as wl
from watchlearn import soccer


@pytest.fixture(scope="module")
def toggling(tmp_path_factory):
    """An expert who turns left and right by turns. `reactive` always turns left: 6 mistakes in each run."""
    runs = []
    for gap in (2, 3, 4):
        sights = ([f"open{MARKUP}"] * gap + ["wall"]) * 12
        actions = (["ahead"] * gap + ["left"] + ["ahead"] * gap + [f"right{MARKUP}"]) * 6
        runs.append(wl.Run({f"sight{MARKUP}": sights}, actions, name=f"logs/day{gap}<b>.csv"))
    path = tmp_path_factory.mktemp("report") / "report.html"
    wl.write_report(runs, path, ["reactive", "tb"])
    return path


def test_the_verdict_comes_first_and_the_figures_are_the_evaluations(opened, toggling):
    page = opened(toggling)
    assert page.inner_text("h1") == "The program is exact"
    assert "searched for again without them" in page.inner_text("#scores")
    assert page.locator("#scores .tiles b").first.inner_text() == "100%"  # not the first learner's 87.5%
    assert page.inner_text("#diagnosis h2") == "This expert is state-based"
    assert page.locator(".cues li").count() > 0
    accuracy = {row[0]: row[1] for row in rows(page, ".learners")}
    assert list(accuracy) == ["reactive", "tb", "majority", "repeat"]
    assert (accuracy["reactive"], accuracy["majority"]) == (f"{126 / 144:.3f}", f"{108 / 144:.3f}")
    counts = [row[1:] for row in rows(page, "#confusion")]
    assert counts == [["108", "0", "0"], ["0", "18", "0"], ["0", "18", "0"]]
    assert page.locator("#curve .series0 circle").count() == 4  # 10, 21, 42 and 84 steps
    assert page.locator(".run > p").all_inner_texts()[1] == "day3<b>.csv\nsteps 0 to 47 · 6 held-out mistakes"


def test_markup_in_names_and_values_stays_text(opened, toggling):
    page = opened(toggling)
    assert page.locator("img").count() == 0
    for part in ("#why", "#program", "#legend", "#confusion", "footer"):
        assert "</script></pre><img" in page.inner_text(part)


def test_a_click_shows_the_cases_and_the_two_pasts(opened, toggling):
    page = opened(toggling)
    track = page.locator(".track .steps").nth(1)
    track.click(position={"x": track.bounding_box()["width"] * 7.5 / 48, "y": 10})
    assert chosen(page) == 7
    assert page.inner_text("#held > summary") == "A held-out mistake, by the clone: left"
    assert rows(page, "[aria-label='The cases that voted']") == [
        ["day2<b>.csv", "2", "left", "1.000", "100%"]
    ]
    assert rows(page, "[aria-label='This run']")[-1] == ["action", f"right{MARKUP}", *["ahead"] * 3, "left"]
    assert rows(page, "[aria-label^='The best case']")[-1] == ["action", "left", "ahead", "ahead", "", ""]


def test_the_keyboard_reaches_every_run_step_and_mistake(opened, toggling):
    page, steps = opened(toggling), []
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.role") == "slider":
            break
    for key in ("Home", "ArrowLeft", "ArrowRight", "n", "n", "p", "End", "ArrowRight", "n"):
        page.keyboard.press(key)
        steps.append(chosen(page))
    assert steps == [0, 0, 1, 5, 11, 5, 35, 35, 7]
    assert page.evaluate("document.activeElement.ariaLabel") == "Steps of day3<b>.csv"


def test_a_cell_of_the_confusion_matrix_leads_to_an_example(opened, toggling):
    page = opened(toggling)
    page.locator("#confusion button").click()
    assert chosen(page) == 5 and "mistake" in page.inner_text("#held > summary")


def test_a_phone_needs_no_sideways_scrolling_and_has_buttons_that_can_be_disabled(opened, toggling):
    page = opened(toggling, **PHONE)
    page.get_by_label("Next mistake").tap()
    assert chosen(page) == 11
    assert fits(page)
    page.get_by_role("slider").first.press("Home")
    disabled = page.locator("#inspector button:disabled").all()
    assert [each.get_attribute("aria-label") for each in disabled] == ["Previous mistake", "Previous step"]


def test_every_step_is_explained_by_a_rule_of_the_leading_program(opened, toggling):
    page = opened(toggling)
    applied = page.evaluate("""() => Array.from({ length: 36 }, (_, step) => {
        const key = step ? "ArrowRight" : "Home";
        document.querySelector(".track").dispatchEvent(new KeyboardEvent("keydown", { key }));
        return document.querySelector(".because .applies code").textContent;
    })""")
    assert {*applied} == {each.strip() for each in page.locator(".rule .code").all_text_contents()}
    turns = ["'ahead'", "'ahead'", "'left'", "'ahead'", "'ahead'", "'right"] * 6
    assert all(map(str.startswith, applied, turns))


def test_soccer_is_drawn_as_a_field_of_view(opened, tmp_path):
    watched, unseen = (run[:24] for run in wl.read(soccer.sample_logs()))
    wl.write_report(watched, tmp_path / "report.html", "reactive", unseen)
    page = opened(tmp_path / "report.html")
    (ball,) = unseen.observations[chosen(page)]["ball"]
    page.locator("#held").evaluate("held => held.open = true")
    assert page.locator(".view").count() == 2
    drawn = page.locator(".view").first.locator(".object", has_text="ball")
    assert drawn.text_content() == f"ball: {ball['distance']:.3g}, {ball['direction']:.0f}°"
    assert np.sign(float(drawn.get_attribute("cx")) - 200) == np.sign(ball["direction"])


def test_actions_that_are_only_numbers_have_errors_and_no_confusion_matrix(opened, tmp_path):
    offsets = np.linspace(0, 1, 30)
    steering = offsets + 0.5
    swerving = np.where(np.arange(30) == 9, 2.5, steering)
    watched = wl.Run({"offset": offsets}, steering.tolist(), name=str(tmp_path / "watched.csv"))
    unseen = wl.Run({"offset": offsets + 1e-4}, swerving.tolist())
    wl.write_report(watched, tmp_path / "report.html", "reactive:adapt=nearest", unseen)
    page = opened(tmp_path / "report.html")
    assert page.locator("#confusion").count() == 0
    assert "macro F1" not in page.inner_text(".learners")
    next_step, alone = map(float, rows(page, ".learners")[0][1].split(" / "))
    assert next_step == alone == pytest.approx((2.5 - steering[9]) / 30, rel=1e-3)
    assert chosen(page) == 9 and "1 held-out mistake" in page.inner_text(".run > p")
