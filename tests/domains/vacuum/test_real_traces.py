"""The world and the experts against traces of the original simulator."""

import numpy as np
import pytest

from watchlearn import vacuum

STANDARD = [
    f"standard/discrete-{name}.xml"
    for name in ("8x8", "8x8-2", "8x8-3", "8x8-4", "8x8-5", "32x32", "32x32-2")
]
JLOAF = [STANDARD[0], "variant/discreet-8x8-2.xml", *STANDARD[2:]]
PAPER = [f"paper/discreet-32x32-{number}.xml" for number in (3, 8, 9)]
DETERMINISTIC = {
    "ZigZag": "zigzag",
    "jloaf-zz": "zigzag",
    "paper-ZigZag": "zigzag",
    "FixedSequence": "fixed-sequence",
    "jloaf-fxdseq": "fixed-sequence",
    "paper-FixedSequence": "fixed-sequence",
    "paper-Frequency": "frequency",
    "WallFollower": "wall-follower",
    "SmartWallFollower": "smart-wall-follower",
}
STOCHASTIC = ["Random", "SmartRandom", "SmartRandomExplorer", "SmartStraightLine", "StraightLine"]


def traces(shared, folder):
    """Each trace's map file, perceptions and actions."""
    maps = {"jloaf": JLOAF, "paper": PAPER}.get(folder[:5], STANDARD)
    names = ["stand", "up", "right", "left", "down"][maps is not STANDARD :]
    for layout, path in zip(maps, sorted((shared / "vacuum/traces" / folder).iterdir()), strict=True):
        table = np.loadtxt(path).astype(int) - 1
        yield shared / "vacuum/maps" / layout, table[:, :8].tolist(), [names[code] for code in table[:, 8]]


@pytest.mark.parametrize("folder", [*DETERMINISTIC, *STOCHASTIC])
def test_the_world_gives_every_recorded_perception(shared, folder):
    for layout, perceptions, actions in traces(shared, folder):
        world = vacuum.VacuumWorld(layout)
        seen = [world.reset()[0]] + [world.step(action)[0] for action in actions[:-1]]
        assert np.array(seen).tolist() == perceptions


@pytest.mark.parametrize(("folder", "name"), DETERMINISTIC.items())
def test_the_experts_take_every_recorded_action(shared, folder, name):
    for layout, _, actions in traces(shared, folder):
        (run,) = vacuum.record(name, maps=layout, steps=len(actions))
        assert run.actions == actions
