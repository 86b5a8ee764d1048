"""State machines as candidate cues: which signals drive one, and what its state must add."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from watchlearn.induction.automata.annealing import MOVES, RUN_START, Annealer, Traces
from watchlearn.induction.automata.drivers import Driver, ranked_drivers
from watchlearn.induction.automata.fitting import fit_machine
from watchlearn.induction.automata.hypothesis import errors_cost
from watchlearn.induction.automata.traces import UNKNOWN
from watchlearn.induction.automata.verdict import generalises, has_only_slips
from watchlearn.induction.screening.vocabulary import Vocabulary
from watchlearn.induction.selection.cross_validation import CrossValidator, CVResult
from watchlearn.induction.target import Target
from watchlearn.models.likelihood import log_tables
from watchlearn.programs import inputs
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.mealy import MealyMachine
from watchlearn.programs.operators import machines
from watchlearn.programs.operators.history import delayed
from watchlearn.programs.signals import Signals
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.columns import gather

_BESIDE = 2  # the most cues beside which a machine is sought; it tends to make them needless
_HOPEFUL = 15  # nats that a first table must save to be refined
_MOST_SYMBOLS = 24
_MOST_CELLS = 32
_STEPS = 2_500
_DRIVERS = 4  # that a whole machine is drafted for
_MOST_OUTPUTS = 200
_MOST_STEPS = 250_000  # that one machine is learned from
_LEAST_STEPS = 50


class WholeMachine(NamedTuple):
    """A machine whose outputs are a target's values, and how far it can be trusted."""

    cue: Cue
    n_states: int
    description_length: float  # in nats, of the cue and then of the labels
    n_errors: int  # on all scored steps
    held_out_error: float  # the error rate of a forerunner, on steps that it was not learned from
    is_conclusive: bool  # whether it generalises, has stopped growing and leaves only slips


def whole_machine(
    cases: Arrays, target: Target, with_actions: bool, random: np.random.Generator
) -> WholeMachine | None:
    """A machine of several states that gives a target's labels, from whole runs. None if there is none."""
    if len(cases) > _MOST_STEPS:
        cases, target = _some_runs(cases, target, random)
    signals = Signals.of(cases)
    present = inputs.present(cases.schema)
    keys = [key for cue in present if (key := Driver.of(cue, signals))]
    is_scored = (cases.weights > 0) & (target.labels >= 0)
    if not keys or not 1 < len(target.values) <= _MOST_OUTPUTS or is_scored.sum() < _LEAST_STEPS:
        return None
    drivers = ranked_drivers(keys, np.maximum(target.labels, 0))[:_DRIVERS]
    previous = Driver.of(target.previous, signals) if target.previous and with_actions else None
    if previous and drivers[0].takes(previous):
        drivers.append(drivers[0].joined(previous))
    fit = fit_machine(drivers, np.where(is_scored, target.labels, UNKNOWN), cases.starts, random)
    if fit is None:
        return None
    best = fit.hypothesis
    cue = machines.machine(fit.driver.cue, best.machine(fit.driver.values, target.values))
    length = cost(cue) + errors_cost(best.n_errors, best.traces.n_scored, best.traces.n_labels)
    others = (signals[each] for each in present)
    is_conclusive = generalises(best, fit.held_out_error) and has_only_slips(best, others)
    return WholeMachine(cue, len(best), length, best.n_errors, fit.held_out_error, is_conclusive)


def _some_runs(cases: Arrays, target: Target, random: np.random.Generator) -> tuple[Arrays, Target]:
    """Random runs of a large log, each from its start, since only there is a machine's state known."""
    order = random.permutation(len(cases.starts) - 1)
    count = np.cumsum(np.diff(cases.starts)[order]).searchsorted(_MOST_STEPS) + 1
    starts, rows = gather(cases.starts, order[:count])
    rows = rows[:_MOST_STEPS]
    return cases.part(rows, starts.clip(max=_MOST_STEPS)), replace(target, labels=target.labels[rows])


