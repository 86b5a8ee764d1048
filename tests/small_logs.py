"""Small logs, written column by column."""

import numpy as np


def table(**columns):
    """CSV text with these columns, as long as the shortest. The action and `x` are filled in unless given."""
    columns.setdefault("action", ["go", "go", "stop"] * 400)
    columns.setdefault("x", range(1200))
    columns = {name: values for name, values in columns.items() if values is not None}
    rows = [columns, *zip(*columns.values(), strict=False)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def column(run, name="x"):
    return [each[name] for each in run.observations]


def rows_of(runs):
    """Which of the file's rows make up each run, where `x` counts them."""
    return [[int(x) for x in column(run)] for run in runs]


def noise(count, seed=0):
    return np.random.default_rng(seed).random(count).round(3).tolist()
