import numpy as np
import pytest

import watchlearn as wl

SEEN = np.arange(10.0).reshape(5, 2)


@pytest.fixture
def read_arrays(tmp_path):
    def read_arrays(**arrays):
        np.savez_compressed(tmp_path / "log.npz", **arrays)
        return wl.read(tmp_path / "log.npz")

    return read_arrays


@pytest.mark.parametrize(
    "arrays",
    [
        {"obs": SEEN[[0, 1, 3]], "actions": [7, 8, 9], "episode_starts": [1, 0, 1], "rewards": [1, 1, 1]},
        {"observations": SEEN[[0, 1, 3]], "actions": [7, 8, 9], "terminals": [0, 1, 0]},
        {"observations": SEEN[[0, 1, 3]], "actions": [7, 8, 9], "episode": [4, 4, 5]},
        {"obs": SEEN, "acts": [7, 8, 9], "indices": [2], "infos": np.array([{}, {}, {}])},
    ],
)
def test_the_usual_layouts_give_the_same_runs(read_arrays, arrays):
    runs = read_arrays(**arrays)
    assert [run.actions for run in runs] == [[7, 8], [9]]
    assert runs[1].observations == [{"x1": 6, "x2": 7}]


@pytest.mark.parametrize(
    ("observations", "marks"), [(12, {"indices": [4]}), (10, {"episode_starts": np.isin(range(10), [0, 4])})]
)
def test_stacked_frames_are_one_observation(read_arrays, observations, marks):
    seen = np.arange(observations * 8.0).reshape(-1, 4, 2)
    runs = read_arrays(obs=seen, acts=np.zeros((10, 3)), **marks)
    assert [len(run) for run in runs] == [4, 6]
    assert list(runs[0].observations[1].values()) == list(range(8, 16))


def test_actions_that_are_arrays_stay_arrays(read_arrays):
    (run,) = read_arrays(obs=SEEN, actions=SEEN.astype(np.float32))
    assert (run.actions[1].dtype, run.actions[1].tolist()) == (np.float32, [2, 3])


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"obs": np.array([{}]), "actions": [1]}, "could run code"),
        ({"obs": SEEN}, "no array 'actions', only 'obs'"),
        ({"obs": SEEN, "actions": [1, 2]}, "5 observations but 2 actions"),
        ({"obs": np.zeros((2, 5, 3)), "actions": np.zeros((2, 5))}, "a run in each row"),
        ({"obs": np.zeros((2, 5, 3)), "actions": np.zeros((2, 5)), "dones": [1, 1]}, "a run in each row"),
    ],
)
def test_a_faulty_archive_is_refused(read_arrays, arrays, message):
    with pytest.raises(wl.InputError, match=message):
        read_arrays(**arrays)
