"""What the page of a check shows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from watchlearn.clone.fitted import Fitted
from watchlearn.diagnosis.checking.result import Check, Departure, Stretch
from watchlearn.programs.program import Rule
from watchlearn.report.departures import most_surprising
from watchlearn.report.page.stretches import Wanted, plots
from watchlearn.report.text import short_names
from watchlearn.runs.run import Run, run_names
from watchlearn.runs.times import time_text

MOST_DEPARTURES = 100
MOST_RUNS = 200
MOST_MARKS = 500  # of each kind, on one run


def shown_check(fitted: Fitted, runs: Sequence[Run], check: Check) -> dict[str, Any]:
    """The runs with the places of their stretches, and the most surprising departures with their plots."""
    names = run_names(runs)
    chosen = most_surprising(check, MOST_DEPARTURES)
    numbers = {id(each): number for number, each in enumerate(chosen, 1)}
    departing = _by_run(check.departures)
    novel = _by_run(check.novel)
    departures: list[tuple[Departure, dict[str, Any]]] = []
    lines: list[dict[str, Any]] = []
    for run, name in zip(runs, names, strict=True):
        if own := [each for each in departing.get(name, ()) if id(each) in numbers]:
            wanted = [Wanted(each.start, each.stop, each.output, _rule_of(fitted, each)) for each in own]
            departures += zip(own, plots(fitted, fitted.query(run), wanted), strict=True)
        if len(runs) <= MOST_RUNS or (own and len(lines) < MOST_RUNS):
            marks = [_mark(each, run, numbers.get(id(each))) for each in departing.get(name, ())]
            new = [_mark(each, run, None) for each in novel.get(name, ())]
            lines.append(
                {"name": name, "ends": _ends(run), "marks": marks[:MOST_MARKS], "novel": new[:MOST_MARKS]}
            )
    return {
        "runs": lines,
        "hidden_runs": len(runs) - len(lines),
        "departures": sorted(departures, key=lambda pair: numbers[id(pair[0])]),
        "names": short_names(names),
    }


def _by_run(stretches: Sequence[Any]) -> dict[str, list[Any]]:
    by_run: dict[str, list[Any]] = {}
    for each in stretches:
        by_run.setdefault(each.run, []).append(each)
    return by_run


def _rule_of(fitted: Fitted, departure: Departure) -> Rule | None:
    program = fitted.model.program()
    if program is None:
        return None
    rules = (rule for each in program.outputs if each.output == departure.output for rule in each.rules)
    return next((rule for rule in rules if rule.text(program.names) == departure.rule), None)


def _mark(stretch: Stretch, run: Run, number: int | None) -> dict[str, Any]:
    left = round(100 * stretch.start / len(run), 2)
    width = round(100 * (stretch.stop - stretch.start) / len(run), 2)
    return {"left": left, "width": width, "when": stretch.when, "number": number}


def _ends(run: Run) -> list[str]:
    times = [] if run.times is None else [each for each in run.times[[0, -1]].tolist() if each == each]
    return list(map(time_text, times)) if len(times) == 2 else ["step 0", f"step {len(run) - 1:,}"]
