"""A model's errors on held-out steps: at the next step, and when it acts alone for longer."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from watchlearn._base.messages import listing
from watchlearn.learners.alone import after, answer_of
from watchlearn.learners.baselines import Majority
from watchlearn.learners.decisions import Predictions
from watchlearn.learners.model import Answer, Model, Runner, State, by_run
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import log
from watchlearn.programs.program import Program
from watchlearn.runs.arrays import Arrays, Moment
from watchlearn.runs.schema import PERIODS
from watchlearn.validation.metrics import absolute_error

HORIZONS = (100, 1_000)  # steps from one restart to the next, on average
_LIKE_REPEATING = 0.75  # of the error of repeating; a model that leaves more gains little on it
_STICKY = 0.5  # of a blind guess's error; where repeating leaves less, it scores well by itself
_LIKE_GUESSING = 0.9  # of a blind guess's error


class Horizons:
    """Models that were each fitted without some steps, tried on those steps.

    An array of errors has a row for each such step, and a column for each of `ActionSchema.parts`.
    A name's error is 1 where it is wrong, and a number's is its distance from the expert's.
    """

    def __init__(self, cases: Arrays, held_out: Sequence[tuple[Model, np.ndarray]]) -> None:
        self._cases = cases
        self._held_out = held_out
        self._steps = np.concatenate([steps for _, steps in held_out])
        self._n_names = len(cases.schema.actions.named_outputs)

    @classmethod
    def of(cls, cases: Arrays, folds: np.ndarray, fit: Callable[[Arrays], Model]) -> Horizons:
        """For a model that is fitted again without each fold of the cases in turn."""
        is_counted = cases.weights > 0
        held = [is_counted & (folds == fold) for fold in np.unique(folds[is_counted])]
        return cls(
            cases, [(fit(cases.with_weights(cases.weights * ~each)), each.nonzero()[0]) for each in held]
        )

    @cached_property
    def next_step(self) -> np.ndarray:
        """The errors with the logged past."""
        return self._errors(Predictions.join(self._logged))

    @cached_property
    def alone(self) -> np.ndarray:
        """The errors when acting alone, as the mean over the horizons."""
        return np.mean([self._errors(self._restarted(each)) for each in HORIZONS], axis=0)

    @cached_property
    def blind(self) -> np.ndarray:
        """The errors of always taking the commonest names, with their median numbers."""
        model = Majority().learn(self._cases)
        runner = model.start()
        decision = runner.decide()
        return self._errors_of(decision.codes[None], runner.parameters(decision)[None])

    @cached_property
    def repeating(self) -> np.ndarray:
        """The errors of taking the logged action before. At a run's start they are a blind guess's."""
        cases = self._cases
        before = self._steps - 1
        errors = self._errors_of(cases.done_outputs[before], cases.done_parameters[before])
        return np.where(np.isin(self._steps, cases.starts)[:, None], self.blind, errors)

    def only_repeating(self) -> list[str]:
        """The outputs that owe a good score to repeating, and that do no better than a guess when alone."""
        repeating = self.repeating.sum(axis=0)
        blind = self.blind.sum(axis=0)
        is_suspect = (repeating < _STICKY * blind) & (
            self.next_step.sum(axis=0) >= _LIKE_REPEATING * repeating
        )
        is_suspect &= self.next_step.sum(axis=0) < _LIKE_GUESSING * blind
        if is_suspect.any():
            is_suspect &= (
                self._errors(self._restarted(len(self._cases))).sum(axis=0) >= _LIKE_GUESSING * blind
            )
        titles = self._cases.schema.actions.titles
        loops = _loops(self._held_out[0][0].program())
        return [titles[place] for place in np.flatnonzero(is_suspect) if titles[place] not in loops]

    @cached_property
    def _logged(self) -> list[Predictions]:
        return [model.predict(self._cases, steps) for model, steps in self._held_out]

    def _restarted(self, horizon: int) -> Predictions:
        """The answers when acting alone, with a restart from the logged past once in every so many steps."""
        pairs = zip(self._held_out, self._logged, strict=True)
        return Predictions.join([self._alone(*held, logged, horizon) for held, logged in pairs])

    def _alone(self, model: Model, steps: np.ndarray, logged: Predictions, horizon: int) -> Predictions:
        if not model.reads_actions:
            return logged
        cases = self._cases
        errors = errors_of(cases, steps, logged.decision.codes, logged.parameters)
        is_restart = restarts(steps, errors[:, : self._n_names].sum(axis=1) > 0, horizon)
        is_restart |= np.isin(steps, cases.starts)
        is_own = _after_an_error(errors.sum(axis=1) > 0, is_restart)
        rows = np.flatnonzero(is_own)
        if not len(rows):
            return logged
        own = Predictions.of_steps(list(_own_answers(model, cases, steps, logged, is_own)))
        order = np.arange(len(steps))
        order[rows] = len(steps) + np.arange(len(rows))
        both = Predictions.join([logged, own])
        return Predictions(both.decision.at(order), both.parameters[order])

    def _errors(self, answers: Predictions) -> np.ndarray:
        return self._errors_of(answers.decision.codes, answers.parameters)

    def _errors_of(self, codes: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        return errors_of(self._cases, self._steps, codes, numbers)


def repeating_text(outputs: Sequence[str]) -> str:
    """What to tell a person first about a clone of which some outputs only repeat."""
    return (
        f"For {listing(outputs)}, nothing better than repeating the last value was found. "
        "That scores well on logs, but the clone stays stuck when it acts alone. "
        "The log may lack what the expert acts on."
    )


def errors_of(cases: Arrays, steps: np.ndarray, codes: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """The errors of some answers at some steps. A number that either side lacks has none."""
    actions = cases.schema.actions
    count = len(actions.named_outputs)
    distances = [
        absolute_error(done, np.broadcast_to(given, len(steps)), PERIODS.get(kind))
        for done, given, kind in zip(
            cases.label_parameters[steps].T, actions.rounded(numbers).T, actions.kinds, strict=True
        )
    ]
    is_wrong = codes[:, :count] != cases.label_outputs[steps, :count]
    return np.nan_to_num(np.column_stack([is_wrong, *distances]).astype(np.float64), posinf=0.0)


def restarts(steps: np.ndarray, is_wrong: np.ndarray, horizon: int) -> np.ndarray:
    """Whether a model is put back on the logged past at each of some steps.

    That happens after any gap, and once in each block of `horizon` steps: just after the block's first wrong
    name, or else at its start. A wrong name is where the log may show an override. So a model that never
    recovers from an override pays for it, however rare overrides are.
    """
    blocks = np.arange(len(steps)) // horizon
    places = np.arange(0, len(steps), horizon)
    wrong = np.flatnonzero(is_wrong[:-1]) if horizon < len(steps) else np.empty(0, int)
    erring, firsts = np.unique(blocks[wrong], return_index=True)
    places[erring] = wrong[firsts] + 1
    is_restart = np.diff(steps, prepend=-2) > 1
    is_restart[places] = True
    return is_restart


def _after_an_error(is_wrong: np.ndarray, is_restart: np.ndarray) -> np.ndarray:
    """Whether an error came before each step and since its restart. Until one does, the pasts are equal."""
    earlier = np.cumsum(is_wrong) - is_wrong
    return earlier > np.maximum.accumulate(np.where(is_restart, earlier, 0))


def _own_answers(
    model: Model, cases: Arrays, steps: np.ndarray, logged: Predictions, is_own: np.ndarray
) -> Iterator[Answer]:
    """The answers at the steps that `is_own` marks. Each stretch of those branches off the logged past."""
    actions = cases.schema.actions
    rows = iter(np.flatnonzero(is_own).tolist())
    for run, wanted in by_run(cases, steps[is_own]):
        on_the_log = model.start()
        recent: list[Moment] = []
        branch: Runner | None = None
        for is_wanted, moment in zip(wanted, cases.moments(run), strict=False):
            if is_wanted:
                row = next(rows)
                if branch is None:
                    branch = model.start(State(on_the_log.state(), recent))
                    answer = logged.decision.at(row - 1), logged.parameters[row - 1]
                branch.observe(after(answer, moment, actions))
                answer = answer_of(branch, actions)
                yield answer
            else:
                branch = None
            on_the_log.observe(moment)
            recent = [*recent, moment][-model.recent_steps :]


def _loops(program: Program | None) -> set[str]:
    """The numbers whose laws add something that they observe to their own last value.

    Such a feedback loop drifts on a log, whose plant does not answer it. It still says why the number moves.
    """
    return {
        rules.output
        for rules in (program.outputs if program else ())
        for rule in rules.rules
        if isinstance(rule.result, Cue)
        and log.parameter(rules.output) in (parts := set(rule.result.parts()))
        and any(part.operator.source and not part.uses_actions for part in parts)
    }
