"""Write demonstrations of Gymnasium's mountain car, for the tutorial in docs/tutorial-policy.md.

The driver stands in for a person, and presses a random key at one step in twenty.

    python examples/drive_car.py
"""

import csv
import random
from pathlib import Path

import gymnasium

LEFT, NOTHING, RIGHT = range(3)

dice = random.Random(0)
env = gymnasium.make("MountainCar-v0")
rows = []
for episode in range(8):
    (position, velocity), _ = env.reset(seed=episode)
    is_over = False
    while not is_over:
        action = RIGHT if velocity > 0 or position < -0.9 else LEFT
        if dice.random() < 0.05:
            action = dice.choice([LEFT, NOTHING, RIGHT])
        rows.append([episode, f"{position:.4f}", f"{velocity:.5f}", action])
        (position, velocity), _, has_arrived, is_late, _ = env.step(action)
        is_over = has_arrived or is_late

with Path("drives.csv").open("w", newline="") as file:
    csv.writer(file).writerows([["episode", "position", "velocity", "action"], *rows])
print(f"Wrote {len(rows):,} rows to drives.csv.")
