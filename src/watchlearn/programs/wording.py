"""Cues in plain English."""

from collections.abc import Sized
from typing import Any

from watchlearn.programs.cue import Cue, Form
from watchlearn.programs.forms import Aspect, Call, ForEach, Member, Overall, modes_of
from watchlearn.programs.kinds import FREQUENCY, HIDDEN_MACHINE, RECENCY, SEQUENCE
from watchlearn.programs.operators import arithmetic, counters, history, keyed, logic, objects
from watchlearn.programs.operators.history import START
from watchlearn.programs.operators.log import ACTION
from watchlearn.programs.operators.logic import ALWAYS, NEVER
from watchlearn.programs.printer import text_of


def phrase(cue: Cue) -> str:
    """A cue as a thing that has a value, such as "whether the door is open"."""
    return f"whether {words(cue)}" if cue.is_event else words(cue)


def words(cue: Cue) -> str:
    """A cue in English. An event is a clause, such as "the door is open"."""
    match cue.form:
        case ForEach(key, inner):
            return f"{words(inner)}, for each {words(key)}"
        case Overall(inner):
            return words(inner)
        case Member(aspect=Aspect.VALUE) | Call() if cue.is_event:
            return f"{text_of(cue)} holds"
        case Form():
            return text_of(cue)
    cue = cue.rewritten(_without_rounding)
    return _idiom(cue) or _literal(cue)


def kind_of(cue: Cue) -> str:
    """A cue's kind of memory: recency, frequency, sequence, a remembered event or a hidden machine."""
    parts = [part for part in cue.parts() if part != START]
    counts_steps = [part.operator for part in parts if part.inputs[:1] == (ALWAYS,)]
    if counters.cycle in counts_steps or (cue.operator is history.lag and cue.inputs == (ACTION,)):
        return SEQUENCE
    kinds = (HIDDEN_MACHINE if modes_of(part) else part.operator.memory for part in parts)
    kind = next((each for each in kinds if each not in ("", RECENCY)), RECENCY)
    return RECENCY if counts_steps and kind == FREQUENCY else kind


def _without_rounding(cue: Cue) -> Cue:
    """The operand of an operator that has no words of its own."""
    return cue.inputs[0] if cue.inputs and cue.operator.wording == "{value}" else cue


def _literal(cue: Cue) -> str:
    """The operator's own wording, filled in. Numbers that it does not mention follow in brackets."""
    operator = cue.operator
    fields = {name: _inner(each, cue) for name, each in zip(operator.operands, cue.operands, strict=True)}
    if "reset" in fields:
        is_reset = cue.operands[-1] != NEVER
        fields["since_reset"] = f", since the last step when {fields['reset']}" if is_reset else " so far"
    unmentioned = []
    for (name, kind), value in zip(operator.constants.items(), cue.constants, strict=True):
        fields[name] = kind.text(value) if isinstance(value, tuple) else _constant(value)
        if f"{{{name}}}" not in operator.wording and value != operator.defaults.get(name):
            unmentioned.append(f"{name} {fields[name]}")
    text = operator.wording.format_map(fields)
    return f"{text} ({', '.join(unmentioned)})" if unmentioned else text


def _inner(cue: Cue, outer: Cue) -> str:
    """An operand's words, in brackets where they would run into their surroundings."""
    is_simple_test = cue.is_event and not any(each.inputs for each in cue.inputs)
    is_chained = cue.operator is outer.operator and cue.operator in (logic.and_, logic.or_, arithmetic.plus)
    return words(cue) if is_chained or is_simple_test or not cue.operands else f"({words(cue)})"


def _constant(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.7g}"
    return str(len(value) if isinstance(value, Sized) and not isinstance(value, str) else value)


def _idiom(cue: Cue) -> str | None:
    """Better words for the combinations that people have a way of saying."""
    match cue:
        case Cue(objects.seen | objects.nearest, _, (name, *rest, label, value)) if label:
            return words(cue.operator(f"{name} with {label} {value}", *rest))
        case Cue(logic.above | logic.is_, (Cue(objects.seen, _, (name, None, None)),), (0,)):
            return f"{'a' if cue.operator is logic.above else 'no'} {name} is in view"
        case Cue(history.lag, (inner,), (steps,)):
            return _delayed(inner, steps)
        case Cue(logic.not_, (event,)):
            return _negated(event)
        case Cue(arithmetic.minus, (value, Cue(history.lag, (same,), (steps,)))) if value == same:
            return f"the change in {_inner(value, cue)} over {_steps(steps)}"
        case Cue(history.last, (value, event)) if event == START:
            return f"{_inner(value, cue)} at the run's first step"
        case Cue(history.last, (value, Cue(history.lag, (event,), (1,)))) if value == ACTION:
            return f"the action taken at the last step when {_inner(event, cue)}"
        case Cue(keyed.recall, (value, key)) if value == ACTION:
            return f"the action taken when {_inner(key, cue)} last had its present value"
        case Cue(history.latch, (event, reset)) if reset == NEVER:
            return f"there has been a step when {_inner(event, cue)}"
        case Cue(counters.count | counters.cycle, (event, reset), constants) if event == ALWAYS:
            steps = "the number of steps " + ("so far" if reset == NEVER else f"since {_inner(reset, cue)}")
            return f"{steps}, modulo {constants[0]}" if constants else steps
        case Cue(counters.level, _, (counters.UNBOUNDED,)):
            return _literal(cue).replace(f"from 0 to {counters.UNBOUNDED}", "of 0 or more", 1)
    return None


def _negated(event: Cue) -> str:
    match event:
        case Cue(logic.is_, (value,), (label,)):
            return f"{_inner(value, event)} is not {_constant(label)}"
        case Cue(logic.same, (value, Cue(history.lag, (same,), (1,)))) if value == same:
            return f"{_inner(value, event)} changes"
        case Cue(logic.above, (value,), (bound,)):
            return f"{_inner(value, event)} is missing or at most {_constant(bound)}"
        case Cue(logic.missing, (value,)):
            return f"{_inner(value, event)} has a value"
    return f"not ({words(event)})"


def _delayed(cue: Cue, steps: int) -> str:
    if cue == ACTION:
        return f"the action {steps + 1} steps ago"
    if cue.inputs and cue.remembers and steps == 1:
        return f"{words(cue)}, as of the step before"
    if cue.is_event:
        return f"{_steps(steps)} ago {words(cue)}"
    return f"{_inner(cue, cue)} {_steps(steps)} ago"


def _steps(count: int) -> str:
    return "1 step" if count == 1 else f"{count} steps"
