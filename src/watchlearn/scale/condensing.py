"""Choosing the steps that a smaller clone stores."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.progress import track
from watchlearn.clone.clone import Clone
from watchlearn.learners.auto.model import LeafVote
from watchlearn.learners.auto.needs import Needs
from watchlearn.learners.model import Model, Wrapping
from watchlearn.learners.neighbours.case_based import SIMILARITIES, Retrieval
from watchlearn.retrieval.grouping import digest_column
from watchlearn.runs.archive import Archive
from watchlearn.similarity.pasts import Reactive, Windowed

_FOR_EACH_ACTION, _FOR_A_SAMPLE = 0.25, 0.5  # shares of the room that are filled before condensing
_ROUNDS, _EXAMINED = 12, 60_000  # of condensing, and the cases that it tries in all
_SHORT = 0.1  # of their whole pasts; where cases need more, runs are kept from their start


class Condenser:
    """Makes smaller clones of one clone.

    Attributes:
        least: the fewest steps that hold a case of every action.
    """

    def __init__(self, clone: Clone) -> None:
        if clone.learner._name not in (*SIMILARITIES, "auto"):
            raise InputError(
                f"A {clone.learner.spec} clone does not answer from its cases, so there are none to drop. "
                "Reduce a clone of auto or of a case-based learner."
            )
        self._clone, self._cases = clone, clone._cases
        self._positions, model = self._cases.positions, _unwrapped(clone._model)
        self._needs, self._weights, self._whole_past = self._positions, self._cases.weights, True
        self._cues = Needs(model) if isinstance(model, LeafVote) else None
        if self._cues:
            needs = self._cues.steps()
            if needs.sum() < _SHORT * self._positions.sum():
                self._needs, self._whole_past = needs, False
        elif isinstance(model, Retrieval) and _is_windowed(model, clone):
            self._needs = np.minimum(self._positions, getattr(model.recipe.similarity, "k", 1) // 2)
            self._weights, self._whole_past = _merged(model, self._needs), False
        voting = np.flatnonzero(self._weights)
        self._order = self._shuffled(voting)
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
            return self._cut(stored)
        stored, labels = self._with_past(self._firsts), self._cases.labels[self._by_action]
        share = int(_FOR_EACH_ACTION * room / len(self._firsts))
        for first in self._firsts:
            own = self._by_action[labels == self._cases.labels[first]]
            self._fill(stored, own, min(int(np.count_nonzero(stored)) + share, room))
        if condense and not self._whole_past and len(self._firsts) > 1:
            self._fill(stored, self._order, int(_FOR_A_SAMPLE * room))
            self._condense(stored, room)
        self._fill(stored, self._order, room)
        return self._cut(stored)

    def _condense(self, stored: np.ndarray, room: int) -> None:
        """Add the cases that the stored ones get wrong (Hart, 1968), but not noise (Wilson, 1972)."""
        left = self._order[~stored[self._order]][:_EXAMINED]
        # New cases can change a tree anywhere, so every round tries all cases, which trees do quickly.
        rounds = [left] * _ROUNDS if self._cues else np.array_split(left, _ROUNDS)
        for done, tried in enumerate(track(rounds, "Condensing")):
            wrong = tried[~self._is_right(self._cut(stored)._model, tried)]
            sound = np.zeros(len(wrong), bool)
            for half, judge in self._judges:
                sound[half[wrong]] = self._is_right(judge, wrong[half[wrong]])
            used = int(np.count_nonzero(stored))
            self._fill(stored, wrong[sound], used + (room - used) // (_ROUNDS - done))

    @cached_property
    def _judges(self) -> list[tuple[np.ndarray, Model]]:
        """Each half of the cases, with a model of the other half. A case that it gets wrong is noise."""
        cases, clone = self._cases, self._clone
        if isinstance(trees := _unwrapped(clone._model), LeafVote) and not trees.plan.least:
            # Validation chose what one tree takes for noise, and a half may lack a rare situation.
            return [(np.ones(len(cases), bool), trees)]
        early = np.arange(len(cases)) <= np.median(np.flatnonzero(cases.weights))
        extend = clone.learner._recipe.extend
        return [(h, extend(cases.with_weights(cases.weights * ~h), clone._model)) for h in (early, ~early)]

    def _is_right(self, model: Model, asked: np.ndarray) -> np.ndarray:
        if isinstance(trees := _unwrapped(model), LeafVote):
            shares = trees.shares(trees.program.columns(self._cases).take(asked, axis=1))
            return shares.argmax(axis=1) == self._cases.labels[asked]
        steps, right = np.flatnonzero(self._with_past(asked)), np.zeros(len(self._cases), bool)
        if len(steps):
            right[asked] = True
            episode, query = model.start(), self._cases.part(steps, np.array([0, len(steps)]))
            for case, moment in zip(steps.tolist(), query.moments(), strict=True):
                episode.observe(moment)
                right[case] = right[case] and episode.vote()[0] == self._cases.labels[case]
        return right[asked]

    def _shuffled(self, cases: np.ndarray) -> np.ndarray:
        """Where a case needs its whole past, the runs are shuffled and each stays in order."""
        random, starts = np.random.default_rng(0), self._cases.starts
        if not self._whole_past:
            return random.permutation(cases)
        ranks = random.permutation(len(starts))
        return cases[np.argsort(ranks[starts.searchsorted(cases, "right")], kind="stable")]

    def _with_past(self, cases: np.ndarray) -> np.ndarray:
        size = len(self._cases) + 1
        edges = np.bincount(cases - self._needs[cases], minlength=size)
        edges -= np.bincount(cases + 1, minlength=size)
        return edges.cumsum()[:-1] > 0

    def _fill(self, stored: np.ndarray, cases: np.ndarray, room: int) -> None:
        """Store as many of the first cases as fit."""
        low, high = 0, min(len(cases), room)
        while low < high:
            middle = (low + high + 1) // 2
            fits = np.count_nonzero(stored | self._with_past(cases[:middle])) <= room
            low, high = (middle, high) if fits else (low, middle - 1)
        stored |= self._with_past(cases[:low])

    def _cut(self, stored: np.ndarray) -> Clone:
        """Each stretch of stored steps becomes a run. A step votes only if it has the past it needs."""
        clone, steps = self._clone, np.flatnonzero(stored)
        begins = np.flatnonzero((np.diff(steps, prepend=-2) > 1) | (self._positions[steps] == 0))
        starts = np.append(begins, len(steps))
        behind = np.arange(len(steps)) - np.repeat(begins, np.diff(starts))
        whole = self._cues.met(steps, starts) if self._cues else behind >= self._needs[steps]
        weights = (self._weights[steps] * whole).astype(np.float32)
        archive = clone._archive
        taught = int(np.count_nonzero(steps[begins] < archive.starts[archive.taught]))
        kept = replace(archive.steps[steps], weights=weights)
        kept = kept if taught else replace(kept, labels=None)
        return clone._of(Archive(kept, starts, tuple(_names(archive, steps[begins])), taught))


def _names(archive: Archive, cases: np.ndarray) -> Iterator[str]:
    runs = archive.starts.searchsorted(cases, "right") - 1
    for run, step in zip(runs.tolist(), (cases - archive.starts[runs]).tolist(), strict=True):
        yield f"{archive.names[run]}[{step}:]" if step else archive.names[run]


def _unwrapped(model: Model) -> Model:
    return _unwrapped(model.inner) if isinstance(model, Wrapping) else model


def _is_windowed(retrieval: Retrieval, clone: Clone) -> bool:
    """Whether it reads only a window of the latest steps. A given cue, which adds a feature, may read any."""
    windowed = isinstance(retrieval.recipe.similarity, Reactive | Windowed)
    return windowed and retrieval.base.arrays.schema == clone._schema


def _merged(retrieval: Retrieval, needs: np.ndarray) -> np.ndarray:
    """The weights with equal cases merged. No vote changes, as only the first few can be neighbours."""
    base, recipe, cases = retrieval.base, retrieval.recipe, retrieval.base.arrays
    if not base.repeats:
        return cases.weights
    voting = np.flatnonzero(cases.weights)
    digests = np.zeros(len(voting), np.uint64)
    for back in range(needs.max() + 1):
        there, step = needs[voting] >= back, np.maximum(voting - back, 0)
        digest_column(np.where(there, base.distinct[step], -1), digests)
        if back:
            digest_column(np.where(there, cases.done[step], -1), digests)
    if recipe.ties == "all":
        digest_column(cases.labels[voting], digests)
    order = np.argsort(digests, kind="stable")
    voting, firsts = voting[order], digests[order].searchsorted(digests[order])
    spare, weights = np.arange(len(voting)) - firsts >= recipe.neighbours, cases.weights.copy()
    if recipe.ties == "all":
        np.add.at(weights, voting[firsts[spare]], cases.weights[voting[spare]])
    weights[voting[spare]] = 0
    return weights
