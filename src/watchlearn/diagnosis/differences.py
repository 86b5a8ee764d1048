"""`diff`: the smallest edits to a clone's program that explain new runs."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError, counted
from watchlearn._base.progress import during
from watchlearn.clone.clone import Clone, fitted_of
from watchlearn.clone.fitted import cases_of
from watchlearn.induction.audit.edits import ADDED, CONSTANT, DROPPED, Edit, Editor
from watchlearn.induction.audit.replay import MOST_STEPS, Replay, replays
from watchlearn.programs.constants import literal_text
from watchlearn.programs.editing import parts
from watchlearn.programs.naming import named
from watchlearn.programs.printer import Names
from watchlearn.programs.program import Learn, Program, Rule, RuleList
from watchlearn.runs.action import Action
from watchlearn.runs.archive import Archive
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.run import Run, as_runs, run_of, steps_of
from watchlearn.validation.significance import SIGNIFICANT

_MOST_CHANGES = 6
_EXAMPLES = 3
_LEAST_SHARE = 0.1  # of the nats beyond those of the training runs, that an edit must save


@dataclass(frozen=True)
class Step:
    """A recorded step, and what the expert did there."""

    run: str
    step: int
    action: Any


@dataclass(frozen=True)
class Change:
    """One edit.

    Attributes:
        kind: "constant", "rule added", "rule dropped" or "rule changed".
        text: the edit in words.
        before, after: a constant's two values, or a rule's two texts; None for a rule that is absent.
        run, step: from where on it holds: the first step that only the edited program explains.
        mends: how many steps it explains.
        old_cases, new_cases: some steps that bear out the program before it, and some after it.
    """

    kind: str
    text: str
    before: float | str | None
    after: float | str | None
    run: str
    step: int
    mends: int
    old_cases: list[Step]
    new_cases: list[Step]


@dataclass(frozen=True)
class Diff:
    """What `diff` found.

    Attributes:
        original, program: the clone's program, and the same with the changes.
        wrong, left: the steps at which each of the two errs, of the `steps` since the last change began.
    """

    changes: list[Change]
    original: str
    program: str
    steps: int
    wrong: int
    left: int

    @property
    def summary(self) -> str:
        errors = f"{self.wrong:,} of {counted(self.steps, 'step')}"
        if not self.changes:
            return f"No small edit explains the runs better. The program errs at {errors}."
        verb = "explains" if len(self.changes) == 1 else "explain"
        edits = f"{counted(len(self.changes), 'edit')} {verb} the runs."
        return f"{edits} The program errs at {errors}, and the edited one at {self.left:,}."

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"summary": self.summary}

    def __str__(self) -> str:
        before, after = self.original.splitlines(), self.program.splitlines()
        lines = list(difflib.unified_diff(before, after, "the clone", "the new runs", lineterm="", n=2))
        return "\n\n".join(filter(None, [self.summary, *map(_paragraph, self.changes), "\n".join(lines)]))


@during("Comparing")
def diff(clone: Clone, runs: Run | Iterable[Run]) -> Diff:
    """The smallest edits to a clone's program that explain some runs. Give those in the order of time."""
    fitted = fitted_of(clone)
    program = fitted.model.program()
    if program is None:
        raise InputError(
            "This clone is no program, so there is nothing to edit. Use check, or fit a program."
        )
    runs = as_runs(runs)
    archive = Archive.of(runs)
    if archive.starts[-1] > MOST_STEPS:
        raise InputError(
            f"diff takes at most {MOST_STEPS:,} steps. Give the runs around the departure that check finds."
        )
    trained, cases = _under_one_schema(clone, runs)
    outputs = [
        replace(each, rules=tuple(Rule(r.result, r.condition, log_odds=r.log_odds) for r in each.rules))
        for each in program.outputs
    ]
    first = replace(program, outputs=tuple(outputs), notes=())
    edited = first
    changes: list[Change] = []
    while len(changes) < _MOST_CHANGES:
        before = replays(edited.outputs, trained), replays(first.outputs, trained)
        tried = [(own, each) for each in _on_each_past(edited, cases) if (own := _best_edit(each, *before))]
        if not tried:
            break
        edit, found = min(tried, key=lambda pair: _nats(pair[1]) - pair[0].gain)
        changes.append(_change(edit, found, edited.names, archive, fitted.archive, trained))
        edited = _with_edit(edited, edit, fitted.schema.names)
        if edit.onset:
            cases = cases.with_weights(cases.weights * (np.arange(len(cases)) >= edit.onset))
    wrong, left = (_count_wrong(replays(each.outputs, cases)) for each in (first, edited))
    return Diff(changes, str(first), str(edited), int(np.count_nonzero(cases.weights)), wrong, left)


