"""What `reduce` loses on soccer logs when it keeps a tenth, learning from each game and scored on the others.

python benchmarks/reducing.py FOLDER [SPEC...]

The folder holds one team's logs, named game1_..., game2_... and so on.
"""

import sys
from pathlib import Path

import numpy as np
from measuring import Figure

import watchlearn as wl

SPECS = ["auto", "reactive:select=true", "reactive"]


def main(folder: str, *specs: str) -> None:
    games: dict[str, list[wl.Run]] = {}
    for run in wl.read(folder):
        games.setdefault(Path(run.name).name.partition("_")[0], []).append(run)
    for spec in specs or SPECS:
        print(spec)
        losses = []
        for game, runs in games.items():
            test = [run for other in games if other != game for run in games[other]]
            reduction = wl.reduce(wl.learner(spec).fit(runs), 0.1, test=test)
            before, after = (each.macro_f1 for each in reduction.evaluation.results[:2])
            losses.append(before - after)
            print(
                "  from {}: {:,} to {:,} steps, {:.2g} to {:.2g} ms,".format(
                    game, *reduction.steps, *reduction.milliseconds
                ),
                f"macro F1 {before:.3f} to {after:.3f} on {reduction.evaluation.steps:,} steps",
                flush=True,
            )
        print(Figure("mean loss of macro F1", round(np.mean(losses), 4), "", most=0.01))


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
