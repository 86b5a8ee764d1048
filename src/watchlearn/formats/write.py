"""Runs as a table that `read` reads back."""

import csv
import os
from collections.abc import Sequence

from watchlearn._base.files import replacing
from watchlearn.runs.run import Run


def write_table(runs: Sequence[Run], path: str | os.PathLike[str]) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["run", *runs[0].features, "action"])
        for number, run in enumerate(runs, 1):
            for observation, action in zip(run.observations, run.actions, strict=True):
                writer.writerow([number, *observation.values(), action])
