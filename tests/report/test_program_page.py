"""The program on a report's page, and the page of a check."""

import numpy as np
import pytest

import watchlearn as wl
from watchlearn.evaluation.evaluate import HeldOut
from watchlearn.report.page.details import answer_and_explain

MARKUP = "</pre><img src=x onerror=alert(1)>"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
LEVEL = f"level{MARKUP}"
PROGRAM = f"""
action
  'on' if feature({LEVEL!r}) < 3
  'on' if feature({LEVEL!r}) > 99
  'off{MARKUP}' otherwise
"""


def tank(seed, pace=1.0, stuck=()):
    random = np.random.default_rng(seed)
    levels = 5 + 4 * np.sin(np.cumsum(random.uniform(0, pace, 400)))
    actions = ["on" if level < 3 or step in stuck else f"off{MARKUP}" for step, level in enumerate(levels)]
    seen = {LEVEL: levels, "noise": random.random(400)}
    return wl.Run(seen, actions, times=1_700_000_000 + 3_600.0 * np.arange(400), name=f"day{seed}")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth && innerWidth <= screen.width")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    wl.write_report([tank(0, stuck=range(50, 60)), tank(1)], path, wl.learner("program", text=PROGRAM))
    return path


@pytest.mark.parametrize("device", [{}, PHONE])
def test_the_program_leads_and_a_rule_opens_on_its_cases(opened, report, device):
    page = opened(report, **device)
    assert page.locator("#program").bounding_box()["y"] < page.locator("#learners").bounding_box()["y"]
    rules = page.locator(".rule")
    assert "never applies" in rules.nth(1).inner_text()
    rules.nth(2).locator("summary").click()
    against = rules.nth(2).locator(".pair > div").last
    assert against.locator("h4").inner_text().startswith("Against it: day0, step 5")
    assert "2023-11-" in against.locator(".ends").inner_text()
    assert "3" in against.locator(".tick").all_inner_texts()
    assert against.locator(".differences i").count() > 0
    assert page.locator("#reliability circle").count() > 0
    assert "2023-11-" in page.inner_text("#chosen")
    assert fits(page)


def test_a_baseline_that_does_nearly_as_well_comes_first(opened, tmp_path):
    wl.write_report([tank(seed, pace=0.05) for seed in range(2)], tmp_path / "slow.html", "reactive")
    assert (
        opened(tmp_path / "slow.html")
        .inner_text("h1")
        .startswith("Repeating the last action does nearly as well")
    )


def test_this_run_shows_the_experts_action_and_only_what_the_clone_reads_is_shaded():
    held = HeldOut.of([tank(0)], [tank(1, stuck=range(400))], None, None)
    _, details = answer_and_explain(held, wl.learner("program", text=PROGRAM), 0)
    mistakes = [each.shown for each in details if each.mistake]
    assert {each["pasts"][0][0][0] for each in mistakes} == {"on"}
    # The best case has nearly the same level, and neither the noise nor the past is read.
    assert not any(places for each in mistakes for places in each["differs"])


def test_a_machine_is_drawn(opened, tmp_path):
    table = "{0: {'in': ('ok', 1), ...: ('no', 0)}, 1: {'out': ('ok', 0), ...: ('ok', 1)}}"
    text = f"action\n  machine(request, {table}) unless missing\n  'no' otherwise"
    run = wl.Run({"request": ["get", "in", "get", "out"] * 10}, ["no", "ok", "ok", "ok"] * 10)
    wl.write_report(run, tmp_path / "machine.html", wl.learner("program", text=text))
    page = opened(tmp_path / "machine.html", **PHONE)
    assert (page.locator(".machine circle").count(), page.locator(".machine .arc").count()) == (2, 2)
    assert fits(page)


@pytest.mark.parametrize("device", [{}, PHONE])
@pytest.mark.parametrize("spec", [wl.learner("program", text=PROGRAM), "reactive"])
def test_a_checks_page_leads_from_the_overview_to_each_departure(opened, tmp_path, spec, device):
    clone = wl.learner(spec).fit([tank(seed) for seed in range(4)])
    found = wl.write_check(clone, [tank(8), tank(9, stuck=range(100, 140))], tmp_path / "check.html")
    page = opened(tmp_path / "check.html", **device)
    assert page.inner_text("h1") == "The log departs from the clone"
    assert page.locator("#overview a").count() == page.locator(".departure").count() == len(found.departures)
    first = page.locator("#departure1")
    assert f"should have been off{MARKUP}" in first.inner_text()
    assert first.locator("h3").inner_text().startswith("2023-11-19")
    assert fits(page)
