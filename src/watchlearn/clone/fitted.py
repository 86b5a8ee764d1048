"""The parts of a clone, as the other packages of watchlearn use them. Users see `Clone`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.progress import during
from watchlearn.clone.run_names import without_paths
from watchlearn.learners.decisions import Predictions
from watchlearn.learners.model import Learned, Model, Recipe
from watchlearn.learners.registry import Configured
from watchlearn.runs.archive import Archive
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.run import Run, steps_of
from watchlearn.runs.schema import Schema

if TYPE_CHECKING:  # a clone that only acts loads none of this
    from watchlearn.induction.audit.constants import Constant
    from watchlearn.induction.audit.verdict import Verdict
    from watchlearn.programs.program import Program


@dataclass(frozen=True, eq=False)
class Fitted:
    """A learner, the runs that it was fitted on, those runs as arrays, and the model that it learned."""

    learner: Configured
    archive: Archive
    cases: Arrays
    model: Model

    @classmethod
    def learn(cls, learner: Configured, archive: Archive) -> Fitted:
        with during("Learning"):
            cases = cases_of(archive, learner.recipe)
            return cls(learner, without_paths(archive), cases, learner.recipe.learn(cases))

    @property
    def schema(self) -> Schema:
        return self.cases.schema

    @cached_property
    def output_codes(self) -> list[list[int]]:
        """`ActionSchema.output_codes` as lists, which a player reads faster."""
        return self.schema.actions.output_codes.tolist()

    @cached_property
    def verdict(self) -> Verdict:
        """How far its program can be trusted. Only rules from a search must rest on many runs."""
        from watchlearn.induction.audit.verdict import verdict_of

        written = {each.output for each in self.learner.recipe.written(self.model)}
        program = self.model.program()
        is_written = program is not None and all(each.output in written for each in program.outputs)
        return verdict_of(program, self.cases, is_written)

    @cached_property
    def constants(self) -> list[Constant]:
        from watchlearn.induction.audit.constants import constants_of
        from watchlearn.induction.audit.replay import replays

        program = self.model.program()
        return constants_of(replays(program.outputs, self.cases), program.names) if program else []

    @cached_property
    def remarked(self) -> Program | None:
        """Its program, with comments on what is a guess."""
        from watchlearn.induction.audit.remarks import with_remarks

        program = self.model.program()
        return program and with_remarks(program, self.cases)

    def query(self, run: Run) -> Arrays:
        """A run in the form that the model takes."""
        steps = steps_of(run)
        where = run.name or "The run"
        query = Arrays.of_query(steps, self.schema, where)
        if self.model.needs_time and np.isnan(query.times).all():
            raise InputError(
                f"{where} has no times, and this clone has a cue in seconds. "
                "Give a log with its clock, or Run(..., times=)."
            )
        return query

    def predict(self, run: Run, steps: np.ndarray | None = None) -> Predictions:
        """The answers at each step of a run, or at some in rising order, coded by `schema.actions`."""
        return self.model.predict(self.query(run), steps)

    def predict_blocks(self, run: Run, parameters: bool = True) -> Iterator[Predictions]:
        """The answers at each step of a run, in consecutive parts of a bounded size."""
        query = self.query(run)
        return self.model.predict_blocks(query, np.arange(len(query)), parameters)

    def with_archive(self, archive: Archive, cases: Arrays | None = None) -> Fitted:
        """The same learner on other runs, with no new search. By default they keep this one's schema."""
        cases = cases or Arrays.of_archive(archive, self.schema)
        model = self.learner.recipe.extend(cases, self.model)
        return Fitted(self.learner, without_paths(archive), cases, model)

    def alternatives(self) -> list[Fitted]:
        """The other models of the same runs that the learner weighed, the best first."""
        return [replace(self, model=model) for model in self.model.alternatives()]

    def __reduce__(self) -> tuple[Any, ...]:
        """Process pools pickle their arguments. A clone travels as what its file would hold."""
        return _restored, (self.learner, self.archive, self.schema, self.model.learned())

    def __deepcopy__(self, memo: dict[int, Any]) -> Fitted:
        return self  # it never changes


def cases_of(archive: Archive, recipe: Recipe | None = None, earlier: Schema | None = None) -> Arrays:
    """Training runs as arrays, under the schema that they imply, with what a recipe adds to that.

    Args:
        earlier: the schema of a clone that these runs extend.
    """
    schema = Schema.infer(archive.steps)
    if earlier:
        schema = schema.with_meanings_of(earlier)
    cases = Arrays.of_archive(archive, recipe.schema_for(schema) if recipe else schema)
    if not cases.weights.any():
        raise InputError("Every step has weight 0, so there is nothing to learn. Give some step a weight.")
    return cases


def _restored(learner: Configured, archive: Archive, schema: Schema, learned: Learned) -> Fitted:
    cases = Arrays.of_archive(archive, schema)
    return Fitted(learner, archive, cases, learner.recipe.restore(cases, learned))