def _under_one_schema(clone: Clone, runs: Sequence[Run]) -> tuple[Arrays, Arrays]:
    """A clone's own cases and some new ones. Those may show labels and actions that training did not."""
    fitted = fitted_of(clone)
    for run in runs:
        fitted.query(run)  # refuses a run that lacks a column
    timed = (run_of(fitted.schema.timed(steps_of(run)), run.name) for run in runs)
    both = cases_of(Archive.of([*clone.runs, *timed]), fitted.learner.recipe, fitted.schema)
    count = len(fitted.archive.names)
    border = int(both.starts[count])
    steps = np.arange(len(both))
    return both.part(steps[:border], both.starts[: count + 1]), both.part(
        steps[border:], both.starts[count:] - border
    )


def _on_each_past(program: Program, cases: Arrays) -> list[list[Replay]]:
    """Replays on the logged past, and on the program's own if that suits it better.

    Its own past is free of slips. But where the expert has changed, it is not the past that the expert had.
    """
    logged, best = (replays(program.outputs, cases, tries_own_past=each) for each in (False, True))
    return [logged, best] if _nats(best) < _nats(logged) else [logged]


def _nats(found: Sequence[Replay]) -> float:
    return sum(float(each.nats(each.rules).sum()) for each in found)


def _best_edit(found: Sequence[Replay], trained: Sequence[Replay], original: Sequence[Replay]) -> Edit | None:
    """The best edit that the training runs do not ask for too, if the rules err more than they did there."""
    if not any(each.wrong.any() for each in found):
        return None
    usual = {each.rules.title: float(each.nats(each.rules).mean()) for each in original}
    excess = sum(
        float(each.nats(each.rules).sum()) - usual.get(each.rules.title, 0) * len(each.rows) for each in found
    )
    for edit in Editor(found, may_begin_late=True).edits():
        if edit.gain < _LEAST_SHARE * excess:
            break
        if _is_new(edit, found, trained):
            return edit
    return None


def _is_new(edit: Edit, found: Sequence[Replay], trained: Sequence[Replay]) -> bool:
    """Whether the steps that an edit changes go its way clearly more often than such steps did in training.

    A constant that only moves within its range is no change. A rule for what training never showed is one.
    """
    (won, lost), (won_before, lost_before) = (
        _tally(edit, each, onset) for each, onset in ((found, edit.onset), (trained, 0))
    )
    if not won_before + lost_before:
        return edit.kind != CONSTANT and won >= 2 * SIGNIFICANT
    if not won_before:
        return True
    share = (won + won_before) / (won + lost + won_before + lost_before)
    error = np.sqrt(share * (1 - share) * (1 / (won + lost) + 1 / (won_before + lost_before)))
    return bool(won / (won + lost) - won_before / (won_before + lost_before) > SIGNIFICANT * error)


def _tally(edit: Edit, found: Sequence[Replay], onset: int) -> tuple[int, int]:
    mended, broken = _steps_changed(edit, found)
    return int(np.count_nonzero(mended >= onset)), int(np.count_nonzero(broken >= onset))


def _steps_changed(edit: Edit, found: Sequence[Replay]) -> tuple[np.ndarray, np.ndarray]:
    """The cases that an edit mends, and those that it breaks."""
    edited = {each.title: each for each in edit.outputs}
    saved = [
        (each.rows, each.nats(each.rules) - each.nats(edited.get(each.rules.title, each.rules)))
        for each in found
    ]
    mended, broken = (
        np.unique(np.concatenate([rows[sign * own > 0.5] for rows, own in saved])) for sign in (1, -1)
    )
    return mended, broken


