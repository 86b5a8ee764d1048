"""Each block of the library against its twin in plain Python."""

import inspect
from functools import cache

import numpy as np
import pytest
from exported import is_close, own_actions
from twins import MISSING, all_twins, clone_of_every_block, made_up_log, output_of, with_gaps

from watchlearn.programs.blocks import library


@cache
def predictions():
    clone, run = clone_of_every_block()
    return clone.predict(run)


@pytest.mark.parametrize("call", all_twins())
def test_a_block_does_as_its_twin(call):
    twin = all_twins()[call]
    expected = list(twin(*(made_up_log()[name] for name in inspect.signature(twin).parameters)))
    pairs = zip((each[output_of(call)] for each in predictions()), expected, strict=True)
    ours, theirs = np.array([pair for pair in pairs if pair[1] is not ...], float).T
    assert np.count_nonzero(np.diff(theirs[np.isfinite(theirs)])) >= 4, "The log hardly moves this block."
    np.testing.assert_allclose(np.where(ours == MISSING, np.nan, ours), theirs, atol=1e-6)


def test_a_player_gives_each_blocks_values_too():
    clone, run = clone_of_every_block()
    assert is_close(own_actions(clone, [run[:200]], corrected=False), predictions()[:200])


def test_missing_readings_do_not_stop_a_block_for_good():
    clone, run = clone_of_every_block()
    later = clone.predict(with_gaps(run))[30:]
    stopped = {name for name in later[0] if len({each[name] for each in later}) == 1}
    assert not stopped


def test_every_block_has_a_twin_and_says_what_it_is():
    assert {call.partition("(")[0] for call in all_twins()} == set(library())
    assert all(block.summary for block in library().values())
