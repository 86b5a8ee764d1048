"""An expert as a state machine, in Graphviz's language."""

from collections.abc import Mapping, Sequence

from watchlearn.diagnosis.states import Branch, branches, states
from watchlearn.induction.search.cross_validation import CrossValidator
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import log, logic
from watchlearn.programs.operators.logic import ALWAYS
from watchlearn.programs.wording import phrase, words

# Users' text must neither end a label nor be taken for an escape or an entity.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": " ", "\r": " "})


def rule_lines(validator: CrossValidator, columns: Sequence[Cue]) -> list[str]:
    """The exclusive rules of a small tree on some columns, in words."""
    sample = validator.sample
    found = branches(sample, columns, validator.rows, sample.labels[validator.rows])
    short = _short_names(columns)
    ordered = sorted(found, key=lambda branch: branch.outcome)
    return [_line(sample.target.name_of(branch.outcome), branch, short) for branch in ordered]


def graphviz(validator: CrossValidator, columns: Sequence[Cue]) -> str | None:
    """The machine whose states are the values of the remembering columns; None unless it is small."""
    sample = validator.sample
    machine = states(sample, validator.rows, columns)
    if not machine:
        return None
    short = _short_names(columns)
    legend = [f"{name}: {phrase(cue)}" for cue, name in short.items()]
    lines = [
        f"label={_label(legend)};",
        "node [shape=box, style=rounded];",
        "start [shape=point];",
        "start -> 0;",
    ]
    for number, state in enumerate(machine):
        values = zip(short.items(), state.values, strict=True)
        title = ", ".join(
            f"{name} = {sample.meanings.decode(cue, float(value))}" for (cue, name), value in values
        )
        actions = [_line(sample.target.name_of(each.outcome), each, {}) for each in state.actions]
        lines.append(f"{number} [label={_label([title, *actions])}];")
        for target in sorted({move.outcome for move in state.moves}):
            events = [words(move.event) for move in state.moves if move.outcome == target]
            lines.append(f"{number} -> {target} [label={_label(events)}];")
    return "digraph expert {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _short_names(columns: Sequence[Cue]) -> dict[Cue, str]:
    remembering = (cue for cue in columns if cue.remembers)
    return {cue: f"cue {number}" for number, cue in enumerate(remembering, 1)}


def _line(action: str, branch: Branch, short: Mapping[Cue, str]) -> str:
    line = action if branch.event == ALWAYS else f"{action}, if {words(_renamed(branch.event, short))}"
    return f"{line} (but for {branch.exceptions:,} of {branch.steps:,} steps)" if branch.exceptions else line


def _renamed(cue: Cue, short: Mapping[Cue, str]) -> Cue:
    """A cue in which those with a short name read as features of that name."""
    if cue in short:
        name = log.feature(short[cue])
        return logic.is_(name, "true") if cue.is_event else name
    return cue.with_operands([_renamed(each, short) for each in cue.operands])


def _label(lines: Sequence[str]) -> str:
    """Left-aligned lines as a quoted string."""
    return '"' + "".join(line.translate(_ESCAPES) + "\\l" for line in lines) + '"'
