"""Draw the README's picture: an expert with memory and two of its clones, on a map that neither has seen.

python examples/zigzag_picture.py docs/zigzag.svg
"""

import sys

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

import watchlearn as wl
from watchlearn import vacuum

STEPS = 200
MOVES = {"up": (0, -1), "right": (1, 0), "left": (-1, 0), "down": (0, 1), "stand": (0, 0)}
RAYS = ["up", "right", "down", "left"]


def path(layout, act):
    world = vacuum.VacuumWorld(layout)
    sight, _ = world.reset()
    start = layout.vacuum
    points = [np.array([start.left + start.right, start.top + start.bottom]) / 2]
    for _ in range(STEPS):
        action = act(sight)
        is_blocked = action in RAYS and not sight.reshape(4, 2)[RAYS.index(action)].any()
        points.append(points[-1] + (0 if is_blocked else MOVES[action]))
        sight, *_ = world.step(action)
    return np.array(points)


runs = vacuum.record("zigzag", runs=20, steps=STEPS)
layout = vacuum.random_map(np.random.default_rng(2_000))
players = {
    "The expert": vacuum.expert("zigzag"),
    "A clone without memory": wl.learner("reactive").fit(runs).player().act,
    "watchlearn's clone": wl.learner("auto").fit(runs).player().act,
}

figure = Figure(figsize=(8, 8 / 3 * layout.height / layout.width + 0.3), layout="constrained")
for axes, (title, act) in zip(figure.subplots(1, 3), players.items(), strict=True):
    for thing in layout.things:
        at = thing.place
        colour = "#c9a66b" if thing.is_dirt else "#555555"
        axes.add_patch(Rectangle((at.left, at.top), at.right - at.left, at.bottom - at.top, color=colour))
    points = path(layout, act)
    axes.plot(*points.T, color="#1f6feb", marker="o", markevery=[0])
    axes.set(title=title, xlim=(0, layout.width), ylim=(layout.height, 0), xticks=[], yticks=[], aspect=1)
with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "zigzag"}):
    figure.savefig(
        sys.argv[1] if len(sys.argv) > 1 else "zigzag.svg", bbox_inches="tight", metadata={"Date": None}
    )
