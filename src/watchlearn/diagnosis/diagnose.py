"""Runs `auto`'s search, and gathers the evidence from it."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.clone.fitted import cases_of
from watchlearn.diagnosis.drawing import graphviz, rule_lines
from watchlearn.diagnosis.look_alikes import look_alikes
from watchlearn.diagnosis.reach import reach
from watchlearn.diagnosis.repeating import repeat_warnings
from watchlearn.diagnosis.result import REACTIVE, STATE_BASED, UNPREDICTABLE, Diagnosis, Score
from watchlearn.diagnosis.subjects import parameter_target
from watchlearn.induction.target import Target
from watchlearn.learners.auto.model_selection import ModelSelection, Rival
from watchlearn.learners.auto.recipe import Auto
from watchlearn.programs.kinds import SEQUENCE
from watchlearn.programs.wording import kind_of, phrase
from watchlearn.runs.archive import Archive
from watchlearn.runs.run import Run, as_runs
from watchlearn.validation.metrics import macro_f1
from watchlearn.validation.significance import SIGNIFICANT

LEAST_STEPS = 20
_TELLING = 0.1  # of the loss: the least that counts as explaining something
_CLEAR = 0.05  # the error rate below which rules are worth stating


def diagnose(runs: Run | Iterable[Run], *, budget: float = 1.0, seed: int = 0) -> Diagnosis:
    """Whether the expert is reactive, state-based or unpredictable. `budget` and `seed` are as in `auto`."""
    auto = Auto(budget, seed)
    archive = Archive.of(as_runs(runs))
    cases = cases_of(archive)
    if (steps := np.count_nonzero(cases.weights)) < LEAST_STEPS:
        few = "1 step is" if steps == 1 else f"{steps} steps are"
        raise InputError(f"{few} too few to tell what the expert is. Give {LEAST_STEPS} or more.")
    of_parameters = parameter_target(cases)
    if of_parameters and len(cases.schema.actions.keys) == 1:
        return _diagnosis(auto.select(cases, of_parameters), "parameters", archive)
    names = auto.select(cases, Target.of_joint_name(cases))
    if of_parameters and _behaviour(names) != STATE_BASED:
        parameters = auto.select(cases, of_parameters)
        if _behaviour(parameters) == STATE_BASED:
            return _diagnosis(parameters, "parameters", archive)
    return _diagnosis(names, "names", archive)


def _behaviour(selection: ModelSelection) -> str:
    present = _score(selection, selection.memoryless).explained
    past = _score(selection, selection.winner).explained
    beats_a_guess = past >= _TELLING and selection.winner.lead(selection.blind) >= SIGNIFICANT
    if selection.validator.n_classes > 1 and not beats_a_guess:
        return UNPREDICTABLE
    past_adds = past - present > _TELLING * (1 - present)
    return STATE_BASED if selection.winner.plan.remembers and past_adds else REACTIVE


def _diagnosis(selection: ModelSelection, subject: str, archive: Archive) -> Diagnosis:
    validator = selection.validator
    search = selection.search
    behaviour = _behaviour(selection)
    remembers = behaviour == STATE_BASED
    result = search.best if remembers else search.memoryless
    if remembers and set(selection.winner.plan.columns or search.best.columns) <= set(
        search.observed.columns
    ):
        result = search.observed
    fitted = validator.fit(result.columns)
    cues = [cue for cue in result.cues if cue.remembers]
    plain = [cue for cue in search.plain.cues if cue.remembers]
    is_clear = behaviour != UNPREDICTABLE and result.error_rate < _CLEAR
    similarities = {name: _score(selection, each).accuracy for name, each in selection.similarities.items()}
    return Diagnosis(
        behaviour=behaviour,
        subject=subject,
        majority=_score(selection, selection.blind),
        present=_score(selection, selection.memoryless),
        past=_score(selection, selection.winner),
        cues=[phrase(cue) for cue in cues],
        plainer=[phrase(cue) for cue in plain] if cues and not set(plain) <= set(cues) else [],
        kinds=list(dict.fromkeys(map(kind_of, cues))) or ([SEQUENCE] if remembers else []),
        reach=reach(validator, fitted) if cues else None,
        rules=rule_lines(validator, result.columns) if is_clear else [],
        similarities=dict(sorted(similarities.items(), key=lambda pair: -pair[1])),
        look_alikes=None if behaviour == REACTIVE else look_alikes(validator, fitted, archive),
        warnings=[] if behaviour == UNPREDICTABLE else repeat_warnings(selection),
        graphviz=graphviz(validator, result.columns) if is_clear else None,
    )


def _score(selection: ModelSelection, rival: Rival) -> Score:
    """A rival's scores on the held-out rows that it was tried on."""
    tried = ~np.isnan(rival.losses)
    weights = selection.weights[tried]
    truth = selection.validator.labels[tried]
    answers = rival.probabilities[tried].argmax(axis=1)
    blind = float(selection.blind.losses[tried].sum())
    explained = max(1 - float(rival.losses[tried].sum()) / blind, 0.0) if blind else 1.0
    return Score(
        float(np.average(truth == answers, weights=weights)), macro_f1(truth, answers, weights), explained
    )
