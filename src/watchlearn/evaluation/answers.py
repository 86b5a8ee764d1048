"""The expert's actions and a clone's at the scored steps, as arrays that can be compared."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from watchlearn.clone.clone import Clone
from watchlearn.runs.action import Actions, actions_of, join_actions
from watchlearn.runs.action_schema import ActionSchema
from watchlearn.runs.columns import offsets_of
from watchlearn.runs.run import Run, Steps, steps_of
from watchlearn.runs.schema import PERIODS
from watchlearn.validation.folds import Fold
from watchlearn.validation.metrics import absolute_error
from watchlearn.validation.weights import counted


@dataclass(frozen=True, eq=False)
class Answers:
    """One action for each scored step, in the order of the folds and their runs."""

    names: np.ndarray
    parameters: np.ndarray

    @classmethod
    def of_expert(cls, runs: Sequence[Run], schema: ActionSchema) -> Answers:
        return cls.join([cls._at_scored_steps(run, _labels(run), schema) for run in runs])

    @classmethod
    def of_clone(cls, clone: Clone, runs: Sequence[Run], schema: ActionSchema) -> Answers:
        return cls.join([cls._at_scored_steps(run, actions_of(clone.predict(run)), schema) for run in runs])

    @classmethod
    def _at_scored_steps(cls, run: Run, actions: Actions, schema: ActionSchema) -> Answers:
        return cls(*schema.encode_column(actions[np.flatnonzero(run.weights)]))

    @classmethod
    def join(cls, many: Sequence[Answers]) -> Answers:
        return cls(np.concatenate([a.names for a in many]), np.concatenate([a.parameters for a in many]))

    def __getitem__(self, steps: slice | np.ndarray) -> Answers:
        return Answers(self.names[steps], self.parameters[steps])

    def errors(self, labels: Answers, schema: ActionSchema) -> np.ndarray:
        """(steps, parameters): how far each is from the label's. It is NaN where the name is wrong."""
        errors = np.empty_like(self.parameters)
        for place, kind in enumerate(schema.kinds):
            true, given = labels.parameters[:, place], self.parameters[:, place]
            errors[:, place] = absolute_error(true, given, PERIODS.get(kind))
        errors[self.names != labels.names] = np.nan
        return errors


@dataclass(frozen=True, eq=False)
class Truth:
    schema: ActionSchema
    folds: list[Fold]
    starts: np.ndarray  # fold f is the answers starts[f] to starts[f + 1]
    labels: Answers
    changes: np.ndarray  # where the label's name is not that of the action done a step before

    @classmethod
    def of(cls, folds: list[Fold], schema: ActionSchema) -> Truth:
        runs = [run for fold in folds for run in fold.runs]
        sizes = [counted(fold.runs) for fold in folds]
        changes = np.concatenate([_changes(run, schema) for run in runs])
        return cls(schema, folds, offsets_of(sizes), Answers.of_expert(runs, schema), changes)

    def by_run(self) -> list[tuple[Run, slice]]:
        """Each held-out run, and where its answers are."""
        runs = [run for fold in self.folds for run in fold.runs]
        ends = offsets_of([counted([run]) for run in runs]).tolist()
        return [(run, slice(*span)) for run, span in zip(runs, pairwise(ends), strict=True)]


def shared_schema(runs: Sequence[Run]) -> ActionSchema:
    """One coding for all folds, so that an action that a clone never saw still counts against it."""
    parts = [steps_of(run) for run in runs]
    actions = [part.actions for part in parts] + [part.labels for part in parts if part.labels is not None]
    kinds = {name: kind for part in parts for name, kind in part.kinds.items()}
    return ActionSchema.infer(Steps({}, join_actions(actions), kinds=kinds))


def _labels(run: Run) -> Actions:
    steps = steps_of(run)
    return steps.actions if steps.labels is None else steps.labels


def _changes(run: Run, schema: ActionSchema) -> np.ndarray:
    done, labels = (schema.encode_column(each)[0] for each in (steps_of(run).actions, _labels(run)))
    return np.append(False, labels[1:] != done[:-1])[run.weights > 0]
