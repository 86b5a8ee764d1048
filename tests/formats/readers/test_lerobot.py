import json

import numpy as np
import pytest

import watchlearn as wl

pd = pytest.importorskip("pandas")
pytest.importorskip("pyarrow")


def episode(number, task=0):
    steps = np.arange(3)
    return pd.DataFrame(
        {
            "observation.state": [[number, step] for step in steps],
            "observation.images.top": [{"bytes": b"\x89PNG", "path": "frame.png"}] * 3,
            "action": [[step / 2, -1.5] for step in steps],
            "timestamp": (steps / 10).astype(np.float32),
            "frame_index": steps,
            "episode_index": number,
            "task_index": task,
            "next.reward": steps / 2,
        }
    )


def data_set(folder, files, names=("elbow", "wrist")):
    features = {
        "observation.state": {"dtype": "float32", "names": names},
        "observation.images.top": {"dtype": "image"},
        "observation.images.side": {"dtype": "video"},
    }
    (folder / "meta").mkdir()
    (folder / "meta" / "info.json").write_text(json.dumps({"features": features}))
    (folder / "meta" / "tasks.jsonl").write_text('{"task_index": 0, "task": "push"}\n')
    (folder / "data" / "chunk-000").mkdir(parents=True)
    for name, frame in files.items():
        frame.to_parquet(folder / "data" / "chunk-000" / f"{name}.parquet")
    return folder


@pytest.mark.parametrize(
    "files",
    [
        {"episode_000000": episode(0), "episode_000001": episode(1)},
        {"file-000": pd.concat([episode(0), episode(1)], ignore_index=True)},
    ],
)
@pytest.mark.parametrize("names", [["elbow", "wrist"], {"motors": ["elbow", "wrist"]}])
def test_episodes_are_runs_with_named_features_and_times(files, names, tmp_path, caplog):
    _, second = wl.read(data_set(tmp_path, files, names))
    assert second.observations[2] == {"state.elbow": 1, "state.wrist": 2}
    np.testing.assert_array_equal(second.actions[1], [0.5, -1.5])
    assert list(second.times) == [0, 0.1, 0.2]
    assert "observation.images.side" in caplog.text and "observation.images.top" in caplog.text


def test_the_task_is_a_feature_where_there_are_several(tmp_path):
    runs = wl.read(data_set(tmp_path, {"a": episode(0), "b": episode(1, task=3)}, names=None))
    assert runs[1].observations[0] == {"state.1": 1, "state.2": 0, "task": "task 3"}


def test_a_file_without_actions_is_named(tmp_path):
    with pytest.raises(wl.InputError, match=r"b\.parquet has no column 'action'"):
        wl.read(data_set(tmp_path, {"a": episode(0), "b": episode(1).drop(columns="action")}))
