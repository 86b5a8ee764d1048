"""One output's rules, or any variant of them, against what the expert did."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.special import log_softmax

from watchlearn.induction.budget import Budget
from watchlearn.induction.fitting.fitter import beginnings
from watchlearn.induction.laws.noise import Noise
from watchlearn.induction.laws.problem import LawProblem
from watchlearn.induction.settings import Settings
from watchlearn.induction.target import Target, name_targets
from watchlearn.models.odds import as_odds
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic, log, logic
from watchlearn.programs.program import Learn, Rule, RuleList
from watchlearn.programs.signals import Signals
from watchlearn.programs.tape import Tape
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.schema import PERIODS

MOST_STEPS = 200_000  # of a longer log, the beginnings of runs are replayed
ERROR_NATS = 5.0  # of a wrong name
_LEAST_RUNS = 4  # with fewer, blocks of steps stand for runs
_BLOCKS = 10


class Replay(ABC):
    """Scores rules for one output at some rows.

    Attributes:
        rules: the program's own, without any line for a learned model.
        signals: with the past that suits the rules best. `replays` chooses it.
        previous: the cue for the output's last value.
        alone: the rules' answers at the rows, when the program acts alone.
    """

    previous: Cue | None
    wanted: np.ndarray

    def __init__(self, rules: RuleList, cases: Arrays, signals: Signals, rows: np.ndarray) -> None:
        self.rules = rules
        self.cases = cases
        self.signals = signals
        self.rows = rows
        self.alone = self.answers(rules)

    @abstractmethod
    def cues(self, rules: RuleList) -> tuple[Cue, Cue]:
        """The place of the rule that applies, and its answer, which is missing at an open step."""

    @abstractmethod
    def is_wrong(self, answers: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def nats_of(self, answers: np.ndarray) -> np.ndarray:
        """What it takes to state the expert's action at each row, given some answers."""

    @abstractmethod
    def allowance(self, changed: int) -> float:
        """The nats by which the expert's own constants may do worse than the best, by chance.

        Args:
            changed: the number of rows at which the two give different answers.
        """

    @abstractmethod
    def explained(self, answers: np.ndarray) -> float:
        """The share of a blind guess's errors that some answers do not make."""

    def answers(self, rules: RuleList) -> np.ndarray:
        return self.values(self.cues(rules)[1])

    def nats(self, rules: RuleList) -> np.ndarray:
        return self.nats_of(self.answers(rules))

    def values(self, cue: Cue) -> np.ndarray:
        return self.signals[cue][self.rows]

    @cached_property
    def places(self) -> np.ndarray:
        return self.values(self.cues(self.rules)[0]).astype(int)

    @cached_property
    def wrong(self) -> np.ndarray:
        return self.is_wrong(self.answers(self.rules))

    @cached_property
    def runs(self) -> np.ndarray:
        """Each row's run, numbered from 0. Where runs are few, contiguous blocks stand for them."""
        runs = np.unique(self.cases.starts.searchsorted(self.rows, side="right"), return_inverse=True)[1]
        return runs if runs[-1] + 1 >= _LEAST_RUNS else np.arange(len(runs)) * _BLOCKS // len(runs)


