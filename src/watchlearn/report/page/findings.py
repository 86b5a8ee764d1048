"""All the work behind a report, apart from how it is shown."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from watchlearn.clone.clone import configured_of, fitted_of
from watchlearn.clone.fitted import Fitted
from watchlearn.clone.learner import learner
from watchlearn.diagnosis import Diagnosis, diagnose
from watchlearn.evaluation.answers import Answers
from watchlearn.evaluation.curve import learning_curve
from watchlearn.evaluation.evaluate import HeldOut, answer, with_baselines
from watchlearn.evaluation.results import Evaluation
from watchlearn.evaluation.workers import Task, Workers
from watchlearn.formats.summary import summarise
from watchlearn.learners.registry import DEFAULT
from watchlearn.programs.program import NUMBERS_HEADING
from watchlearn.report.page.details import Detail, answer_and_explain
from watchlearn.report.text import short_names
from watchlearn.runs.columns import Objects
from watchlearn.runs.run import Run, run_names, run_of, steps_of
from watchlearn.validation.weights import counted

# Comparing pasts of object sets is too slow to do unasked.
LEARNERS = (DEFAULT, "reactive", "tb", "k-ordered")
LEARNERS_FOR_OBJECTS = (DEFAULT, "reactive", "tree")


@dataclass(frozen=True, eq=False)
class Findings:
    """The diagnosis, the evaluation and the explanations that a report shows."""

    understood: str  # the runs, their features and their actions, in a few lines
    names: dict[str, str]  # each run's short name
    part: str  # what is held out: a "run", or a "block" of the only one
    unscored: int  # steps that the cap left out, and copies of others
    diagnosis: Diagnosis
    program: Fitted | None  # the program to lead with, on all the runs
    is_given: bool  # whether that is a person's, and not the diagnosis's
    held: HeldOut
    evaluation: Evaluation
    curve: dict[int, Evaluation]
    answers: list[Answers]  # each learner's, at every scored step
    details: list[Detail]  # of the first learner's decisions

    @classmethod
    def of(
        cls,
        runs: list[Run],
        learners: Any,
        test: list[Run] | None,
        group: str | None,
        max_steps: int | None,
        workers: Workers,
    ) -> Findings:
        named = with_baselines(_usual_learners(runs) if learners is None else learners)
        held = HeldOut.of(runs, test, group, max_steps)
        workers = workers.for_work([each for _, each in named], runs)
        names = short_names([*run_names(runs), *run_names(test or [])])
        renamed = [run_of(steps_of(r), names[name]) for r, name in zip(runs, run_names(runs), strict=True)]
        is_given = configured_of(named[0][1]).name == "program"
        given = fitted_of(named[0][1].fit(renamed)) if is_given else None
        diagnosis = diagnose(renamed)

        splits = len(held.splits)
        tasks: list[Task] = [(answer_and_explain, named[0][1], place) for place in range(splits)]
        tasks += [(answer, each, place) for _, each in named[1:] for place in range(splits)]
        done = list(workers.run(held, tasks, "Evaluating"))
        answers = [each for each, _ in done[:splits]] + done[splits:]
        return cls(
            summarise(runs),
            names,
            "block" if test is None and len(runs) == 1 else "run",
            counted(test or runs) - len(held.truth.labels),
            diagnosis,
            given or _found(diagnosis, renamed, held),
            is_given,
            held,
            held.scored([name for name, _ in named], answers),
            learning_curve(held, named, workers),
            held.by_learner(answers),
            [detail for _, details in done[:splits] for detail in details],
        )


def _found(diagnosis: Diagnosis, runs: list[Run], held: HeldOut) -> Fitted | None:
    """The diagnosis's program with the runs as its cases."""
    if not (diagnosis.shows_program and diagnosis.program):
        return None
    # Numbers that it leaves open are not shown, so the least model will do for them.
    rest = f"\n{NUMBERS_HEADING}\n  learn forest(never)" * bool(held.schema.parameters)
    return fitted_of(learner("program", text=diagnosis.program + rest).fit(runs))


def _usual_learners(runs: list[Run]) -> tuple[str, ...]:
    has_objects = any(isinstance(each, Objects) for run in runs for each in steps_of(run).columns.values())
    return LEARNERS_FOR_OBJECTS if has_objects else LEARNERS
