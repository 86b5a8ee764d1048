"""`Monitor`: a live stream against a clone, one step at a time."""

from __future__ import annotations

from collections import defaultdict, deque
from dataclasses import dataclass
from functools import partial
from math import inf
from operator import attrgetter
from typing import Any

import numpy as np

from watchlearn.clone.clone import Clone, fitted_of
from watchlearn.clone.episode import Episode
from watchlearn.diagnosis.checking.beginnings import PERIODS_TRIED, handicaps, period_of
from watchlearn.diagnosis.checking.calibration import calibrated
from watchlearn.diagnosis.checking.check import expected_value, reasons_of
from watchlearn.diagnosis.checking.comparison import Comparison
from watchlearn.diagnosis.checking.cusum import GAP, stretches
from watchlearn.diagnosis.checking.gross import Alarms, GrossWatch
from watchlearn.diagnosis.checking.result import FALSE_ALARMS, UNLIKELY, Departure, kind_of
from watchlearn.learners.decisions import Predictions
from watchlearn.programs.circuit import Tracker

_MOST_WAITING = 1_000  # unlikely steps of one output


@dataclass(frozen=True)
class _Unlikely:
    """A step that raised an output's level."""

    step: int
    time: float
    surprise: float
    is_novel: bool


class _Level:
    """One level of `cusum`, with the steps that have raised it and are not marked yet."""

    def __init__(self, threshold: float) -> None:
        self.waiting: deque[_Unlikely] = deque(maxlen=_MOST_WAITING)
        self._threshold = threshold
        self._level = 0.0
        self._end = inf

    def marks(self, evidence: float, seen: int, step: _Unlikely) -> list[_Unlikely]:
        """Add the evidence of the step that is the `seen`th of all, and give the steps that this marks."""
        if seen > self._end:
            self._level = 0.0
            self._end = inf
            self.waiting.clear()
        level = self._level + evidence
        self._level = min(max(level, 0.0), self._threshold)
        if evidence > 0:
            self.waiting.append(step)
        marked = []
        if level >= self._threshold and evidence > 0:
            self._end = seen + GAP
            marked = list(self.waiting)
        if not 0 < level < self._threshold:
            self.waiting.clear()
        return marked


