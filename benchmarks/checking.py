"""`check` on a water network under attack, on controllers with one changed constant, and beside `predict`."""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
import tasks

import watchlearn as wl
from watchlearn.diagnosis.checking.result import FALSE_ALARMS

PUMPS = "S_PU2,S_V2,S_PU4,S_PU7,S_PU8,S_PU10"
TRAINING_HOURS = 6_500
CHANGE = 1.25  # the factor on one constant
BOUND = re.compile(r"(?<=[<>] )-?[\d.]+|(?<=[<>]= )-?[\d.]+")


def water(folder: Path, has_clock: bool) -> None:
    options = {} if has_clock else {"ignore": "DATETIME"}
    (normal,) = wl.read(folder / "normal.csv.xz", action=PUMPS, only="L_*", **options)
    assert (normal.times is not None) == has_clock
    clone = wl.learner("auto").fit(normal[:TRAINING_HOURS])
    attacked = wl.read(folder / "attacked.csv.xz", **clone.reading)
    is_attack = pd.read_csv(folder / "attacked.csv.xz", skipinitialspace=True)["ATT_FLAG"].to_numpy() == 1
    attacks = np.cumsum(np.diff(is_attack, prepend=False) & is_attack) * is_attack
    is_flagged = np.zeros(len(is_attack), bool)
    for each in wl.check(clone, attacked).departures:
        is_flagged[each.start : each.stop] = True
    alarms = len(wl.check(clone, normal[TRAINING_HOURS:]).departures)
    met = len(set(attacks[is_flagged & is_attack]))
    print(f"Water, {'with' if has_clock else 'no'} clock: {alarms} departures in normal hours (3 at most)")
    print(
        f"  {met} of {attacks.max()} attacks met (5), {is_flagged.mean():.1%} of that log flagged (under 15%)"
    )


def changed(text: str) -> Iterator[str]:
    """The program with each threshold or timer in turn changed."""
    for match in BOUND.finditer(text):
        if value := float(match[0]):
            yield f"{text[: match.start()]}{value * CHANGE:g}{text[match.end() :]}"


def played(clone: wl.Clone, run: wl.Run) -> wl.Run:
    """A run's observations, with a clone's own actions."""
    player = clone.player()
    times = [None] * len(run) if run.times is None else run.times
    return wl.Run(run.observations, list(map(player.act, run.observations, times)), times=run.times)


def delay(clone: wl.Clone, runs: list[wl.Run]) -> tuple[int, int | None]:
    """At how many steps a change matters, and at which of those a monitor first raises an alarm."""
    monitor = wl.Monitor(clone)
    mattering = 0
    for run in runs:
        monitor.reset()
        times = [None] * len(run) if run.times is None else run.times
        for *step, expected in zip(run.observations, run.actions, times, clone.predict(run), strict=True):
            mattering += step[1] != expected
            if monitor.see(*step):
                return mattering, mattering
    return mattering, None


def controllers(chosen: list[tasks.Task]) -> None:
    delays = []
    missed = []
    alarms = steps = 0
    for task in chosen:
        train, test = task.load()
        clone = wl.learner("auto").fit(train)
        if not (clone.program and tasks.outcome_of(clone, test, 0).is_recovered):
            continue
        unchanged = wl.check(clone, test)
        alarms += len(unchanged.departures)
        steps += unchanged.steps
        experts = (wl.learner("program", text=text).fit(train) for text in changed(clone.program))
        found = [delay(clone, [played(expert, run) for run in test]) for expert in experts]
        delays += [at for _, at in found if at]
        missed += [mattering for mattering, at in found if mattering and not at]
        print(f"{task.name:20} changes found at {[at for mattering, at in found if mattering]}")
    print(f"Unchanged: {alarms} departures in {steps:,} steps (target {FALSE_ALARMS * steps:.1f} at most)")
    print(f"Changed: {len(delays)} found, at a median of {np.median(delays):.0f} steps that matter (a few)")
    print(f"  {len(missed)} missed, which mattered at {missed} steps")


def speed() -> None:
    random = np.random.default_rng(0)

    def run_of(steps: int) -> wl.Run:
        level = 5 + 4 * np.sin(np.cumsum(random.uniform(0, 0.4, steps)))
        is_on = pd.Series(np.where(level < 3, 1, np.where(level > 7, 0, np.nan))).ffill().fillna(0)
        is_on = (is_on > 0) ^ (random.random(steps) < 0.01)
        return wl.Run({"level": level}, np.where(is_on, "on", "off").tolist())

    clone = wl.learner("auto").fit(run_of(6_000))
    run = run_of(1_000_000)
    wl.check(wl.learner("program", text=clone.program).fit(clone.runs), run[:100])  # loads the kernels
    seconds = []
    for call in (clone.predict, lambda each: wl.check(clone, each)):
        start = perf_counter()
        call(run)
        seconds.append(perf_counter() - start)
    print(f"A first check of 10^6 steps: {seconds[1]:.2f} s, {seconds[1] / seconds[0]:.2f}x predict (2x)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    tasks.add_arguments(parser)
    options = parser.parse_args()
    options.names = options.names or ["controllers"]
    speed()
    for has_clock in (True, False):
        water(options.data / "water", has_clock)
    controllers(tasks.chosen(parser, options))


if __name__ == "__main__":
    main()
