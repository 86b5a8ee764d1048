"""The definitions against values worked out by other means."""

import math
import random

import numpy as np
import pytest

import watchlearn as wl
from watchlearn import vacuum


def run(text, name=None):
    words = text.split()
    return wl.Run([{"sees": word} for word in words[::2]], words[1::2], name=name)


def last_step(spec):
    """Section 4 of the 2018 paper, where only the last step of each run is a case."""
    texts = {"case 1": "D L N S O RT D L H RT", "case 2": "O RT O RT N S D L H L"}
    cases = [run(text, name).with_weights([0, 0, 0, 0, 1]) for name, text in texts.items()]
    return wl.learner(spec).fit(cases).explain(run("O RT N S O RT D L H L"), 4)


def weighted(scores):
    total = sum(score * (1 + 20 / math.e**depth) for depth, score in enumerate(scores))
    return total / (len(scores) + 20 / (1 - 1 / math.e) + 10)


@pytest.mark.parametrize(
    ("spec", "action", "similarities"),
    [
        ("tb", "RT", [7 / 9]),
        ("k-ordered", "RT", [7 / 11, 5 / 11]),
        ("ordered", "RT", [7 / 9, 5 / 9]),
        ("k-unordered", "L", [1, 5 / 7]),
        ("unordered", "L", [1, 5 / 7]),
        ("weighted", "RT", [weighted([1] * 7 + [0, 0]), weighted([1, 1, 1, 0, 0, 0, 0, 1, 1])]),
        ("edit", "RT", [7 / 9, 5 / 9]),
    ],
)
def test_the_papers_worked_example(spec, action, similarities):
    why = last_step(spec)
    assert why.action == action
    assert [case.similarity for case in why.cases] == pytest.approx(similarities, abs=1e-4)


def test_edit_and_compression_forgive_a_shift_that_k_ordered_does_not():
    cases = [run("A u B v C w D x E y Z shifted"), run("B a F b G c H d I e Z aligned")]
    cases = [case.with_weights([0, 0, 0, 0, 0, 1]) for case in cases]
    query = run("B v C w D x E y A u Z ?")
    answers = [
        wl.learner(name).fit(cases).predict(query)[-1] for name in ("k-ordered", "edit", "compression")
    ]
    assert answers == ["aligned", "shifted", "shifted"]


def backtrack(cases, query):
    """Floyd and Esfandiari's algorithm, which stops at consensus. A case is a past and an action."""
    for depth, element in enumerate(query):
        deep_enough = [case for case in cases if len(case[0]) > depth]
        matching = [case for case in deep_enough if case[0][depth] == element]
        if not matching:
            return (deep_enough or cases)[0][1]
        cases = matching
        if len({action for _, action in cases}) == 1:
            break
    return cases[0][1]


def test_tb_answers_as_the_published_algorithm():
    dice = random.Random(0)
    for _ in range(30):
        *stored, query = ([dice.choice("ab") for _ in range(2 * dice.randint(1, 12))] for _ in range(5))
        cases = [(words[at::-1], words[at + 1]) for words in stored for at in range(0, len(words), 2)]
        expected = [backtrack(cases, query[at::-1]) for at in range(0, len(query), 2)]
        clone = wl.learner("tb").fit([run(" ".join(words)) for words in stored])
        assert clone.predict(run(" ".join(query))) == expected


def test_under_weighted_the_first_steps_of_1000_runs_do_not_win():
    clone = wl.learner("weighted").fit(vacuum.record("zigzag", runs=1000, steps=40))
    queries = vacuum.record("zigzag", runs=5, steps=200, seed=1)
    whys = [why for query in queries for why in clone.explanations(query, range(20, 200, 6))]
    first_steps = np.mean([case.step == 0 for why in whys for case in why.cases])
    assert first_steps < 1 / 40  # their share of the cases


@pytest.mark.parametrize(
    ("expert", "least"),
    [
        ("ZigZag", {"tb": 0.93, "k-ordered": 0.87, "weighted": 0.86, "k-unordered": 0.82, "ordered": 0.68}),
        ("FixedSequence", {"k-ordered": 0.98, "weighted": 0.98, "k-unordered": 0.98, "ordered": 0.98}),
    ],
)
def test_accuracy_on_real_traces_leaving_one_map_out(shared, expert, least):
    runs = wl.read(shared / "vacuum" / "traces" / expert)
    for name, bar in least.items():
        clones = (wl.learner(name).fit([other for other in runs if other is not run]) for run in runs)
        right = [np.equal(clone.predict(run), run.actions) for clone, run in zip(clones, runs, strict=True)]
        assert np.mean(np.concatenate(right)) >= bar, name
