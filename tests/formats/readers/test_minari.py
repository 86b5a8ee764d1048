import json
import sys

import numpy as np
import pytest
from environments import BOX, FIXED, Quiz
from gymnasium import spaces
from gymnasium.vector.utils import concatenate, create_empty_array

import watchlearn as wl

minari = pytest.importorskip("minari")
pytest.importorskip("h5py")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # Minari asks for an author and the like

ORDERS = [[0, 1, 2, 3], [3, 1, 0]]  # the questions of two episodes; the last one gets no answer


@pytest.fixture
def create(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))

    def stacked(space, values, order):
        return concatenate(space, [values[i] for i in order], create_empty_array(space, len(order)))

    def create(quiz, storage="hdf5"):
        both = {"observation_space": quiz.observation_space, "action_space": quiz.action_space}
        episodes = [
            minari.data_collector.EpisodeBuffer(
                observations=stacked(quiz.observation_space, quiz.questions, order),
                actions=stacked(quiz.action_space, quiz.answers, order[:-1]),
                rewards=[1.0] * (len(order) - 1),
                terminations=[False] * (len(order) - 2) + [True],
                truncations=[False] * (len(order) - 1),
            )
            for order in ORDERS
        ]
        minari.create_dataset_from_buffers("quiz/expert-v0", episodes, data_format=storage, **both)
        return tmp_path / "quiz" / "expert-v0"

    return create


@pytest.mark.parametrize("storage", ["hdf5", "arrow", "parquet"])
@pytest.mark.parametrize("space", ["discrete", "grid", "multi-discrete", "tuple", "dict"])
def test_a_data_set_gives_the_runs_that_recording_would(create, space, storage):
    quiz = Quiz(FIXED[space], FIXED[space])
    runs = wl.read(create(quiz, storage))
    assert [len(run) for run in runs] == [3, 2]
    for run, order in zip(runs, ORDERS, strict=True):
        np.testing.assert_equal(run.actions, [quiz.answers[i] for i in order[:-1]])
    assert wl.play(wl.learner("reactive:adapt=nearest").fit(runs), quiz, episodes=1).returns == [4]


def test_keys_are_features_whatever_their_names(create):
    names = ["action", "episode", "reward", "run", "time"]
    quiz = Quiz(spaces.Dict({name: spaces.Discrete(4) for name in names}), FIXED["discrete"])
    runs = wl.read(create(quiz))
    assert [run.observations for run in runs] == [[quiz.questions[i] for i in order[:-1]] for order in ORDERS]


@pytest.mark.parametrize("part", ["data", "data/metadata.json", "data/*/*.parquet", ".."])
def test_any_part_of_a_data_set_reads_it_whole_and_once(create, part):
    assert [len(run) for run in wl.read(create(Quiz(BOX, BOX), "parquet") / part)] == [3, 2]


def test_a_data_set_whose_spaces_would_need_code_to_run_is_refused(create):
    metadata = create(Quiz(BOX, BOX)) / "data" / "metadata.json"
    metadata.write_text(
        json.dumps({k: v for k, v in json.loads(metadata.read_text()).items() if "space" not in k})
    )
    with pytest.raises(wl.InputError, match="would run code"):
        wl.read(metadata.parent)


@pytest.mark.parametrize("name", ["main_data.hdf5", "metadata.json"])
def test_a_cut_off_data_set_is_refused(create, name):
    file = create(Quiz(BOX, BOX)) / "data" / name
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(wl.InputError, match="Minari cannot read it"):
        wl.read(file.parent)


def test_the_extra_is_named_where_minari_is_absent(create, monkeypatch):
    folder = create(Quiz(BOX, BOX))
    monkeypatch.setitem(sys.modules, "minari.dataset.minari_storage", None)
    with pytest.raises(wl.InputError, match='pip install "minari'):
        wl.read(folder)
