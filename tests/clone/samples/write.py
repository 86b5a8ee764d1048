"""Writes sample clone files of the installed watchlearn's format, each with its answers.

Run it once when a format is final: `python tests/clone/samples/write.py`. Never write a sample again.
"""

import json
import tempfile
from pathlib import Path

import numpy as np

import watchlearn as wl
from watchlearn.clone import container

HERE = Path(__file__).parent
SPECS = {
    "adapting": "reactive:neighbours=3,adapt=linear",
    "cued": "k-ordered:k=3,cues=lag(action, 2),adapt=nearest",
    "tree": "tree",
    "planned": "auto",
}


def drive(steps, query=False):
    """Features that agree in training and differ in a query, infinite readings, and actions with numbers."""
    gaps = [(step * 7 + query) % 11 for step in range(steps)]
    seen = [{"sonar": 10 - gap if query else gap, "gap": gap, "radar": gap} for gap in gaps]
    for step in range(3, steps, 9):
        seen[step]["gap"] = -np.inf if query else np.inf
    actions = [wl.Action("brake" if gap < 4 else "drive", {"force": gap**2 / 3}) for gap in gaps]
    times = {"times": np.arange(steps) / 2} if container.VERSION > 1 else {}
    return wl.Run(seen, actions, name="drive", **times)


def answers(clone):
    return [[action.name, action.parameters["force"]] for action in clone.predict(drive(14, query=True))]


def as_text(content):
    """A file's header, a bar, and then its arrays in hex."""
    start = 8 + int.from_bytes(content[:8], "little")
    return f"{content[8:start].decode()}|{content[start:].hex()}"


def main():
    for name, spec in SPECS.items():
        target = HERE / f"format-{container.VERSION}-{name}.txt"
        if target.exists():
            continue
        clone = wl.learner(spec).fit(drive(24))
        with tempfile.TemporaryDirectory() as folder:
            clone.save(Path(folder) / "clone.wl")
            target.write_text(as_text((Path(folder) / "clone.wl").read_bytes()))
        target.with_suffix(".json").write_text(json.dumps(answers(clone)) + "\n")


if __name__ == "__main__":
    main()
