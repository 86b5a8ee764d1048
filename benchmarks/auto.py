"""What `auto` costs beside an LSTM, how often it sees memory that is not there, and its scores on real logs.

python benchmarks/auto.py cost | verdicts | drifting | logs DATA
"""

import argparse
from dataclasses import replace
from pathlib import Path
from time import process_time

import experts
import numpy as np
from measuring import Figure, one_thread
from scipy.signal import lfilter

import watchlearn as wl

SEEDS = 20
LSTM = "lstm:units=64,epochs=600"
RIVALS = ("reactive", "tb", "k-ordered", "ordered", "k-unordered", "unordered", "weighted", "edit", "tree")
VACUUM = ("ZigZag", "FixedSequence", "WallFollower", "SmartWallFollower")


def recorded(name: str, runs: int, seed: int = 0) -> list[wl.Run]:
    """Runs of 500 steps, with the expert's slips."""
    expert = replace(experts.EXPERTS[name], runs=runs, steps=500)
    actions = sorted({action for run in expert.record(name) for action in run.actions})
    return expert.record(f"{name} {seed}", actions)


def seconds(spec: str, runs: list[wl.Run]) -> float:
    start = process_time()
    wl.learner(spec).fit(runs)
    return process_time() - start


def cost() -> None:
    # A random expert reaches every kernel, so that none is compiled or loaded on the clock.
    for spec in ("auto", "lstm:epochs=1"):
        seconds(spec, recorded("villager", 4))
    lstm = seconds(LSTM, recorded("shooter", 4))
    small = {name: seconds("auto", recorded(name, 4)) for name in experts.EXPERTS}
    dearest = max(small, key=small.get)
    print(f"CPU seconds on 2,000 steps: the LSTM {lstm:.2f}")
    print(*(f"{name} {each:.2f}" for name, each in small.items()), sep=", ")
    print(Figure("median fit / the LSTM's", np.median(list(small.values())) / lstm, "x", most=1))
    print(Figure("dearest fit / the LSTM's", small[dearest] / lstm, "x", most=1, detail=dearest))
    names = list(small)[::4]
    large = sum(seconds("auto", recorded(name, 40)) for name in names)
    print(
        Figure(
            "20,000 steps / 2,000", large / sum(map(small.get, names)), "x", most=15, detail=" ".join(names)
        )
    )


def verdicts() -> None:
    reactive = [name for name, expert in experts.EXPERTS.items() if expert.kind == "reactive"]
    remembering = [name for name, expert in experts.EXPERTS.items() if expert.kind == "memory"]
    right = {"reactive": 0, "unpredictable": 0}
    for seed in range(SEEDS):
        runs = recorded(reactive[seed % len(reactive)], 4, seed)
        is_reactive = wl.diagnose(runs, seed=seed).behaviour == "reactive"
        right["reactive"] += is_reactive and not wl.learner("auto", seed=seed).fit(runs).cues
        runs, random = recorded(remembering[seed % len(remembering)], 4, seed), np.random.default_rng(seed)
        shuffled = [wl.Run(list(run.observations), random.permutation(run.actions).tolist()) for run in runs]
        right["unpredictable"] += wl.diagnose(shuffled, seed=seed).behaviour == "unpredictable"
    print(Figure("reactive, and no cue", right["reactive"], "/20", least=19))
    print(Figure("shuffled actions are unpredictable", right["unpredictable"], "/20", least=19))


def drifting_runs(seed: int) -> list[wl.Run]:
    """An expert with a few thresholds on slowly drifting readings, which are rounded only in the log."""
    random = np.random.default_rng(seed)
    (high, low), other = np.sort(random.uniform(-1, 1, 2))[::-1], random.uniform(-0.5, 0.5)
    keeps, unit = random.choice([0.95, 0.98, 0.99]), random.choice([0.01, 0.02, 0.05, 0.1])
    runs = []
    for _ in range(6):
        shocks = random.normal(size=(3, 1_000)) * np.sqrt(1 - keeps**2)
        level, flow, noise = lfilter([1], [1, -keeps], shocks)[:, 500:]
        actions = np.select([level > high, (level < low) & (flow > other)], ["drain", "fill"], "hold")
        readings = {"level": level, "flow": flow, "noise": noise}
        logged = {name: (np.round(each / unit) * unit).round(2) for name, each in readings.items()}
        runs.append(wl.Run(logged, actions.tolist()))
    return runs


def drifting() -> None:
    right = [wl.diagnose(drifting_runs(seed)).behaviour == "reactive" for seed in range(50)]
    missed = " ".join(map(str, np.flatnonzero(~np.array(right))))
    print(Figure("drifting experts that are called reactive", sum(right), "/50", least=50, detail=missed))


def logs(data: Path) -> None:
    for folder in (*(data / "vacuum" / "traces" / name for name in VACUUM), data / "vacuum" / "toggle"):
        auto, *others = wl.evaluate(wl.read(folder), ["auto", *RIVALS]).results
        best = max(others, key=lambda result: result.macro_f1)
        least, detail = (
            max(best.macro_f1 - 0.01, 0.99 * (folder.name not in VACUUM[2:])),
            f"{best.learner} {best.macro_f1:.3f}",
        )
        print(Figure(folder.name, auto.macro_f1, "F1", least=round(least, 3), detail=detail), flush=True)
    for team, least in (("krislet", 0.95), ("dirtydozen", 0.68)):
        runs = wl.read(data / "soccer" / team)
        auto, *_ = wl.evaluate(runs, ["auto"], group=r"game\d+", max_steps=None).results
        print(Figure(team, auto.macro_f1, "F1", least=least), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parts = parser.add_subparsers(required=True)
    for part in (cost, verdicts, drifting, logs):
        parts.add_parser(part.__name__).set_defaults(part=part)
    parts.choices["logs"].add_argument("data", type=Path, help="the folder that holds vacuum/ and soccer/")
    options = vars(parser.parse_args())
    with one_thread():
        options.pop("part")(**options)


if __name__ == "__main__":
    main()
