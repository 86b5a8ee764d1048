"""Files of `auto` with a right checksum and parts that do not fit, as fuzzing found them."""

from functools import reduce
from operator import getitem

import numpy as np
import pytest

import watchlearn as wl
from watchlearn.clone import container


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    seen = [{"x": step % 7, "ball": [{"distance": step}] * (step % 3)} for step in range(30)]
    done = [wl.Action("kick" if step % 7 > 3 else "dash", {"power": step}) for step in range(30)]
    run = wl.Run(seen, done)
    path = tmp_path_factory.mktemp("auto") / "clone.wl"
    wl.learner("auto:budget=0").fit([run, run]).save(path)
    assert len(wl.load(path).predict(run)) == 30
    return path


@pytest.mark.parametrize(
    ("where", "value"),
    [
        ("learned plans 0 numbers kind", "guess"),
        ("learned plans 0 numbers", None),
        ("learned plans 0 names 0", {"kind": "rules", "text": "action\n  'fly' otherwise"}),
        ("runs columns 1 name", "goal"),
        ("learner own", np.zeros((2, 2))),
    ],
)
def test_it_is_refused_on_loading(where, value, saved, tmp_path):
    document = holder = container.read(saved).document
    *above, key = where.split()
    for each in above:
        holder = holder[int(each) if each.isdigit() else each]
    holder[int(key) if key.isdigit() else key] = value
    container.write(tmp_path / "crafted.wl", document)
    with pytest.raises(wl.InputError, match=r"crafted\.wl"):
        wl.load(tmp_path / "crafted.wl")


def test_a_changed_version_digit_is_not_taken_for_a_newer_format_alone(saved, tmp_path):
    (tmp_path / "changed.wl").write_bytes(saved.read_bytes().replace(b'"version":"2"', b'"version":"3"'))
    with pytest.raises(wl.InputError, match=r"changed\.wl is damaged, or has clone format 3"):
        wl.load(tmp_path / "changed.wl")


def arrays_in(part, path=()):
    if isinstance(part, np.ndarray):
        yield path
    elif isinstance(part, dict | list):
        for key, each in part.items() if isinstance(part, dict) else enumerate(part):
            yield from arrays_in(each, (*path, key))


@pytest.mark.parametrize(
    ("spec", "law"),
    [
        ("kernel", lambda x, y: float(np.sin(3 * x) * y)),
        ("kernel", lambda x, y: "in" if x**2 + y**2 < 0.5 else "out"),
        ("auto:budget=0", lambda x, y: float(np.sin(3 * x) * y)),
    ],
)
def test_a_learned_array_of_another_shape_is_refused(spec, law, tmp_path):
    seen = np.random.default_rng(0).uniform(-1, 1, (25, 2))
    wl.learner(spec).fit(wl.Run(seen, [law(*row) for row in seen])).save(tmp_path / "clone.wl")
    paths = list(arrays_in(container.read(tmp_path / "clone.wl").document["learned"]))
    assert len(paths) > 3
    for *above, key in (path for path in paths if path[-1] != "roots"):  # a forest may have any size
        document = container.read(tmp_path / "clone.wl").document
        holder = reduce(getitem, above, document["learned"])
        holder[key] = np.concatenate([holder[key], holder[key]])
        container.write(tmp_path / "crafted.wl", document)
        with pytest.raises(wl.InputError, match=r"crafted\.wl"):
            wl.load(tmp_path / "crafted.wl")
