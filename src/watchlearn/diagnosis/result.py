"""A diagnosis, as figures and in words."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from html import escape
from textwrap import indent
from typing import Any

from watchlearn._base.messages import listing
from watchlearn.induction.result import Count
from watchlearn.learners.horizons import repeating_text

REACTIVE, STATE_BASED, UNPREDICTABLE = "reactive", "state-based", "unpredictable"
_AHEAD = 0.005  # the accuracy by which trees must lead a program to be mentioned
_NO_ERROR = 1e-9  # of a blind guess's error; less than this comes from floating point


@dataclass(frozen=True)
class Score:
    """On held-out steps. `explained` is the share that is gone of a blind guess's Brier loss."""

    accuracy: float
    macro_f1: float
    explained: float


@dataclass(frozen=True)
class ScoredProgram:
    """A program's text, and the scores of its names on the runs that it was found in."""

    text: str
    accuracy: float
    macro_f1: float
    outputs: dict[str, float]  # the accuracy of each named output


@dataclass(frozen=True)
class NumberFit:
    """The errors of one number, in its own units.

    Attributes:
        error, blind_error: the mean absolute error of the best law or learned model, and of a blind guess.
        has_law: whether the program has a law for it. The other fields are that law's.
        law_error, typical_error: its mean and its median absolute error.
        explained: the share of a blind guess's mean error that is gone.
        follows: the other output that it simply follows, if any.
    """

    error: float
    blind_error: float
    has_law: bool = False
    law_error: float | None = None
    typical_error: float | None = None
    explained: float | None = None
    follows: str | None = None


@dataclass(frozen=True)
class Output:
    """The verdict on one of several outputs, and its best model's score."""

    behaviour: str
    past: Score


@dataclass(frozen=True)
class SearchRecord:
    """Why the search for one output's rules stopped, and the work and the wins of each proposer in it."""

    stop: str  # "solved", "stuck" or "spent"
    proposers: list[Count]


@dataclass(frozen=True)
class Example:
    """A recorded step, with the value there of the cue that tells it from its look-alike."""

    run: str
    step: int
    action: str
    cue_value: Any


@dataclass(frozen=True)
class LookAlikes:
    """Two steps whose observations are equal, or the nearest found, and whose actions differ."""

    first: Example
    second: Example
    observation: dict[str, Any]  # the first step's, as far as it bears on the action
    equal: bool
    cue: str | None


@dataclass(frozen=True)
class RivalProgram:
    """Another program that fits the runs as well.

    Attributes:
        observations: an input that tells the two apart, after the last few before it if either remembers.
        action, rival_action: what the leading program does there, and what this one does.
    """

    text: str
    observations: list[dict[str, Any]]
    action: Any
    rival_action: Any


