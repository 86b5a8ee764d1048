"""An expert's rules in words, and as a state machine in Graphviz's language."""

from collections.abc import Mapping, Sequence

from watchlearn.diagnosis.states import Branch, states
from watchlearn.induction.selection.cross_validation import CrossValidator
from watchlearn.programs.cue import Cue
from watchlearn.programs.forms import Member, modes_of
from watchlearn.programs.graphviz import label_of, machine_graphviz, modes_graphviz
from watchlearn.programs.operators import log, logic, machines
from watchlearn.programs.operators.logic import ALWAYS
from watchlearn.programs.program import RuleList
from watchlearn.programs.wording import phrase, words


def rule_lines(rules: RuleList, cues: Sequence[Cue]) -> list[str]:
    """Ordered rules in words, in which some cues go by their numbers."""
    short = _short_names(cues)
    lines = []
    for rule in rules.rules:
        result = words(_renamed(rule.result, short)) if isinstance(rule.result, Cue) else rule.result
        condition = (
            "otherwise" if rule.condition == ALWAYS else f"if {words(_renamed(rule.condition, short))}"
        )
        lines.append(f"{result}, {condition}")
    return lines


def graphviz(validator: CrossValidator, columns: Sequence[Cue]) -> str | None:
    """Some modes that the columns read, or a machine that is all they remember. Else their values' states."""
    for part in (part for cue in columns for part in cue.parts()):
        if isinstance(part.form, Member) and modes_of(part):
            return modes_graphviz(part.form.loop.by_name[part.form.name])
    match [cue for cue in columns if cue.remembers]:
        case [Cue(machines.machine, (driver,), (table,))] if table.outputs != tuple(range(len(table))):
            return machine_graphviz(table, f"Each symbol is {phrase(driver)}")
    return _states_graphviz(validator, columns)


def _states_graphviz(validator: CrossValidator, columns: Sequence[Cue]) -> str | None:
    """The machine whose states are the values of the remembering columns; None unless it is small."""
    sample = validator.sample
    machine = states(sample, validator.rows, columns)
    if not machine:
        return None
    short = _short_names(columns)
    legend = [f"{name}: {phrase(cue)}" for cue, name in short.items()]
    lines = [
        f"label={label_of(legend)};",
        "node [shape=box, style=rounded];",
        "start [shape=point];",
        "start -> 0;",
    ]
    for number, state in enumerate(machine):
        values = zip(short.items(), state.values, strict=True)
        title = ", ".join(
            f"{name} = {sample.meanings.decode(cue, float(value))}" for (cue, name), value in values
        )
        actions = [_line(sample.target.name_of(each.outcome), each) for each in state.actions]
        lines.append(f"{number} [label={label_of([title, *actions])}];")
        for target in sorted({move.outcome for move in state.moves}):
            events = [words(move.event) for move in state.moves if move.outcome == target]
            lines.append(f"{number} -> {target} [label={label_of(events)}];")
    return "digraph expert {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _short_names(columns: Sequence[Cue]) -> dict[Cue, str]:
    remembering = (cue for cue in columns if cue.remembers)
    return {cue: f"cue {number}" for number, cue in enumerate(remembering, 1)}


def _line(action: str, branch: Branch) -> str:
    line = action if branch.event == ALWAYS else f"{action}, if {words(branch.event)}"
    return f"{line} (but for {branch.exceptions:,} of {branch.steps:,} steps)" if branch.exceptions else line


def _renamed(cue: Cue, short: Mapping[Cue, str]) -> Cue:
    """A cue in which those with a short name read as features of that name."""
    if cue in short:
        name = log.feature(short[cue])
        return logic.is_(name, "true") if cue.is_event else name
    return cue.with_operands([_renamed(each, short) for each in cue.operands])
