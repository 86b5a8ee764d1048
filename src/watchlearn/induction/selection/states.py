"""Small state machines as candidate cues. This chooses their inputs, and `annealing` finds their tables."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

import numpy as np

from watchlearn.induction.automata.annealing import MOVES, RUN_START, Annealer, CellTraces
from watchlearn.induction.screening.vocabulary import Vocabulary
from watchlearn.induction.selection.cross_validation import CrossValidator, CVResult
from watchlearn.models.likelihood import log_tables
from watchlearn.programs.cue import Cue
from watchlearn.programs.mealy import MealyMachine
from watchlearn.programs.operators import machines
from watchlearn.programs.operators.history import delayed

_BESIDE = 2  # no machine is sought for a base with more cues that remember
_HOPEFUL = 15  # nats that a first table must save to be refined
_MOST_SYMBOLS = 24
_MOST_CELLS = 32
_STEPS = 2_500


def machines_for(
    validator: CrossValidator,
    base: CVResult,
    vocabulary: Vocabulary,
    with_actions: bool,
    random: np.random.Generator,
) -> list[Cue]:
    """Machines for what a result leaves unexplained. Their inputs are observations, actions or both."""
    n_memories = sum(cue.remembers for cue in base.cues)
    if not validator.settings.tries_machines or n_memories > _BESIDE:
        return []
    if n_memories and validator.errors_look_random(base):
        return []
    keys = [key for key in vocabulary.keys if not key.remembers]
    found = [
        _Attempt(validator, base, each, keys, random) for each in _sources(vocabulary, keys, with_actions)
    ]
    found.sort(key=lambda each: -each.annealer.gain)
    if found and found[0].annealer.gain > _HOPEFUL:
        found[0].annealer.refine()
    validator.budget.spend(sum(each.annealer.attempts for each in found) * MOVES * 10)
    return [each.cue() for each in found[:2] if each.annealer.gain > 0]


def _sources(vocabulary: Vocabulary, keys: Sequence[Cue], with_actions: bool) -> list[Cue]:
    """Signals whose values may be a machine's symbols: the last step's keys and action, alone or together."""
    pairable = [key for key in keys if machines.fits_a_pair(vocabulary.levels(key))]
    joint: list[Cue] = []
    for key in pairable:
        n_symbols = np.prod([len(vocabulary.levels(each)) for each in (*joint, key)])
        if len(joint) < 3 and n_symbols <= _MOST_SYMBOLS:
            joint.append(key)
    sources = [delayed(key) for key in keys[:2]]
    if len(joint) > 1:
        sources.append(delayed(reduce(machines.pair, joint)))
    previous = vocabulary.sample.target.previous
    if with_actions and previous and previous in vocabulary.keys:
        if machines.fits_a_pair(vocabulary.levels(previous)):
            sources += [machines.pair(delayed(key), previous) for key in pairable[:1]]
        sources.append(previous)
    return [each for each in sources if 1 < len(vocabulary.levels(each)) <= _MOST_SYMBOLS]


class _Attempt:
    """An annealer for one input cue, on the beginnings of the sample's runs."""

    def __init__(
        self,
        validator: CrossValidator,
        base: CVResult,
        source: Cue,
        keys: Sequence[Cue],
        random: np.random.Generator,
    ) -> None:
        sample = validator.sample
        steps = _beginnings(sample.starts, validator.rows)
        signal = sample.signals[source][steps]
        is_first = np.isin(steps, sample.starts)
        codes = np.unique(signal[~is_first & ~np.isnan(signal)])
        symbols = np.where(np.isin(signal, codes), np.searchsorted(codes, signal) + 1, 0)
        is_scored = np.isin(validator.rows, steps)
        cells = np.unique(validator.fit(base.columns).leaves[is_scored], return_inverse=True)[1]
        # A machine's answer may depend on its input, even where the input alone says nothing.
        for key in (key for key in keys if key in source.parts()):
            finer = np.unique(cells * 16 + validator.column(key).ranks[is_scored], return_inverse=True)[1]
            cells = finer if finer.max() < _MOST_CELLS else cells
        n_cells = int(cells.max()) + 1
        n_classes = validator.n_classes
        outcomes = np.full(len(steps), n_cells * n_classes, np.int32)
        outcomes[np.searchsorted(steps, validator.rows[is_scored])] = (
            cells * n_classes + validator.labels[is_scored]
        )
        symbols = np.where(is_first, RUN_START, symbols).astype(np.int32)
        traces = CellTraces(symbols, outcomes, n_cells, n_classes, log_tables(len(steps), n_classes))
        self.annealer = Annealer(traces, len(codes), random)
        self._source = source
        self._symbols = [sample.meanings.feature(source).decode(code) for code in codes]

    def cue(self) -> Cue:
        """A machine whose output is the state that it moves to."""
        table = {
            state: {
                symbol: (target, target) for symbol, target in zip([..., *self._symbols], row, strict=True)
            }
            for state, row in enumerate(self.annealer.targets.T.tolist())
        }
        return machines.machine(self._source, MealyMachine.of(table))


def _beginnings(starts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """About `_STEPS` steps in all, taken from the starts of the stretches. Each part ends at a scored row."""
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
