import numpy as np
from searching import list_of, table_of

import watchlearn as wl
from watchlearn.induction.loop import Search
from watchlearn.induction.proposers.observations import Observations
from watchlearn.induction.round import Round
from watchlearn.induction.rules.starting import first_columns


def run(seed):
    """The expert is on while most of the last seven readings were high, so its last actions tell much."""
    is_high = np.random.default_rng(seed).random(800) < 0.5
    is_on = np.convolve(is_high, np.ones(7))[:800] >= 4
    return wl.Run({"high": is_high}, np.where(is_on, "on", "off").tolist())


def test_a_cue_on_the_observations_replaces_one_on_the_actions_that_imitates_it():
    table = table_of([run(seed) for seed in range(4)])
    imitation = list_of(table, "off", ("on", "since(action == 'on') < 2"))
    first = Round(imitation, first_columns(table, imitation.cues), np.random.default_rng(0))
    assert 100 < imitation.errors < table.size / 4
    search = Search(first, [Observations()])
    search.run()
    assert search.rules.errors == 0
    assert not any(cue.uses_actions for cue in search.rules.cues)
