"""A person's own blocks in the search."""

import numpy as np
import pytest
import scripts

import watchlearn as wl

SHIFTER = """
block shifter(bit, modulus=?)  # the remainder of the binary number that has come in so far
  rest = (2 * default(lag(rest), 0) + (1 if bit else 0)) % modulus
  rest == 0
"""


def checker(dice):
    """Accepts while the bits so far make a multiple of 11."""
    rest = 0
    while True:
        bit = dice.random() < 0.5
        rest = (2 * rest + bit) % 11
        yield {"bit": int(bit), "hum": round(dice.random(), 2)}, "accept" if rest == 0 else "wait"


@pytest.fixture(scope="module")
def runs():
    return scripts.record(checker, runs=20, steps=200)


def test_the_search_calls_a_block_that_it_is_given_and_the_clone_keeps_it(runs, tmp_path):
    clone = wl.learner("auto", blocks=SHIFTER).fit(runs)
    assert "block shifter(" in clone.program
    assert "modulus=11)" in clone.program
    clone.save(tmp_path / "checker.wl")
    (unseen,) = scripts.record(checker, runs=1, seed=1)
    assert wl.load(tmp_path / "checker.wl").predict(unseen) == list(unseen.actions)


def test_a_block_without_memory_is_tried_on_a_short_log():
    numbers = np.random.default_rng(0).integers(0, 999, 400)
    run = wl.Run({"x": numbers}, np.where(numbers**2 % 17 < 4, "low", "high").tolist())
    clone = wl.learner("auto", blocks="block residue(x)\n  (x * x) % 17\n").fit(run)
    assert "residue(x)" in clone.program.partition("action")[2]
    assert clone.predict(run) == list(run.actions)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("action\n  'a' otherwise\n", "Only blocks may stand here"),
        ("x = 1\n", "Only blocks may stand here"),
        ("# nothing\n", "There is no block"),
        ("block none(gain=?)\n  gain\n", "Change the inputs of none"),
        ("block many(a, b, c, d, e)\n  a + b + c + d + e\n", "1 to 4 values"),
        ("block odd(x)\n  x + y\n", "line 2"),
        ("block leak(x)\n  smooth(x, ?)\n", "make each . an input"),
        ("block cap(x, top=1e999)\n  min(total(x), top)\n", "finite defaults"),
        (3, "given as text"),
    ],
)
def test_blocks_that_cannot_be_tried_are_refused_at_once(text, message):
    with pytest.raises(wl.InputError, match=f"(?i){message}"):
        wl.learner("auto", blocks=text)
