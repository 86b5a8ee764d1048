"""What was learned."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from copy import deepcopy
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.progress import track
from watchlearn.clone.explaining import explain
from watchlearn.clone.explanation import Explanation
from watchlearn.clone.player import Player
from watchlearn.learners.model import Learned, Model
from watchlearn.runs.archive import Archive
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.run import Run, as_runs, steps_of
from watchlearn.runs.schema import Schema

if TYPE_CHECKING:
    from watchlearn.clone.learner import Learner
    from watchlearn.clone.policy import Policy


class Clone:
    """Acts like the expert. It is immutable, so threads can share it; `Learner.fit` and `load` make one."""

    def __init__(self, learner: Learner, archive: Archive, cases: Arrays, model: Model) -> None:
        self._learner, self._archive, self._cases, self._model = learner, archive, cases, model
        self._schema = cases.schema

    @property
    def learner(self) -> Learner:
        return self._learner

    @property
    def runs(self) -> list[Run]:
        """The runs that it learned from, taught ones first."""
        return [self._archive.run(place) for place in range(len(self._archive.names))]

    @property
    def cues(self) -> list[str]:
        """What it remembers of the past, in words."""
        return list(self._model.cues)

    @property
    def selected(self) -> dict[str, float] | None:
        """The features and object sets that `select=` kept, with their weights; None without `select=`."""
        return None if self._model.selected is None else dict(self._model.selected)

    @property
    def reading(self) -> dict[str, Any]:
        """The keywords of `read` that read a new log as the training logs were read."""
        return deepcopy(dict(self._archive.steps.reading))

    def predict(self, run: Run) -> list[Any]:
        """One action a step. Step t sees the observations 0 to t, and the run's own actions before t."""
        decode = self._schema.actions.decode
        return [decode(code, parameters) for code, _, parameters in self._decisions(run)]

    def probabilities(self, run: Run) -> list[dict[Any, float]]:
        """Each step's share of the vote, by the action's name."""
        names = self._schema.actions.names
        return [dict(zip(names, shares.tolist(), strict=True)) for _, shares, _ in self._decisions(run)]

    def explain(self, run: Run, step: int) -> Explanation:
        """Why `predict` answers as it does at one step, counted from 0."""
        return next(self.explanations(run, [step]))

    def explanations(self, run: Run, steps: Iterable[int] | None = None) -> Iterator[Explanation]:
        """An explanation of each step, or of the given ones, in the order of the run."""
        every = range(len(steps_of(run)))
        wanted = set(every if steps is None else steps)
        for step in wanted:
            if not isinstance(step, Integral) or int(step) not in every:
                raise InputError(f"There is no step {step!r}. Give one from 0 to {len(run) - 1:,}.")
        episode = self._model.start()
        for moment in self._query(run).moments():
            if not wanted:
                return
            episode.observe(moment)
            if moment.step in wanted:
                wanted.remove(moment.step)
                code, shares = episode.vote()
                action = self._schema.actions.decode(code, episode.parameters(code))
                yield explain(self, episode, moment, action, shares)

    def player(self, sample: bool = False, seed: int | None = None) -> Player:
        """A player for one episode. With `sample`, it draws each action from the vote."""
        return Player(self, np.random.default_rng(seed) if sample else None)

    def policy(self, seed: int | None = None) -> Policy:
        """The clone with the `predict` of a Stable-Baselines3 policy. The seed is for sampled actions."""
        from watchlearn.clone.policy import Policy

        return Policy(self, seed)

    def with_runs(self, runs: Run | Iterable[Run]) -> Clone:
        """A clone with these cases as well. It keeps the cues and weights found, and does not search."""
        archive = Archive.of([*self.runs, *as_runs(runs)])
        return self._of(archive, cases_of(archive))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file. If that fails or is interrupted, a file that was there before stays whole."""
        from watchlearn.clone.clone_file import save

        save(self, path)

    def _of(self, archive: Archive, cases: Arrays | None = None) -> Clone:
        """A clone of other cases, with no new search. By default they keep this one's schema."""
        cases = cases or Arrays.of_archive(archive, self._schema)
        return Clone(self._learner, archive, cases, self._learner._recipe.extend(cases, self._model))

    def _query(self, run: Run) -> Arrays:
        return Arrays.of_query(steps_of(run), self._schema, run.name or "The run")

    def _decisions(self, run: Run) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        return track(self._model.decisions(self._query(run)), "Predicting", len(run))

    def __reduce__(self) -> tuple[Any, ...]:
        """Process pools pickle their arguments. A clone travels as what its file would hold."""
        return _restored, (self._learner, self._archive, self._schema, self._model.learned())

    def __repr__(self) -> str:
        return f"<Clone {self._learner.spec}: {np.count_nonzero(self._cases.weights):,} cases>"


def _restored(learner: Learner, archive: Archive, schema: Schema, learned: Learned) -> Clone:
    cases = Arrays.of_archive(archive, schema)
    return Clone(learner, archive, cases, learner._recipe.restore(cases, learned))


def cases_of(archive: Archive) -> Arrays:
    cases = Arrays.of_archive(archive, Schema.infer(archive.steps))
    if not cases.weights.any():
        raise InputError("Every step has weight 0, so there is nothing to learn. Give some step a weight.")
    return cases
