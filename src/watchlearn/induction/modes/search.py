"""Attempts at a chart, for as long as they promise to explain the log."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

import numpy as np

from watchlearn.induction.modes.annealing import annealed, rebuilt
from watchlearn.induction.modes.chart import MOST_MODES, NO_LABEL, Chart
from watchlearn.induction.modes.followed import Followed
from watchlearn.induction.modes.guards import Column, Guards, columns_of
from watchlearn.induction.modes.replay import Replay
from watchlearn.induction.modes.shown import shown_labels
from watchlearn.induction.modes.tidying import tidied
from watchlearn.induction.round import Round
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators.logic import OPPOSITES

_STEPS = (3_000, 12_000)  # that a chart is sought on, and finished on
_GLANCE = 300  # edits without a gain, after which a first look ends
_PATIENCE = 600  # the same for a whole attempt
_REBUILDS = 3  # in one attempt
_MOST_FEATURES = 10
_PROMISING = 0.65  # of the first rules' errors, that a first look may leave
_CLOSE = 0.4  # the same for a whole attempt, if it is to be finished


class ChartSearch:
    """Each attempt anneals a draft, which may catch up with the log, and then the same chart acting alone.

    A draft starts from one mode for each label, from one mode for all, or from the best draft so far.

    Attributes:
        is_promising: whether some attempt has explained much of what the first rules do not.
    """

    def __init__(self) -> None:
        self.n_attempts = 0
        self.is_promising = False
        self._random = Random(0)
        self._best_draft: Chart | None = None
        self._best: Chart | None = None
        # A chart knows these by their places, so they are only ever added to.
        self._columns: dict[Column, None] = {}
        self._keys: dict[Cue, None] = {}

    def attempt(self, now: Round, tests: Sequence[Cue]) -> Followed | None:
        """A chart on a round's features and some more tests, if it is shorter than all before it."""
        first = now.first.rules
        quick, whole = self._replays(now, tests)
        self._random.seed(int(now.random.integers(1 << 32)))
        start = _STARTS[self.n_attempts % len(_STARTS)]
        self.n_attempts += 1
        draft = self._anew(first, quick, start(quick)) if start else self._rebuilt(quick)
        if not draft:
            return None
        self._best_draft = min(filter(None, (self._best_draft, draft.chart)), key=quick.length)
        if _share_left(first, draft) > _CLOSE:
            return None
        alone = draft.chart._replace(shown=(NO_LABEL,) * draft.chart.n_modes)
        found = tidied(annealed(whole, alone, _GLANCE, self._random), now.settings.least_support)
        is_shorter = not self._best or whole.length(found.chart) < whole.length(self._best)
        if not (is_shorter and found.chart.n_modes > 1 and _share_left(first, found) <= _PROMISING):
            return None
        self._best = found.chart
        return found

    def _anew(self, first: DecisionList, replay: Replay, start: Chart) -> Followed | None:
        glance = annealed(replay, start, _GLANCE, self._random)
        self.is_promising |= _share_left(first, glance) <= _PROMISING
        return annealed(replay, glance.chart, _PATIENCE, self._random) if self.is_promising else None

    def _rebuilt(self, replay: Replay) -> Followed | None:
        if not (chart := self._best_draft):
            return None
        for _ in range(_REBUILDS):
            chart = min(chart, rebuilt(replay, chart, _GLANCE, self._random).chart, key=replay.length)
        return None if chart is self._best_draft else Followed(replay, chart)

    def _replays(self, now: Round, tests: Sequence[Cue]) -> list[Replay]:
        vocabulary = now.vocabulary
        table = now.table
        features = [cue for cue in now.features[:_MOST_FEATURES] if len(vocabulary.levels(cue)) > 1]
        keys = list(filter(vocabulary.is_key, features))
        tests = [each for each in dict.fromkeys(tests) if table.test(each).value not in keys]
        events = [*tests, *(event for key in keys for event in vocabulary.tests(key))]
        values = [each.inputs[0] if each.operator in OPPOSITES else each for each in tests]
        self._columns |= dict.fromkeys(columns_of(vocabulary, [*features, *values], events))
        self._keys |= dict.fromkeys([*keys, *tests])
        guards = Guards(vocabulary, list(self._columns))
        keys_signals = [table.sample.signals[cue] for cue in self._keys]
        shown = shown_labels(table, events)
        return [Replay(table, guards, keys_signals, shown, each) for each in _STEPS]


def _share_left(rules: DecisionList, found: Followed) -> float:
    """A chart's errors as a share of those of some rules, both beyond the slips."""
    table = rules.table
    to_explain = max(rules.excess / table.size, table.slip_rate / 2)
    return float((found.error_rate - table.slip_rate) / to_explain)


def _of_one_mode(replay: Replay) -> Chart:
    return Chart((NO_LABEL,))


def _of_labels(replay: Replay) -> Chart:
    """A mode for each label that lasts, the commonest first."""
    counts = np.bincount(replay.labels[replay.labels != NO_LABEL])
    shown = np.bincount(replay.shown[replay.shown != NO_LABEL], minlength=len(counts))
    labels = [each for each in np.argsort(-counts, kind="stable").tolist() if 2 * shown[each] > counts[each]]
    return Chart(tuple(labels[: MOST_MODES - 2]) or (NO_LABEL,))


_STARTS = (_of_labels, _of_one_mode, None, _of_labels, None, _of_one_mode, None)  # None for the best draft
