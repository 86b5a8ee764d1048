"""`check`: whole runs against a clone."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.progress import during, track
from watchlearn.clone.clone import Clone, fitted_of
from watchlearn.clone.explaining import cases_in
from watchlearn.clone.fitted import Fitted
from watchlearn.diagnosis.checking.beginnings import best_phase, padded
from watchlearn.diagnosis.checking.calibration import Test, calibrated
from watchlearn.diagnosis.checking.comparison import Comparison
from watchlearn.diagnosis.checking.cusum import GAP, marked, stretches
from watchlearn.diagnosis.checking.gross import Alarms, GrossWatch, done_at, whole_dwells
from watchlearn.diagnosis.checking.novelty import Experience
from watchlearn.diagnosis.checking.result import (
    BROKEN_RULE,
    FALSE_ALARMS,
    Check,
    Departure,
    Novelty,
    Reasons,
    kind_of,
)
from watchlearn.diagnosis.checking.strict import Strict, Tolerance
from watchlearn.diagnosis.checking.written import WrittenRules, overlaps
from watchlearn.learners.model import Evidence
from watchlearn.runs.action_schema import ActionSchema
from watchlearn.runs.run import Run, as_runs, run_names

LIKE_CASES = 3


@during("Checking")
def check(
    clone: Clone,
    runs: Run | Iterable[Run],
    *,
    false_alarms: float = FALSE_ALARMS,
    strict: bool = False,
    tolerance: Tolerance = None,
    delay: int = 0,
) -> Check:
    """The stretches in which some runs depart from a clone.

    Evidence carries over from one run to the next, so give them in the order in which they happened.

    Args:
        false_alarms: the most departures a step that an unchanged expert is to raise.
        strict: whether every step that breaks the program departs. No slip is then excused.
        tolerance: in a strict check, by how much a number may be off: one amount, or one for each by name.
            By default it is half of the log's last decimal place.
        delay: in a strict check, by how many steps the expert may follow the program.
    """
    if not strict and (tolerance is not None or delay):
        raise InputError("A tolerance and a delay are for a strict check. Add --strict, or strict=True.")
    fitted = fitted_of(clone)
    runs = as_runs(runs)
    experience = Experience(fitted)
    checked = [_CheckedRun(fitted, experience, *each) for each in zip(runs, run_names(runs), strict=True)]
    steps = sum(len(each.steps) for each in checked)
    novel = [novelty for run in checked for novelty in run.novel]
    checked = [each for each in checked if len(each.steps)]
    if strict:
        rules = Strict.of(fitted, tolerance, delay)
        return Check(
            steps,
            [each for run in track(checked, "Runs") for each in run.broken(rules)],
            novel,
            None,
            None,
            [],
        )
    is_own_log = bool(checked and WrittenRules(fitted).cues) and overlaps(
        fitted.cases, [each.query for each in checked]
    )
    test = calibrated(fitted, false_alarms, is_own_log)
    return Check(
        steps,
        _departures(checked, test) if checked else [],
        novel,
        false_alarms,
        test.threshold,
        test.warnings,
    )


def _departures(runs: list[_CheckedRun], test: Test) -> list[Departure]:
    judged = [each.judged(test) for each in track(runs, "Runs")]
    evidence = np.concatenate([each.evidence for each in judged])
    marks = marked(evidence, np.concatenate([each.comparison.picks for each in judged]), test.threshold)
    by_run = np.split(marks, np.cumsum([len(each.steps) for each in runs[:-1]], dtype=int))
    return [
        departure
        for run, own, own_marks in zip(runs, judged, by_run, strict=True)
        for departure in run.departures(own, own_marks, test)
    ]


class _Judged(NamedTuple):
    """What a test makes of one run's steps."""

    comparison: Comparison
    surprises: np.ndarray  # in nats
    evidence: np.ndarray
    alarms: Alarms


