"""Each index against the reference on small problems, and against the scan on larger ones."""

import numpy as np
import pytest
from problems import check, played, problem

import watchlearn as wl
from watchlearn import vacuum
from watchlearn.clone.clone import fitted_of
from watchlearn.retrieval import boxes, retriever, window


def method_of(clone):
    return fitted_of(clone).model.index().method


@pytest.mark.parametrize(
    ("name", "index", "features", "options"),
    [
        ("k-ordered", "distinct windows", ["bit"], {"k": 3}),
        ("k-ordered", "distinct windows", ["bit"], {"k": 4}),
        ("k-ordered", "distinct windows", ["level"], {"k": 1}),
        ("k-unordered", "distinct windows", ["bit"], {"k": 3}),
        ("k-unordered", "distinct windows", ["bit"], {"k": 4}),
        ("tb", "suffix automaton", ["bit"], {}),
        ("tb", "suffix automaton", ["level", "colour"], {"threshold": 0.95}),
        ("reactive", "boxes", ["real", "level", "colour", "heading"], {}),
    ],
)
def test_an_index_matches_the_reference(name, index, features, options, monkeypatch):
    monkeypatch.setattr(retriever, "INDEX_FROM", 0)
    clones = [
        check(name, problem(name, seed, features, (1, 2, 30, 50), (3, 5), **options)) for seed in range(14)
    ]
    assert sum(method_of(clone) == index for clone in clones) >= 4


@pytest.mark.parametrize("slower", [0, 1])
def test_a_sketch_matches_the_reference_and_so_does_giving_it_up(slower, monkeypatch):
    monkeypatch.setattr(retriever, "INDEX_FROM", 0)
    monkeypatch.setattr(window, "_SLOWER", slower)
    monkeypatch.setattr(window, "_TRIAL", 2)
    for seed, k in enumerate([1, 2, 3, 4, 7, 30]):
        features = ["real", "level", "colour", "heading", "bit"]
        asked = problem("k-ordered", seed, features, (2, 45, 45, 45), (4, 4), k=k, weights={"level": 2})
        assert method_of(check("k-ordered", asked)) == "sketch"


def answers(clone, query):
    whys = clone.explanations(query, range(0, len(query), 7))
    return clone.probabilities(query), [(why.cases, why.voters, why.tie) for why in whys]


def same_as_the_scan(learner, runs, query, index, monkeypatch):
    monkeypatch.setattr(retriever, "INDEX_FROM", 0)
    indexed = learner.fit(runs)
    monkeypatch.setattr(retriever, "INDEX_FROM", np.inf)
    scanned = learner.fit(runs)
    assert method_of(indexed) == index != method_of(scanned)
    assert answers(indexed, query) == answers(scanned, query)


@pytest.mark.parametrize(
    ("spec", "index"),
    [
        ("tb", "suffix automaton"),
        ("tb:neighbours=4,ties=all", "suffix automaton"),
        ("k-ordered:k=5", "distinct windows"),
        ("k-unordered:k=5", "distinct windows"),
    ],
)
def test_vacuum_runs_get_the_scans_answers(spec, index, monkeypatch):
    *runs, query = vacuum.record("zigzag", runs=21, steps=400)
    dice = np.random.default_rng(0)
    runs = [run.with_weights(dice.integers(3, size=len(run))) for run in runs]
    for asked in (query, runs[3][150:]):
        same_as_the_scan(wl.learner(spec), runs, asked, index, monkeypatch)


@pytest.mark.parametrize(
    ("spec", "digits"), [("reactive", 6), ("reactive:neighbours=7,ties=all", 2), ("reactive:neighbours=9", 1)]
)
def test_a_tree_of_several_levels_gets_the_scans_answers(spec, digits, monkeypatch):
    def run(steps, reach):
        seen = (dice.normal(size=(steps, 3)) * reach).round(digits) * [1, 1, 600]
        seen[dice.random(seen.shape) < 0.02] = np.nan
        return wl.Run(
            seen, dice.integers(3, size=steps), weights=dice.integers(3, size=steps), kinds={"x3": "angle"}
        )

    dice = np.random.default_rng(digits)
    same_as_the_scan(
        wl.learner(spec, weights={"x1": 2}), [run(20_000, 0.2)], run(150, 0.6), "boxes", monkeypatch
    )


