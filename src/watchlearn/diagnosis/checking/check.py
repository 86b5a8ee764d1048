"""`check`: whole runs against a clone."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property, partial
from typing import Any

import numpy as np

from watchlearn._base.progress import during, track
from watchlearn.clone.clone import Clone, fitted_of
from watchlearn.clone.explaining import cases_in
from watchlearn.clone.fitted import Fitted
from watchlearn.diagnosis.checking.calibration import calibrated
from watchlearn.diagnosis.checking.comparison import Comparison, checked_outputs
from watchlearn.diagnosis.checking.cusum import marked, stretches
from watchlearn.diagnosis.checking.novelty import Experience
from watchlearn.diagnosis.checking.result import FALSE_ALARMS, Check, Departure, Novelty, Reasons
from watchlearn.diagnosis.checking.surprise import Surprise
from watchlearn.learners.model import Evidence
from watchlearn.runs.action_schema import ActionSchema
from watchlearn.runs.run import Run, as_runs, run_names

LIKE_CASES = 3


@during("Checking")
def check(clone: Clone, runs: Run | Iterable[Run], *, false_alarms: float = FALSE_ALARMS) -> Check:
    """The stretches in which some runs depart from a clone.

    Evidence carries over from one run to the next, so give them in the order in which they happened.

    Args:
        false_alarms: the most departures a step that an unchanged expert is to raise.
    """
    fitted = fitted_of(clone)
    runs = as_runs(runs)
    test = calibrated(fitted, false_alarms)
    experience = Experience(fitted)
    named = zip(runs, run_names(runs), strict=True)
    checked = [
        _CheckedRun(fitted, test.surprise, experience, *each) for each in track(named, "Runs", len(runs))
    ]
    evidence = np.concatenate([each.evidence for each in checked])
    marks = marked(evidence, np.concatenate([each.picks for each in checked]), test.threshold)
    by_run = np.split(marks, np.cumsum([len(each.steps) for each in checked[:-1]], dtype=int))
    return Check(
        len(marks),
        [departure for run, own in zip(checked, by_run, strict=True) for departure in run.departures(own)],
        [novelty for run in checked for novelty in run.novel],
        false_alarms,
        test.threshold,
    )


class _CheckedRun:
    """One run beside the clone's answers. Arrays have a row for each of `steps`, those with weight."""

    def __init__(
        self, fitted: Fitted, surprise: Surprise, experience: Experience, run: Run, name: str
    ) -> None:
        self._fitted = fitted
        self._run = run
        self._name = name
        self._query = fitted.query(run)
        self._asked: list[tuple[int, str]] = []
        self.steps = np.flatnonzero(run.weights)
        self.novel = self._novelties(dict(experience.exceeded(self._query.columns)))
        self.evidence = np.empty((0, len(checked_outputs(fitted.schema.actions))))
        self.picks = np.empty((0, len(surprise.sizes)), np.int16)
        if len(self.steps):
            self._comparison = Comparison.at(fitted.model, self._query, self.steps)
            self.picks = self._comparison.picks
            self._chances = surprise.chances(self._comparison)
            self.evidence = surprise.evidence(self._chances)

    def departures(self, marks: np.ndarray) -> list[Departure]:
        return [self._departure(rows, marks[rows]) for rows in stretches(np.flatnonzero(marks.any(axis=1)))]

    def _departure(self, rows: np.ndarray, marks: np.ndarray) -> Departure:
        actions = self._fitted.schema.actions
        surprises = np.where(marks, -np.log(self._chances[rows]), 0).sum(axis=0)
        places = [place for place in np.argsort(-surprises, kind="stable") if marks[:, place].any()]
        outputs = [checked_outputs(actions)[place] for place in places]
        row = rows[marks[:, places[0]].argmax()]
        step = int(self.steps[row])
        start = int(self.steps[rows[0]])
        stop = int(self.steps[rows[-1]]) + 1
        self._asked.append((step, outputs[0]))
        return Departure(
            self._name,
            start,
            stop,
            self._times(start, stop),
            surprise=float(surprises.sum()),
            unlikely=len(rows),
            outputs=outputs,
            step=step,
            expected=expected_value(actions, self._comparison, row, places[0]),
            happened=actions.values_of(self._run[step : step + 1].labels[0])[outputs[0]],
            novel=bool(self._is_novel[start:stop].any()),
            find_reasons=partial(self._reasons, len(self._asked) - 1),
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
        first, last = self._query.times[[start, stop - 1]].tolist()
        return None if np.isnan(first + last) else (first, last)

    def _reasons(self, place: int) -> Reasons:
        return self._all_reasons[place]

    @cached_property
    def _all_reasons(self) -> list[Reasons]:
        """They take longer than the check itself, so they are found only when they are asked for."""
        return [
            reasons_of(self._fitted, each)
            for each in self._fitted.model.evidence_at(self._query, self._asked)
        ]


def reasons_of(fitted: Fitted, evidence: Evidence) -> Reasons:
    return Reasons(evidence.rule, cases_in(fitted, evidence, LIKE_CASES))


def expected_value(actions: ActionSchema, comparison: Comparison, row: int, output: int) -> Any:
    """The clone's value at one step, for one of the `checked_outputs`."""
    names = comparison.picks.shape[1]
    if output < names:
        return actions.outputs[output].values[comparison.picks[row, output]]
    number = float(comparison.numbers[row, output - names])
    return None if np.isnan(number) else number
