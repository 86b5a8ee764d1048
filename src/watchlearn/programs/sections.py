"""The sections of a program's text that stand above its rules: blocks, named cues and modes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from watchlearn.programs.constants import alternatives, literal_text
from watchlearn.programs.cue import FORM, Cue
from watchlearn.programs.forms import Aspect, Call, Equation, ForEach, Local, Member, modes_of
from watchlearn.programs.operators.logic import ALWAYS
from watchlearn.programs.printer import Names, definition_of, text_of, written_parts

CUES_HEADING = "remember"
MODES_HEADING = "modes"
BLOCK_HEADING = "block"
FOR_EACH = "for each"
START_IN = "start in"
ANY_MODE = "any"
ARROW = "->"
INDENT = "  "


def block_sections(cues: Iterable[Cue]) -> list[list[str]]:
    """The definitions of a person's own blocks that some cues call."""
    calls = (part.form for part in written_parts(cues) if isinstance(part.form, Call))
    return [text.splitlines() for text in dict.fromkeys(text for call in calls for text in call.definitions)]


def cue_sections(cues: Sequence[tuple[str, Cue]], names: Names) -> list[list[str]]:
    """Some named cues under their headings. Neighbours with the same key share one."""
    defined = (_defined(name, cue, names) for name, cue in cues)
    return [
        [heading, *(INDENT + part for _, lines in own for line in lines for part in line.split("\n"))]
        for heading, own in groupby(defined, key=lambda pair: pair[0])
    ]


def _defined(name: str, cue: Cue, names: Names) -> tuple[str, list[str]]:
    """The heading that a named cue stands under, and its lines."""
    match cue.form:
        case ForEach(key, inner):
            equation = Equation(name, key, inner)
        case Member(loop, own, Aspect.VALUE) if own == name:
            equation = loop.by_name[name]
        case Member(loop, own) if names[cue] == name and (modes := modes_of(cue)):
            equation = loop.by_name[own]
            names = {**names, FORM(Local(loop.owner, own, modes=modes)): name}
        case _:
            is_another_name = names[cue] != name
            return CUES_HEADING, [f"{name} = {names[cue] if is_another_name else definition_of(cue, names)}"]
    is_keyed = equation.key is not None
    for_each = f" {FOR_EACH} {text_of(equation.key, names)}" if equation.key else ""
    if equation.modes:
        return f"{MODES_HEADING} {name}{for_each}", list(_transition_lines(equation, names, is_keyed))
    return CUES_HEADING + for_each, [f"{name} = {text_of(equation.cue, names, is_keyed)}"]


def _transition_lines(equation: Equation, names: Names, is_keyed: bool) -> Iterator[str]:
    assert equation.modes
    transitions = equation.transitions
    first = equation.modes.values[0]
    if (*transitions[0].sources, transitions[0].target)[0] != first:
        yield f"{START_IN} {literal_text(first)}"
    sources = [alternatives(each.sources) or ANY_MODE for each in transitions]
    targets = [literal_text(each.target) for each in transitions]
    for source, target, each in zip(sources, targets, transitions, strict=True):
        guard = "" if each.guard is ALWAYS else f"if {text_of(each.guard, names, is_keyed)}"
        yield f"{source:{max(map(len, sources))}} {ARROW} {target:{max(map(len, targets))}} {guard}".rstrip()
