from collections import defaultdict

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from watchlearn import InputError, vacuum
from watchlearn.domains.vacuum.maps import Map, Rectangle, Thing

HALL = Map(
    5,
    2,
    Rectangle(0, 0, 1, 1),
    (Thing(Rectangle(2, 0, 3, 1), True), Thing(Rectangle(3, 0, 4, 2), False)),
)


@pytest.mark.parametrize("mode", [None, "ansi", "rgb_array"])
def test_it_passes_gymnasiums_checker(mode):
    check_env(gymnasium.make("watchlearn/Vacuum-v0", render_mode=mode).unwrapped)


def test_dirt_is_rewarded_once_and_an_obstacle_stops_the_vacuum():
    world = vacuum.VacuumWorld(HALL, render_mode="ansi")
    assert world.reset()[0].tolist() == [0, 0, 1, 1, 0, 1, 0, 0]
    assert world.render() == "V.*#.\n...#.\n"
    actions = ["right", 1, np.int64(1), "left", np.array("right")]
    assert [world.step(action)[1] for action in actions] == [0, 1, 0, 0, 0]
    assert world.render() == "..V#.\n...#.\n"


def test_a_picture_shows_what_the_text_does():
    world = vacuum.VacuumWorld(HALL, render_mode="rgb_array")
    world.reset()
    centres = world.render()[32::64, 32::64].reshape(-1, 3).tolist()
    pairs = set(zip("V.*#....#.", map(tuple, centres), strict=True))
    assert len(pairs) == len({colour for _, colour in pairs}) == 4


@pytest.mark.parametrize("action", ["forward", 5, -1])
def test_an_unknown_action_is_refused(action):
    world = vacuum.VacuumWorld()
    world.reset(seed=0)
    with pytest.raises(InputError, match="Choose from 'up'"):
        world.step(action)


def slide(layout, things, place, dx, dy):
    """The rules as they are written: move the rectangle a unit at a time until it meets something."""
    for units in range(1, 99):
        x, y = dx * units, dy * units
        moved = Rectangle(place.left + x, place.top + y, place.right + x, place.bottom + y)
        if min(moved.left, moved.top, layout.width - moved.right, layout.height - moved.bottom) < 0:
            return [0, units > 1]
        for thing in things:
            if thing.place.overlaps(moved):
                return [thing.is_dirt, units > 1]
    raise AssertionError("the ray left the map")


halves = st.integers(0, 14).map(lambda n: n / 2)
sizes = st.integers(1, 4).map(lambda n: n / 2)
rectangles = st.builds(lambda x, y, w, h: Rectangle(x, y, x + w, y + h), halves, halves, sizes, sizes)


@given(rectangles, st.lists(st.builds(Thing, rectangles, st.booleans()), max_size=12))
def test_perception_matches_sliding_the_rectangle(start, things):
    layout = Map(9, 9, start, tuple(things))
    rays = [(0, -1), (1, 0), (0, 1), (-1, 0)]
    expected = [bit for ray in rays for bit in slide(layout, things, start, *ray)]
    assert vacuum.VacuumWorld(layout).reset()[0].tolist() == expected


def test_random_maps_follow_their_seed_vary_and_are_connected():
    layouts = [vacuum.random_map(seed) for seed in range(100)]
    assert layouts[7] == vacuum.random_map(7)
    assert len(set(layouts)) == 100
    for layout in layouts:
        world = vacuum.VacuumWorld(layout, render_mode="ansi")
        world.reset()
        cells = np.array([list(row) for row in world.render().split()])
        assert ndimage.label(cells != "#")[1] == 1
        assert {"V", "*", "#"} <= set(cells.ravel())


@pytest.mark.parametrize("name", vacuum.EXPERTS)
def test_a_recorded_run_is_what_the_expert_does_in_the_environment(name):
    layout = vacuum.random_map(3)
    (run,) = vacuum.record(name, maps=[layout])
    world = gymnasium.make("watchlearn/Vacuum-v0", map=layout)
    observation, _ = world.reset()
    live, replayed = vacuum.expert(name), vacuum.expert(name)
    for step, (recorded, action) in enumerate(zip(run.observations, run.actions, strict=True), 1):
        assert list(recorded.values()) == observation.tolist()
        assert live(observation) == replayed(recorded) == action
        observation, _, _, cut, _ = world.step(action)
        assert cut == (step == 200)


@pytest.mark.parametrize("name", vacuum.EXPERTS)
def test_memory_matters_on_random_maps_for_the_experts_that_have_it(name):
    answers = defaultdict(set)
    for run in vacuum.record(name, runs=20):
        for observation, action in zip(run.observations, run.actions, strict=True):
            answers[tuple(observation.values())].add(action)
    assert any(len(actions) > 1 for actions in answers.values()) == ("follower" not in name)
    if name == "frequency":
        assert {"left", "right"} <= answers[0, 1, 0, 1, 0, 0, 0, 1]


def test_more_runs_add_to_a_seeds_first_ones_and_another_seed_shares_none():
    def recorded(runs, seed):
        return [list(run.observations) for run in vacuum.record("zigzag", runs=runs, steps=50, seed=seed)]

    assert recorded(5, 0)[:3] == recorded(3, 0)
    assert not any(run in recorded(5, 0) for run in recorded(5, 1))


def test_mistakes_name_their_cause():
    with pytest.raises(InputError, match="Did you mean 'zigzag'"):
        vacuum.record("zig-zag")
    with pytest.raises(InputError, match="one step"):
        vacuum.record("zigzag", steps=0)
    with pytest.raises(InputError, match="a 0 or a 1"):
        vacuum.expert("zigzag")([1, 2] * 4)
