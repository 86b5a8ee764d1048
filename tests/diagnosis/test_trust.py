"""What is known and what is a guess: verdicts, the ranges of constants, limits on a program, and `diff`."""

import json

import numpy as np
import pytest

import watchlearn as wl
from watchlearn.programs.program import size_of

PORTS = [22, 80, 443, 8080, 9000]


def firewall(seed, limit=700, bans=None, slips=0.0, steps=200):
    random = np.random.default_rng(seed)
    seen = {"port": random.choice(PORTS, steps), "size": random.integers(0, 1_000, steps)}
    seen["zone"] = random.choice(["in", "out", "guest"], steps)
    actions = np.select(
        [seen["zone"] == bans, seen["port"] > 1_024, seen["size"] > limit], ["ban", "drop", "log"], "pass"
    )
    actions = np.where(random.random(steps) < slips, random.choice(["drop", "log", "pass"], steps), actions)
    return wl.Run(seen, actions.tolist(), name=f"day-{seed}")


def days(seeds, **options):
    return [firewall(seed, **options) for seed in seeds]


@pytest.fixture(scope="module")
def clone():
    return wl.learner("auto").fit(days(range(8)))


def written(text, runs):
    return wl.learner("program", text=text).fit(runs)


@pytest.mark.parametrize("slips", [0, 0.02])
def test_the_true_program_is_exact_with_or_without_slips(slips):
    diagnosis = wl.diagnose(days(range(8), slips=slips))
    assert diagnosis.verdict == diagnosis.to_dict()["verdict"] == "exact"
    assert str(diagnosis).startswith("Exact: ")


def test_a_program_that_lacks_a_rule_is_approximate():
    clone = written("action\n  'drop' if port > 1024\n  'pass' otherwise", days(range(4)))
    assert clone.verdict == "approximate"


def test_repeating_the_last_action_is_not_exact_however_seldom_it_errs():
    actions = (np.cumsum(np.random.default_rng(0).random(3_000) < 0.01) % 2).tolist()
    run = wl.Run({"x": np.zeros(3_000)}, actions)
    assert written("action\n  action unless missing\n  0 otherwise", run).verdict == "approximate"


def test_shuffled_actions_get_no_program():
    assert wl.diagnose(days(range(2), slips=1.0)).verdict == "none"


def test_rules_that_each_rest_on_one_run_are_not_exact():
    def run(seed):
        x = np.random.default_rng(seed).integers(0, 10, 150)
        code = np.where(np.arange(150) % 10 == 3, f"code {seed % 4}" if seed < 4 else "none", "none")
        return wl.Run(
            {"x": x, "code": code},
            np.where(code != "none", f"alarm {seed}", np.where(x > 4, "a", "b")).tolist(),
        )

    clone = wl.learner("auto").fit([run(seed) for seed in range(8)])
    assert clone.predict(run(2)) == run(2).actions
    assert clone.verdict == "approximate"
    assert "cases in only 1 run" in clone.program


def test_a_bound_in_a_wide_gap_is_marked_and_its_gap_is_new_to_a_check(clone):
    ranges = {each.text.split()[0]: (each.low, each.high) for each in clone.constants}
    assert ranges["port"] == (443, 8080)
    assert ranges["size"][0] <= 700 <= ranges["size"][1] < ranges["size"][0] + 10
    assert "the runs allow any value that is at least 443 and below 8080" in clone.program
    assert clone.program.count("is a guess") == 1
    run = wl.Run({"port": [80, 3_000], "size": [1, 1], "zone": ["in", "in"]}, ["pass", "drop"])
    assert [(each.start, each.features) for each in wl.check(clone, run).novel] == [(1, ["port"])]


def test_a_limit_that_was_never_reached_has_an_open_range():
    x = np.linspace(0, 5, 100).round(2)
    clone = written("action\n  clip(2 * x, high=50) otherwise", wl.Run({"x": x}, (2 * x).tolist()))
    limit, factor = clone.constants
    assert (limit.value, limit.high) == (50, None)
    assert 9 <= limit.low <= 10
    assert "The 50 in `clip(2 * x, high=50)` is a guess" in clone.program
    assert 1.98 < factor.low < 2 < factor.high < 2.02


