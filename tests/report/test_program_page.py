"""The program on a report's page, and its reasons at each step."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from pages import LEVEL, MARKUP, PHONE, TANK, chosen, fits, rows, tank

import watchlearn as wl
from watchlearn.evaluation.evaluate import HeldOut
from watchlearn.report.page.details import answer_and_explain
from watchlearn.report.page.program import Lead

STATES = 12
TABLE = {
    each: {"up": ("ok", (each + 1) % STATES), "reset": (f"was {each}", 0), ...: ("no", each)}
    for each in range(STATES)
}
PLANT = f"""
remember
  counter = machine(request, {str(TABLE).replace("Ellipsis", "...")})

modes door
  'shut' -> 'open'    if request == 'up' and load > 5
  'open' -> 'closing' if steps_in(door) >= 2
  'closing' -> 'shut'

action.reply
  counter unless missing
  'no' otherwise

action.lamp
  'lit' if door == 'open'
  'dark' otherwise

action.speed
  2 * load + 1 otherwise
"""


def plant(seed):
    """A run that follows `PLANT`, except that its speed is 9 too high at step 30."""
    random = np.random.default_rng(seed)
    requests = ["up", "up", "wait", "reset", *random.choice(["up", "up", "up", "wait", "reset"], 56).tolist()]
    loads = [1.5, 7.5, *random.uniform(0, 10, 58).round(2).tolist()]
    state, opened_at, actions = 0, -9, []
    for step, (request, load) in enumerate(zip(requests, loads, strict=True)):
        reply, state = TABLE[state].get(request, TABLE[state][...])
        if step > opened_at + 3 and request == "up" and load > 5:
            opened_at = step
        lamp = "lit" if step < opened_at + 2 else "dark"
        actions.append({"reply": reply, "lamp": lamp, "speed": 2 * load + 1 + 9 * (step == 30)})
    return wl.Run({"request": requests, "load": loads}, actions, name=f"shift{seed}")


@pytest.fixture(scope="module")
def tank_report(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    wl.write_report([tank(0, stuck=range(50, 60)), tank(1)], path, wl.learner("program", text=TANK))
    return path


@pytest.fixture(scope="module")
def plant_report(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    wl.write_report(plant(0), path, wl.learner("program", text=PLANT), plant(1))
    return path


@pytest.fixture(scope="module")
def tank_page(browser, tank_report):
    """One page for the tests that change nothing on it."""
    page = browser.new_page(offline=True)
    page.goto(tank_report.as_uri())
    page.wait_for_selector("body[data-ready]")
    return page


def go_to(page, address):
    page.evaluate(
        "address => new Promise(done => { onhashchange = () => done(); location.hash = address; })", address
    )


def test_a_phones_first_screen_has_the_verdict_and_the_programs_score(opened, tank_report):
    page = opened(tank_report, **PHONE, color_scheme="dark")
    assert page.inner_text("h1").startswith("Your program is")
    wrong = sum(level >= 3 for level in (each[LEVEL] for each in tank(0).observations[50:60]))
    score = page.locator("#scores .tiles b").first
    assert float(score.inner_text().rstrip("%")) == pytest.approx(100 * (1 - wrong / 400), abs=0.06)
    assert score.bounding_box()["y"] + score.bounding_box()["height"] < PHONE["viewport"]["height"]
    assert fits(page)


def test_a_rule_opens_on_its_cases_which_are_links_that_a_reload_keeps(opened, tank_report):
    page = opened(tank_report)
    rules = page.locator(".rule")
    assert "never applies" in rules.nth(1).inner_text()
    rules.nth(2).locator("summary").click()
    against = rules.nth(2).locator(".pair > div").last
    step = int(against.locator("h4").inner_text().removeprefix("A case against it: day0, step "))
    assert step in range(50, 60)
    assert float(against.locator(".value").first.text_content()) == tank(0).observations[step][LEVEL]
    assert "3" in against.locator(".tick").all_text_contents()
    against.locator("h4 a").click()
    page.reload()
    assert chosen(page) == step and "2023-11-" in page.inner_text("#chosen")
    assert "they differ" in page.inner_text(".outcome")
    assert page.locator(".because .failed").count() == 2


def test_an_action_has_one_colour(tank_page):
    page = tank_page

    def colour(selector, text, style):
        part = page.locator(selector).filter(has=page.get_by_text(text, exact=True)).first
        return part.locator("i, rect").evaluate(f"each => getComputedStyle(each).{style}")

    legend = [
        each.evaluate("each => getComputedStyle(each).backgroundColor")
        for each in page.locator("#legend i").all()
    ]
    assert page.locator("#legend li").all_inner_texts()[:2] == [f"off{MARKUP}", "on"]
    assert len(set(legend)) == 3
    assert colour(".rule .code", "'on'", "backgroundColor") == colour("#why .band", "on", "fill") == legend[1]


def test_a_constant_shows_the_readings_between_which_it_lies(tank_page):
    levels = np.array([each[LEVEL] for seed in (0, 1) for each in tank(seed).observations])
    expected = f"{levels[levels < 3].max():g} to {levels[levels >= 3].min():g}"
    assert rows(tank_page, "#constants")[0][1:] == ["3", expected]


def test_a_figure_is_saved_as_svg_with_its_text_and_its_colours(tank_page):
    page = tank_page
    with page.expect_download() as saving:
        page.locator("#why .save").first.click()
    drawing = ElementTree.fromstring(Path(saving.value.path()).read_text(encoding="utf-8"))
    assert f"{LEVEL} = {tank(0).observations[chosen(page)][LEVEL]}" in "".join(drawing.itertext())
    assert "rgb(245, 180, 82)" in {each.get("fill") for each in drawing.iter()}


def test_a_step_shows_the_transition_of_a_machine_and_of_modes(opened, plant_report):
    page = opened(plant_report)
    go_to(page, "run=shift1&step=3&output=action.reply")
    assert page.inner_text(".because .move") == "The machine counter moves from state 2 to state 0"
    assert page.text_content(".because .label.taken") == "reset / was 2"
    moves = []
    for step in range(5):
        go_to(page, f"run=shift1&step={step}&output=action.lamp")
        moves.append(page.inner_text(".because .move").removeprefix("door "))
    assert moves == [
        "stays in shut",
        "moves from shut to open",
        "stays in open",
        "moves from open to closing",
        "moves from closing to shut",
    ]
    go_to(page, "run=shift1&step=0&output=action.lamp")
    assert page.locator(".because .fails").all_inner_texts() == ["door == 'open'", "load > 5"]


def test_the_drawings_of_states_are_whole_on_a_phone_and_no_labels_overlap(opened, plant_report):
    page = opened(plant_report, **PHONE)
    page.get_by_role("button", name="All", exact=True).tap()
    assert page.locator("#figures .arc").count() == 3 * STATES + 3
    boxes = page.locator("#figures .chart text").evaluate_all(
        "all => all.map(each => each.getBoundingClientRect()).map(b => [b.left, b.top, b.right, b.bottom])"
    )
    starts, ends = np.hsplit(np.array(boxes), 2)
    assert starts[:, 0].min() >= 0 and ends[:, 0].max() <= PHONE["viewport"]["width"]
    reaches = (starts[:, None] < ends[None] - 1).all(axis=2)
    assert (reaches & reaches.T).sum() == len(boxes)
    assert fits(page)


def test_a_law_is_drawn_against_the_log_with_its_residual(opened, plant_report):
    page = opened(plant_report)
    assert page.locator(".law .line").evaluate_all("all => all.map(each => each.classList[1])") == [
        "expert",
        "answer",
        "residual",
    ]
    go_to(page, "run=shift1&step=30&output=action.speed")
    assert "residual = 9" in page.text_content("#why .stretch")


def test_a_held_out_mistake_is_shown_with_the_other_program_that_made_it(opened, tmp_path):
    sights = [["open", "wall"] * 15] * 2 + [["open", "wall", "pit"] * 10]
    moves = {"open": "ahead", "wall": "turn", "pit": "jump"}
    runs = [wl.Run({"sight": own[n:]}, [moves[each] for each in own[n:]]) for n, own in enumerate(sights)]
    wl.write_report(runs, tmp_path / "report.html", "auto:budget=0")
    page = opened(tmp_path / "report.html")
    assert page.inner_text(".because .applies b") == "'jump'"
    assert page.inner_text("#held > summary").startswith("A held-out mistake, by another program")
    assert "'turn'" in page.inner_text("#held pre") and "'jump'" not in page.inner_text("#held pre")
    assert page.locator("#scores .tiles b").first.inner_text() != "100%"


def test_a_baseline_that_does_nearly_as_well_is_named_at_the_top(opened, tmp_path):
    wl.write_report(tank(0, pace=0.08), tmp_path / "slow.html", "reactive")
    page = opened(tmp_path / "slow.html")
    assert page.inner_text("header #near").startswith("Repeating the last action does nearly as well")
    assert "accuracy on each of 5 blocks" in page.inner_text(".learners thead")
    assert "steps 160 to 199" in page.locator(".run > p span").last.inner_text()


def test_the_law_of_one_action_is_shown_although_another_action_has_none():
    x = np.arange(40.0)
    actions = [
        wl.Action("dash", {"power": 2 * each}) if each < 20 else wl.Action("turn", {"power": each % 7})
        for each in x
    ]
    text = "action\n  'dash' if x < 20\n  'turn' otherwise\npower of 'dash'\n  2 * x otherwise\n"
    text += "all numbers\n  learn forest(x)"
    lead = Lead.given(wl.learner("program", text=text), [wl.Run({"x": x}, actions, name="game")])
    laws = {each["title"]: each["rules"][0] for each in lead.outputs}
    assert (laws["power of 'dash'"]["result"], laws["power of 'dash'"]["cases"]) == ("2 * x", 20)


def test_this_run_shows_the_experts_action_and_only_what_the_clone_reads_is_shaded():
    held = HeldOut.of([tank(0)], [tank(1, stuck=range(200))], None, None)
    details = answer_and_explain(held, wl.learner("program", text=TANK), 0).details
    mistakes = [each.shown for each in details if each.mistake]
    assert {each["pasts"][0][0][0] for each in mistakes} == {"on"}
    # The best case has nearly the same level, and neither the noise nor the past is read.
    assert not any(places for each in mistakes for places in each["differs"])
