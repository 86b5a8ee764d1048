"""The traces of a page: what the expert did, and what a clone read and answered, in parts of some runs."""

from __future__ import annotations

import base64
import json
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from watchlearn.clone.fitted import Fitted
from watchlearn.diagnosis.checking.beginnings import padded
from watchlearn.diagnosis.checking.comparison import Comparison
from watchlearn.programs.cue import Cue
from watchlearn.programs.meanings import Meanings
from watchlearn.programs.program import Program
from watchlearn.programs.signals import Signals
from watchlearn.report.page.inputs import features_of, inputs_of
from watchlearn.report.page.outline import Column, Outline
from watchlearn.report.text import action_text, clipped
from watchlearn.runs.action_schema import ActionSchema
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.columns import offsets_of
from watchlearn.runs.run import Run

BEFORE, AFTER = 24, 12  # steps that a plot shows around a case
COLOURS = 12
MOST_INPUTS = 12  # that are traced for an output which rules do not decide
MOST_VALUES = 8_000_000  # of cues, in all traces together
MOST_BYTES = 2_000_000  # of those values, once compressed
TOLERANCE = 0.1  # the share of a number's range by which it may be off and still count as right


@dataclass(frozen=True)
class Excerpt:
    """The steps of a run from `start` to just before `stop`.

    Attributes:
        name: the run's name on the page, by which links find it.
        phase: the steps by which a clone that counts steps is set ahead, as `check` does.
    """

    run: Run
    name: str
    start: int
    stop: int
    phase: int = 0

    @classmethod
    def around(cls, run: Run, name: str, step: int) -> Excerpt:
        return cls(run, name, max(step - BEFORE, 0), min(step + AFTER + 1, len(run)))

    def __len__(self) -> int:
        return self.stop - self.start


