import numpy as np
import pytest
from giveaway_logs import clean, leaky

import watchlearn as wl
from watchlearn.formats.giveaways.check import check_giveaways, find_giveaways
from watchlearn.formats.giveaways.predicting import best_threshold

LEAKY = dict(leaky(np.random.default_rng(0), 400))
CLEAN = dict(clean(np.random.default_rng(0), 400))


def run_of(log):
    return wl.Run({name: log[name] for name in log if name != "action"}, log["action"].tolist())


def check(*runs, suspects=None):
    check_giveaways(runs, runs[0].features if suspects is None else suspects, ["action"], "a.csv")


@pytest.mark.parametrize("name", LEAKY)
def test_a_column_that_gives_the_action_away_is_named_with_the_remedies(name):
    column = list(LEAKY[name])[-1]
    with pytest.raises(wl.InputError, match=rf"(?s)a\.csv: .*'{column}'.*--after \S*{column}.*--keep"):
        check(run_of(LEAKY[name]))


@pytest.mark.parametrize("name", CLEAN)
def test_a_rule_on_what_the_expert_saw_gives_nothing_away(name):
    run = run_of(CLEAN[name])
    assert [each for each in find_giveaways([run], run.features, ["action"]) if each.is_giveaway] == []


def test_only_suspects_are_named():
    assert find_giveaways([run_of(LEAKY["state"])], ["u"], ["action"]) == []


def test_a_lookup_that_could_be_a_copy_is_read_with_a_notice(caplog):
    check(run_of(CLEAN["lookup"]))
    assert "one-to-one lookup on 'window'" in caplog.text


def test_rare_switches_late_in_a_long_log_tell_a_state_after_acting_from_one_before():
    on = np.zeros(200_000, int)
    for start in range(150_000, 200_000, 5_000):
        on[start : start + 2_000] = 1
    check(wl.Run({"heater": np.roll(on, 1)}, on))
    with pytest.raises(wl.InputError, match="'heater'"):
        check(wl.Run({"heater": on}, on))


@pytest.mark.parametrize("length", [1, 4])
def test_many_short_runs_are_checked_together(length):
    run = run_of(LEAKY["flow"])
    with pytest.raises(wl.InputError, match="'v'"):
        check(*(run[start : start + length] for start in range(0, len(run), length)))


def test_missing_and_huge_values_do_no_harm():
    log = LEAKY["state"] | {
        "none": np.full(400, np.nan),
        "huge": np.resize([1e308, -1e308, np.inf, 1, 2, 3], 400),
    }
    with pytest.raises(wl.InputError, match="--after v\\."):
        check(run_of(log))
    check(run_of(log | {"action": np.random.default_rng(0).normal(size=400)}))


def test_a_name_in_the_remedy_stays_one_argument():
    log = LEAKY["flow"]
    with pytest.raises(wl.InputError, match=r"--after 'a; b\\x1b'"):
        check(run_of({"action": log["action"], "a; b\x1b": log["v"]}))


def test_the_best_threshold_is_the_best_of_all():
    random = np.random.default_rng(0)
    values = random.integers(12, size=60)
    flags = values + random.normal(0, 3, 60) < 5
    wrong = [np.count_nonzero((values > each) != flags) for each in range(12)]
    assert best_threshold(values, flags)[1] == min(*wrong, 60 - max(wrong))


def test_the_pumps_flow_is_named_first_in_the_water_network(shared):
    with pytest.raises(wl.InputError, match=r"xz: 'F_PU2' is 0 exactly when the action is 0;") as error:
        wl.read(shared / "water" / "normal.csv.xz", action="S_PU2")
    named = str(error.value).split("--after ")[1].split(". ")[0]
    assert len(wl.read(shared / "water" / "normal.csv.xz", action="S_PU2", after=named)) == 1


@pytest.mark.parametrize("expert", ["blackjack_counter", "tutor", "vending_machine"])
def test_controllers_whose_inputs_go_with_some_actions_are_read(shared, expert):
    assert wl.read(shared / "controllers" / expert / "train.csv.xz")


@pytest.mark.parametrize(
    ("name", "values"), [("lamp", ["On", "Off"]), ("won", [1, 0]), ("score_delta", [3, -1]), ("kW", [2, 0])]
)
def test_a_random_expert_is_not_explained_by_its_own_words_or_by_a_result(name, values):
    chosen = np.random.default_rng(0).integers(0, 2, 100)
    with pytest.raises(wl.InputError, match=f"--after {name}"):
        check(wl.Run({name: np.array(values)[chosen].tolist()}, np.array(["on", "off"])[chosen].tolist()))
