"""Cues in plain words."""

from typing import Any

from watchlearn.programs.cue import ACTION, ALWAYS, NEVER, START, Cue
from watchlearn.programs.operators import FREQUENCY, OPERATORS, RECENCY, SEQUENCE, UNBOUNDED


def phrase(cue: Cue) -> str:
    """The cue as a thing that has a value."""
    return f"whether {words(cue)}" if cue.is_event else words(cue)


def words(cue: Cue) -> str:
    return _idiom(cue) or _literal(cue)


def _literal(cue: Cue) -> str:
    inputs = [_inner(each, cue) for each in cue.inputs]
    p, q = (*map(_constant, cue.constants), "", "")[:2]
    reset = ""
    if OPERATORS[cue.operator].resets:
        reset = " so far" if cue.inputs[-1] == NEVER else f", since the last step when {inputs[-1]}"
    return OPERATORS[cue.operator].words.format(*inputs, p=p, q=q, reset=reset)


def _inner(cue: Cue, outer: Cue) -> str:
    """An input's words, in brackets where they would run into their surroundings."""
    plain = all(not each.inputs for each in cue.inputs) and cue.operator not in ("minus", "blend")
    chained = cue.operator == outer.operator in ("and", "or")
    return words(cue) if chained or (plain and (not cue.inputs or cue.is_event)) else f"({words(cue)})"


def _constant(value: Any) -> str:
    return f"{value:.7g}" if isinstance(value, float) else str(value)


def _idiom(cue: Cue) -> str | None:
    """Better words for the combinations that people have a way of saying."""
    match cue:
        case Cue("seen" | "nearest", _, (name, *rest)) if len(rest) > 1:
            return words(cue._replace(constants=(f"{name} with {rest[-2]} {rest[-1]}", *rest[:-2])))
        case Cue("lag", (inner,), (steps,)):
            return _delayed(inner, steps)
        case Cue("not", (Cue("is", (value,), (constant,)),)):
            return f"{_inner(value, cue)} is not {_constant(constant)}"
        case Cue("not", (Cue("same", (value, Cue("lag", (same,), (1,)))),)) if value == same:
            return f"{_inner(value, cue)} changes"
        case Cue("not", (Cue("above", (value,), (bound,)),)):
            return f"{_inner(value, cue)} is missing or at most {_constant(bound)}"
        case Cue("not", (Cue("missing", (value,)),)):
            return f"{_inner(value, cue)} has a value"
        case Cue("not", (event,)):
            return f"not ({words(event)})"
        case Cue("minus", (value, Cue("lag", (same,), (steps,)))) if value == same:
            return f"the change in {_inner(value, cue)} over {_steps(steps)}"
        case Cue("last", (value, event)) if event == START:
            return f"{_inner(value, cue)} at the run's first step"
        case Cue("last", (value, Cue("lag", (event,), (1,)))) if value == ACTION:
            return f"the action taken at the last step when {_inner(event, cue)}"
        case Cue("recall", (value, key)) if value == ACTION:
            return f"the action taken when {_inner(key, cue)} last had its present value"
        case Cue("latch", (event, reset)) if reset == NEVER:
            return f"there has been a step when {_inner(event, cue)}"
        case Cue("count" | "cycle", (event, reset), constants) if event == ALWAYS:
            steps = "the number of steps " + ("so far" if reset == NEVER else f"since {_inner(reset, cue)}")
            return f"{steps}, modulo {constants[0]}" if constants else steps
        case Cue("level", _, (top,)) if top == UNBOUNDED:
            return _literal(cue).replace(f"from 0 to {top}", "of 0 or more", 1)
        case Cue("times", _, (modulus,)) if modulus:
            return f"{_literal(cue)}, modulo {modulus}"
        case Cue("machine"):
            drivers = dict.fromkeys(words(part) for part in cue.parts() if not part.inputs)
            return f"{_literal(cue)}, driven by {' and '.join(drivers)}"
        case Cue("above" | "is", (Cue("seen", _, (name,)),), (count,)) if count == 0:
            return f"{'a' if cue.operator == 'above' else 'no'} {name} is in view"
        case Cue("blend", inputs, factors):
            terms = [
                f"{factor:.3g} * {_inner(each, cue)}" for each, factor in zip(inputs, factors, strict=True)
            ]
            return " + ".join(terms).replace("+ -", "- ")
    return None


def _delayed(cue: Cue, steps: int) -> str:
    if cue == ACTION:
        return f"the action {steps + 1} steps ago"
    if cue.inputs and cue.remembers and steps == 1:
        return f"{words(cue)}, as of the step before"
    return (
        f"{_inner(cue, cue)} {_steps(steps)} ago" if not cue.is_event else f"{_steps(steps)} ago {words(cue)}"
    )


def _steps(count: int) -> str:
    return "1 step" if count == 1 else f"{count} steps"


def kind_of(cue: Cue) -> str:
    """A cue's kind of memory: recency, frequency, sequence, a remembered event or a hidden machine."""
    kinds = [OPERATORS[part.operator].kind for part in cue.parts() if part.operator != "start"]
    kind = next((each for each in kinds if each not in ("", RECENCY)), RECENCY)
    clocked = any(part.inputs[:1] == (ALWAYS,) and part.operator == "cycle" for part in cue.parts())
    if clocked or (cue.operator == "lag" and cue.inputs == (ACTION,)):
        return SEQUENCE
    timer = any(part.inputs[:1] == (ALWAYS,) for part in cue.parts())
    return RECENCY if timer and kind == FREQUENCY else kind
