"""An explanation as terminal tables."""

from collections.abc import Callable
from itertools import groupby, islice
from operator import attrgetter
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from watchlearn.clone.explanation import Explanation
from watchlearn.formats.tables.actions import lacking
from watchlearn.report.terminal import line, table
from watchlearn.report.text import action_text, share_text, short_names, value_text
from watchlearn.runs.run import Run, steps_of

MOST_CASES = 10
MOST_FEATURES = 24
MOST_OBJECTS = 10  # of one type
MOST_STEPS = 6
WIDTH = 80  # steps of the past are added while they fit in this many columns


def explanation_tables(explanation: Explanation, run: Run) -> list[RenderableType]:
    parts: list[RenderableType] = [_verdict(explanation, run)]
    if explanation.cases:
        parts += [_cases(explanation), _pasts(explanation)]
    if explanation.cues:
        parts.append(_cues(explanation))
    if explanation.pairings:
        parts.append(_pairings(explanation))
    return parts


def _verdict(explanation: Explanation, run: Run) -> RenderableType:
    step = explanation.step
    name = run.name or "the run"
    shares = [f"{_action(a)} {share_text(share)}" for a, share in explanation.vote.items() if a is not None]
    lines = [line(f"Step {step} of {short_names([name])[name]}: {_action(explanation.action)}", "bold")]
    if not lacking(steps_of(run).actions[step : step + 1])[0]:
        (label,) = run[step : step + 1].labels
        lines.append(line(f"The expert: {_action(label)}"))
    if shares:  # actions that are only numbers have no names to vote on
        more = ", ..." if len(shares) > MOST_CASES else ""
        lines.append(line(f"Vote: {', '.join(shares[:MOST_CASES])}{more}"))
    if explanation.tie:
        lines.append(
            line("Tie: equally good cases or equal votes disagreed; the tie rule decided.", "yellow")
        )
    if explanation.novel:
        lines.append(line("Novel: this situation is unlike any stored.", "yellow"))
    return Group(*lines)


def _cases(explanation: Explanation) -> RenderableType:
    cases = explanation.cases[:MOST_CASES]
    cut = f" (the best {len(cases)} of {explanation.voters:,})" if explanation.voters > len(cases) else ""
    names = short_names(case.run for case in cases)
    rows = (
        [
            names[case.run],
            case.step,
            _action(case.action),
            f"{case.similarity:.3f}",
            share_text(case.vote),
        ]
        for case in cases
    )
    heading = line(f"The cases that voted{cut}", "bold")
    return Group(heading, table(["run", "step", "action", "similarity", "vote"], rows))


def _pasts(explanation: Explanation) -> RenderableType:
    """The query's past beside the best case's, with a row for each feature and a column for each step."""
    best = explanation.cases[0]
    query = [explanation.action, *explanation.past]
    case = [best.action, *best.past]
    features = list(query[1])
    columns = [[line(name) for name in ["", *features[:MOST_FEATURES], "action"]]]
    for back in range(min(len(query) // 2, MOST_STEPS)):
        step = slice(2 * back, 2 * back + 2)  # an action, and the observation that it answered
        ours = query[step]
        theirs = case[step]
        column = [line(f"{back} back" if back else "now")]
        for name in features[:MOST_FEATURES]:
            column.append(_beside(value_text, ours[1].get(name), [each.get(name) for each in theirs[1:]]))
        column.append(_beside(_action, ours[0], theirs[:1]))
        if back > 1 and sum(max(map(len, each)) + 2 for each in [*columns, column]) > WIDTH:
            break
        columns.append(column)
    headers, *rows = zip(*columns, strict=True)
    cut = f"; {MOST_FEATURES} of {len(features):,} features" if len(features) > MOST_FEATURES else ""
    heading = line(f"This past, and in brackets the best case's where it differs{cut}", "bold")
    return Group(heading, table(headers, rows))


def _beside(as_text: Callable[[Any], str], ours: Any, theirs: list[Any]) -> Text:
    """Our value, and the case's in brackets if it differs. `theirs` is empty before the case's run began."""
    text = as_text(ours)
    other = as_text(theirs[0]) if theirs else "-"
    return line(text) if text == other else line(f"{text} ({other})", "yellow")


def _cues(explanation: Explanation) -> RenderableType:
    best = [case.cues for case in explanation.cases[:1]]
    rows = (
        [cue, value_text(value), *(value_text(cues.get(cue)) for cues in best)]
        for cue, value in explanation.cues.items()
    )
    headers = ["cue", "now", "best case"] if best else ["cue", "now"]
    return Group(line("What the clone remembers", "bold"), table(headers, rows))


def _pairings(explanation: Explanation) -> RenderableType:
    by_type = groupby(explanation.pairings, attrgetter("type"))
    shown = [each for _, pairings in by_type for each in islice(pairings, MOST_OBJECTS)]
    rows = (
        [each.type, *("no match" if o is None else value_text(o) for o in (each.query, each.case))]
        for each in shown
    )
    total = len(explanation.pairings)
    cut = f" ({len(shown)} of {total:,})" if len(shown) < total else ""
    heading = line(f"The objects, matched with the best case's{cut}", "bold")
    return Group(heading, table(["type", "now", "best case"], rows, left=3))


def _action(action: Any) -> str:
    return action_text(action, digits=4)
