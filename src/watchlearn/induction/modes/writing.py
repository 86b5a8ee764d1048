"""A chart as a cue, with round bounds and a name for each mode."""

from __future__ import annotations

import math

import numpy as np

from watchlearn.induction.modes.chart import NO_LABEL, Test, members
from watchlearn.induction.modes.followed import Followed
from watchlearn.induction.modes.guards import Kind
from watchlearn.induction.modes.replay import AFTER
from watchlearn.induction.rows import Rows
from watchlearn.induction.rules.tests import bounded
from watchlearn.programs.cue import FORM, Cue
from watchlearn.programs.forms import Aspect, Equation, Local, Loop, Member, Transition
from watchlearn.programs.kinds import MICROSECONDS
from watchlearn.programs.naming import title_of, words_of
from watchlearn.programs.operators import arithmetic, counters, history, logic
from watchlearn.runs.action import NAME
from watchlearn.runs.schema import Feature

_CLEAR = 0.7  # the share of a mode's steps that must have one label, for that to name it
_OWNER = ""  # the program itself


def modes_cue(followed: Followed, rows: Rows) -> Cue:
    """The cue whose value is a chart's mode."""
    chart = followed.chart
    name = _name_of_cue(rows)
    unnamed = [_guard(followed, place, name, None) for place in range(len(chart.arcs))]
    names = _names_of_modes(followed, rows, unnamed)
    # The parser lists the modes as it meets them, and the printed program must give the same cue.
    met = [chart.start]
    for arc in chart.arcs:
        is_any = arc.sources == chart.all_modes
        met += [*(() if is_any else members(arc.sources)), arc.target]
    modes = Feature(name, "category", tuple(names[mode] for mode in dict.fromkeys(met)))
    transitions = (
        Transition(
            () if arc.sources == chart.all_modes else tuple(names[mode] for mode in members(arc.sources)),
            names[arc.target],
            _guard(followed, place, name, modes),
        )
        for place, arc in enumerate(chart.arcs)
    )
    return FORM(Member(Loop(_OWNER, (Equation(name, modes=modes, transitions=tuple(transitions)),)), name))


def _name_of_cue(rows: Rows) -> str:
    output = rows.sample.target.name
    taken = {feature.name for feature in rows.sample.cases.schema.features}
    own = f"{words_of(output)}_mode"
    names = ["mode", "state", own] if output == NAME else [own]
    return next((each for each in names if each not in taken and each.isidentifier()), "hidden_mode")


def _guard(followed: Followed, place: int, name: str, modes: Feature | None) -> Cue:
    guards = followed.replay.guards
    steps, seconds = (
        FORM(Local(_OWNER, name, aspect, modes)) for aspect in (Aspect.STEPS_BEFORE, Aspect.SECONDS_BEFORE)
    )
    used = (guards.columns[test.column].cue for arc in followed.chart.arcs for test in arc.tests)
    elsewhere = [cue for cue in used if cue.operator in logic.OPPOSITES]

    def written(test: Test) -> Cue:
        kind, cue = guards.columns[test.column]
        is_first = logic.is_(steps, 1)  # the step after the one that entered the mode
        latched = history.last(history.delayed(cue), is_first)
        if kind in (Kind.NAME, Kind.MATCH):
            event = guards.conditions.equal(cue, test.low) if kind is Kind.NAME else logic.same(cue, latched)
            return event if test.is_wanted else logic.negation(event)
        values = followed.deciding_values(place, test)
        is_above = test.high == math.inf
        split = values.searchsorted(test.low) if is_above else values.searchsorted(test.high, side="right")
        bound = test.low if is_above else test.high
        low = values[split - 1] if split else np.nextafter(bound, -math.inf) if is_above else bound
        high = values[split] if split < len(values) else bound if is_above else np.nextafter(bound, math.inf)
        if kind is Kind.SECONDS:
            return bounded(seconds, float(low) / MICROSECONDS, float(high) / MICROSECONDS, is_above)
        if kind is Kind.COUNT:
            counted = steps if cue is logic.ALWAYS else counters.count(cue, is_first)
            return logic.at_least(counted, float(high))
        if kind is Kind.CHANGE:
            return bounded(arithmetic.minus(cue, latched), float(low), float(high), is_above)
        # The log may not tell `x < 5` from `x <= 5`. A bound that the chart has elsewhere is the likelier.
        known = (each for each in elsewhere if each.inputs == (cue,) and _parts(each, low, high))
        if same := next(known, None):
            return same if (same.operator in logic.LOWER_BOUNDS) == is_above else logic.negation(same)
        return bounded(cue, float(low), float(high), is_above)

    return logic.all_of(map(written, sorted(followed.chart.arcs[place].tests)))


def _parts(test: Cue, low: float, high: float) -> bool:
    """Whether a bound holds for just one of two values."""
    assert test.operator.step
    return bool(test.operator.step(low, *test.constants) != test.operator.step(high, *test.constants))


def _names_of_modes(followed: Followed, rows: Rows, guards: list[Cue]) -> list[str]:
    """Each mode's label where that is its own. Other modes are named after how they are entered."""
    chart = followed.chart
    path = followed.path

    def label_at(steps: np.ndarray) -> str:
        labels = followed.replay.labels[steps]
        counts = np.bincount(labels[labels != NO_LABEL], minlength=1)
        is_clear = counts.max() > _CLEAR * counts.sum()
        return rows.sample.target.name_of(rows.classes[counts.argmax()]).strip() if is_clear else ""

    labels = [label_at(path[AFTER] == mode) for mode in range(chart.n_modes)]
    # A label that leads in every mode, as 'wait' may, names none of them.
    counts = np.zeros((chart.n_modes, len(rows.classes) + 1))
    np.add.at(counts, (path[AFTER], followed.replay.labels), 1)
    leading, *others = set(counts[:, :-1].argmax(axis=1).tolist())
    usual = "" if others else label_at(followed.replay.labels == leading)
    labels = ["" if each == usual else each for each in labels]
    names: dict[int, str] = {}
    for mode in followed.modes_in_order:
        label = labels[mode]
        choices = [label or "initial"] if label or mode == chart.start else []
        entries = [place for place, arc in enumerate(chart.arcs) if arc.target == mode]
        for place in sorted(entries, key=lambda each: -len(followed.firings(each))):
            steps = followed.firings(place)
            first, *_ = logic.chained(guards[place], logic.and_)
            is_timed = first is logic.ALWAYS or any(part.form for part in first.parts())
            causes = [label_at(steps), "" if is_timed else title_of(first), label_at(steps - 1)]
            choices += [
                f"{label}_after_{each}".lstrip("_") for each in causes if each not in ("", label, usual)
            ]
            choices += [f"{label}_later".lstrip("_")] * is_timed
        choices += [f"{label or 'mode'}_{number}" for number in range(2, chart.n_modes + 2)]
        names[mode] = next(each for each in choices if each not in names.values())
    return [names[mode] for mode in range(chart.n_modes)]
