"""Choosing the steps that a smaller clone stores."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.progress import track
from watchlearn.clone.clone import Clone, fitted_of
from watchlearn.clone.fitted import Fitted
from watchlearn.learners.model import Model, with_past
from watchlearn.runs.archive import Archive

_FOR_EACH_ACTION = 0.25  # the share of the room that is first filled with cases of each action alike
_FOR_A_SAMPLE = 0.5  # and the share that is filled, with a random sample, before condensing
_ROUNDS = 12  # of condensing
_EXAMINED = 60_000  # the cases that condensing tries in all
_SHORT = 0.1  # of their whole pasts; where cases need more, runs are kept from their start


class Condenser:
    """Makes smaller clones of one clone.

    Attributes:
        least: the fewest steps that hold a case of every action.
    """

    def __init__(self, clone: Clone) -> None:
        self._fitted = fitted_of(clone)
        history = self._fitted.model.history_needed()
        if history is None:
            raise InputError(
                f"A {clone.learner.spec} clone does not answer from its cases, so there are none to drop. "
                "Reduce a clone of auto or of a case-based learner."
            )
        self._history = history
        self._cases = self._fitted.cases
        self._positions = self._cases.positions
        is_window = self._fitted.model.reach is not None
        is_short = is_window or history.steps.sum() < _SHORT * self._positions.sum()
        self._whole_past = not is_short
        self._needs = history.steps if is_short else self._positions
        self._order = self._shuffled(np.flatnonzero(history.weights))
        cheapest = self._order[np.argsort(self._needs[self._order], kind="stable")]
        self._firsts = cheapest[np.unique(self._cases.labels[cheapest], return_index=True)[1]]
        self._by_action = cheapest if self._whole_past else self._order
        self.least = int(self._with_past(self._firsts).sum())

    def shrunk(self, room: int, condense: bool = True) -> Clone:
        """A clone that stores at most `room` steps, the kept cases' pasts included."""
        if room < self.least:
            raise InputError(
                f"A case of every action, with its past, takes {self.least:,} steps, and {room:,} were "
                "asked for. Keep more."
            )
        stored = self._with_past(self._order)
        if stored.sum() <= room:
            return Clone(self._cut(stored))
        stored = self._with_past(self._firsts)
        labels = self._cases.labels[self._by_action]
        share = int(_FOR_EACH_ACTION * room / len(self._firsts))
        for first in self._firsts:
            own = self._by_action[labels == self._cases.labels[first]]
            self._fill(stored, own, min(int(np.count_nonzero(stored)) + share, room))
        if condense and not self._whole_past and len(self._firsts) > 1:
            self._fill(stored, self._order, int(_FOR_A_SAMPLE * room))
            self._condense(stored, room)
        self._fill(stored, self._order, room)
        return Clone(self._cut(stored))

    def _condense(self, stored: np.ndarray, room: int) -> None:
        """Add the cases that the stored ones get wrong (Hart, 1968), but not noise (Wilson, 1972)."""
        left = self._order[~stored[self._order]][:_EXAMINED]
        # New cases can change a model anywhere, so every round tries all cases where that is quick.
        rounds = [left] * _ROUNDS if self._history.is_quick else np.array_split(left, _ROUNDS)
        for done, tried in enumerate(track(rounds, "Condensing")):
            wrong = tried[~self._is_right(self._cut(stored).model, tried)]
            sound = np.zeros(len(wrong), bool)
            for part, model in self._noise_filters:
                sound[part[wrong]] = self._is_right(model, wrong[part[wrong]])
            used = int(np.count_nonzero(stored))
            self._fill(stored, wrong[sound], used + (room - used) // (_ROUNDS - done))

    @cached_property
    def _noise_filters(self) -> list[tuple[np.ndarray, Model]]:
        """Each half of the cases, with a model of the other half. A case that it gets wrong is noise."""
        cases = self._cases
        model = self._fitted.model
        if self._history.ignores_noise:  # that is better than a half, which may lack a rare situation
            return [(np.ones(len(cases), bool), model)]
        early = np.arange(len(cases)) <= np.median(np.flatnonzero(cases.weights))
        extend = self._fitted.learner.recipe.extend
        return [(half, extend(cases.with_weights(cases.weights * ~half), model)) for half in (early, ~early)]

    def _is_right(self, model: Model, asked: np.ndarray) -> np.ndarray:
        """Whether a model gives each of some cases its label."""
        if not len(asked):
            return np.zeros(0, bool)
        steps = np.sort(asked)
        codes = model.predict(self._cases, steps, parameters=False).decision.code
        return codes[steps.searchsorted(asked)] == self._cases.labels[asked]

    def _shuffled(self, cases: np.ndarray) -> np.ndarray:
        """Some cases in a random order. Where a case needs its whole past, each run stays in order."""
        random = np.random.default_rng(0)
        if not self._whole_past:
            return random.permutation(cases)
        starts = self._cases.starts
        ranks = random.permutation(len(starts))
        return cases[np.argsort(ranks[starts.searchsorted(cases, "right")], kind="stable")]

    def _with_past(self, cases: np.ndarray) -> np.ndarray:
        """A mask of some cases and of the steps that they need."""
        return with_past(cases, self._needs[cases], len(self._cases))

    def _fill(self, stored: np.ndarray, cases: np.ndarray, room: int) -> None:
        """Store as many of the first cases as fit."""

        def size(count: int) -> int:
            return int(np.count_nonzero(stored | self._with_past(cases[:count])))

        count = bisect_right(range(1, min(len(cases), room) + 1), room, key=size)
        stored |= self._with_past(cases[:count])

    def _starts(self, steps: np.ndarray) -> np.ndarray:
        """The places among some steps where an unbroken stretch of a run begins, and their end."""
        begins = (np.diff(steps, prepend=-2) > 1) | (self._positions[steps] == 0)
        return np.append(np.flatnonzero(begins), len(steps))

    def _cut(self, stored: np.ndarray) -> Fitted:
        """The clone of the stored steps, a run for each stretch. A step votes if it has the past it needs."""
        archive = self._fitted.archive
        steps = np.flatnonzero(stored)
        starts = self._starts(steps)
        firsts = steps[starts[:-1]]
        weights = self._history.weights[steps] * self._has_past(steps, starts)
        taught = int(np.count_nonzero(firsts < archive.starts[archive.taught]))
        kept = replace(archive.steps[steps], weights=weights.astype(np.float32))
        if not taught:
            kept = replace(kept, labels=None)
        return self._fitted.with_archive(Archive(kept, starts, tuple(_names(archive, firsts)), taught))

    def _has_past(self, steps: np.ndarray, starts: np.ndarray) -> np.ndarray:
        if self._history.met:
            return self._history.met(steps, starts)
        behind = np.arange(len(steps)) - np.repeat(starts[:-1], np.diff(starts))
        return behind >= self._needs[steps]


def _names(archive: Archive, cases: np.ndarray) -> Iterator[str]:
    """The name of the stretch that begins at each of some cases."""
    runs = archive.starts.searchsorted(cases, "right") - 1
    for run, step in zip(runs.tolist(), (cases - archive.starts[runs]).tolist(), strict=True):
        yield f"{archive.names[run]}[{step}:]" if step else archive.names[run]
