"""What a clone's answers rest on: its rules where it has them, and otherwise the values that it reads."""

from __future__ import annotations

from dataclasses import replace

from watchlearn.clone.fitted import Fitted
from watchlearn.learners.auto.heads.numbers import Numbers
from watchlearn.learners.auto.model import CueModel
from watchlearn.programs.coverage import Coverage
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import log
from watchlearn.programs.program import Program


def rules_of(fitted: Fitted) -> Program | None:
    """A clone's program or, if learned models decide some of its outputs, the rules of the others."""
    model = fitted.model.on_cues()
    lists = [each.counted() for each in coverages_of(fitted)]
    if not (isinstance(model, CueModel) and lists):
        return None
    program = model.program()
    return program if program and len(program.outputs) == len(lists) else model.with_names(lists)


def coverages_of(fitted: Fitted) -> list[Coverage]:
    """Each list of rules that a clone has, with its cases."""
    model = fitted.model.on_cues()
    if not isinstance(model, CueModel):
        return []
    actions = fitted.schema.actions
    of_names = [each for head in model.heads if actions.named_outputs for each in head.coverage()]
    of_numbers = model.numbers.coverage() if model.numbers else []
    if isinstance(model.numbers, Numbers) and not of_numbers:  # only some actions may have a law
        of_numbers = [
            each._replace(rules=replace(each.rules, of=actions.names[code]))
            for code, (regressor, _) in model.numbers.regressors.items()
            for each in regressor.coverage()
        ]
    return of_names + of_numbers


def inputs_of(fitted: Fitted, output: str) -> list[Cue]:
    """The features and the cues from which a clone decides one output."""
    model = fitted.model.on_cues()
    if not isinstance(model, CueModel):
        return features_of(fitted, fitted.model.features_read())
    if model.numbers and output in fitted.schema.actions.parameters:
        return list(model.numbers.tested)
    heads = {target.name: head for target, head in zip(model.targets, model.heads, strict=True)}
    return list(heads.get(output, model.heads[0]).tested)


def features_of(fitted: Fitted, names: set[str] | None = None) -> list[Cue]:
    """Some features as cues, or all of them if none is named."""
    return [log.feature(each.name) for each in fitted.schema.features if not names or each.name in names]
