"""Recover a hand-written controller from its CSV log.

The thermostat has hysteresis: between 19 and 21 degrees it goes on doing what it did. So one row of its log
does not settle the action, and the clone has to find out what to remember.

    python examples/controller_from_csv.py
"""

import csv
import random
from collections.abc import Callable, Iterator
from pathlib import Path

import watchlearn as wl


class Thermostat:
    def __init__(self) -> None:
        self.action = "off"

    def __call__(self, reading: dict[str, float]) -> str:
        if reading["temperature"] < 19:
            self.action = "heat"
        elif reading["temperature"] > 21:
            self.action = "off"
        return self.action


def day(controller: Callable[[dict[str, float]], str], seed: int) -> Iterator[dict]:
    """The rows of a day's log, in a room that the controller heats."""
    dice = random.Random(seed)
    inside = dice.uniform(16, 24)
    outside = dice.uniform(0, 12)
    for _ in range(288):
        reading = {"temperature": round(inside, 1), "humidity": dice.randint(30, 60)}
        action = controller(reading)
        yield {**reading, "action": action}
        heating = 0.6 if action == "heat" else 0
        inside += 0.02 * (outside - inside) + heating + dice.gauss(0, 0.05)


with Path("thermostat.csv").open("w", newline="") as file:
    log = csv.DictWriter(file, ["run", "temperature", "humidity", "action"])
    log.writeheader()
    log.writerows({"run": seed, **row} for seed in range(8) for row in day(Thermostat(), seed))

runs = wl.read("thermostat.csv")
clones = {spec: wl.learner(spec).fit(runs) for spec in ("reactive", "auto")}
print("The clone remembers:", "; ".join(clones["auto"].cues))

# On a new day each clone runs the heating itself, while the thermostat watches.
for spec, clone in clones.items():
    thermostat = Thermostat()
    agreed = [row["action"] == thermostat(row) for row in day(clone.player().act, seed=99)]
    print(f"{spec} agrees with the thermostat on {sum(agreed) / len(agreed):.0%} of a new day's steps")
