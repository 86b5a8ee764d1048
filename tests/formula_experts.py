"""Reactive experts whose rules are formulas, with irrelevant features beside those that they read."""

import numpy as np

import watchlearn as wl

# Each has its features, as (low, high, decimals) or a list of names, and its rules in order.
EXPERTS = {
    "body_mass": (
        {"weight": (45, 130, 1), "height": (1.5, 2, 2)},
        {"obese": "weight / height**2 >= 30", "thin": "weight / height**2 < 18.5"},
    ),
    "stopping": (
        {"speed": (0, 35, 1), "gap": (2, 150, 1)},
        {"brake": "gap < 1.5 * speed + speed**2 / 12 + 5"},
    ),
    "icy_stopping": (
        {"speed": (0, 35, 1), "gap": (2, 200, 1), "grip": (0.2, 0.9, 2)},
        {"brake": "gap < speed + speed**2 / (20 * grip)"},
    ),
    "collision": (
        {"speed": (10, 35, 1), "lead": (5, 35, 1), "gap": (2, 90, 1)},
        {"brake": "gap < 2 * (speed - lead)", "coast": "gap / speed < 1.5"},
    ),
    "breaker": (
        {"volts": (200, 250, 0), "amps": (0, 20, 1), "heat": (20, 90, 0)},
        {"trip": "(volts * amps > 3500) | (heat + 2 * amps > 100)"},
    ),
    "axle_limit": (
        {"load": (0, 45, 1), "kind": ["van", "bus", "lorry", "tanker"]},
        {"stop": "load > np.select([kind == 'van', kind == 'bus', kind == 'lorry'], [3.5, 18, 32], 40)"},
    ),
    "margin": (
        {"price": (40, 120, 2), "cost": (20, 80, 2), "fee": (0, 15, 2), "stock": (0, 200, 0)},
        {"raise": "(price - cost - fee) / price < 0.15", "cut": "(stock > 120) & (price / cost > 1.8)"},
    ),
    "triage": (
        {"pulse": (50, 150, 0), "systolic": (80, 180, 0), "breaths": (10, 35, 0), "fever": (36, 41, 1)},
        {"urgent": "(pulse / systolic > 1.2) | (breaths + 4 * fever > 185)"},
    ),
    "geofence": (
        {"east": (0, 100, 1), "north": (0, 100, 1)},
        {"home": "(east - 60)**2 + (north - 30)**2 < 625"},
    ),
    "pursuit": (
        {"x": (0, 50, 1), "y": (0, 50, 1), "to_x": (0, 50, 1), "to_y": (0, 50, 1)},
        {"fire": "(x - to_x)**2 + (y - to_y)**2 < 225"},
    ),
    "tolerance": (
        {"size": (40, 60, 1), "target": (45, 55, 0), "wear": (0, 100, 0)},
        {"scrap": "abs(size - target) + wear / 40 > 6"},
    ),
    "crosswind": (
        {"wind": (0, 40, 0), "bearing": (0, 359, 0)},
        {"divert": "wind * np.cos(np.radians(bearing - 130)) > 15"},
    ),
    "parcel": (
        {"length": (10, 80, 0), "width": (10, 60, 0), "depth": (5, 50, 0), "mass": (0.5, 25, 1)},
        {"bulky": "length * width * depth / 5000 > mass", "long": "length + 2 * (width + depth) > 170"},
    ),
    "marks": (
        {"exam": (0, 100, 0), "essay": (0, 100, 0), "lab": (0, 100, 0), "absent": (0, 10, 0)},
        {"pass": "5 * exam + 3 * essay + 2 * lab - 20 * absent >= 400"},
    ),
    "reorder": (
        {"stock": (0, 400, 0), "ordered": (0, 150, 0), "demand": (5, 40, 0), "days": (2, 14, 0)},
        {"order": "stock + ordered < demand * days + 50"},
    ),
    "fare": (
        {"offer": (5, 90, 1), "miles": (1, 30, 1), "car": ["small", "large", "luxury"]},
        {"take": "offer > 4 + miles * (1.2 * (car=='small') + 2 * (car=='large') + 3.5 * (car=='luxury'))"},
    ),
    "shipment": (
        {"have": (0, 100, 0), "asked": (0, 100, 0), "price": (1, 9, 1)},
        {"send": "np.minimum(have, asked) * price > 150"},
    ),
    "boiler": (
        {"flow": (2, 20, 1), "hot": (50, 80, 1), "cold": (30, 50, 1), "member": ["yes", "no"]},
        {"cap": "flow * (hot - cold) > 300 + 100 * (member == 'yes')"},
    ),
    "two_ways": (
        {"a": (0, 100, 1), "b": (0, 100, 1), "c": (1, 10, 2), "d": (1, 10, 2), "e": (0, 50, 1)},
        {"yes": "(a + 0.4 * b > 90) | (e - 5 * c / d > 30)"},
    ),
    "both_needed": (
        {"a": (0, 100, 1), "b": (0, 100, 1), "c": (1, 10, 2), "d": (1, 10, 2), "e": (0, 50, 1)},
        {"yes": "(a - 0.5 * b > 10) & (c * d + e > 40)"},
    ),
    "rare_overlap": (
        {"a": (0, 100, 1), "b": (0, 100, 1), "c": (1, 10, 2), "d": (1, 10, 2), "e": (0, 50, 1)},
        {"yes": "(a - b > 25) & (c / d > 1.5) & (e < 20)"},
    ),
}
OTHERWISE = "none"


def record(name, steps=3_000, slips=0.0, irrelevant=5, seed=0):
    """One expert's observations as columns, and its actions."""
    random = np.random.default_rng(seed)
    features, rules = EXPERTS[name]
    features = features | {f"other{place}": (place % 3, 10 + 17 * place, 1) for place in range(irrelevant)}
    columns = {
        feature: random.choice(kind, steps)
        if isinstance(kind, list)
        else random.uniform(*kind[:2], steps).round(kind[2])
        for feature, kind in features.items()
    }
    actions = np.select([eval(rule, {"np": np}, columns) for rule in rules.values()], list(rules), OTHERWISE)
    slipped = random.choice([*rules, OTHERWISE], steps)
    return columns, np.where(random.random(steps) < slips * (1 + 1 / len(rules)), slipped, actions)


def runs_of(columns, actions, n_runs=8):
    rows = [
        dict(zip(columns, row, strict=True))
        for row in zip(*(each.tolist() for each in columns.values()), strict=True)
    ]
    parts = np.array_split(np.arange(len(rows)), n_runs)
    return [wl.Run([rows[step] for step in part], actions[part].tolist()) for part in parts]
