"""Write two trend logs of a small heating plant, for the tutorial in docs/tutorial-plant.md.

Between the two logs, somebody changes one of the controller's settings.

    python examples/plant_logs.py
"""

import csv
import math
import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path


def trend(first_day: datetime, days: int, burner_stops_above: float) -> Iterator[dict]:
    """A row every ten minutes, with the sensors' readings and the controller's answers to them."""
    dice = random.Random(first_day.month)
    tank, burner, weather = 58.0, "off", 0.0
    for step in range(days * 144):
        now = first_day + timedelta(minutes=10 * step)
        weather = 0.98 * weather + dice.gauss(0, 0.6)
        outdoor = round(4 - 9 * math.cos(2 * math.pi * (now.hour - 3) / 24) + weather, 1)
        tank = round(tank + (2.5 if burner == "on" else 0) - dice.uniform(0.3, 1.9), 1)

        if tank < 55:
            burner = "on"
        elif tank > burner_stops_above:
            burner = "off"
        yield {
            "timestamp": now,
            "outdoor_temp": outdoor,
            "tank_temp": tank,
            "humidity": dice.randint(40, 60),
            "burner": burner,
            "pump": "on" if outdoor < 10 and tank > 54 else "off",
            "valve": round(min(max(60 - 4 * outdoor, 20), 100), 1),
        }


def write(name: str, rows: list[dict]) -> None:
    with Path(name).open("w", newline="") as file:
        log = csv.DictWriter(file, list(rows[0]))
        log.writeheader()
        log.writerows(rows)
    print(f"Wrote {len(rows):,} rows to {name}.")


write("january.csv", list(trend(datetime(2026, 1, 5), days=7, burner_stops_above=65)))
write("february.csv", list(trend(datetime(2026, 2, 2), days=2, burner_stops_above=70)))
