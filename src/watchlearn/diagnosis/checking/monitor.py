"""`Monitor`: a live stream against a clone, one step at a time."""

from __future__ import annotations

from collections import defaultdict, deque
from dataclasses import dataclass
from functools import partial
from math import inf, log
from operator import attrgetter
from typing import Any

import numpy as np

from watchlearn.clone.clone import Clone, fitted_of
from watchlearn.clone.episode import Episode
from watchlearn.diagnosis.checking.calibration import calibrated
from watchlearn.diagnosis.checking.check import expected_value, reasons_of
from watchlearn.diagnosis.checking.comparison import Comparison, checked_outputs
from watchlearn.diagnosis.checking.cusum import GAP, stretches
from watchlearn.diagnosis.checking.novelty import Experience
from watchlearn.diagnosis.checking.result import FALSE_ALARMS, Departure
from watchlearn.learners.decisions import Predictions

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
    """

    def __init__(self, clone: Clone, *, false_alarms: float = FALSE_ALARMS) -> None:
        self._fitted = fitted_of(clone)
        self._test = calibrated(self._fitted, false_alarms)
        self._experience = Experience(self._fitted)
        self._outputs = checked_outputs(self._fitted.schema.actions)
        self._levels: dict[tuple[int, int | None], _Level] = defaultdict(
            partial(_Level, self._test.threshold)
        )
        self._seen = 0
        self.reset()

    def reset(self, name: str = "") -> None:
        """Begin a new episode. The evidence so far is kept, as a change may show once in each."""
        self.novel: list[str] = []
        self._name = name
        self._episode = Episode(self._fitted)
        self._latest: Departure | None = None
        for level in self._levels.values():
            level.waiting.clear()

    def see(self, observation: Any, action: Any, time: Any = None) -> Departure | None:
        """Take in what the expert saw and did. If that step departs, give its departure so far."""
        actions = self._fitted.schema.actions
        codes, numbers = actions.encode_outputs(action)
        self._episode.act(observation, time)
        self._episode.correct(action)
        moment, decision, parameters = self._episode.last("check")
        self.novel = [name for name, _ in self._experience.exceeded(list(moment.values[:, None]))]
        comparison = Comparison.of(
            Predictions.of_steps([(decision, parameters)]), np.array([codes]), numbers[None]
        )
        chances = self._test.surprise.chances(comparison)
        (evidence,) = self._test.surprise.evidence(chances)
        self._seen += 1
        departure = None
        for place, chance in enumerate(chances[0].tolist()):
            step = _Unlikely(moment.step, moment.time, -log(chance), bool(self.novel))
            groups = [None, *comparison.picks[0, place : place + 1].tolist()]
            marked = {
                each
                for group in groups
                for each in self._levels[place, group].marks(evidence[place], self._seen, step)
            }
            if marked:
                departure = self._latest = self._departure(place, marked, comparison, action)
        return departure

    def _departure(
        self, place: int, marked: set[_Unlikely], comparison: Comparison, action: Any
    ) -> Departure:
        """The stretch that ends now: one output's marked steps, with the latest departure if it is near."""
        actions = self._fitted.schema.actions
        steps = np.unique([each.step for each in marked])
        start = int(stretches(steps)[-1][0])
        old = self._latest if self._latest and start - self._latest.stop < GAP else None
        own = sorted((each for each in marked if each.step >= start), key=attrgetter("step"))
        new = [each for each in own if not old or each.step >= old.stop]
        first, last = own[0], own[-1]
        output = self._outputs[place]
        reasons = reasons_of(self._fitted, self._episode.runner.evidence_for(output))
        began = min(first.time, old.times[0]) if old and old.times else first.time
        return Departure(
            self._name,
            min(start, old.start) if old else start,
            last.step + 1,
            None if np.isnan(began + last.time) else (began, last.time),
            surprise=sum(each.surprise for each in new or [last]) + (old.surprise if old else 0),
            unlikely=len(new) + (old.unlikely if old else 0),
            outputs=list(dict.fromkeys([output, *(old.outputs if old else ())])),
            step=last.step,
            expected=expected_value(actions, comparison, 0, place),
            happened=actions.values_of(action)[output],
            novel=any(each.is_novel for each in own) or bool(old and old.novel),
            find_reasons=lambda: reasons,
        )