@dataclass(frozen=True)
class Diagnosis:
    """What `diagnose` found.

    Attributes:
        verdict: "exact", "approximate" or "none". `reason` has the evidence in words.
        explained: the share of a blind guess's errors that the program does not make when it acts alone.
        rival: another program that fits as well, if one was found.
        behaviour: "reactive", "state-based" or "unpredictable".
        subject: what was predicted: "names", or "parameters" where those say more.
        program: the text to read first; None for an action of numbers alone that follows no law.
        programs: from the shortest to the most exact, with `program` among them; none for numbers alone.
        majority, present, past: how well a blind guess, the present observation, and the present with
            the past predict; the mean over the outputs.
        outputs: the verdict on each named output and each number, where there are several.
        numbers: the error of each number.
        repeating: the outputs for which nothing better than repeating the last value was found.
        cues: what the expert remembers, in words; `kinds` has the kinds of memory among them.
        plainer: simpler cues that explain most of what those do, if there are any.
        reach: how many earlier steps the cues need; None if no cue was found, or they need the whole run.
        rules: the program's rules in words, where they err at under one step in twenty.
        similarities: the accuracy of the paper's similarities on some held-out steps, the best first.
        searches: how the search went, for each named output.
        graphviz: the expert as a state machine, where a small one explains the runs.
    """

    verdict: str
    reason: str
    explained: float
    rival: RivalProgram | None
    behaviour: str
    subject: str
    program: str | None
    programs: list[ScoredProgram]
    majority: Score
    present: Score
    past: Score
    outputs: dict[str, Output]
    numbers: dict[str, NumberFit]
    repeating: list[str]
    cues: list[str]
    plainer: list[str]
    kinds: list[str]
    reach: int | None
    rules: list[str]
    similarities: dict[str, float]
    look_alikes: LookAlikes | None
    warnings: list[str]
    searches: dict[str, SearchRecord]
    graphviz: str | None

    @property
    def best_similarity(self) -> str | None:
        return next(iter(self.similarities), None)

    @property
    def summary(self) -> str:
        """The behaviour in words, after any output that only repeats."""
        return (
            f"{repeating_text(self.repeating)} {self.behaviour_text}"
            if self.repeating
            else self.behaviour_text
        )

    @property
    def behaviour_text(self) -> str:
        """The behaviour in one sentence, and one more on any unpredictable output among the others."""
        if self.behaviour == UNPREDICTABLE:
            return "Unpredictable: neither what the expert sees nor what it has seen tells what it will do."
        rest = "" if self.past.explained > 0.8 else ", and partly on chance or on what the log does not show"
        unexplained = [name for name, each in self.outputs.items() if each.behaviour == UNPREDICTABLE]
        rest += f". Nothing in the log explains {listing(unexplained)}." if unexplained else "."
        if self.behaviour == REACTIVE:
            return f"Reactive: the expert acts on what it sees now{rest}"
        return f"State-based: the expert acts on what it remembers ({', '.join(self.kinds)}){rest}"

    @property
    def shows_program(self) -> bool:
        return self.program is not None and self.behaviour != UNPREDICTABLE

    def exactness(self) -> Iterator[str]:
        """Sentences on how much the program itself explains of each output."""
        if not self.shows_program:
            return
        if lead := self._lead:
            several = len(lead.outputs) + len(self.numbers) > 1
            given = listing(lead.outputs) if several else "the expert's action"
            if lead.accuracy == 1:
                yield f"It gives {given} at every recorded step."
            else:
                yield f"On the recorded steps{f', for {given}' * several}: {_figures(lead)}."
            if len(lead.outputs) > 1 and lead.accuracy < 1:
                figures = ", ".join(f"{name!r} {each:.3f}" for name, each in lead.outputs.items())
                yield f"Accuracy by output: {figures}."
        for name, fit in self.numbers.items():
            if fit.has_law:
                yield _of_law(name, fit)
        if lacking := [name for name, fit in self.numbers.items() if not fit.has_law]:
            yield f"It says nothing of {listing(lacking)}."

    @property
    def _lead(self) -> ScoredProgram | None:
        return next((each for each in self.programs if each.text == self.program), None)

    def _rivals(self) -> Iterator[str]:
        """Sentences on a longer program and on the best predictor, where they do better."""
        if not (self.shows_program and self.programs):
            return
        longest = self.programs[-1]
        if longest is not self._lead:
            yield f"A longer program reaches {_figures(longest)}. It is the last of `programs` in the JSON."
        if (
            self.subject == "names"
            and len(longest.outputs) == 1
            and self.past.accuracy > longest.accuracy + _AHEAD
        ):
            yield f"A learned model, which is no program, predicts better: {_figures(self.past)}."

    def paragraphs(self) -> list[tuple[str, str]]:
        """The evidence in words, as titles and texts. A text may have several lines."""
        return [(title, "\n".join(lines)) for title, lines in self._paragraphs() if lines]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"summary": self.summary, "best_similarity": self.best_similarity}

    def __str__(self) -> str:
        parts = [f"{title}\n{indent(text, '  ')}" for title, text in self._with_warnings()]
        return "\n\n".join([f"{self.reason}\n{self.summary}", *parts])

    def _repr_html_(self) -> str:
        parts = (
            f"<dt>{escape(t)}</dt><dd><pre>{escape(text)}</pre></dd>" for t, text in self._with_warnings()
        )
        opening = f"<p><strong>{escape(self.reason)}</strong><br>{escape(self.summary)}</p>"
        return f"{opening}<dl>{''.join(parts)}</dl>"

    def _with_warnings(self) -> list[tuple[str, str]]:
        return [*self.paragraphs(), *(("Warning", each) for each in self.warnings)]

    def _paragraphs(self) -> Iterator[tuple[str, list[str]]]:
        yield "Its program", self.program.splitlines() if self.shows_program and self.program else []
        yield "How exact that is", [*self.exactness(), *self._rivals()]
        yield "Another program fits as well", list(_of_rival(self.rival)) if self.rival else []
        yield "What it remembers", [f"{place}. {cue}" for place, cue in enumerate(self.cues, 1)]
        yield "Most of that, more simply", self.plainer
        yield "Its rule", self.rules if self.subject == "parameters" else []
        yield "The evidence, from the best models on held-out steps", list(self._evidence())
        yield "Two steps that look alike", list(self._pair(self.look_alikes)) if self.look_alikes else []
        scores = ", ".join(f"{name} {score:.3f}" for name, score in self.similarities.items())
        yield (
            "Copying the most similar case, by each of the 2018 paper's similarities",
            [f"The best is {self.best_similarity}. Accuracy: {scores}."] * bool(scores),
        )

    def _evidence(self) -> Iterator[str]:
        if self.subject == "parameters" and not self.programs:
            yield "A number counts as right here if it falls in the right one of five bands."
        elif self.subject == "parameters":
            yield "Actions are told apart here by their parameters too."
        yield f"A blind guess: {_figures(self.majority)}."
        yield f"The present explains {self.present.explained:.0%}: {_figures(self.present)}."
        added = max(self.past.explained - self.present.explained, 0)
        yield f"The past adds {added:.0%}: {_figures(self.past)}."
        for name, output in self.outputs.items():
            fit = self.numbers.get(name)
            figures = f"off by {_error(fit)}" if fit else _figures(output.past)
            yield f"{name} is {output.behaviour}: {figures}."
        if self.reach:
            yield f"Its memory reaches {self.reach:,} step{'s' * (self.reach > 1)} back."
        elif self.cues:
            yield "Its memory reaches back to the run's start."

    @staticmethod
    def _pair(pair: LookAlikes) -> Iterator[str]:
        seen = ", ".join(f"{name} = {value}" for name, value in pair.observation.items())
        yield f"Both see {'' if pair.equal else 'nearly '}the same" + (f": {seen}." if seen else ".")
        for each in (pair.first, pair.second):
            cue = f", where the cue is {each.cue_value}" if pair.cue else ""
            yield f"{each.run}, step {each.step:,}: {each.action}{cue}."
        yield f"The cue: {pair.cue}." if pair.cue else "No cue was found that tells them apart."


