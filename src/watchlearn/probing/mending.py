"""Rules for some answers, from a search or from small edits to other rules."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from watchlearn.induction.audit.edits import ADDED, Editor
from watchlearn.induction.audit.replay import replays
from watchlearn.induction.settings import Settings
from watchlearn.induction.target import name_targets
from watchlearn.learners.auto.plan import split
from watchlearn.learners.auto.recipe import Auto
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import log
from watchlearn.programs.program import RuleList
from watchlearn.runs.arrays import Arrays

_MOST_EDITS = 8
_EDIT_SHARE = 0.1  # of the errors, that an edit must mend
_RULE_SHARE = 0.5  # the same, for a new rule

Outputs = tuple[RuleList, ...]


@dataclass(frozen=True)
class _Informed(Auto):
    """A search that knows which features the expert reads, and that its answers hold no slips."""

    features: tuple[str, ...] = ()

    @cached_property
    def settings(self) -> Settings:
        return replace(super().settings, features=tuple(map(log.feature, self.features)), mends_slips=False)


def searched(
    cases: Arrays, features: Sequence[str], given: Sequence[Cue], budget: float, seed: int
) -> Outputs:
    """The most exact rules that a search finds, which tries some given cues first."""
    auto = _Informed(budget, seed, features=tuple(features))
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


def repaired(outputs: Outputs, cases: Arrays) -> Outputs:
    """Some rules after the small edits that mend their errors.

    An edit must mend a good share of the errors. Otherwise it would be a patch on a wrong program.
    """
    for _ in range(_MOST_EDITS):
        found = replays(outputs, cases, tries_own_past=False)
        if not any(each.wrong.any() for each in found):
            break
        nats = sum(float(each.nats(each.rules).sum()) for each in found)
        edits = Editor(found, may_begin_late=False, has_slips=False).edits()
        paying = (
            each for each in edits if each.gain > nats * (_RULE_SHARE if each.kind == ADDED else _EDIT_SHARE)
        )
        if not (edit := next(paying, None)):
            break
        edited = {each.title: each for each in edit.outputs}
        outputs = tuple(edited.get(each.title, each) for each in outputs)
    return outputs


def errors_by_run(outputs: Outputs, cases: Arrays) -> np.ndarray:
    """How often some rules err in each run."""
    found = replays(outputs, cases, tries_own_past=False)
    wrong = np.concatenate([np.empty(0, int), *(each.rows[each.wrong] for each in found)])
    return np.bincount(cases.starts.searchsorted(wrong, side="right") - 1, minlength=len(cases.starts) - 1)
