"""Every learner on soccer players who remember, leaving one game out.

python benchmarks/soccer_learners.py FOLDER... [--learner SPEC]... [--steps N]

Each FOLDER has one team's logs of two or more games, named as in game2_player07.lsf.
"""

import argparse
from importlib.util import find_spec
from pathlib import Path
from time import process_time

import numpy as np
from measuring import one_thread

import watchlearn as wl

LEARNERS = [
    *("majority", "repeat", "reactive", "tb", "k-ordered", "ordered", "weighted", "k-unordered", "unordered"),
    *("edit", "compression", "tree", "tree:window=3", "svm", "svm:window=3", "naive-bayes"),
    *("naive-bayes:window=3", "boosting", "boosting:window=3", "lstm", "auto"),
]
VIEWS = {"all": None, "ball, goal": ("ball", "goal")}
SCORED = ("dash", "left", "right")  # a sample has too few kicks to score them


def sided_name(action: wl.Action) -> str:
    if action.name != "turn":
        return action.name
    return "right" if action.parameters["moment"] > 0 else "left"


def sided(log: wl.Run, features: tuple[str, ...] | None) -> wl.Run:
    """The log with left and right turns as separate actions, since memory may show only in the side."""
    names = [sided_name(action) for action in log.actions]
    observations = [{name: seen[name] for name in features or seen} for seen in log.observations]
    return wl.Run(observations, names, kinds={"direction": "angle"}, name=log.name)


def mean_f1(spec: str, runs: list[wl.Run]) -> float:
    f1 = wl.evaluate(runs, [spec], group=r"game\d+", max_steps=None).results[0].f1_by_action
    return float(np.mean([f1[name] for name in SCORED if name in f1]))


def print_row(first: str, cells: list[str]) -> None:
    print(f"{first:<22}" + "".join(f"{cell:>18}" for cell in cells), flush=True)


def compare(specs: list[str], folders: list[Path], steps: int | None) -> None:
    teams = [[log[:steps] for log in wl.read(folder) if len(log)] for folder in folders]
    columns = [[sided(log, features) for log in logs] for logs in teams for features in VIEWS.values()]
    print_row("team", [folder.name for folder in folders for _ in VIEWS])
    print_row("steps", [f"{sum(map(len, runs)):,}" for runs in columns])
    print_row("features", [*VIEWS] * len(folders) + ["CPU seconds"])
    for spec in specs:
        if spec == "lstm" and not find_spec("torch"):
            print_row(spec, ["needs PyTorch"])
            continue
        start = process_time()
        scores = [f"{mean_f1(spec, runs):.3f}" for runs in columns]
        print_row(spec, [*scores, f"{process_time() - start:.0f}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--learner", action="append", metavar="SPEC", help="default: all")
    parser.add_argument("--steps", type=int, default=300, help="of each log, from its start; 0 for all")
    options = parser.parse_args()
    try:
        with one_thread():
            compare(options.learner or LEARNERS, options.folders, options.steps or None)
    except wl.InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
