import sys

import numpy as np
import pytest

import watchlearn as wl

SMALL = "lstm:units=16,epochs=200"


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def hide_torch(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "watchlearn.learners.classifiers.lstm_training", raising=False)


def maze(sign, length):
    return wl.Run({"sees": [sign, *["wall"] * length, "fork"]}, [*["ahead"] * (length + 1), sign])


MAZES = [maze(sign, length) for sign in ("left", "right") for length in (2, 3, 4)]


def test_without_pytorch_it_says_what_to_install(monkeypatch):
    hide_torch(monkeypatch)
    with pytest.raises(wl.InputError, match=r"pip install torch"):
        wl.learner("lstm").fit(MAZES)


def test_it_remembers_a_sign_and_is_loaded_without_pytorch(torch, monkeypatch, tmp_path):
    wl.learner(SMALL).fit(MAZES).save(tmp_path / "clone.wl")
    hide_torch(monkeypatch)
    clone = wl.load(tmp_path / "clone.wl")
    assert [clone.predict(run) for run in MAZES] == [run.actions for run in MAZES]


def test_numpy_decides_as_pytorch_does(torch, monkeypatch):
    from watchlearn.learners.classifiers import lstm_training

    lstm, head = torch.nn.LSTM(3, 16), torch.nn.Linear(16, 2)
    monkeypatch.setattr(lstm_training, "train", lambda *_: lstm_training.plain(lstm, head))
    run = wl.Run([[0.0], [1.0], [0.5]], ["a", "b", "a"])
    inputs = torch.tensor([[0, 0, 0], [1, 1, 0], [0.5, 0, 1]])
    shares = [list(each.values()) for each in wl.learner(SMALL).fit(run).probabilities(run)]
    np.testing.assert_allclose(shares, head(lstm(inputs)[0]).softmax(1).detach(), atol=1e-6)


def test_pieces_cover_each_run_and_never_cross_into_the_next(torch):
    from watchlearn.learners.classifiers.lstm_training import PIECE, _pieces

    places, inside, continued = _pieces(np.array([0, PIECE + 1, PIECE + 4, 2 * PIECE + 4]))
    assert places[inside].tolist() == list(range(2 * PIECE + 4))
    assert inside.sum(axis=1).tolist() == [PIECE, 1, 3, PIECE]
    assert continued.tolist() == [True, False, False, False]


def test_training_leaves_the_callers_random_state_and_gradient_mode_alone(torch):
    before = torch.get_rng_state()
    with torch.no_grad():
        wl.learner("lstm:units=2,epochs=1").fit(MAZES)
        assert not torch.is_grad_enabled()
    assert torch.equal(torch.get_rng_state(), before)
