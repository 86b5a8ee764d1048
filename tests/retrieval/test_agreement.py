"""Every compiled similarity against its twin in reference.py."""

import random

import pytest
import reference
from problems import Problem, check, problem

import watchlearn as wl
from watchlearn.clone.clone import fitted_of
from watchlearn.retrieval import recurrence

every_similarity = pytest.mark.parametrize("name", reference.NAMES)


@every_similarity
def test_predict_a_player_and_a_reloaded_clone_match_the_reference(name, tmp_path):
    for seed in range(25):
        check(name, problem(name, seed), tmp_path)


@every_similarity
def test_observations_that_never_repeat(name, tmp_path):
    """They are scanned directly and not through pointers, and their symbols come from a codebook."""
    for seed in range(2):
        features = ["real", "level", "colour", "heading"]
        clone = check(name, problem(name, seed, features, [45], (2, 2), weights={"level": 2}), tmp_path)
        assert not len(fitted_of(clone).model.base.distinct)


@pytest.mark.parametrize("name", ["reactive", "tb", "k-ordered", "ordered", "weighted"])
@pytest.mark.parametrize("features", [4, 9])
def test_plain_numbers_over_several_blocks(name, features):
    """Plain numbers of equal weight have their own inner loop."""
    dice = random.Random(features)

    def run(steps, name, low=0.0):
        rows = [[dice.uniform(low, 1) for _ in range(features)] for _ in range(steps)]
        return wl.Run(rows, dice.choices("ab", k=steps), name=name)

    runs = [run(dice.randint(1, 9), f"r{place}") for place in range(440)]
    options = {"neighbours": 3} | ({"k": 3} if name == "k-ordered" else {})
    check(name, Problem(runs, run(4, "query", low=-0.1), options, []))


@pytest.mark.parametrize("name", ["tb", "k-ordered", "ordered", "weighted"])
def test_a_query_longer_than_a_batch_and_the_sliding_buffer(name, monkeypatch):
    monkeypatch.setattr(recurrence, "_SLACK", 4)
    monkeypatch.setattr(recurrence, "BATCH", 3)
    for seed in range(4):
        check(name, problem(name, seed))


@pytest.mark.parametrize("name", ["k-ordered", "ordered", "weighted"])
def test_sums_past_32_bits(name):
    heavy = {"weights": {"bit": 840, "real": 839, "action": 2}} | ({"k": 30} if name == "k-ordered" else {})
    for seed in range(3):
        check(name, problem(name, seed, ["bit", "real"], [30], **heavy))


@every_similarity
def test_similarities_chosen_for_features_and_actions(name):
    def close(a, b):
        return 1 if a == b else 0.25 if {a, b} == {"a", "b"} else 0.5 if {a, b} == {"red", "pink"} else 0

    def half_turn(a, b):
        return max(1 - min((a - b) % 360, (b - a) % 360) / 90, 0)

    given = {"level": "within(1)", "heading": "linear(90)", "colour": {("red", "pink"): 0.5}, "action": close}
    meant = {"level": lambda a, b: abs(a - b) <= 1, "heading": half_turn, "colour": close, "action": close}
    for seed in range(8):
        chosen = random.Random(seed).sample(sorted(given), 2)
        asked = problem(
            name, seed, ["level", "heading", "colour"], compare={key: given[key] for key in chosen}
        )
        check(name, asked, compare={key: meant[key] for key in chosen})
