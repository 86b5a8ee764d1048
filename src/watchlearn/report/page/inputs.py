"""What a clone's answers rest on: its rules where it has them, and otherwise the values that it reads."""

from __future__ import annotations

from watchlearn.clone.fitted import Fitted
from watchlearn.learners.auto.model import CueModel
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import log
from watchlearn.programs.program import Program


def rules_of(fitted: Fitted) -> Program | None:
    """A clone's program or, if trees decide some of its outputs, the rules of the others."""
    model = fitted.model.on_cues()
    if not isinstance(model, CueModel):
        return None
    if program := model.program():
        return program
    has_names = bool(fitted.schema.actions.named_outputs)
    parts = [*model.heads * has_names, *filter(None, [model.numbers])]
    lists = [each.counted() for part in parts for each in part.coverage()]
    return model.with_names(lists) if lists else None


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