class _CheckedRun:
    """One run beside the clone's answers. Arrays have a row for each of `steps`, those with weight."""

    def __init__(self, fitted: Fitted, experience: Experience, run: Run, name: str) -> None:
        self._fitted = fitted
        self._run = run
        self._name = name
        self._phase = 0
        self._asked: list[tuple[int, str]] = []
        self.query = fitted.query(run)
        self.steps = np.flatnonzero(run.weights)
        self.novel = self._novelties(dict(experience.exceeded(self.query.columns)))

    def judged(self, test: Test) -> _Judged:
        model = self._fitted.model
        steps = self.steps
        columns = self.query.columns
        self._phase = best_phase(model, self.query, test.surprise.nats)
        query = padded(self.query, self._phase)
        comparison, is_void = test.allowances.applied(
            Comparison.at(model, query, steps + self._phase),
            test.allowances.circuit.columns(query).take(steps + self._phase, axis=1),
            steps,
            test.experience.beyond(columns, steps),
        )
        chances = test.surprise.chances(comparison)
        readings = np.reshape([columns[place][steps] for place in test.gross.sensors], (-1, len(steps))).T
        alarms = GrossWatch(test.gross).add(comparison, done_at(self.query, steps), readings)
        return _Judged(comparison, np.nan_to_num(-np.log(chances)), test.evidence(chances, is_void), alarms)

    def departures(self, judged: _Judged, marks: np.ndarray, test: Test) -> list[Departure]:
        """The stretches of the steps that the CUSUM marked, or that belong to a gross change."""
        alarms = judged.alarms
        is_stuck = whole_dwells(alarms.stuck) & alarms.is_costly
        has_failed = whole_dwells(alarms.failed)
        marks = marks | alarms.is_new | alarms.is_far | is_stuck
        features = np.array(
            [self._fitted.schema.features[place].name for place in test.gross.sensors], object
        )
        marked_rows = np.flatnonzero(marks.any(axis=1) | has_failed.any(axis=1))
        found = []
        for rows in stretches(marked_rows, (marks[marked_rows] * test.gaps).max(axis=1, initial=GAP)):
            sensors = features[has_failed[rows].any(axis=0)].tolist()
            kind = kind_of(bool(sensors), alarms.is_new[rows].any(), is_stuck[rows].any())
            found.append(
                self._departure(judged.comparison, rows, marks[rows], judged.surprises[rows], kind, sensors)
            )
        return found

    def broken(self, strict: Strict) -> list[Departure]:
        """Each stretch of consecutive steps that break the program."""
        every = Comparison.at(self._fitted.model, self.query, np.arange(len(self.query)))
        marks = strict.broken(every, self.query)[self.steps]
        comparison = every.rows(self.steps)
        return [
            self._departure(comparison, rows, marks[rows], marks[rows], BROKEN_RULE, [])
            for rows in stretches(np.flatnonzero(marks.any(axis=1)), 1)
        ]

    def _departure(
        self,
        comparison: Comparison,
        rows: np.ndarray,
        marks: np.ndarray,
        nats: np.ndarray,
        kind: str,
        sensors: list[str],
    ) -> Departure:
        actions = self._fitted.schema.actions
        surprises = np.where(marks, nats, 0).sum(axis=0)
        places = [place for place in np.argsort(-surprises, kind="stable") if marks[:, place].any()] or [0]
        outputs = [actions.parts[place] for place in places]
        row = rows[marks[:, places[0]].argmax()]
        step = int(self.steps[row])
        start = int(self.steps[rows[0]])
        stop = int(self.steps[rows[-1]]) + 1
        self._asked.append((step + self._phase, outputs[0]))
        return Departure(
            self._name,
            start,
            stop,
            self._times(start, stop),
            kind=kind,
            sensors=sensors,
            surprise=float(surprises.sum()),
            unlikely=len(rows),
            outputs=outputs,
            step=step,
            expected=expected_value(actions, comparison, row, places[0]),
            happened=actions.values_of(self._run[step : step + 1].labels[0])[outputs[0]],
            novel=bool(self._is_novel[start]),
            find_reasons=partial(self._reasons, len(self._asked) - 1),
            phase=self._phase,
        )

    def _novelties(self, exceeded: dict[str, np.ndarray]) -> list[Novelty]:
        self._is_novel = np.zeros(len(self._run), bool)
        for steps in exceeded.values():
            self._is_novel[steps] = True
        found = []
        for steps in stretches(np.flatnonzero(self._is_novel)):
            start, stop = int(steps[0]), int(steps[-1]) + 1
            features = [name for name, own in exceeded.items() if np.ptp(own.searchsorted([start, stop]))]
            found.append(Novelty(self._name, start, stop, self._times(start, stop), features))
        return found

    def _times(self, start: int, stop: int) -> tuple[float, float] | None:
        first, last = self.query.times[[start, stop - 1]].tolist()
        return None if np.isnan(first + last) else (first, last)

    def _reasons(self, place: int) -> Reasons:
        return self._all_reasons[place]

    @cached_property
    def _all_reasons(self) -> list[Reasons]:
        """They take longer than the check itself, so they are found only when they are asked for."""
        return [
            reasons_of(self._fitted, each)
            for each in self._fitted.model.evidence_at(padded(self.query, self._phase), self._asked)
        ]


def reasons_of(fitted: Fitted, evidence: Evidence) -> Reasons:
    return Reasons(evidence.rule, cases_in(fitted, evidence, LIKE_CASES))


def expected_value(actions: ActionSchema, comparison: Comparison, row: int, output: int) -> Any:
    """The clone's value at one step, for one of `ActionSchema.parts`."""
    names = comparison.picks.shape[1]
    if output < names:
        return actions.outputs[output].values[comparison.picks[row, output]]
    number = float(comparison.numbers[row, output - names])
    return None if np.isnan(number) else number