class Traces:
    """Columns of values over some excerpts, which lie end to end.

    Args:
        fitted: the clone whose answers are traced.
        program: its rules as the page shows them, if it has any.
        excerpts: the most important first. The cues of the last are left out if the page would be too large.
        answered: the outputs for which the clone's answers are shown.

    Attributes:
        outputs: for each named output and each number, the columns of what the two sides did.
    """

    def __init__(
        self, fitted: Fitted, program: Program | None, excerpts: Sequence[Excerpt], answered: Iterable[str]
    ) -> None:
        self._excerpts = excerpts
        self._fitted = fitted
        self._outline = Outline(program, fitted.schema)
        self._answered = set(answered)
        self._inputs = {each: self._inputs_of(each, program) for each in fitted.schema.actions.parts}
        self._columns: list[dict[str, Any]] = []
        self._values: list[np.ndarray] = []
        self._places = self._lay_out()
        self._is_counted = self._gathered(lambda query: query.weights) > 0
        meanings = Meanings(fitted.schema)
        signals = Signals(meanings, self._starts, partial(self._from_the_log, meanings))
        for column in self._outline.columns:
            self._add_cue(column, signals)
        self._counted = self.add(self._is_counted)
        self.outputs = self._outputs()

    def add(self, values: np.ndarray, text: str = "") -> int:
        """Add a column of numbers or of flags, and give its place."""
        self._columns.append({"text": text, "kind": "event" if values.dtype == bool else "number"})
        self._values.append(values)
        return len(self._columns) - 1

    def add_names(self, codes: np.ndarray, name_of: Callable[[float], Any], is_action: bool = True) -> int:
        """Add a column of codes, with the function that names one, and give its place."""
        known = ~np.isnan(codes)
        distinct, which = np.unique(codes[known], return_inverse=True)
        values = np.full(len(codes), np.nan, np.float32)
        values[known] = which
        place = self.add(values)
        labels = [label(name_of(each)) for each in distinct.tolist()]
        self._columns[place] |= {"kind": "name", "labels": labels, "isAction": is_action}
        return place

    def as_data(self) -> dict[str, Any]:
        """All that the page's script needs to plot and to explain a step."""
        outline = self._outline
        return {
            "columns": self._columns,
            "outputs": self.outputs,
            "counted": self._counted,
            "lists": outline.lists,
            "cues": outline.cues,
            "charts": outline.charts,
            "colours": colours(self._fitted),
            "traces": self._traces(),
        }

    def _inputs_of(self, output: str, program: Program | None) -> list[int]:
        """The columns to show for an output at the steps where no rule decides it."""
        lists = [each for each in (program.outputs if program else ()) if each.output == output]
        if lists and all(each.without_models().is_complete for each in lists):
            return []
        cues = inputs_of(self._fitted, output) if output in self._answered else features_of(self._fitted)
        return list(map(self._outline.value, cues[:MOST_INPUTS]))

    def _lay_out(self) -> np.ndarray:
        """Lay the excerpts' runs end to end, and give the place there of each step of the excerpts."""
        keys = list(dict.fromkeys((each.run, each.phase) for each in self._excerpts))
        self._queries = [padded(self._fitted.query(run), phase) for run, phase in keys]
        self._starts = offsets_of([len(each) for each in self._queries])
        firsts = dict(zip(keys, self._starts.tolist(), strict=False))
        return np.concatenate(
            [
                firsts[each.run, each.phase] + each.phase + np.arange(each.start, each.stop)
                for each in self._excerpts
            ]
        )

    def _gathered(self, column_of: Callable[[Arrays], np.ndarray]) -> np.ndarray:
        return np.concatenate([column_of(each) for each in self._queries])[self._places]

    def _from_the_log(self, meanings: Meanings, cue: Cue) -> np.ndarray | None:
        if not cue.operator.source:
            return None
        return np.concatenate([meanings.source(cue).column(each) for each in self._queries])

    def _add_cue(self, column: Column, signals: Signals) -> None:
        cue = column.cue
        values = signals[cue][self._places]
        decode = partial(signals.meanings.decode, cue)
        if cue.is_event:
            place = self.add(values > 0)
        elif signals.meanings.is_nominal(cue):
            place = self.add_names(values, decode, column.is_action)
        else:
            largest = float(np.fmax.reduce(values))
            never = largest if largest == largest and decode(largest) == "never" else np.nan
            place = self.add(np.where(values == never, np.inf, values))
            self._columns[place]["infinite"] = "never" if never == never else "infinite"
        self._columns[place]["text"] = column.text

    def _outputs(self) -> list[dict[str, Any]]:
        actions = self._fitted.schema.actions
        comparison = self._compared()
        codes = self._gathered(lambda query: query.label_outputs)
        numbers = self._gathered(lambda query: query.label_parameters)
        outputs = []
        for place, (name, title) in enumerate(zip(actions.parts, actions.titles, strict=True)):
            number = place - len(actions.named_outputs)
            output: dict[str, Any] = {"name": name, "title": clipped(title), "isNumber": number >= 0}
            output["inputs"] = self._inputs[name]
            if number < 0:
                output["expert"] = self._add_expert_names(actions, place, codes[:, place])
                is_wrong = comparison.is_wrong[:, place]
            else:
                output["expert"] = self.add(numbers[:, number])
                is_wrong = comparison.errors[:, number] > tolerance(
                    self._fitted.cases.label_parameters[:, number]
                )
            if name in self._answered:
                output["wrong"] = self.add(is_wrong & self._is_counted)
                output["answer"] = (
                    self.add_names(comparison.picks[:, place].astype(float), _namer(actions, place))
                    if number < 0
                    else self.add(comparison.numbers[:, number])
                )
            outputs.append(output)
        return outputs

    def _compared(self) -> Comparison:
        steps, rows = np.unique(self._places, return_inverse=True)
        by_run = np.split(steps, steps.searchsorted(self._starts[1:-1]))
        return Comparison.join(
            [
                Comparison.at(self._fitted.model, query, own - first)
                for query, own, first in zip(self._queries, by_run, self._starts, strict=False)
            ]
        ).rows(rows)

    def _add_expert_names(self, actions: ActionSchema, place: int, codes: np.ndarray) -> int:
        """A name that the clone never saw has no code, so it is read from the log."""
        values = list(actions.outputs[place].values)
        own = codes.astype(float)
        firsts = offsets_of([len(each) for each in self._excerpts])
        unseen: dict[Any, int] = {}
        for row in np.flatnonzero(codes < 0).tolist():
            which = int(firsts.searchsorted(row, side="right")) - 1
            excerpt = self._excerpts[which]
            step = excerpt.start + row - int(firsts[which])
            (action,) = excerpt.run[step : step + 1].labels
            value = actions.values_of(action)[actions.parts[place]]
            own[row] = unseen.setdefault(value, len(values) + len(unseen))
        names = [*values, *unseen]
        return self.add_names(own, lambda code: names[int(code)])

    def _traces(self) -> list[dict[str, Any]]:
        cues = len(self._outline.columns)
        times = self._gathered(lambda query: query.times)
        values_left, bytes_left = MOST_VALUES, MOST_BYTES
        traces = []
        firsts = offsets_of([len(each) for each in self._excerpts]).tolist()
        for excerpt, first in zip(self._excerpts, firsts, strict=False):
            rows = slice(first, first + len(excerpt))
            values_left -= cues * len(excerpt)
            own: list[Any] = [None] * cues
            if min(values_left, bytes_left) >= 0:
                own = [_plain(each[rows]) for each in self._values[:cues]]
                bytes_left -= len(_compressed(own))
            traces.append(
                {
                    "run": excerpt.name,
                    "start": excerpt.start,
                    "stop": excerpt.stop,
                    "times": None if np.isnan(times[rows]).all() else _plain(times[rows].round(3), 15),
                    "values": own + [_plain(each[rows]) for each in self._values[cues:]],
                }
            )
        return traces


