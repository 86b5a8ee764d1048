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
from watchlearn.evaluation.evaluate import BASELINES, HeldOut, answer, with_baselines
from watchlearn.evaluation.results import Evaluation
from watchlearn.evaluation.workers import Task, Workers
from watchlearn.formats.summary import summarise
from watchlearn.learners.registry import DEFAULT
from watchlearn.report.page.details import Detail, Explained, answer_and_explain
from watchlearn.report.page.names import distinctly_named
from watchlearn.report.page.own_score import OwnScore, own_score
from watchlearn.report.page.program import Lead
from watchlearn.report.text import printable, short_names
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
    names: dict[str, str]  # each run's name on the page, which is short
    runs: dict[str, Run]  # the training and the test runs, by those names
    part: str  # what is held out: a "run", or a "block" of the only one
    unscored: int  # steps that the cap left out, and copies of others
    diagnosis: Diagnosis
    lead: Lead | None
    fitted: Fitted  # the leading program's clone or, without one, any clone of all the runs
    own: OwnScore | None  # the leading program's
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
        lead = Lead.given(first, training) if configured_of(first).name == "program" else None
        diagnosis = diagnose(training)
        lead = lead or Lead.found(diagnosis, training, held.schema)

        splits = len(held.splits)
        tasks: list[Task] = [(answer_and_explain, first, place) for place in range(splits)]
        tasks += [(answer, each, place) for _, each in named[1:] for place in range(splits)]
        done = list(workers.run(held, tasks, "Evaluating"))
        explained: list[Explained] = done[:splits]
        answers = [each.answers for each in explained] + done[splits:]
        baselines = {
            name: answers[place * splits : (place + 1) * splits]
            for place, (name, _) in enumerate(named)
            if name in BASELINES
        }
        return cls(
            summarise(runs),
            names,
            {str(each.name): each for each in renamed},
            "block" if test is None and len(runs) == 1 else "run",
            counted(test or runs) - len(held.truth.labels),
            diagnosis,
            lead,
            lead.fitted if lead else fitted_of(learner("majority").fit(training)),
            own_score(lead, held, explained, baselines) if lead else None,
            held,
            held.scored([name for name, _ in named], answers),
            learning_curve(held, named, workers),
            held.by_learner(answers),
            [detail.renamed(names) for each in explained for detail in each.details],
            [each.program for each in explained],
        )


def _usual_learners(runs: list[Run]) -> tuple[str, ...]:
    has_objects = any(isinstance(each, Objects) for run in runs for each in steps_of(run).columns.values())
    return LEARNERS_FOR_OBJECTS if has_objects else LEARNERS
