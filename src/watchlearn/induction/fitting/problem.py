"""A sketch and some cases, as functions of the holes' values.

A *setting* is a value for each hole. Several are the rows of an array.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from watchlearn.induction.fitting.margins import Margins
from watchlearn.induction.fitting.scores import NameScore, NumberScore, OddsScore, Score
from watchlearn.induction.target import name_targets
from watchlearn.programs.cue import Cue
from watchlearn.programs.holes import Site
from watchlearn.programs.kinds import LARGEST
from watchlearn.programs.program import Program, RuleList
from watchlearn.programs.signals import Signals
from watchlearn.programs.tape import Tape, holes_of
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.schema import PERIODS

_MOST_VALUES = 1 << 22  # that are computed at once
_LEAST_LANES = 8  # settings, for which a call takes about as long as for one


class Outcome(NamedTuple):
    """How one setting does."""

    setting: np.ndarray
    loss: float
    wrong: np.ndarray  # the steps at which it errs
    is_exact: bool


class Problem:
    """The losses of a sketch's settings on some cases.

    Attributes:
        sites: the holes that some rule depends on, in the order of a setting's values.
        smooth: the places of those that `descent` may move.
        work: the instructions that were run so far, times their steps and settings.
    """

    def __init__(
        self, signals: Signals, scores: Iterable[Score], margins: Margins, sites: Sequence[Site] | None = None
    ) -> None:
        self.signals = signals
        self.margins = margins
        self.scores = [each for each in scores if len(each.rows) and self._holes(each.cues)]
        self.cues = [cue for each in self.scores for cue in each.cues]
        self.sites = list(sites or sorted(self._holes(self.cues)))
        numeric = [cue for each in self.scores if not isinstance(each, NameScore) for cue in each.cues]
        movable = self._holes(numeric) | self.margins.coupled
        self.smooth = [place for place, site in enumerate(self.sites) if site in movable]
        self.is_for_names = not numeric
        self.n_rows = max((len(each.rows) for each in self.scores), default=0)
        self.work = 0

    @classmethod
    def of(cls, program: Program, cases: Arrays, sites: Sequence[Site] | None = None) -> Problem:
        """The problem of fitting all of a sketch's outputs to some cases."""
        signals = Signals.of(cases)
        margins = Margins(signals.meanings)
        return cls(signals, _scores(program, cases, margins), margins, sites)

    def __len__(self) -> int:
        return len(self.signals)

    def losses(self, settings: np.ndarray) -> np.ndarray:
        """Each setting's loss."""
        most = max(_MOST_VALUES // (len(self) * len(self.cues)), _LEAST_LANES)
        parts = (self._by_score(settings[first : first + most]) for first in range(0, len(settings), most))
        with np.errstate(all="ignore"):
            return np.concatenate([sum(each.losses(values) for each, values in part) for part in parts])

    def outcome(self, setting: np.ndarray) -> Outcome:
        parts = self._by_score(setting[None])
        with np.errstate(all="ignore"):
            return Outcome(
                setting,
                float(sum(each.losses(values)[0] for each, values in parts)),
                np.unique(
                    np.concatenate([np.empty(0, int), *(each.rows[each.is_wrong(v)] for each, v in parts)])
                ),
                all(each.is_exact(values) for each, values in parts),
            )

    def allowance(self, outcome: Outcome) -> float:
        return max(each.allowance(len(outcome.wrong)) for each in self.scores)

    def residuals(self, settings: np.ndarray, units: dict[Site, float]) -> list[np.ndarray]:
        """Each score's residuals, with the comparisons in some units."""
        values = self.values(self._smooth_tape, settings, units)
        parts = zip(
            self.scores, self._split(values, [len(each.smooth_cues) for each in self.scores]), strict=True
        )
        return [each.residuals(own) for each, own in parts]

    def units(self, setting: np.ndarray) -> dict[Site, float]:
        """For each comparison, the factor that gives its value a spread of about 1."""
        if not self.margins.compared:
            return {}
        values = self.values(self._compared_tape, setting[None])[:, :, 0]
        return {site: 1 / _spread(each) for site, each in zip(self.margins.compared, values, strict=True)}

    def values(self, tape: Tape, settings: np.ndarray, units: dict[Site, float] | None = None) -> np.ndarray:
        self.work += tape.work * len(self) * max(len(settings), _LEAST_LANES)
        factors = {site: np.full(len(settings), each) for site, each in (units or {}).items()}
        return tape.values(dict(zip(self.sites, settings.T, strict=True)) | factors)

    @cached_property
    def _tape(self) -> Tape:
        return Tape(self.cues, self.signals)

    @cached_property
    def _smooth_tape(self) -> Tape:
        return Tape([cue for each in self.scores for cue in each.smooth_cues], self.signals)

    @cached_property
    def _compared_tape(self) -> Tape:
        return Tape(list(self.margins.compared.values()), self.signals)

    def _by_score(self, settings: np.ndarray) -> list[tuple[Score, np.ndarray]]:
        parts = self._split(self.values(self._tape, settings), [len(each.cues) for each in self.scores])
        return list(zip(self.scores, parts, strict=True))

    def _split(self, values: np.ndarray, counts: list[int]) -> list[np.ndarray]:
        """Each score's own cues, at its own rows."""
        parts = zip(self.scores, np.split(values, np.cumsum(counts)[:-1]), strict=True)
        return [own if len(each.rows) == len(self) else own[:, each.rows] for each, own in parts]

    def _holes(self, cues: Sequence[Cue]) -> set[Site]:
        return holes_of(cues, self.signals.meanings)


def _scores(program: Program, cases: Arrays, margins: Margins) -> Iterator[Score]:
    actions = cases.schema.actions
    targets = {each.name: each for each in name_targets(cases) if actions.naming}
    counted = np.flatnonzero(cases.weights)
    for written in program.outputs:
        odds = tuple(each for each in written.rules if each.log_odds)
        rules = written.without_models()
        if target := targets.get(written.output):
            if rules.rules:
                yield NameScore(rules, target.meaning, target.labels, counted, margins)
            if odds:
                yield OddsScore(RuleList(written.output, odds), target.meaning, target.labels, counted)
        elif rules.rules:
            place = actions.parameters.index(written.output)
            numbers = cases.label_parameters[:, place]
            rows = counted[np.isfinite(numbers[counted]) & _is_for(written, program, cases)[counted]]
            if len(rows):
                yield NumberScore(rules, numbers, rows, PERIODS.get(actions.kinds[place]))


def _is_for(rules: RuleList, program: Program, cases: Arrays) -> np.ndarray:
    """Whether a number's rules are those for the expert's name, at each case."""
    names = cases.schema.actions.names
    if rules.of is not None:
        return cases.labels == names.index(rules.of)
    others = [
        names.index(each.of) for each in program.outputs if each.output == rules.output and each is not rules
    ]
    return ~np.isin(cases.labels, others)


def _spread(values: np.ndarray) -> float:
    known = values[np.abs(values) < LARGEST]
    if not len(known):
        return 1.0
    low, high = np.quantile(known, [0.2, 0.8])
    return float(high - low) or float(known.std()) or 1.0
