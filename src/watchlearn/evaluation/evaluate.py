"""Comparing learners on steps that they did not learn from."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from joblib import Parallel, delayed

from watchlearn._base.messages import InputError
from watchlearn._base.progress import track
from watchlearn.evaluation.answers import Answers, Truth, shared_schema
from watchlearn.evaluation.folds import Split, splits_of
from watchlearn.evaluation.results import Evaluation, result_of
from watchlearn.learners.learner import learner
from watchlearn.learners.registry import DEFAULT
from watchlearn.runs.action import actions_of
from watchlearn.runs.action_schema import ActionSchema
from watchlearn.runs.run import Run, as_runs

BASELINES = ("majority", "repeat")


def evaluate(
    runs: Run | Iterable[Run],
    learners: Any = None,
    test: Run | Iterable[Run] | None = None,
    group: str | None = None,
    jobs: int = 1,
) -> Evaluation:
    """Score learners, and the baselines beside them, on steps that they did not learn from.

    Each run is left out in turn: neighbouring runs together above 20 runs, and contiguous blocks if there is
    only one. A prediction sees the expert's own past, and is compared with the step's label. Steps of weight
    0 are not scored.

    Args:
        learners: specs, learners or similarity functions; by default, the default learner.
        test: runs to score, after one fit on all of `runs`.
        group: a regular expression, such as r"game\\d+". Runs whose names give the same match (or the same
            text in its parentheses) are left out together.
        jobs: how many fits to run at once through joblib; -1 is one a core.
    """
    if not isinstance(jobs, int) or (jobs < 1 and jobs != -1):
        raise InputError(f"jobs is {jobs!r}. Give a whole number from 1, or -1 for one a core.")
    runs, test = as_runs(runs), None if test is None else as_runs(test)
    named = _with_baselines(learners)
    splits = splits_of(runs, test, group)
    schema = shared_schema(runs + (test or []))
    truth = Truth.of([fold for split in splits for fold in split.folds], schema)

    tasks = [delayed(_answer)(each, split, schema) for _, each in named for split in splits]
    answers = list(track(Parallel(jobs, return_as="generator")(tasks), "Evaluating", len(tasks)))
    results = [
        result_of(name, Answers.join(answers[place * len(splits) : (place + 1) * len(splits)]), truth)
        for place, (name, _) in enumerate(named)
    ]
    return Evaluation(results, len(truth.changes), truth)


def _with_baselines(learners: Any) -> list[tuple[str, Any]]:
    """Each learner under the name that it was asked for by."""
    if learners is None:
        learners = DEFAULT
    if isinstance(learners, str) or not isinstance(learners, Iterable):
        learners = [learners]
    named = []
    for spec in learners:
        made = learner(spec)
        named.append((spec if isinstance(spec, str) else made.spec, made))
    asked = {made.spec for _, made in named}
    return named + [(name, learner(name)) for name in BASELINES if name not in asked]


def _answer(recipe: Any, split: Split, schema: ActionSchema) -> Answers:
    clone = recipe.fit(split.train)
    runs = [run for fold in split.folds for run in fold.runs]
    return Answers.join(
        [Answers.at_scored_steps(run, actions_of(clone.predict(run)), schema) for run in runs]
    )