class NameReplay(Replay):
    def __init__(
        self, rules: RuleList, target: Target, cases: Arrays, signals: Signals, rows: np.ndarray
    ) -> None:
        self.target = target
        self.previous = target.previous
        self.wanted = target.labels[rows]
        super().__init__(rules, cases, signals, rows)

    def cues(self, rules: RuleList) -> tuple[Cue, Cue]:
        events, codes = rules.events_and_codes(self.target.meaning, self.signals.meanings)
        odds = [arithmetic.default(each.log_odds, 0.0) for each in rules.rules if each.log_odds]
        for place, own in enumerate(odds, len(events) - len(odds)):
            events[place] = logic.all_of(logic.at_least(arithmetic.minus(own, each), 0.0) for each in odds)
        events.append(logic.ALWAYS)
        places = [arithmetic.number(float(place)) for place in range(len(events))]
        return arithmetic.first_of(events, places), arithmetic.first_of(
            events, [*codes, arithmetic.number(np.nan)]
        )

    def is_wrong(self, answers: np.ndarray) -> np.ndarray:
        return (answers != self.wanted) & ~np.isnan(answers)

    def nats(self, rules: RuleList) -> np.ndarray:
        if not rules.gives_odds:
            return super().nats(rules)
        odds = np.array([as_odds(self.values(each.log_odds)) for each in rules.rules if each.log_odds])
        is_taken = (
            np.array([self.target.meaning.encode(each.result) for each in rules.rules])[:, None]
            == self.wanted
        )
        return -(log_softmax(odds, axis=0) * is_taken).sum(axis=0)

    def nats_of(self, answers: np.ndarray) -> np.ndarray:
        return ERROR_NATS * self.is_wrong(answers)

    def allowance(self, changed: int) -> float:
        # A slip beside a threshold pulls the best one off the expert's.
        return 2.0 if self.rules.gives_odds else ERROR_NATS * min(int(self.wrong.sum()) // 10, 2)

    def explained(self, answers: np.ndarray) -> float:
        blind = len(self.wanted) - np.bincount(self.wanted).max()
        return max(1 - np.count_nonzero(answers != self.wanted) / blind, 0.0) if blind else 1.0


class NumberReplay(Replay):
    def __init__(self, rules: RuleList, cases: Arrays, signals: Signals, rows: np.ndarray) -> None:
        actions = cases.schema.actions
        place = actions.parameters.index(rules.output)
        numbers = cases.label_parameters[:, place].astype(np.float64)
        rows = rows[np.isfinite(numbers[rows])]
        self.previous = log.parameter(rules.output)
        self.wanted = numbers[rows]
        problem = LawProblem(
            signals, rows, numbers, PERIODS.get(actions.kinds[place]), Budget(0, 0, Settings())
        )
        self._deviations = problem.deviations
        self.noise = Noise(problem, np.random.default_rng(0))
        super().__init__(rules, cases, signals, rows)

    @cached_property
    def tolerance(self) -> float:
        return self.noise.tolerance(self.cues(self.rules)[1])

    def cues(self, rules: RuleList) -> tuple[Cue, Cue]:
        return rules.ending(Rule(None)).as_numbers()

    def errors(self, answers: np.ndarray) -> np.ndarray:
        return np.abs(self._deviations.signed(answers[:, None])[:, 0])

    def is_wrong(self, answers: np.ndarray) -> np.ndarray:
        return (self.errors(answers) > self.tolerance) & ~np.isnan(answers)

    def nats_of(self, answers: np.ndarray) -> np.ndarray:
        return np.log1p(self.errors(answers) / self.tolerance)

    def allowance(self, changed: int) -> float:
        return 3 + 0.01 * changed

    def explained(self, answers: np.ndarray) -> float:
        blind = float(self.errors(np.full(len(answers), np.nan)).sum())
        return max(1 - float(self.errors(answers).sum()) / blind, 0.0) if blind else 1.0


def replays(outputs: Sequence[RuleList], cases: Arrays, tries_own_past: bool = True) -> list[Replay]:
    """A replay for each list that has rules and cases.

    After a slip, the expert may go on from what it meant to do or from what was logged. So cues read the
    program's own earlier actions where it then errs less, and else the logged ones.
    """
    cases = beginnings(cases, MOST_STEPS) if len(cases) > MOST_STEPS else cases
    logged = Signals.of(cases)
    found = [replay for rules in outputs if (replay := _replay(rules, outputs, cases, logged))]
    answers = {
        each.previous: each.cues(each.rules)[1] for each in found if each.previous and each.rules.of is None
    }
    is_off = any(isinstance(each, NumberReplay) or each.is_wrong(each.alone).any() for each in found)
    if not (
        tries_own_past and is_off and any(cue.uses_actions for each in found for cue in each.cues(each.rules))
    ):
        return found
    cues = [*(each.cues(each.rules)[1] for each in found), *answers.values()]
    values = Tape(cues, logged, fed_back=answers).values()[:, :, 0]
    past = {cue: cases.earlier(own, np.nan) for cue, own in zip(answers, values[len(found) :], strict=True)}

    def given(cue: Cue) -> np.ndarray | None:
        if cue in past:
            return past[cue]
        return logged[cue] if cue.operator.source or not cue.uses_actions else None

    own = Signals(logged.meanings, cases.starts, given)
    alone = [own_values[each.rows] for each, own_values in zip(found, values, strict=False)]
    before = sum(each.nats_of(each.alone).sum() for each in found)
    after = sum(each.nats_of(answers).sum() for each, answers in zip(found, alone, strict=True))
    for each, own_answers in zip(found, alone, strict=True):
        each.alone = own_answers
        each.signals = own if after < before else logged
    return found


def _replay(written: RuleList, outputs: Sequence[RuleList], cases: Arrays, signals: Signals) -> Replay | None:
    actions = cases.schema.actions
    kept = tuple(each for each in written.rules if not isinstance(each.result, Learn))
    rules = RuleList(written.output, kept, written.of)
    rows = np.flatnonzero(cases.weights)
    if target := next(
        (each for each in name_targets(cases) if actions.naming and each.name == rules.output), None
    ):
        return NameReplay(rules, target, cases, signals, rows) if kept else None
    if not kept or rules.output not in actions.parameters:
        return None
    others = [
        actions.names.index(each.of)
        for each in outputs
        if each.output == rules.output and each.of is not None
    ]
    is_for = (
        ~np.isin(cases.labels, others) if rules.of is None else cases.labels == actions.names.index(rules.of)
    )
    rows = rows[
        is_for[rows] & np.isfinite(cases.label_parameters[rows, actions.parameters.index(rules.output)])
    ]
    return NumberReplay(rules, cases, signals, rows) if len(rows) else None
