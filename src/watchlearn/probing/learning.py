"""A program for the answers so far: the last one repaired, or else that of a new search."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from watchlearn.clone.fitted import cases_of
from watchlearn.induction.audit.edits import ADDED, Editor
from watchlearn.induction.audit.replay import replays
from watchlearn.induction.settings import Settings
from watchlearn.induction.target import name_targets
from watchlearn.learners.auto.plan import split
from watchlearn.learners.auto.recipe import Auto
from watchlearn.programs.cue import Cue
from watchlearn.programs.naming import size_of_rules
from watchlearn.programs.operators import log
from watchlearn.programs.program import RuleList
from watchlearn.runs.archive import Archive
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.run import Run

SEARCHED_STEPS = 9_000
_REPAIRED_STEPS = 15_000
_MOST_EDITS = 8
_MOST_GIVEN = 12  # cues of the last program, that a search starts from

Outputs = tuple[RuleList, ...]


@dataclass(frozen=True)
class _Informed(Auto):
    """A search that knows which features the expert reads, and that its answers hold no slips."""

    features: tuple[str, ...] = ()

    @cached_property
    def settings(self) -> Settings:
        return replace(super().settings, features=tuple(map(log.feature, self.features)), mends_slips=False)


def searched(
    runs: Sequence[Run], features: Sequence[str], last: Outputs, budget: float, seed: int
) -> Outputs:
    """The most exact rules that a search finds in the first of some runs."""
    cases = cases_of(Archive.of(_first(runs, SEARCHED_STEPS)))
    auto = _Informed(budget, seed, features=tuple(features))
    given: list[Cue] = [cue for each in last for cue in each.tested() if cue.is_derived][:_MOST_GIVEN]
    actions = cases.schema.actions
    outputs = [
        auto.select(cases, each, given).induced.rules.written
        for each in name_targets(cases)
        if actions.naming
    ]
    if actions.parameters:
        names = auto.select_numbers(cases, given).names
        keys = {repr(key): name for key, name in zip(actions.keys, actions.names, strict=True)}
        for key, trials in names.items():
            outputs += [
                replace(law, of=keys[key] if len(names) > 1 else None)
                for law in split(trials.laws.plan)[0].values()
            ]
    return tuple(outputs)


def repaired(outputs: Outputs, runs: Sequence[Run]) -> Outputs:
    """Some rules after the small edits that mend their errors in the first of some runs.

    A new rule must mend most of the errors. Otherwise it would be a patch on a wrong program.
    """
    cases = cases_of(Archive.of(_first(runs, _REPAIRED_STEPS)))
    for _ in range(_MOST_EDITS):
        found = replays(outputs, cases, tries_own_past=False)
        if not any(each.wrong.any() for each in found):
            break
        nats = sum(float(each.nats(each.rules).sum()) for each in found)
        edits = Editor(found, may_begin_late=False, has_slips=False).edits()
        edit = next((each for each in edits if each.kind != ADDED or each.gain > nats / 2), None)
        if not edit:
            break
        edited = {each.title: each for each in edit.outputs}
        outputs = tuple(edited.get(each.title, each) for each in outputs)
    return outputs


def failing(outputs: Outputs, runs: Sequence[Run]) -> list[bool]:
    """Whether some rules err in each run."""
    cases: Arrays = cases_of(Archive.of(runs))
    found = replays(outputs, cases, tries_own_past=False)
    wrong = np.concatenate([np.empty(0, int), *(each.rows[each.wrong] for each in found)])
    return np.isin(np.arange(len(runs)), cases.starts.searchsorted(wrong, side="right") - 1).tolist()


def better(first: Outputs, second: Outputs, runs: Sequence[Run]) -> Outputs:
    """The rules that err in fewer runs, or else the shorter."""
    return min(first, second, key=lambda each: (sum(failing(each, runs)), size_of_rules(each)))


def _first(runs: Sequence[Run], steps: int) -> list[Run]:
    return list(runs[: int(np.cumsum([len(each) for each in runs]).searchsorted(steps)) + 1])
