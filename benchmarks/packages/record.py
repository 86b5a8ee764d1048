"""Write the logs and RULES.md of one set of twenty programs from public packages.

python record.py {first,second} FOLDER, after installing that set's requirements.txt.
"""

import argparse
import csv
import inspect
import lzma
import random
from contextlib import closing
from importlib import import_module
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from world import ROWS, Program

RUNS = 20
HEADING = """# The true rules

Each log was made by running the named package in a simulated world. The descriptions are model-written.
*Noisy* means that 1% of the training actions were replaced. `time` is in seconds.
"""


def programs_in(folder):
    paths = sorted((Path(__file__).parent / folder).glob("*.py"))
    return {
        name: value
        for path in paths
        for name, value in vars(import_module(f"{folder}.{path.stem}")).items()
        if type(value) is Program  # isinstance would wake the lazy settings of Django
    }


def record(name, program, split):
    """Return the rows of all the runs of one program, each run with a seed of its own."""
    rows = []
    for episode in range(RUNS):
        with closing(program.run(random.Random(f"{name}/{split}/{episode}"))) as run:
            rows += [{"episode": episode, **row} for row in islice(run, ROWS)]
    return rows


def add_noise(rows, rng):
    """Replace 1% of the actions with another action from the same log."""
    actions = sorted({row["action"] for row in rows})
    for row in rng.sample(rows, len(rows) // 100):
        row["action"] = rng.choice([action for action in actions if action != row["action"]])


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with lzma.open(path, "wt", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def describe(name, program):
    run, package, licence, noisy = program
    note = "; noisy" if noisy else ""
    return f"\n**`{name}`** ({package} {version(package)}, {licence}{note}).\n{inspect.getdoc(run)}\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=("first", "second"))
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    folder = options.folder
    programs = programs_in(options.set)
    for name, program in programs.items():
        for split in ("train", "test"):
            rows = record(name, program, split)
            if program.noisy and split == "train":
                add_noise(rows, random.Random(name))
            write(folder / "libraries" / name / f"{split}.csv.xz", rows)
        print(name)
    (folder / "RULES.md").write_text(HEADING + "".join(map(describe, programs, programs.values())))


if __name__ == "__main__":
    main()
