"""All the work behind a report, apart from how it is shown."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from watchlearn.clone.clone import Clone, configured_of, fitted_of
from watchlearn.clone.fitted import Fitted
from watchlearn.clone.learner import learner
from watchlearn.diagnosis import Diagnosis, diagnose
from watchlearn.evaluation.answers import Answers
from watchlearn.evaluation.curve import learning_curve
from watchlearn.evaluation.evaluate import HeldOut, answer, with_baselines
from watchlearn.evaluation.results import Evaluation, Result
from watchlearn.evaluation.workers import Task, Workers
from watchlearn.formats.summary import summarise
from watchlearn.learners.registry import DEFAULT
from watchlearn.report.page.details import Detail, Explained, answer_and_explain
from watchlearn.report.page.names import distinctly_named
from watchlearn.report.page.program import Lead
from watchlearn.report.text import printable, short_names
from watchlearn.runs.columns import Objects
from watchlearn.runs.run import Run, run_names, run_of, steps_of
from watchlearn.validation.weights import counted

# Comparing pasts of object sets is too slow to do unasked.
LEARNERS = (DEFAULT, "reactive", "tb", "k-ordered")
LEARNERS_FOR_OBJECTS = (DEFAULT, "reactive", "tree")

# How the leading program is scored.
TESTED = "tested"  # as it stands, on the test runs
REFITTED = "refitted"  # found or fitted again without each fold, and scored on that fold
SEEN = "seen"  # as it stands, on steps that it was found in


@dataclass(frozen=True, eq=False)
class Findings:
    """The diagnosis, the evaluation and the explanations that a report shows."""

    understood: str  # the runs, their features and their actions, in a few lines
    names: dict[str, str]  # each run's name on the page, which is short
    runs: dict[str, Run]  # the training and the test runs, by those names
    part: str  # what is held out: a "run", or a "block" of the only one
    unscored: int  # steps that the cap left out, and copies of others
    diagnosis: Diagnosis
    lead: Lead | None
    fitted: Fitted  # the leading program's clone or, without one, any clone of all the runs
    own: Result | None  # the leading program's score
    scoring: str  # TESTED, REFITTED or SEEN
    held: HeldOut
    evaluation: Evaluation
    curve: dict[int, Evaluation]
    answers: list[Answers]  # each learner's, at every scored step
    details: list[Detail]  # of the first learner's decisions
    fold_programs: list[str | None]  # the first learner's in each split, where its clone is a program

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
        first = named[0][1]
        runs = distinctly_named(runs)
        test = test and distinctly_named(test, run_names(runs))
        held = HeldOut.of(runs, test, group, max_steps)
        workers = workers.for_work([each for _, each in named], runs)
        every = [*runs, *(test or [])]
        names = {name: printable(short) for name, short in short_names(run_names(every)).items()}
        renamed = [run_of(steps_of(each), names[str(each.name)]) for each in every]
        training = renamed[: len(runs)]
        is_given = configured_of(first).name == "program"
        lead = Lead.given(first, training) if is_given else None
        diagnosis = diagnose(training)
        lead = lead or Lead.found(diagnosis, training, bool(held.schema.parameters))

        splits = len(held.splits)
        tasks: list[Task] = [(answer_and_explain, first, place) for place in range(splits)]
        tasks += [(answer, each, place) for _, each in named[1:] for place in range(splits)]
        done = list(workers.run(held, tasks, "Evaluating"))
        explained: list[Explained] = done[:splits]
        answers = [each.answers for each in explained] + done[splits:]
        own, scoring = _own_score(lead, held, explained, is_given) if lead else (None, SEEN)
        return cls(
            summarise(runs),
            names,
            {str(each.name): each for each in renamed},
            "block" if test is None and len(runs) == 1 else "run",
            counted(test or runs) - len(held.truth.labels),
            diagnosis,
            lead,
            lead.fitted if lead else fitted_of(learner("majority").fit(training)),
            own,
            scoring,
            held,
            held.scored([name for name, _ in named], answers),
            learning_curve(held, named, workers),
            held.by_learner(answers),
            [detail.renamed(names) for each in explained for detail in each.details],
            [each.program for each in explained],
        )


def _own_score(lead: Lead, held: HeldOut, explained: list[Explained], is_given: bool) -> tuple[Result, str]:
    """The leading program's score, on steps that played no part in finding it wherever there are such."""
    refitted = [each.answers if lead.is_given else each.of_rules for each in explained]
    known = [each for each in refitted if each is not None]
    # Test runs make one split, and leaving out runs or blocks makes several.
    if len(held.splits) > 1 and len(known) == len(refitted) and is_given == lead.is_given:
        return held.scored(["program"], known).results[0], REFITTED
    answers = [Answers.of_clone(Clone(lead.fitted), each.held_out, held.schema, True) for each in held.splits]
    return held.scored(["program"], answers).results[0], TESTED if len(held.splits) == 1 else SEEN


def _usual_learners(runs: list[Run]) -> tuple[str, ...]:
    has_objects = any(isinstance(each, Objects) for run in runs for each in steps_of(run).columns.values())
    return LEARNERS_FOR_OBJECTS if has_objects else LEARNERS
