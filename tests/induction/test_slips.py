import numpy as np
import pytest
import scripts
from searching import sample_of

import watchlearn as wl
from watchlearn.induction import slips
from watchlearn.induction.settings import Settings
from watchlearn.programs.parser import parse


def test_the_rate_of_slips_is_told_from_a_rare_rule():
    random = np.random.default_rng(0)
    cells = random.integers(4, size=20_000)
    labels = np.where(
        random.random(len(cells)) < 0.02, (cells + random.integers(1, 4, len(cells))) % 4, cells
    )
    labels[(cells == 0) & (random.random(len(cells)) < 0.1)] = 1
    assert slips.slip_rate(cells, labels) == pytest.approx(0.02, abs=0.004)


def test_a_slip_that_misleads_a_cue_is_put_right_in_the_past_alone():
    (run,) = scripts.record(scripts.cooldown, runs=1)
    actions = list(run.actions)
    slipped = [step for step, action in enumerate(actions) if action == "fire"][3]
    actions[slipped] = "hold"
    sample = sample_of([wl.Run(list(run.observations), actions)])
    hold, fire = map(sample.target.values.index, ("hold", "fire"))
    fires = parse("distance < 8 and since(action == 'fire') >= 7")
    mended = slips.mended(sample, lambda each: np.where(each.signals[fires] > 0, fire, hold))
    assert [sample.target.values[label] for label in mended.done] == list(run.actions)
    assert mended.labels[slipped] == hold


def test_errors_in_cells_of_one_size_look_random_however_many_rows_there_are():
    for rows in range(3_000, 5_000, 50):
        assert slips.errors_look_random(np.zeros(rows, int), np.arange(rows) % 50 == 0, Settings())
