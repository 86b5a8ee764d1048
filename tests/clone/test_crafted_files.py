"""Files of `auto` with a right checksum and parts that do not fit, as fuzzing found them."""

import numpy as np
import pytest

import watchlearn as wl
from watchlearn.clone import container


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    seen = [{"x": step % 7, "ball": [{"distance": step}] * (step % 3)} for step in range(30)]
    run = wl.Run(seen, [wl.Action("kick" if step % 7 > 3 else "dash", {"power": step}) for step in range(30)])
    path = tmp_path_factory.mktemp("auto") / "clone.wl"
    wl.learner("auto:budget=0").fit([run, run]).save(path)
    assert len(wl.load(path).predict(run)) == 30
    return path


@pytest.mark.parametrize(
    ("where", "value"),
    [
        ("learned model numbers forests 1 name", 9),
        ("learned model numbers forests 0 cases", np.zeros((1, 1), np.int64)),
        ("learned plans 0 numbers adapt", "guess"),
        ("learned plans 0 numbers columns", ["lag(x, 0)"]),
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
