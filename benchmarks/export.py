"""Exported C beside `Player.act`, on each expert's steps: the time of a decision, and the code's size."""

import argparse
import subprocess
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import tasks

import watchlearn as wl
from watchlearn.clone.clone import fitted_of
from watchlearn.export.building import module_of
from watchlearn.export.languages.c import C, string_literal
from watchlearn.export.languages.c_interface import is_text
from watchlearn.export.module import Field

LAPS = 2_000  # of one run, in C
# The bot is compiled by itself, so that the compiler cannot work its answers out beforehand.
DRIVER = """
#include <math.h>
#include <stdio.h>
#include <time.h>
#define BOT_DECLARATIONS_ONLY
#include "bot.c"
static const bot_observation OBSERVATIONS[] = {{ {observations} }};
static const double TIMES[] = {{ {times} }};
int main(void) {{
    static bot_player player;
    bot_action action;
    clock_t start = clock();
    for (int lap = 0; lap < {laps}; lap++) {{
        bot_reset(&player);
        for (int step = 0; step < {steps}; step++) bot_act(&player, OBSERVATIONS + step, {time}&action);
    }}
    printf("%g", (double)(clock() - start) / CLOCKS_PER_SEC / {laps} / {steps});
}}
"""


def in_c(field: Field, value: object) -> str:
    if field.labels and is_text(field.labels):
        return string_literal(value)
    return "NAN" if value is None else repr(float(value))


def output_of(folder: Path, *command: str) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def c_figures(clone: wl.Clone, observations: list, times: list, folder: Path) -> tuple[float, int]:
    """The seconds of one decision, and the bytes of code and constants."""
    clone.export(folder / "bot.c")
    module = module_of(fitted_of(clone).model.on_cues(), C.identifiers(folder / "bot.c"))
    rows = (", ".join(in_c(each, seen[each.name]) for each in module.inputs) or "0" for seen in observations)
    driver = DRIVER.format(
        observations=", ".join(f"{{{row}}}" for row in rows),
        times=", ".join(repr(each or 0) for each in times),
        time="TIMES[step], " * bool(module.latest_time),
        steps=len(observations),
        laps=LAPS,
    )
    (folder / "driver.c").write_text(driver)
    output_of(folder, "cc", "-std=c99", "-O2", "-c", "bot.c")
    output_of(folder, "cc", "-std=c99", "-O2", "driver.c", "bot.o", "-lm", "-o", "bot")
    code, data, *_ = output_of(folder, "size", "bot.o").splitlines()[1].split()
    return min(float(output_of(folder, "./bot")) for _ in range(3)), int(code) + int(data)


def act_seconds(clone: wl.Clone, observations: list, times: list) -> float:
    player = clone.player()
    start = perf_counter()
    for observation, time in zip(observations, times, strict=True):
        player.act(observation, time)
    return (perf_counter() - start) / len(observations)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    tasks.add_arguments(parser)
    figures = []
    for task in tasks.chosen(parser, parser.parse_args()):
        train, (run, *_) = task.load()
        clone = wl.learner("auto").fit(train)
        observations = list(run.observations)
        times = [None] * len(run) if run.times is None else run.times.tolist()
        with tempfile.TemporaryDirectory() as folder:
            seconds, size = c_figures(clone, observations, times, Path(folder))
        ratio = min(act_seconds(clone, observations, times) for _ in range(5)) / seconds
        figures.append((seconds, ratio, size))
        print(f"{task.name:24} {seconds * 1e9:6.0f} ns {ratio:6.0f}x as fast as act {size:8,} bytes")
    seconds, ratio, size = np.median(figures, axis=0)
    print(f"Medians: {seconds * 1e9:.0f} ns, {ratio:.0f}x (target 100x), {size:,.0f} bytes (target 16,384)")


if __name__ == "__main__":
    main()