def _figures(score: Score | ScoredProgram) -> str:
    return f"accuracy {score.accuracy:.3f}, macro F1 {score.macro_f1:.3f}"


def _error(fit: NumberFit) -> str:
    error = fit.error * (fit.error > _NO_ERROR * fit.blind_error)
    return f"{error:.2g} on average, and a blind guess by {fit.blind_error:.2g}"


def _of_law(name: str, fit: NumberFit) -> str:
    text = f"{name!r} follows {fit.follows!r}. Its law" if fit.follows else f"Its law for {name!r}"
    if fit.law_error is not None and fit.law_error <= _NO_ERROR * fit.blind_error:
        return f"{text} gives every recorded value."
    text += (
        f" explains {fit.explained:.0%}: it is typically off by {fit.typical_error:.2g}, and on average by"
    )
    text += f" {fit.law_error:.2g}."
    is_behind = fit.law_error is not None and fit.error < fit.law_error
    return text + f" A clone learns it from cases instead, and is off by {fit.error:.2g}." * is_behind


def _of_rival(rival: RivalProgram) -> Iterator[str]:
    yield from rival.text.splitlines()
    yield ""
    where = "the last of these inputs" if rival.observations[1:] else "this input"
    yield f"At {where}, the first gives {rival.action!r} and this one {rival.rival_action!r}:"
    for observation in rival.observations:
        yield "  " + ", ".join(f"{name} = {value!r}" for name, value in observation.items())
