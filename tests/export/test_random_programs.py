"""Exports of random programs do as their clones do, in each language."""

from functools import cache

import pytest
from exported import differences
from random_programs import GIVEN, random_clone

from watchlearn.programs.cue import OPERATORS

made = cache(random_clone)


@pytest.mark.parametrize("seed", range(9))
def test_an_export_gives_the_clones_actions(seed, suffix, tmp_path):
    assert differences(*made(seed), suffix, tmp_path, corrected=seed % 2 == 0) == []


@pytest.mark.parametrize("seed", range(3))
def test_the_text_reads_back(seed, tmp_path):
    assert differences(*made(seed), ".rules", tmp_path) == []


def test_the_programs_cover_every_operator():
    # The clock comes with every cue in seconds, and `previous` with the tests of several outputs.
    assert {each.name for each in GIVEN} | {"clock", "previous"} == set(OPERATORS)