class Monitor:
    """Checks a stream as `check` does a log, at a constant cost a step.

    Attributes:
        novel: the features whose values at the last step training never showed.
        warnings: what a person must know before trusting its alarms.
    """

    def __init__(self, clone: Clone, *, false_alarms: float = FALSE_ALARMS) -> None:
        self._fitted = fitted_of(clone)
        self._test = calibrated(self._fitted, false_alarms)
        self._period = period_of(self._fitted.model)
        self._levels: dict[tuple[int, int | None], _Level] = defaultdict(
            partial(_Level, self._test.threshold)
        )
        self._seen = 0
        self.warnings = list(self._test.warnings)
        self.reset()

    def reset(self, name: str = "") -> None:
        """Begin a new episode. The evidence so far is kept, as a change may show once in each."""
        self.novel: list[str] = []
        self._name = name
        self._steps = 0
        self._phases = {Episode(self._fitted): each for each in handicaps(self._period).tolist()}
        self._tracker = Tracker(self._test.allowances.circuit)
        self._watch = GrossWatch(self._test.gross)
        self._latest: Departure | None = None
        for level in self._levels.values():
            level.waiting.clear()

    def see(self, observation: Any, action: Any, time: Any = None) -> Departure | None:
        """Take in what the expert saw and did. If that step departs, give its departure so far."""
        test = self._test
        codes, numbers = self._fitted.schema.actions.encode_outputs(action)
        episode, comparison = self._compared(observation, action, time, np.array([codes]), numbers[None])
        moment = episode.last("check").moment
        columns = list(moment.values[:, None])
        self.novel = [name for name, _ in test.experience.exceeded(columns)]
        values = np.array(self._tracker.step(moment), np.float64)[:, None]
        beyond = test.experience.beyond(columns, np.zeros(1, int))
        comparison, is_void = test.allowances.applied(comparison, values, np.array([self._steps]), beyond)
        chances = test.surprise.chances(comparison)
        (evidence,) = test.evidence(chances, is_void)
        done = np.append(codes[: comparison.picks.shape[1]], numbers)[None]
        alarms = self._watch.add(comparison, done, moment.values[None, list(test.gross.sensors)])
        self._seen += 1
        departure = None
        for place, surprise in enumerate(np.nan_to_num(-np.log(chances[0])).tolist()):
            step = _Unlikely(self._steps, moment.time, surprise, bool(self.novel))
            groups = [None, *comparison.picks[0, place : place + 1].tolist()]
            marked = {
                each
                for group in groups
                for each in self._levels[place, group].marks(evidence[place], self._seen, step)
            }
            kind = _kind_at(alarms, place)
            if marked or kind != UNLIKELY or alarms.is_far[0, place]:
                departure = self._departure(episode, place, marked | {step}, comparison, action, alarms)
                self._latest = departure
        self._steps += 1
        return departure

    def _compared(
        self, observation: Any, action: Any, time: Any, codes: np.ndarray, numbers: np.ndarray
    ) -> tuple[Episode, Comparison]:
        """The step as the clone sees it. A clone that counts steps is at first tried in each phase."""
        comparisons = {}
        for phase, episode in enumerate(self._phases):
            for _ in range(1 if self._steps else phase + 1):
                episode.act(observation, time)
                episode.correct(action)
            _, decision, parameters = episode.last("check")
            comparisons[episode] = Comparison.of(
                Predictions.of_steps([(decision, parameters)]), codes, numbers
            )
            if len(self._phases) > 1:
                self._phases[episode] += self._test.surprise.nats(comparisons[episode])
        best = min(self._phases, key=self._phases.__getitem__)
        if self._steps == PERIODS_TRIED * self._period:
            self._phases = {best: 0.0}
        return best, comparisons[best]

    def _departure(
        self,
        episode: Episode,
        place: int,
        marked: set[_Unlikely],
        comparison: Comparison,
        action: Any,
        alarms: Alarms,
    ) -> Departure:
        """The stretch that ends now: one output's marked steps, with the latest departure if it is near."""
        schema = self._fitted.schema
        gap = int(self._test.gaps[place])
        start = int(stretches(np.unique([each.step for each in marked]), gap)[-1][0])
        old = self._latest if self._latest and start - self._latest.stop < gap else None
        own = sorted((each for each in marked if each.step >= start), key=attrgetter("step"))
        new = [each for each in own if not old or each.step >= old.stop]
        first, last = own[0], own[-1]
        output = schema.actions.parts[place]
        reasons = reasons_of(self._fitted, episode.runner.evidence_for(output))
        began = min(first.time, old.times[0]) if old and old.times else first.time
        failed = [
            schema.features[self._test.gross.sensors[each]].name
            for each in np.flatnonzero(alarms.failed).tolist()
        ]
        kind = _kind_at(alarms, place)
        return Departure(
            self._name,
            min(start, old.start) if old else start,
            last.step + 1,
            None if np.isnan(began + last.time) else (began, last.time),
            kind=old.kind if old and kind == UNLIKELY else kind,
            sensors=list(dict.fromkeys([*(old.sensors if old else ()), *failed])),
            surprise=sum(each.surprise for each in new or [last]) + (old.surprise if old else 0),
            unlikely=len(new) + (old.unlikely if old else 0),
            outputs=list(dict.fromkeys([output, *(old.outputs if old else ())])),
            step=last.step,
            expected=expected_value(schema.actions, comparison, 0, place),
            happened=schema.actions.values_of(action)[output],
            novel=old.novel if old and old.start <= start else first.is_novel,
            find_reasons=lambda: reasons,
        )


def _kind_at(alarms: Alarms, place: int) -> str:
    """The gross change at one step and output. A failed sensor is told once, with the first output."""
    is_stuck = alarms.stuck[0, place] > 0 and alarms.is_costly[0, place]
    return kind_of(place == 0 and bool(alarms.failed.any()), alarms.is_new[0, place], is_stuck)
