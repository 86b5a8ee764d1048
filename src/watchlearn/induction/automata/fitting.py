"""Fitting a machine: choosing its alphabet, learning it, and measuring its errors on held-out steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from watchlearn.induction.automata.alphabets import Alphabet
from watchlearn.induction.automata.hypothesis import Hypothesis
from watchlearn.induction.automata.learning import MachineLearner
from watchlearn.induction.automata.pieces import in_pieces, on_whole_runs
from watchlearn.induction.automata.traces import UNKNOWN, Traces

_HELD_OUT = 0.15  # the share of the runs that is held out, or of each run's steps if there are few runs
_FEW_RUNS = 10
_FIRST_STEPS = 60_000  # a machine is first learned from about this many steps at most, then repaired on all
_ACTION_SHARE = 0.8  # a draft that reads the previous action must shorten the description to this share
_HOPELESS = 2  # a draft is not repaired if it is this many times as long as the rival
_USELESS = 0.5  # a machine is given up if it makes this share of the held-out errors of a single state


class MachineFit(NamedTuple):
    alphabet: Alphabet
    hypothesis: Hypothesis  # repaired on all steps
    held_out_error: float  # the error rate on the held-out steps, before that repair


class _Attempt:
    """One attempt to learn with one alphabet. It trains on each run only up to its place in `stops`."""

    def __init__(self, alphabet: Alphabet, traces: Traces, stops: np.ndarray, random: np.random.Generator):
        self.alphabet = alphabet
        self.traces = traces
        is_used = stops > traces.starts[:-1]
        self.training = traces.stretches(traces.starts[:-1][is_used], stops[is_used])
        self.learner = MachineLearner(in_pieces(self.training), random)
        if self.learner.slip_rate and self.learner.traces is not self.training:
            # The pieces' conflicts may be no slips, but a state that no context tells, as within quotes.
            self.learner = min(self.learner, MachineLearner(self.training, random), key=_draft_length)

    @property
    def is_exact(self) -> bool:
        return self.learner.draft is not None and not self.learner.draft.n_errors

    def length(self) -> float:
        """Its draft's length, which counts for more if it reads the previous action."""
        return _draft_length(self.learner) / (_ACTION_SHARE if self.alphabet.cue.uses_actions else 1)

    def learned(self) -> Hypothesis:
        best = self.learner.learned()
        return best if best.traces is self.training else on_whole_runs(best, self.training)


def fit_machine(
    alphabets: Sequence[Alphabet],
    labels: np.ndarray,
    starts: np.ndarray,
    random: np.random.Generator,
    to_beat: float,
) -> MachineFit | None:
    """The best machine of several states, if it does far better on held-out steps than one state does.

    Args:
        to_beat: the description length per step of a rival model.
    """
    stops = _training_stops(starts, random)
    attempts: list[_Attempt] = []
    for alphabet in alphabets:
        # The previous action can replace part of the state, and would hide an exact machine's states.
        if not (alphabet.cue.uses_actions and any(each.is_exact for each in attempts)):
            attempts.append(_Attempt(alphabet, Traces.of(alphabet.symbols, labels, starts), stops, random))
    attempt = min(attempts, key=_Attempt.length, default=None)
    if attempt is None or attempt.learner.draft is None or attempt.length() > _HOPELESS * to_beat:
        return None
    first = attempt.learned()
    traces = attempt.traces
    is_held = np.arange(len(traces)) >= np.repeat(stops, np.diff(starts))
    held = replace(traces, labels=np.where(is_held, traces.labels, UNKNOWN))
    n_errors = first.is_wrong(held).sum()
    if n_errors >= _USELESS * Hypothesis.of_one_state(attempt.training).is_wrong(held).sum():
        return None
    best = MachineLearner(traces, random).finished(Hypothesis(traces, first.completed[1]))
    return MachineFit(attempt.alphabet, best, float(n_errors / held.n_scored)) if len(best) > 1 else None


def _draft_length(learner: MachineLearner) -> float:
    """The description length per step. It is infinite if there is no draft."""
    draft = learner.draft
    return np.inf if draft is None else draft.description_length / draft.traces.n_scored


def _training_stops(starts: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Where the held-out part of each run begins."""
    sizes = np.diff(starts)
    share = min(1 - _HELD_OUT, _FIRST_STEPS / starts[-1])
    if len(sizes) * share < _FEW_RUNS:
        return starts[:-1] + np.ceil(share * sizes).astype(np.int64)
    return np.where(random.permutation(len(sizes)) < share * len(sizes), starts[1:], starts[:-1])
