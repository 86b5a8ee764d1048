"""Runs `auto`'s search, and gathers the evidence from it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.clone.clone import cases_of
from watchlearn.diagnosis import labels as labelling
from watchlearn.diagnosis.drawing import graphviz, rule_lines
from watchlearn.diagnosis.look_alikes import look_alikes
from watchlearn.diagnosis.reach import reach
from watchlearn.diagnosis.repeating import repeat_warnings
from watchlearn.diagnosis.result import REACTIVE, STATE_BASED, UNPREDICTABLE, Diagnosis, Score
from watchlearn.induction.search.judge import SURE
from watchlearn.learners.auto.contest import Contest, Entry
from watchlearn.learners.auto.recipe import Auto
from watchlearn.programs.operators import SEQUENCE
from watchlearn.programs.words import kind_of, phrase
from watchlearn.runs.archive import Archive
from watchlearn.runs.run import Run, as_runs
from watchlearn.validation.metrics import accuracy, macro_f1

LEAST_STEPS = 20
_TELLING = 0.1  # of the loss: the least that counts as explaining something


def diagnose(runs: Run | Iterable[Run], *, budget: float = 1.0, seed: int = 0) -> Diagnosis:
    """Whether the expert is reactive, state-based or unpredictable. `budget` and `seed` are as in `auto`."""
    auto, archive = Auto(budget, seed), Archive.of(as_runs(runs))
    cases = cases_of(archive)
    if (steps := np.count_nonzero(cases.weights)) < LEAST_STEPS:
        few = "1 step is" if steps == 1 else f"{steps} steps are"
        raise InputError(f"{few} too few to tell what the expert is. Give {LEAST_STEPS} or more.")
    chosen = None
    for subject, labels, names in labelling.subjects(cases):
        hearing = _Hearing(auto.contest(cases, labels), subject, names)
        chosen = hearing if chosen is None or hearing.behaviour == STATE_BASED else chosen
        if chosen.behaviour == STATE_BASED:
            break
    assert chosen is not None
    return chosen.diagnosis(archive)


@dataclass(frozen=True)
class _Hearing:
    contest: Contest
    subject: str
    names: Sequence[str]  # by label

    @property
    def behaviour(self) -> str:
        contest = self.contest
        present, past = self._score(contest.memoryless), self._score(contest.winner)
        if contest.judge.names > 1 and (
            past.explained < _TELLING or contest.winner.lead(contest.blind) < SURE
        ):
            return UNPREDICTABLE
        adds = past.explained - present.explained > _TELLING * (1 - present.explained)
        return STATE_BASED if contest.winner.plan.remembers and adds else REACTIVE

    def diagnosis(self, archive: Archive) -> Diagnosis:
        contest, behaviour = self.contest, self.behaviour
        remembers = behaviour == STATE_BASED
        verdict = contest.explanation if remembers else contest.findings.memoryless
        cues = [cue for cue in verdict.cues if cue.remembers]
        plain = [cue for cue in contest.findings.plain.cues if cue.remembers]
        clear = behaviour != UNPREDICTABLE and verdict.mistakes < 0.05 * len(verdict.losses)
        papers = {each.plan.spec.partition(":")[0]: self._score(each).accuracy for each in contest.papers}
        return Diagnosis(
            behaviour=behaviour,
            subject=self.subject,
            majority=self._score(contest.blind),
            present=self._score(contest.memoryless),
            past=self._score(contest.winner),
            cues=[phrase(cue) for cue in cues],
            plainer=[phrase(cue) for cue in plain] if cues and not set(plain) <= set(cues) else [],
            kinds=list(dict.fromkeys(map(kind_of, cues))) or [SEQUENCE] * remembers,
            reach=reach(verdict, contest.findings.memoryless) if cues else None,
            rules=rule_lines(verdict, self.names) if clear else [],
            similarities=dict(sorted(papers.items(), key=lambda pair: -pair[1])),
            look_alikes=None if behaviour == REACTIVE else look_alikes(verdict, archive, self.names),
            warnings=[] if behaviour == UNPREDICTABLE else repeat_warnings(contest),
            graphviz=graphviz(verdict, self.names) if clear else None,
        )

    def _score(self, entry: Entry) -> Score:
        contest, tried = self.contest, ~np.isnan(entry.losses)
        rows = contest.unthinned[tried[contest.unthinned]]
        truth, answers = contest.judge.labels[rows], entry.shares[rows].argmax(axis=1)
        blind = float(contest.blind.losses[tried].sum())
        explained = max(1 - float(entry.losses[tried].sum()) / blind, 0.0) if blind else 1.0
        return Score(accuracy(truth, answers), macro_f1(truth, answers), explained)