def _change(
    edit: Edit, found: Sequence[Replay], names: Names, new: Archive, old: Archive, trained: Arrays
) -> Change:
    mended, broken = _steps_changed(edit, found)
    mended = mended[mended >= edit.onset]
    earlier = _examples(new, broken[broken < edit.onset][::-1])
    if len(trained) <= MOST_STEPS:
        earlier += _examples(old, _steps_changed(edit, replays([each.rules for each in found], trained))[1])
    later = _examples(new, mended if len(mended) else np.array([edit.onset]))
    before: float | str | None
    after: float | str | None
    if edit.kind == CONSTANT:
        before, after = edit.slots[0].value, edit.value
        places = " and in ".join(f"`{each.text(names)}`" for each in edit.slots)
        text = f"The constant in {places} moved from {literal_text(before)} to {literal_text(after)}."
    else:
        was, now = next((a.rules, b) for a, b in zip(found, edit.outputs, strict=True) if a.rules != b)
        before, after = (
            next((r.text(names) for r in own.rules if r not in other.rules), None)
            for own, other in ((was, now), (now, was))
        )
        text = {ADDED: f"The rule `{after}` was added.", DROPPED: f"The rule `{before}` was dropped."}.get(
            edit.kind, f"The rule `{before}` became `{after}`."
        )
    return Change(
        edit.kind, text, before, after, later[0].run, later[0].step, len(mended), earlier[:_EXAMPLES], later
    )


def _examples(archive: Archive, cases: np.ndarray) -> list[Step]:
    runs = archive.starts.searchsorted(cases[:_EXAMPLES], side="right") - 1
    pairs = zip(runs.tolist(), cases.tolist(), strict=False)
    return [
        Step(archive.names[run], case - int(archive.starts[run]), archive.steps.actions.at(case))
        for run, case in pairs
    ]


def _with_edit(program: Program, edit: Edit, features: Sequence[str]) -> Program:
    """The edited program, in which each cue keeps its name."""
    edited = {each.title: each for each in edit.outputs}
    outputs = [_with_models(edited.get(each.title, each), each) for each in program.outputs]
    names = dict(program.names)
    for before, after in zip(program.outputs, outputs, strict=True):
        pairs = zip(before.rules, after.rules, strict=False) if len(before.rules) == len(after.rules) else ()
        waiting = [pair for old, new in pairs for pair in zip(old.cues, new.cues, strict=False)]
        while waiting:
            old, new = waiting.pop()
            if old is not new and old.operator is new.operator and len(parts(old)) == len(parts(new)):
                if old in names:
                    names[new] = names.pop(old)
                waiting += zip(parts(old), parts(new), strict=True)
    return named(outputs, features, names)


def _with_models(rules: RuleList, original: RuleList) -> RuleList:
    """Some rules, above any line for a learned model that the original ended with."""
    return replace(
        rules,
        rules=(
            *(r for r in rules.rules if not isinstance(r.result, Learn)),
            *(r for r in original.rules if isinstance(r.result, Learn)),
        ),
    )


def _count_wrong(found: Sequence[Replay]) -> int:
    return len(np.unique(np.concatenate([np.empty(0, int), *(each.rows[each.wrong] for each in found)])))


def _paragraph(change: Change) -> str:
    lines = [
        change.text,
        f"  From {change.run}, step {change.step:,}, on, that explains {counted(change.mends, 'step')}.",
    ]
    for title, steps in (("Before", change.old_cases), ("After", change.new_cases)):
        if steps:
            lines.append(
                f"  {title}: "
                + "; ".join(f"{each.run}, step {each.step:,}: {_text_of(each.action)}" for each in steps)
            )
    return "\n".join(lines)


def _text_of(action: Any) -> str:
    if not isinstance(action, Action):
        return repr(action)
    numbers = [f"{name!r} at {value:.6g}" for name, value in action.parameters.items()]
    return ", ".join(numbers if action.name is None else [repr(action.name), *numbers])