def with_cases(
    excerpts: Sequence[Excerpt], cases: Iterable[tuple[str, int]], runs: Mapping[str, Run]
) -> list[Excerpt]:
    """Further excerpts, around those of some cited cases that lie in none of the given ones."""
    spans: dict[str, list[Excerpt]] = {}
    for each in excerpts:
        spans.setdefault(each.name, []).append(each)
    added: list[Excerpt] = []
    for name, step in sorted(set(cases)):
        if not any(each.start <= step < each.stop for each in spans.get(name, ())):
            new = Excerpt.around(runs[name], name, step)
            if added and added[-1].name == name and new.start <= added[-1].stop:
                new = replace(new, start=added.pop().start)
            added.append(new)
    return added


def colours(fitted: Fitted) -> list[str]:
    """The labels of the actions that have a colour, in the order of the colours: the commonest first."""
    counts: Counter[str] = Counter()
    for output, codes in zip(fitted.schema.actions.outputs, fitted.cases.label_outputs.T, strict=True):
        for value, count in zip(output.values if output.is_named else (), np.bincount(codes), strict=False):
            counts[label(value)] += int(count)
    return [text for text, _ in counts.most_common(COLOURS)]


def label(name: Any) -> str:
    """A value of an output or of a category, as the page writes it."""
    return clipped(action_text(name, 4))


def tolerance(numbers: np.ndarray) -> float:
    """By how much a number may be off before that is marked as a mistake."""
    return TOLERANCE * float(np.fmax.reduce(numbers) - np.fmin.reduce(numbers))


def packed(data: Mapping[str, Any]) -> str:
    """A page's data as compressed JSON in Base64. No text of a user's can end the element that holds it."""
    return base64.b64encode(_compressed(data)).decode()


def _compressed(value: Any) -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":"), allow_nan=False).encode())


def _namer(actions: ActionSchema, place: int) -> Callable[[float], Any]:
    return lambda code: actions.outputs[place].values[int(code)]


def _plain(values: np.ndarray, digits: int = 7) -> list[Any]:
    """Values as JSON holds them, with None for a missing one."""
    if values.dtype == bool:
        return values.astype(int).tolist()
    distinct, which = np.unique(values, return_inverse=True)
    return np.array([_rounded(each, digits) for each in distinct.tolist()], object)[which].tolist()


def _rounded(value: float, digits: int = 7) -> float | str | None:
    if value != value:
        return None
    if np.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return int(value) if value % 1 == 0 and abs(value) < 1e15 else float(f"{value:.{digits}g}")
