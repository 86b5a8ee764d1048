"""A scan that is shared among threads gives one thread's answers."""

import threading

import numpy as np
import pytest
from problems import check, problem

import watchlearn as wl
from watchlearn.retrieval import retriever, threads, window


@pytest.fixture
def three_threads(monkeypatch):
    monkeypatch.setattr(threads, "LEAST_WORK", 1)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")


@pytest.mark.usefixtures("three_threads")
@pytest.mark.parametrize("name", ["k-ordered", "ordered", "weighted"])
def test_parts_of_a_few_cases_match_the_reference(name):
    for seed in range(10):
        check(name, problem(name, seed))


@pytest.mark.parametrize(
    ("spec", "index_from"), [("k-ordered", 0), ("k-ordered", np.inf), ("ordered", 0), ("weighted", 0)]
)
def test_parts_of_several_tiles_give_one_threads_answers(spec, index_from, monkeypatch):
    def run(steps):
        seen = dice.normal(size=(steps, 5)).cumsum(axis=0)
        return wl.Run(seen, dice.integers(3, size=steps), weights=dice.integers(3, size=steps))

    def answers(count):
        monkeypatch.setenv("OMP_NUM_THREADS", str(count))
        return clone.probabilities(query), [why.cases for why in clone.explanations(query, [0, 1, 2, 140])]

    monkeypatch.setattr(threads, "LEAST_WORK", 1)
    monkeypatch.setattr(retriever, "INDEX_FROM", index_from)
    monkeypatch.setattr(window, "_SLOWER", 0)
    dice = np.random.default_rng(0)
    clone, query = wl.learner(spec).fit([run(steps) for steps in (20_000, 1, 83, 20_000)]), run(150)
    assert answers(1) == answers(2) == answers(7)


@pytest.mark.parametrize(
    ("limit", "work", "expected"), [("3", 9, 3), ("3,1", 9, 3), ("3", 2, 2), ("3", 1.9, 1), ("1", 9, 1)]
)
def test_threads_are_as_many_as_the_work_and_the_limit_allow(limit, work, expected, monkeypatch):
    def scan(begin, end):
        together.wait(timeout=30)
        parts.append((begin, end))
        return np.array([[begin]]), np.array([[1.0]])

    monkeypatch.setenv("OMP_NUM_THREADS", limit)
    together, parts, length = threading.Barrier(expected), [], int(work * threads.LEAST_WORK)
    cases, _ = threads.in_parts(scan, length, 1)
    assert cases.tolist() == [[0]]
    assert [place for part in sorted(parts) for place in part][:: 2 * expected - 1] == [0, length]