def test_errors_at_a_limit_that_is_too_low_are_no_overrides():
    x = np.append(np.linspace(0, 5, 1_000), np.linspace(7, 8, 8)).round(2)
    run = wl.Run({"x": x}, (2 * x).tolist())
    assert written("action\n  clip(2 * x, high=12) otherwise", run).verdict == "approximate"


def test_diff_finds_a_longer_delay_where_the_program_also_keeps_its_last_action():
    text = "action\n  'off' if lag(x, {}) > 8\n  action if x > 1\n  'on' otherwise"

    def run(delay):
        x = np.cumsum(np.random.default_rng(delay).integers(1, 3, 600)) % 40 / 4
        actions = ["on"] * 10
        for step in range(10, 600):
            actions.append("off" if x[step - delay] > 8 else actions[-1] if x[step] > 1 else "on")
        return wl.Run({"x": x[10:]}, actions[10:])

    found = wl.diff(written(text.format(3), run(3)), run(6))
    assert [(each.before, each.after) for each in found.changes] == [(3, 6)]


@pytest.mark.parametrize("suffix", ["rules", "py", "js", "c"])
def test_an_export_begins_with_the_verdict(clone, tmp_path, suffix):
    clone.export(tmp_path / f"wall.{suffix}")
    assert "Verdict: exact." in (tmp_path / f"wall.{suffix}").read_text().splitlines()[0]


def test_max_size_keeps_the_rule_that_explains_most():
    runs = days(range(4))
    for program in (
        wl.learner("auto", max_size=45).fit(runs).program,
        wl.diagnose(runs, max_size=45).program,
    ):
        assert size_of(program) <= 45
        assert "port" in program


def test_max_size_shortens_a_law():
    a, b, c = np.random.default_rng(0).uniform(1, 8, (3, 300)).round(2)
    run = wl.Run({"a": a, "b": b, "c": c}, (90 * a + 0.25 * b * c + 1.5).round(3).tolist())
    program = wl.learner("auto", max_size=45).fit(run).program
    assert size_of(program) <= 45
    assert "* a" in program


def test_without_memory_nothing_of_the_past_is_read():
    x = np.random.default_rng(0).integers(0, 3, 300)
    run = wl.Run({"x": x}, np.where(x == 2, 2, np.roll(x, 1)).tolist())
    assert wl.learner("auto").fit(run).cues
    assert not wl.learner("auto:memory=false").fit(run).cues


def test_an_unchanged_expert_needs_no_edit(clone):
    assert wl.diff(clone, days(range(20, 26), slips=0.02)).changes == []


def test_diff_names_a_moved_constant_and_when_it_moved(clone):
    found = wl.diff(clone, days(range(20, 23)) + days(range(23, 26), limit=500))
    (change,) = found.changes
    assert (change.kind, change.after, change.run, found.left) == ("constant", 500, "day-23", 0)
    assert {each.action for each in change.old_cases} == {"pass"}
    assert {each.action for each in change.new_cases} == {"log"}
    new = firewall(50, limit=500)
    assert written(found.program, new).predict(new) == new.actions


def test_diff_names_an_added_rule_and_a_dropped_one(clone):
    banning = days(range(20, 26), bans="guest")
    (added,) = wl.diff(clone, banning).changes
    assert (added.kind, added.after) == ("rule added", "'ban' if zone == 'guest'")
    text = clone.program.replace("action\n", "action\n  'ban' if zone == 'guest'\n", 1)
    (dropped,) = wl.diff(written(text, banning), days(range(3))).changes
    assert (dropped.kind, dropped.before) == ("rule dropped", "'ban' if zone == 'guest'")


def test_diff_edits_a_law_and_keeps_a_persons_names():
    def run(seed, gain):
        x = np.random.default_rng(seed).uniform(0, 9, 100).round(2)
        return wl.Run({"x": x}, (gain * x + 3).round(2).tolist())

    clone = written("remember\n  gain = 2\naction\n  gain * x + 3 otherwise", run(0, 2))
    found = wl.diff(clone, run(1, 2.6))
    assert [(each.before, each.after) for each in found.changes] == [(2, 2.6)]
    assert "gain = 2.6" in found.program
    json.dumps(found.to_dict())


def test_a_clone_of_cases_cannot_be_edited():
    with pytest.raises(wl.InputError, match="no program"):
        wl.diff(wl.learner("reactive").fit(firewall(0)), firewall(1))
