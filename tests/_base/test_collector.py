import gc

import pytest

from watchlearn._base.collector import old_objects_frozen


def test_objects_are_frozen_only_meanwhile_even_after_an_error():
    with pytest.raises(KeyError), old_objects_frozen():
        assert gc.get_freeze_count() > 0
        raise KeyError
    assert gc.get_freeze_count() == 0


def test_what_a_program_froze_itself_stays_frozen():
    gc.freeze()
    try:
        with old_objects_frozen():
            pass
        assert gc.get_freeze_count() > 0
    finally:
        gc.unfreeze()