@pytest.mark.parametrize("features", [1, 4, 7, 12])
def test_gathering_codes_is_indexing(features):
    dice = np.random.default_rng(0)
    codes = dice.integers(1 << 16, size=(features, 5000), dtype=np.uint16)
    places = dice.permutation(5000)[:4500].astype(np.uint32)
    assert np.array_equal(boxes._gathered(codes, places), codes[:, places])


@pytest.mark.parametrize("spec", ["k-ordered", "k-ordered:k=4,ties=all", "k-ordered:k=100,neighbours=1"])
def test_a_sketch_of_many_tiles_gets_the_scans_answers(spec, monkeypatch):
    def run(steps):
        seen = dice.normal(size=(steps, 9)).cumsum(axis=0)
        return wl.Run(seen, dice.integers(3, size=steps), weights=dice.integers(3, size=steps))

    monkeypatch.setattr(window, "_SLOWER", 0)
    dice = np.random.default_rng(0)
    runs = [run(steps) for steps in (12_200, 1, 2, 83, 40, 13_000)]
    same_as_the_scan(wl.learner(spec), runs, run(300), "sketch", monkeypatch)


def test_a_sketch_is_given_up_only_where_it_rules_out_too_little():
    def method_after(spread):
        seen = dice.random((40_050, 8)) * spread
        seen[:1000] = dice.random((1000, 8))
        run = wl.Run(seen, ["a"] * len(seen))
        fitted = fitted_of(wl.learner("k-ordered:k=3").fit(run[:-50]))
        found = fitted.model.index()
        for moment in fitted.query(run[-50:]).moments():
            found.advance(moment)
            found.best(5, all_ties=False)
        return found.method

    dice = np.random.default_rng(0)
    assert (method_after(1), method_after(0.01)) == ("sketch", "scan")


def test_tb_scans_where_a_query_could_match_two_distinct_observations(monkeypatch):
    monkeypatch.setattr(retriever, "INDEX_FROM", 0)
    run = wl.Run([[0], [0.015], [1]], ["a", "b", "c"])
    assert method_of(wl.learner("tb").fit(run)) == "scan"
    assert method_of(wl.learner("tb:threshold=1").fit(run)) == "suffix automaton"


def test_tb_scans_where_the_automaton_would_be_slow_to_build():
    dice = np.random.default_rng(0)
    run = wl.Run(
        {"x": dice.integers(2000, size=40_000)}, dice.integers(9, size=40_000), kinds={"x": "category"}
    )
    assert method_of(wl.learner("tb").fit(run)) == "scan"


@pytest.mark.parametrize("name", ["k-ordered", "k-ordered:k=4", "ordered", "weighted"])
def test_batches_single_steps_and_a_plain_pass_agree(name, monkeypatch):
    *runs, query = vacuum.record("zigzag", runs=24, steps=300)
    clone = wl.learner(name).fit(runs)
    found = fitted_of(clone).model.index()
    moments = fitted_of(clone).query(query).moments()
    for why, moment in zip(clone.explanations(query, range(12)), moments, strict=False):
        found.advance(moment)
        found.best(5, all_ties=False)
        ranked, _ = found.best(5, all_ties=False)  # asked again, it makes a plain pass
        assert [(case.run, case.step) for case in why.cases] == [
            (runs[c // 300].name, c % 300) for c in ranked
        ]
    assert clone.predict(query) == played(clone, query)


def test_tb_answers_the_same_when_it_is_asked_only_now_and_then():
    *runs, query = vacuum.record("zigzag", runs=4, steps=120)
    clone = wl.learner("tb:neighbours=3").fit(runs)
    for asked in (query, runs[1], wl.Run([*runs[0].observations] * 3, runs[0].actions * 3)):
        every = list(clone.explanations(asked))
        for steps in ([30, 31, 119], [len(asked) - 1]):
            assert list(clone.explanations(asked, steps)) == [every[step] for step in steps]
