"""The demo's first part: a pump's log becomes a program, which is edited, checked against and exported."""

from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import dedent

import numpy as np

import watchlearn as wl

STEPS = 500
OVERRIDE = "'off' if level < 0.5"

Shown = tuple[str, str, str]  # a title, a few sentences, and what was made


def day(seed: int, starts_at: float = 7.0) -> wl.Run:
    """A sump, whose pump starts at a high level and runs until a low one."""
    random = np.random.default_rng(seed)
    level = 5.0
    is_on = False
    levels = []
    actions = []
    for _ in range(STEPS):
        level = round(level + random.uniform(0, 0.6) - 0.7 * is_on, 1)
        is_on = level > starts_at or (is_on and level > 2)
        levels.append(level)
        actions.append("on" if is_on else "off")
    return wl.Run({"level": levels}, actions, name=f"day{seed}")


def story() -> list[Shown]:
    runs = [day(seed) for seed in range(6)]
    found = wl.learner("auto").fit(runs).program or "action\n"
    edited = wl.learner("program", text=found.replace("action\n", f"action\n  {OVERRIDE}\n", 1)).fit(runs)
    return [
        (
            "A log becomes a program",
            f"A pump's log has {len(runs) * STEPS:,} rows, each a water level and 'on' or 'off'. It gives:",
            found,
        ),
        (
            "Edit it",
            "A rule of our own keeps the pump from running dry. The log is counted against each rule again.",
            edited.program or "",
        ),
        (
            "Check new logs",
            "One day is as before. On another, the pump starts only above 8.",
            _checked(edited),
        ),
        (
            "Ship it",
            "As Python, JavaScript or C, which needs neither watchlearn nor the log. From pump.c:",
            _in_c(edited),
        ),
    ]


def _checked(clone: wl.Clone) -> str:
    usual = wl.check(clone, day(6))
    changed = wl.check(clone, day(7, starts_at=8))
    lines = [f"day6: {usual.summary}", f"day7: {changed.summary}"]
    for each in changed.departures[:1]:
        lines += [f"  At {each.when}, it was {each.happened!r} against the rule", f"  {each.rule}"]
    return "\n".join(lines)


def _in_c(clone: wl.Clone) -> str:
    """The exported rules, without the declarations around them."""
    with TemporaryDirectory() as folder:
        clone.export(Path(folder, "pump.c"))
        source = Path(folder, "pump.c").read_text(encoding="utf-8")
    return dedent(next(part for part in source.split("\n\n") if part.startswith("    double action;")))
