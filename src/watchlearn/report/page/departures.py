"""What the page of a check shows."""

from __future__ import annotations

import difflib
import re
from collections.abc import Sequence
from typing import Any

from watchlearn.clone.clone import Clone, fitted_of
from watchlearn.diagnosis.checking.result import Check, Departure, Stretch
from watchlearn.diagnosis.differences import Step, diff
from watchlearn.induction.audit.replay import MOST_STEPS
from watchlearn.report.departures import most_surprising
from watchlearn.report.page.inputs import rules_of
from watchlearn.report.page.names import Cited, distinctly_named
from watchlearn.report.page.traces import AFTER, BEFORE, Excerpt, Traces, packed, with_cases
from watchlearn.report.text import printable, short_names
from watchlearn.runs.run import Run, run_names
from watchlearn.runs.times import time_text

MOST_DEPARTURES = 100
MOST_RUNS = 200
MOST_MARKS = 500  # of each kind, on one run
MOST_PLOTTED = 240  # steps of one departure


class CheckPage:
    """The values of the template `check.html`.

    Args:
        runs: the runs that were checked, each with a name of its own.
    """

    def __init__(self, clone: Clone, runs: Sequence[Run], check: Check) -> None:
        self._clone = clone
        self._fitted = fitted_of(clone)
        self.rules = rules_of(self._fitted)
        self._runs = dict(zip(run_names(runs), runs, strict=True))
        self._check = check
        self.names = {name: printable(short) for name, short in short_names(self._runs).items()}
        self._chosen = most_surprising(check, MOST_DEPARTURES)
        self._numbers = {id(each): number for number, each in enumerate(self._chosen, 1)}
        actions = self._fitted.schema.actions
        self.titles = dict(zip(actions.parts, actions.titles, strict=True))
        self.departures = [
            (each, [self._trained(c.run, c.step) for c in each.cases]) for each in self._chosen
        ]
        self.edit = self._edit()
        self.overview = self._overview()
        self.hidden_runs = len(runs) - len(self.overview)

    @property
    def data(self) -> str:
        """The traces of the departures, in their order, and then those of the cases that the page cites."""
        own = list(map(self._excerpt, self._chosen))
        if not own:
            return packed({"traces": [], "lists": []})
        cited = [case for _, cases in self.departures for case in cases]
        cited += [case for each in (self.edit or {}).get("changes", ()) for case in each["old"] + each["new"]]
        runs = {self.names[name]: run for name, run in self._runs.items()}
        runs |= {self._trained(str(run.name), 0).run: run for run in self._clone.runs}
        excerpts = [*own, *with_cases(own, cited, runs)]
        traces = Traces(self._fitted, self.rules, excerpts, self.titles)
        return packed(traces.as_data())

    def _excerpt(self, departure: Departure) -> Excerpt:
        """The beginning of a departure or, if its leading output departs much later, the steps from there."""
        run = self._runs[departure.run]
        is_early = departure.step < departure.start + MOST_PLOTTED // 2
        start = max((departure.start if is_early else departure.step) - BEFORE, 0)
        stop = min(departure.stop + AFTER, len(run), start + MOST_PLOTTED)
        return Excerpt(run, self.names[departure.run], start, stop, departure.phase)

    def _trained(self, run: str, step: int) -> Cited:
        return Cited(f"{printable(run)} (training)", step)

    def _edit(self) -> dict[str, Any] | None:
        """What `diff` finds, if the log departs from a program and is short enough for it."""
        runs = list(self._runs.values())
        is_program = self.rules and self._fitted.model.program()
        if not (self._check.departures and is_program) or sum(map(len, runs)) > MOST_STEPS:
            return None
        apart = distinctly_named(runs, self._fitted.archive.names)
        found = diff(self._clone, apart)
        names = dict(zip(run_names(apart), self.names.values(), strict=True))

        def cited(each: Step) -> Cited:
            return (
                Cited(names[each.run], each.step) if each.run in names else self._trained(each.run, each.step)
            )

        lines = difflib.unified_diff(_unaligned(found.original), _unaligned(found.program), lineterm="", n=1)
        changes = [
            {"change": each, "old": list(map(cited, each.old_cases)), "new": list(map(cited, each.new_cases))}
            for each in found.changes
        ]
        return {
            "found": found,
            "changes": changes,
            "lines": [each for each in list(lines)[2:] if each[0] != "@"],
        }

    def _overview(self) -> list[dict[str, Any]]:
        """The runs with the places of their stretches. Of very many runs, only those that depart are kept."""
        departing = _by_run(self._check.departures)
        novel = _by_run(self._check.novel)
        lines = []
        for name, run in self._runs.items():
            own = departing.get(name, [])
            listed = [each for each in own if id(each) in self._numbers]
            if len(self._runs) <= MOST_RUNS or listed:
                lines.append(
                    {
                        "name": self.names[name],
                        "ends": _ends(run),
                        "marks": [self._mark(each, run) for each in own[:MOST_MARKS]],
                        "novel": [_place(each, run) for each in novel.get(name, [])[:MOST_MARKS]],
                        "links": [self._mark(each, run) for each in listed],
                    }
                )
        return lines

    def _mark(self, departure: Departure, run: Run) -> dict[str, Any]:
        """A departure in the overview. It has a number if the page shows it."""
        return _place(departure, run) | {
            "number": self._numbers.get(id(departure)),
            "date": time_text(departure.times[0]) if departure.times else f"step {departure.start:,}",
            "outputs": departure.sensors or [self.titles[each] for each in departure.outputs],
        }


def _unaligned(program: str) -> list[str]:
    """A program's lines without the spaces that align them, which one edit can change in every line."""
    return re.sub(r"(?<=\S) {2,}(?=if |unless |otherwise|with |-> |# )", " ", program).splitlines()


def _by_run(stretches: Sequence[Any]) -> dict[str, list[Any]]:
    by_run: dict[str, list[Any]] = {}
    for each in stretches:
        by_run.setdefault(each.run, []).append(each)
    return by_run


def _place(stretch: Stretch, run: Run) -> dict[str, Any]:
    """Where a stretch lies, in percent of its run."""
    left = round(100 * stretch.start / len(run), 2)
    return {
        "left": left,
        "width": round(100 * (stretch.stop - stretch.start) / len(run), 2),
        "when": stretch.when,
    }


def _ends(run: Run) -> list[str]:
    times = [] if run.times is None else [each for each in run.times[[0, -1]].tolist() if each == each]
    return list(map(time_text, times)) if len(times) == 2 else ["step 0", f"step {len(run) - 1:,}"]