def machines_for(
    validator: CrossValidator,
    base: CVResult,
    vocabulary: Vocabulary,
    with_actions: bool,
    random: np.random.Generator,
) -> list[Cue]:
    """Machines for what a result leaves unexplained, driven by observations or by actions too."""
    n_memories = sum(cue.remembers for cue in base.cues)
    if not validator.settings.tries_machines or n_memories > _BESIDE:
        return []
    if n_memories and validator.errors_look_random(base):
        return []
    keys = [key for key in vocabulary.keys if not key.remembers]
    found = [
        _Attempt(validator, base, each, keys, random) for each in _drivers(vocabulary, keys, with_actions)
    ]
    found.sort(key=lambda each: -each.annealer.gain)
    if found and found[0].annealer.gain > _HOPEFUL:
        found[0].annealer.refine()
    validator.budget.spend(sum(each.annealer.attempts for each in found) * MOVES / 3)
    return [each.cue() for each in found[:2] if each.annealer.gain > 0]


def _drivers(vocabulary: Vocabulary, keys: Sequence[Cue], with_actions: bool) -> list[Cue]:
    """Signals whose values may be a machine's symbols: the last step's keys and action, alone or together."""
    pairable = [key for key in keys if machines.fits_a_pair(vocabulary.levels(key))]
    joint: list[Cue] = []
    for key in pairable:
        n_symbols = np.prod([len(vocabulary.levels(each)) for each in (*joint, key)])
        if len(joint) < 3 and n_symbols <= _MOST_SYMBOLS:
            joint.append(key)
    drivers = [delayed(key) for key in keys[:2]]
    if len(joint) > 1:
        drivers.append(delayed(reduce(machines.pair, joint)))
    previous = vocabulary.sample.target.previous
    if with_actions and previous and previous in vocabulary.keys:
        if machines.fits_a_pair(vocabulary.levels(previous)):
            drivers += [machines.pair(delayed(key), previous) for key in pairable[:1]]
        drivers.append(previous)
    return [each for each in drivers if 1 < len(vocabulary.levels(each)) <= _MOST_SYMBOLS]


class _Attempt:
    """An annealer for one driver, on the beginnings of the sample's runs."""

    def __init__(
        self,
        validator: CrossValidator,
        base: CVResult,
        driver: Cue,
        keys: Sequence[Cue],
        random: np.random.Generator,
    ) -> None:
        sample = validator.sample
        steps = _beginnings(sample.starts, validator.rows)
        signal = sample.signals[driver][steps]
        is_first = np.isin(steps, sample.starts)
        codes = np.unique(signal[~is_first & ~np.isnan(signal)])
        symbols = np.where(np.isin(signal, codes), np.searchsorted(codes, signal) + 1, 0)
        is_scored = np.isin(validator.rows, steps)
        cells = np.unique(validator.fit(base.columns).leaves[is_scored], return_inverse=True)[1]
        # A machine's answer may depend on its input, even where the input alone says nothing.
        for key in (key for key in keys if key in driver.parts()):
            finer = np.unique(cells * 16 + validator.column(key).ranks[is_scored], return_inverse=True)[1]
            cells = finer if finer.max() < _MOST_CELLS else cells
        n_cells = int(cells.max()) + 1
        n_classes = validator.n_classes
        outcomes = np.full(len(steps), n_cells * n_classes, np.int32)
        outcomes[np.searchsorted(steps, validator.rows[is_scored])] = (
            cells * n_classes + validator.labels[is_scored]
        )
        symbols = np.where(is_first, RUN_START, symbols).astype(np.int32)
        traces = Traces(symbols, outcomes, n_cells, n_classes, log_tables(len(steps), n_classes))
        self.annealer = Annealer(traces, len(codes), random)
        self._driver = driver
        self._symbols = [sample.meanings.feature(driver).decode(code) for code in codes]

    def cue(self) -> Cue:
        """A machine whose output is the state that it moves to."""
        table = {
            state: {
                symbol: (target, target) for symbol, target in zip([..., *self._symbols], row, strict=True)
            }
            for state, row in enumerate(self.annealer.targets.T.tolist())
        }
        return machines.machine(self._driver, MealyMachine.of(table))


def _beginnings(starts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """About `_STEPS` steps, shared among the stretches, each from its start and up to a scored row."""
    pieces = []
    left = _STEPS
    runs = [run for run in np.split(rows, np.searchsorted(rows, starts[1:-1])) if len(run)]
    for place, run in enumerate(sorted(runs, key=np.ptp) if len(runs) < 10 else runs):
        first = starts[np.searchsorted(starts, run[0], side="right") - 1]
        share = max(left // (len(runs) - place), _STEPS // 10)
        pieces.append(np.arange(first, max(min(run[-1], first + share), run[0]) + 1))
        left -= len(pieces[-1])
        if left <= 0:
            break
    return np.sort(np.concatenate(pieces))
