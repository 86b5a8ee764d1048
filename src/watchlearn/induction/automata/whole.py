"""One Mealy machine that gives the action at every step of a log."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from watchlearn.induction.automata.alphabets import MOST_JOINED, Alphabet, ranked_alphabets
from watchlearn.induction.automata.fitting import fit_machine
from watchlearn.induction.automata.traces import UNKNOWN
from watchlearn.induction.automata.verdict import generalises, has_only_slips
from watchlearn.induction.sample import Sample
from watchlearn.induction.target import Target
from watchlearn.programs import inputs
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import machines
from watchlearn.programs.signals import Signals
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.columns import gather

_ALPHABETS = 4  # a machine is drafted for this many of the best alphabets
_MOST_OUTPUTS = 200
_MOST_STEPS = 250_000  # the most steps that a machine is learned from
_LEAST_STEPS = 50
_MANY_MESSAGES = 6


class WholeMachine(NamedTuple):
    """A machine whose outputs are a target's values, and how far it can be trusted."""

    cue: Cue
    held_out_error: float  # the error rate on held-out steps, before the machine was repaired on them
    is_conclusive: bool  # whether it generalises, has stopped growing and leaves only slips
    is_protocol: bool  # whether the observation is only one of many messages, so that no cue would be shorter


def are_one_symbol(features: Collection[Cue], signals: Signals) -> bool:
    """Whether some features together can be one symbol of a machine."""
    return len(features) <= MOST_JOINED and all(Alphabet.of(cue, signals) for cue in features)


def whole_machine(
    sample: Sample, random: np.random.Generator, to_beat: float = np.inf
) -> WholeMachine | None:
    """A machine of several states that gives a target's labels, from whole runs. None if there is none."""
    cases = sample.cases
    target = sample.target
    if len(cases) > _MOST_STEPS:
        cases, target = _some_runs(cases, target, random)
    signals = Signals.of(cases)
    present = inputs.present(cases.schema)
    keys = [key for cue in present if (key := Alphabet.of(cue, signals))]
    is_scored = (cases.weights > 0) & (target.labels >= 0)
    if not keys or not 1 < len(target.values) <= _MOST_OUTPUTS or is_scored.sum() < _LEAST_STEPS:
        return None
    alphabets = ranked_alphabets(keys, np.maximum(target.labels, 0))[:_ALPHABETS]
    previous = (
        Alphabet.of(target.previous, signals) if target.previous and sample.settings.reads_actions else None
    )
    if previous and alphabets[0].takes(previous):
        alphabets.append(alphabets[0].joined(previous))
    fit = fit_machine(alphabets, np.where(is_scored, target.labels, UNKNOWN), cases.starts, random, to_beat)
    if fit is None:
        return None
    best = fit.hypothesis
    cue = machines.machine(fit.alphabet.cue, best.machine(fit.alphabet.values, target.values))
    others = (signals[each] for each in present)
    is_conclusive = generalises(best, fit.held_out_error) and has_only_slips(best, others)
    features = cases.schema.features
    is_protocol = len(features) == len(present) == 1 and len(features[0].values) >= _MANY_MESSAGES
    return WholeMachine(cue, fit.held_out_error, is_conclusive, is_protocol)


def _some_runs(cases: Arrays, target: Target, random: np.random.Generator) -> tuple[Arrays, Target]:
    """Random runs of a large log. Each is taken from its start, where a machine's state is known."""
    order = random.permutation(len(cases.starts) - 1)
    count = np.cumsum(np.diff(cases.starts)[order]).searchsorted(_MOST_STEPS) + 1
    starts, rows = gather(cases.starts, order[:count])
    rows = rows[:_MOST_STEPS]
    return cases.part(rows, starts.clip(max=_MOST_STEPS)), replace(target, labels=target.labels[rows])
