"""`Learner` and `Clone`, the public faces of a recipe and of what it learned. Each gives the other."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from typing import TYPE_CHECKING, Any

import numpy as np

from watchlearn._base.progress import track
from watchlearn.clone import container
from watchlearn.clone.document import document_of
from watchlearn.clone.episode import Episode
from watchlearn.clone.explaining import explanations
from watchlearn.clone.explanation import Explanation
from watchlearn.clone.fitted import Fitted, cases_of
from watchlearn.clone.player import Player
from watchlearn.clone.policy import Policy
from watchlearn.clone.rule_cases import RuleCases, rule_cases
from watchlearn.clone.saved_state import resume_episode
from watchlearn.learners.registry import Configured
from watchlearn.runs.archive import Archive
from watchlearn.runs.run import Run, as_runs, run_of, steps_of

if TYPE_CHECKING:
    from watchlearn.induction.audit.constants import Constant


class Learner:
    """An immutable recipe, made by `watchlearn.learner`."""

    def __init__(self, configured: Configured) -> None:
        self._configured = configured

    @property
    def spec(self) -> str:
        """The learner as text. A function or an estimator shows as its name in angle brackets."""
        return self._configured.spec

    def fit(self, runs: Run | Iterable[Run]) -> Clone:
        """A clone of the expert who made the runs."""
        return Clone(Fitted.learn(self._configured, Archive.of(as_runs(runs))))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Learner) and self._configured == other._configured

    def __hash__(self) -> int:
        return hash(self._configured.name)

    def __repr__(self) -> str:
        return f"watchlearn.learner({self.spec!r})"


class Clone:
    """Acts like the expert. It is immutable, so threads can share it; `Learner.fit` and `load` make one."""

    def __init__(self, fitted: Fitted) -> None:
        self._fitted = fitted

    @property
    def learner(self) -> Learner:
        """The learner that it was fitted with."""
        return Learner(self._fitted.learner)

    @property
    def runs(self) -> list[Run]:
        """The runs that it learned from, taught ones first."""
        archive = self._fitted.archive
        return [archive.run(place) for place in range(len(archive.names))]

    @property
    def cues(self) -> list[str]:
        """What it remembers of the past, in words."""
        return list(self._fitted.model.cues)

    @property
    def program(self) -> str | None:
        """The text of its program; None for a clone that is no program."""
        program = self._fitted.remarked
        return None if program is None else str(program)

    @property
    def verdict(self) -> str:
        """Whether its program is "exact" or "approximate"; "none" if it has none that explains the runs."""
        return self._fitted.verdict.kind

    @property
    def constants(self) -> list[Constant]:
        """Each number in its program, with the range that the runs allow."""
        return list(self._fitted.constants)

    @property
    def rules(self) -> list[RuleCases]:
        """Each rule of its program, with the recorded steps that bear it out and that go against it."""
        return rule_cases(self._fitted)

    @property
    def selected(self) -> dict[str, float] | None:
        """The features and object sets that `select=` kept, with their weights; None without `select=`."""
        selected = self._fitted.model.selected
        return None if selected is None else dict(selected)

    @property
    def reading(self) -> dict[str, Any]:
        """The keywords of `read` that read a new log as the training logs were read."""
        return deepcopy(dict(self._fitted.archive.steps.reading))

    def predict(self, run: Run) -> list[Any]:
        """One action a step. Step t sees the observations 0 to t, and the run's own actions before t."""
        blocks = self._fitted.predict_blocks(run)
        actions = (action for block in blocks for action in block.actions())
        return list(track(actions, "Predicting", len(run)))

    def probabilities(self, run: Run) -> list[dict[Any, float]]:
        """Each step's share of the vote, by the action's name."""
        blocks = self._fitted.predict_blocks(run, parameters=False)
        shares = (block.decision.at(step).by_name() for block in blocks for step in range(len(block)))
        return list(track(shares, "Predicting", len(run)))

    def explain(self, run: Run, step: int) -> Explanation:
        """Why `predict` answers as it does at one step, counted from 0."""
        return next(self.explanations(run, [step]))

    def explanations(self, run: Run, steps: Iterable[int] | None = None) -> Iterator[Explanation]:
        """An explanation of each step, or of the given ones, in the order of the run."""
        return explanations(self._fitted, run, steps)

    def player(
        self, sample: bool = False, seed: int | None = None, state: Mapping[str, Any] | None = None
    ) -> Player:
        """A player for one episode.

        Args:
            sample: whether to draw each action from the vote.
            seed: for those draws.
            state: what `Player.state` gave, to go on from there. A player that was sampling keeps its draws.
        """
        episode = Episode(self._fitted) if state is None else resume_episode(self._fitted, state)
        if sample and episode.random is None:
            episode.random = np.random.default_rng(seed)
        return Player(episode)

    def policy(self, seed: int | None = None) -> Policy:
        """The clone with the `predict` of a Stable-Baselines3 policy. The seed is for sampled actions."""
        return Policy(self._fitted, seed)

    def with_runs(self, runs: Run | Iterable[Run]) -> Clone:
        """A clone with these cases as well. It keeps the cues and weights found, and does not search."""
        fitted = self._fitted
        added = [run_of(fitted.schema.timed(steps_of(run)), run.name) for run in as_runs(runs)]
        archive = Archive.of([*self.runs, *added])
        return Clone(fitted.with_archive(archive, cases_of(archive, fitted.learner.recipe, fitted.schema)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file. If that fails or is interrupted, a file that was there before stays whole."""
        container.write(path, document_of(self._fitted))

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write it as source that runs without watchlearn (.py, .js, .mjs, .c), or as its text (.rules)."""
        from watchlearn.export.write import export

        fitted = self._fitted
        export(fitted.model, fitted.learner.spec, path, lambda: fitted.verdict.heading)

    def __repr__(self) -> str:
        return f"<Clone {self._fitted.learner.spec}: {np.count_nonzero(self._fitted.cases.weights):,} cases>"


def configured_of(learner: Learner) -> Configured:
    """A learner's name, options and recipe, for the other packages of watchlearn."""
    return learner._configured


def fitted_of(clone: Clone) -> Fitted:
    """A clone's parts, for the other packages of watchlearn. `Clone(fitted)` is the way back."""
    return clone._fitted
