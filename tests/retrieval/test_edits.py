"""`edit` where the query takes several words of bits, and where the bound rules windows out."""

import numpy as np
import pytest
from problems import Problem, check

import watchlearn as wl
from watchlearn.retrieval import edits


def run(dice, steps, levels, name=None):
    return wl.Run(dice.integers(levels, size=(steps, 1)), dice.integers(2, size=steps), name=name)


@pytest.mark.parametrize("k", [63, 64, 65, 130])
def test_a_query_of_more_than_64_symbols(k):
    dice = np.random.default_rng(k)
    runs = [run(dice, 3, 3, "short"), run(dice, k // 2 + 4, 3, "long")]
    check("edit", Problem(runs, run(dice, k // 2 + 3, 3), {"k": k, "neighbours": 2}, []))


def test_most_windows_are_ruled_out_where_symbols_are_many(monkeypatch):
    def spy(*given):
        scores = similarities(*given)
        ruled_out.append(np.mean(scores < 0))
        return scores

    dice, similarities, ruled_out = np.random.default_rng(0), edits.similarities, []
    monkeypatch.setattr(edits, "similarities", spy)
    runs = [run(dice, 100, 12, f"r{place}") for place in range(6)]
    check("edit", Problem(runs, run(dice, 12, 12), {"k": 5, "neighbours": 2}, []))
    assert np.median(ruled_out) > 0.5
