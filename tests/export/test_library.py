"""Every block of the library, in each language."""

from exported import differences
from twins import clone_of_every_block, with_gaps


def test_an_export_of_every_block_does_as_the_interpreter_does(suffix, tmp_path):
    clone, run = clone_of_every_block()
    assert differences(clone, [run[:100], with_gaps(run)[:100]], suffix, tmp_path, corrected=True) == []
