"""Puts names on the evidence behind a decision."""

from collections.abc import Iterable, Iterator
from numbers import Integral

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.clone.explanation import SHOWN_CASES, SHOWN_STEPS, Case, Explanation, Pairing
from watchlearn.clone.fitted import Fitted
from watchlearn.learners.decisions import Decision
from watchlearn.learners.model import Evidence, Runner
from watchlearn.runs.arrays import Moment
from watchlearn.runs.past import Past, Recorded
from watchlearn.runs.run import Run, steps_of


def explanations(fitted: Fitted, run: Run, steps: Iterable[int] | None) -> Iterator[Explanation]:
    """An explanation of each of some steps of a run, or of all, in the order of the run."""
    every = range(len(steps_of(run)))
    wanted = set(every if steps is None else steps)
    for step in wanted:
        if not isinstance(step, Integral) or int(step) not in every:
            raise InputError(f"There is no step {step!r}. Give one from 0 to {len(run) - 1:,}.")
    runner = fitted.model.start()
    for moment in fitted.query(run).moments():
        if not wanted:
            return
        runner.observe(moment)
        if moment.step in wanted:
            wanted.remove(moment.step)
            decision = runner.decide()
            yield explain(fitted, runner, moment, decision, runner.parameters(decision))


def explain(
    fitted: Fitted, runner: Runner, moment: Moment, decision: Decision, parameters: np.ndarray
) -> Explanation:
    """The explanation of the decision that a runner has just made."""
    evidence = runner.evidence()
    cases = cases_in(fitted, evidence, SHOWN_CASES)
    past = moment.past[: 2 * SHOWN_STEPS - 1]
    pairings = []
    for place, ours, theirs in evidence.pairs:
        name = fitted.schema.sets[place].name
        query = None if ours is None else past[0][name][ours]
        case = None if theirs is None else cases[0].past[0][name][theirs]
        pairings.append(Pairing(name, query, case))
    ranked = sorted(decision.by_name().items(), key=lambda pair: -pair[1])
    is_drawn = len(ranked) > 1 and ranked[0][1] == ranked[1][1]
    return Explanation(
        step=moment.step,
        action=fitted.schema.actions.decode_outputs(decision.codes.tolist(), parameters),
        vote={name: share for name, share in ranked if share},
        cases=cases,
        voters=len(evidence.cases),
        past=past,
        cues=evidence.cues,
        tie=evidence.tie or is_drawn,
        novel=evidence.novel,
        pairings=pairings,
        rule=evidence.rule,
        importances=evidence.importances,
        spread=dict(zip(fitted.schema.actions.parameters, evidence.spread, strict=False)),
    )


def cases_in(fitted: Fitted, evidence: Evidence, most: int) -> list[Case]:
    """The best cases in some evidence."""
    voters = zip(evidence.cases[:most].tolist(), evidence.similarities, evidence.votes, strict=False)
    return [_case(fitted, *voter) for voter in voters]


def _case(fitted: Fitted, case: int, similarity: float, vote: float) -> Case:
    archive = fitted.archive
    run, step = archive.locate(case)
    return Case(
        run=archive.names[run],
        step=step,
        action=fitted.schema.actions.decode(fitted.cases.labels[case], fitted.cases.label_parameters[case]),
        similarity=float(similarity),
        vote=float(vote),
        past=Past(Recorded(archive.steps), case, min(step + 1, SHOWN_STEPS)),
        cues=fitted.model.cues_at(case),
    )
