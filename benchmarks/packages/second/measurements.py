"""Weather, heartbeats, loads, historians and experiments."""

import math

import optuna
import rainflow
from avwx.parsing import core
from avwx.static.core import FLIGHT_RULES
from hrvanalysis.preprocessing import remove_ectopic_beats
from swinging_door import swinging_door
from world import ROWS, pick, program


def as_read(values, run):
    """Feed the values to a streaming function; list, for each one, what came out just after it was read."""
    outputs = []

    def source():
        for value in values:
            outputs.append([])
            yield value
        outputs.append([])  # what is flushed at the end belongs to no row

    for output in run(source()):
        outputs[-1].append(output)
    return outputs[:-1]


@program("avwx-engine", "MIT", noisy=True)
def flight_category(rng):
    """The ceiling is the lower of the layers whose cover is BKN or OVC (unlimited if neither is). LIFR if the
    visibility is below 1 mile or the ceiling below 500 ft; else IFR if below 3 miles or 1000 ft; else MVFR if
    at most 5 miles or at most 3000 ft; else VFR."""
    miles = {"1/4": 1, "1/2": 1, "3/4": 1, "1": 1, "3/2": 1, "2": 1, "5/2": 1}
    miles |= {"3": 2, "4": 2, "5": 2, "6": 4, "7": 4, "8": 4, "9": 4, "10": 12}
    while True:
        visibility = core.make_number(pick(rng, **miles))
        low = max(1, min(150, round(rng.lognormvariate(2.6, 0.9))))
        high = low + rng.randint(2, 30)
        covers = pick(rng, FEW=3, SCT=3, BKN=2, OVC=1), pick(rng, FEW=2, SCT=2, BKN=2, OVC=2)
        _, clouds = core.get_clouds([f"{covers[0]}{low:03}", f"{covers[1]}{high:03}"])
        action = FLIGHT_RULES[core.get_flight_rules(visibility, core.get_ceiling(clouds))]
        layers = {"low_cover": covers[0], "low_ft": 100 * low, "high_cover": covers[1], "high_ft": 100 * high}
        yield dict(visibility_mi=float(visibility.value), **layers, wind_kt=rng.randrange(30), action=action)


@program("hrv-analysis", "GPL-3.0", noisy=True)
def ectopic_beats(rng):
    """(Kamath's rule.) Remove a beat whose rr_ms is more than 32.5% above or more than 24.5% below the
    previous row's, unless the previous row was itself removed. Keep all others, and the first."""
    rest, drift, pause, intervals = rng.uniform(600, 1050), 0, 0, []
    for _ in range(ROWS):
        drift = 0.9 * drift + rng.gauss(0, 0.03)
        kind = pick(rng, normal=16, early=2, late=1)
        factor = {"normal": 1 + pause, "early": rng.uniform(0.55, 0.9), "late": rng.uniform(1.15, 1.9)}[kind]
        pause = (1 - factor) * rng.random() if kind == "early" else 0
        intervals.append(round(rest * math.exp(drift) * factor))
    cleaned = remove_ectopic_beats(intervals, method="kamath", verbose=False)
    for interval, result in zip(intervals, cleaned, strict=True):
        yield {
            "rr_ms": interval,
            "spo2": rng.randint(93, 100),
            "action": "remove" if math.isnan(result) else "keep",
        }


@program("rainflow", "MIT")
def fatigue_cycles(rng):
    """Stack the first stress and then, on the row after it, each turning point. While the stack's last range
    is at least the one before it, count that earlier one: as a half cycle if it is the first (drop the first
    point), else a full one (drop both its points). The action is full if any was, else half, else none."""
    stresses = [rng.randint(-50, 50)]
    while len(stresses) < ROWS:
        stress = round(0.6 * stresses[-1] + rng.gauss(0, 40))
        if stress != stresses[-1]:
            stresses.append(stress)
    for stress, cycles in zip(stresses, as_read(stresses, rainflow.extract_cycles), strict=True):
        action = {0: "none", 0.5: "half", 1: "full"}[max((cycle[2] for cycle in cycles), default=0)]
        yield {"stress_mpa": stress, "temp_c": rng.randint(5, 30), "action": action}


@program("swinging-door", "MIT")
def historian_compression(rng):
    """Store the first row as anchor. Keep L, the highest slope from it to pressure - 1, and U, the lowest to
    pressure + 1 (a row that raises L leaves U alone). When L > U store, and restart both with this row from
    an anchor midway between it and the last row, 0.5 lower if L rose, else 0.5 higher. Otherwise skip."""
    points, now, level, slope = [], 0, rng.uniform(40, 60), 0
    for _ in range(ROWS):
        now, slope = now + rng.randint(1, 3), 0.85 * slope + 0.004 * (50 - level) + rng.gauss(0, 0.3)
        level += slope
        points.append((now, round(level + rng.gauss(0, 0.3), 4)))
    outputs = as_read(points, lambda source: swinging_door(source, deviation=1))
    for (now, pressure), stored in zip(points, outputs, strict=True):
        yield {
            "time": now,
            "pressure": pressure,
            "flow": rng.randint(10, 90),
            "action": "store" if stored else "skip",
        }


@program("optuna", "MIT")
def trial_pruning(rng):
    """(Median pruner.) A trial begins at epoch 0 and is complete if it gets through epoch 4 unpruned. Once 3
    are complete, prune at epoch 1 or later if the trial's lowest loss so far is above the median of the
    complete trials' losses at this epoch. Otherwise continue."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    pruner = optuna.pruners.MedianPruner(n_startup_trials=3, n_warmup_steps=1)
    study = optuna.create_study(pruner=pruner, sampler=optuna.samplers.RandomSampler(0))
    while True:
        trial, floor, decay = study.ask(), rng.uniform(0.2, 0.6), rng.uniform(0.4, 0.8)
        for epoch in range(5):
            loss = round(floor + 0.6 * decay**epoch + rng.gauss(0, 0.05), 4)
            trial.report(loss, epoch)
            prune = trial.should_prune()
            action = "prune" if prune else "continue"
            yield {"epoch": epoch, "loss": loss, "gpu_pct": rng.randint(50, 100), "action": action}
            if prune:
                study.tell(trial, state=optuna.trial.TrialState.PRUNED)
                break
        else:
            study.tell(trial, loss)
