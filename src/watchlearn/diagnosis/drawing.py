"""The expert's rule as lines of text, and as a state machine in Graphviz's language."""

from collections.abc import Mapping, Sequence

from watchlearn.diagnosis.rules import Rule, rules, states
from watchlearn.induction.search.judge import Verdict
from watchlearn.programs.cue import ALWAYS, Cue
from watchlearn.programs.words import phrase, words


def rule_lines(verdict: Verdict, names: Sequence[str]) -> list[str]:
    judge = verdict.judge
    found = rules(judge.sample, verdict.columns, judge.rows, judge.sample.labels[judge.rows])
    short = _short_names(verdict)
    return [_line(rule, names, short) for rule in sorted(found, key=lambda rule: rule.outcome)]


def graphviz(verdict: Verdict, names: Sequence[str]) -> str | None:
    machine, short = states(verdict), _short_names(verdict)
    if not machine:
        return None
    decode = verdict.judge.sample.circuit.decode
    legend = [f"{name}: {phrase(cue)}" for cue, name in short.items()]
    lines = ["digraph expert {", f"  label={_label(legend)};", "  node [shape=box, style=rounded];"]
    lines += ["  start [shape=point];", "  start -> 0;"]
    for number, state in enumerate(machine):
        values = zip(short.items(), state.values, strict=True)
        title = ", ".join(f"{name} = {decode(cue, float(value))}" for (cue, name), value in values)
        lines.append(f"  {number} [label={_label([title, *(_line(r, names, {}) for r in state.actions)])}];")
        for target in sorted({move.outcome for move in state.moves}):
            events = [words(move.event) for move in state.moves if move.outcome == target]
            lines.append(f"  {number} -> {target} [label={_label(events)}];")
    return "\n".join([*lines, "}"]) + "\n"


def _short_names(verdict: Verdict) -> dict[Cue, str]:
    return {cue: f"cue {n}" for n, cue in enumerate((c for c in verdict.cues if c.remembers), 1)}


def _line(rule: Rule, names: Sequence[str], short: Mapping[Cue, str]) -> str:
    line = names[rule.outcome] + (
        "" if rule.event == ALWAYS else f", if {words(_renamed(rule.event, short))}"
    )
    return f"{line} (but for {rule.exceptions:,} of {rule.steps:,} steps)" if rule.exceptions else line


def _renamed(cue: Cue, short: Mapping[Cue, str]) -> Cue:
    if cue in short:
        name = Cue("feature", (), (short[cue],))
        return Cue("is", (name,), ("true",)) if cue.is_event else name
    return cue._replace(inputs=tuple(_renamed(each, short) for each in cue.inputs))


def _label(lines: Sequence[str]) -> str:
    """Left-aligned lines, in which users' text can neither end the string nor be an escape or an entity."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": " ", "\r": " "})
    return '"' + "".join(line.translate(escapes) + "\\l" for line in lines) + '"'
