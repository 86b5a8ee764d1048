"""The library's blocks in the search, on experts that are written out in Python."""

import numpy as np
import pytest
from searching import first_round

import watchlearn as wl
from watchlearn.induction.loop import Search
from watchlearn.induction.proposers.blocks import Blocks
from watchlearn.induction.proposers.deciding_blocks import DecidingBlocks
from watchlearn.induction.signatures import inputs
from watchlearn.induction.signatures.calls import Sketch, decision_in
from watchlearn.programs.blocks import library
from watchlearn.programs.kinds import Input
from watchlearn.programs.parser import parse
from watchlearn.programs.printer import text_of
from watchlearn.programs.tape import Tape


def limited(seed):
    """A bucket of 6 tokens that gains 0.35 a second. Each request that passes takes one."""
    random = np.random.default_rng(seed)
    gaps = random.exponential(1, 300).round(2) + 0.05
    requests = random.random(300) < np.repeat(random.choice([0.2, 0.9], 12), 25)
    tokens, actions = 6, []
    for gap, is_asked in zip(gaps, requests, strict=True):
        tokens = min(tokens + 0.35 * gap, 6)
        actions.append("pass" if is_asked and tokens >= 1 else "none")
        tokens -= actions[-1] == "pass"
    return wl.Run({"request": 1 * requests, "hum": random.random(300)}, actions, times=gaps.cumsum())


def dragged(seed):
    """A pointer with 3 units of play, which shows whether it is above 50."""
    random = np.random.default_rng(seed)
    levels = (50 + 8 * np.sin(random.normal(0, 0.4, 300).cumsum())).round(2)
    pointer, actions = levels[0], []
    for level in levels:
        pointer = np.clip(pointer, level - 3, level + 3)
        actions.append("high" if pointer >= 50 else "low")
    return wl.Run({"level": levels, "hum": random.random(300)}, actions)


def test_a_limiter_is_found_though_a_slightly_wrong_rate_would_put_it_out_of_step():
    search = Search(first_round([limited(seed) for seed in range(12)]), [DecidingBlocks()])
    search.run()
    assert [text_of(cue) for cue in search.rules.cues] == ["rate_limit(request == 1, burst=6, rate=0.35)"]
    assert search.rules.errors == 0


def test_a_block_that_is_given_its_decisions_follows_them_and_not_its_own():
    first = first_round([wl.Run({"wanted": [1] * 8}, ["a", "b"] * 4)])
    call = Sketch(library()["cooldown"], (parse("wanted == 1"),)).filled([2])
    decision = decision_in(call)
    signals = first.table.sample.signals
    logged = np.array([0, 0, 1, 0, 0, 0, 0, 0.0])
    followed = Tape([decision.form.expansion], signals, lambda cue: cue is decision, given={decision: logged})
    assert signals[call].tolist() == [1, 0, 0, 1, 0, 0, 1, 0]
    assert followed.values()[0, :, 0].tolist() == [1, 1, 1, 0, 0, 1, 1, 1]


def test_a_block_is_found_on_the_feature_whose_past_tells():
    first = first_round([dragged(seed) for seed in range(12)])
    search = Search(first, [Blocks()])
    search.run()
    assert search.rules.errors == 0
    assert all("hum" not in text_of(cue) for cue in search.rules.values)


@pytest.mark.parametrize(("rare", "is_needed"), [(4, False), (400, True)])
def test_blocks_are_not_sought_for_a_handful_of_errors_in_rules_of_several_features(rare, is_needed):
    random = np.random.default_rng(0)
    a, b, c = random.integers(10, size=(3, 3_000))
    actions = np.where((a > 4) & (b > 2) & (c < 8), "go", "stop").astype(object)
    actions[np.flatnonzero((np.roll(b, 5) == 0) & (actions == "go"))[:rare]] = "alarm"
    first = first_round([wl.Run({"a": a, "b": b, "c": c}, actions.tolist())])
    assert Blocks().is_needed(first) == is_needed


def test_a_number_that_keeps_near_a_round_value_is_also_tried_less_that_value():
    random = np.random.default_rng(0)
    run = wl.Run({"grams": random.normal(500, 2, 400).round(2)}, random.choice(["a", "b"], 400).tolist())
    assert parse("grams - 500") in inputs.likeliest(first_round([run]))[Input.NUMBER]


def test_a_fast_mean_is_never_the_longer_one():
    sketch = Sketch(library()["macd"], (parse("price"),))
    assert sketch.in_order(np.array([[26, 12, 9], [3, 10, 20]])).tolist() == [[12, 26, 9], [3, 10, 20]]


@pytest.mark.parametrize(("name", "decides"), [("plateau", True), ("cusum_chart", True), ("slew", False)])
def test_only_a_block_with_an_event_on_its_loop_decides(name, decides):
    assert (decision_in(Sketch(library()[name], (parse("x"),)).cue) is not None) == decides
