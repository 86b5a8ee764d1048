"""A model as a file, by the file's extension."""

import os
from collections.abc import Callable
from pathlib import Path

from watchlearn._base.files import replacing
from watchlearn._base.messages import InputError, listing, notice
from watchlearn._base.progress import during
from watchlearn.export.building import module_of
from watchlearn.export.languages.c import C
from watchlearn.export.languages.javascript import JavaScript
from watchlearn.export.languages.python import Python
from watchlearn.export.languages.source import Language
from watchlearn.export.rules import whole_program
from watchlearn.learners.auto.model import CueModel
from watchlearn.learners.auto.plan import AdaptedPlan
from watchlearn.learners.model import Model

RULES = ".rules"
LANGUAGES: dict[str, type[Language]] = {".py": Python, ".js": JavaScript, ".mjs": JavaScript, ".c": C}


@during("Exporting")
def export(model: Model, spec: str, path: str | os.PathLike[str], verdict: Callable[[], str]) -> None:
    """Write a model's source. `spec` names its learner in messages, and `verdict` gives its first comment."""
    file = Path(path)
    suffix = file.suffix.lower()
    if suffix not in (RULES, *LANGUAGES):
        raise InputError(f"Cannot export to {file}. End its name with one of {listing([RULES, *LANGUAGES])}.")
    on_cues = _exportable(model, spec)
    if suffix == RULES:
        text = f"# {verdict()}\n\n{whole_program(on_cues)}"
    else:
        language = LANGUAGES[suffix]
        identifiers = language.identifiers(file)
        module = module_of(on_cues, identifiers)
        source = language(module, file)
        text = f"{source.comment(verdict())}\n{source.text()}"
        if module.holds_cases:
            notice(
                f"The tables in {file.name} are made of recorded cases. Share it only as you would the logs."
            )
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")


def _exportable(model: Model, spec: str) -> CueModel:
    on_cues = model.on_cues()
    if not isinstance(on_cues, CueModel):
        raise InputError(
            f"This clone of {spec} cannot run without watchlearn. Fit the runs again with auto. "
            "To give it cues of your own, put them in a program (--program)."
        )
    outputs = on_cues.cases.schema.actions.outputs
    is_joint = on_cues.is_joint and len(outputs) > 1
    if is_joint or isinstance(on_cues.plan.numbers, AdaptedPlan):
        raise InputError(
            "This clone was saved by an earlier release, in a form that does not export. "
            "Fit it again: watchlearn.learner('auto').fit(clone.runs)."
        )
    return on_cues
