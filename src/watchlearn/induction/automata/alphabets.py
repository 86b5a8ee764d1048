"""Input alphabets: the keys whose values, alone or in combination, are a machine's symbols."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from typing import Any

import numpy as np

from watchlearn.models.likelihood import code_length
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import machines
from watchlearn.programs.signals import Signals

MOST_SYMBOLS = 100
_FEW_NUMBERS = 40  # a whole number with more values than this gives no symbols
_FIRST_STEPS = 2_000  # a check of this many steps quickly rules out most signals
_MOST_KEYS = 6  # only this many of the best keys are combined
MOST_JOINED = 3  # the most keys in one alphabet; the numeric code of a pair has room for no more


@dataclass(frozen=True, eq=False)
class Alphabet:
    """The symbols that some keys make together: one for each combination of values that occurs.

    Attributes:
        symbols: each step's symbol, as a place in `values`.
    """

    keys: tuple[Cue, ...]
    symbols: np.ndarray
    values: list[Any]

    @classmethod
    def of(cls, key: Cue, signals: Signals) -> Alphabet | None:
        """The alphabet of one key. None if the key is constant, has too many values or has fractions."""
        signal = signals[key]
        most = MOST_SYMBOLS if signals.meanings.is_nominal(key) else _FEW_NUMBERS
        if len(np.unique(signal[:_FIRST_STEPS])) > most:
            return None
        codes, symbols = np.unique(signal, return_inverse=True)
        if not 1 < len(codes) <= most or (np.nan_to_num(codes, posinf=0.5, neginf=0.5) % 1).any():
            return None
        return cls((key,), symbols, [signals.meanings.decode(key, code) for code in codes.tolist()])

    @property
    def cue(self) -> Cue:
        return reduce(machines.pair, self.keys)

    def joined(self, other: Alphabet) -> Alphabet:
        """The alphabet of the pairs of its symbols and another's that occur."""
        width = len(other.values)
        codes, symbols = np.unique(self.symbols * width + other.symbols, return_inverse=True)
        values = [(self.values[code // width], other.values[code % width]) for code in codes.tolist()]
        return Alphabet(self.keys + other.keys, symbols, values)

    def takes(self, other: Alphabet) -> bool:
        """Whether joining another alphabet adds symbols, and stays within the limits."""
        n_symbols = int(np.count_nonzero(np.bincount(self.symbols * len(other.values) + other.symbols)))
        is_new = n_symbols > max(len(self.values), len(other.values))
        return len(self.keys) < MOST_JOINED and is_new and n_symbols <= MOST_SYMBOLS


def ranked_alphabets(keys: Sequence[Alphabet], labels: np.ndarray) -> list[Alphabet]:
    """The alphabets of one to three keys, sorted by how well recent symbols and labels predict a label."""
    n_labels = int(labels.max()) + 1

    def length(alphabet: Alphabet) -> float:
        recent = alphabet.symbols * n_labels + np.roll(labels, 1)
        longer = recent * len(alphabet.values) + np.roll(alphabet.symbols, 1)
        contexts = (np.unique(each, return_inverse=True)[1] for each in (recent, longer))
        return min(code_length(groups, labels, n_labels) for groups in contexts)

    if len(keys) < 2:
        return list(keys)
    keys = sorted(keys, key=length)[:_MOST_KEYS]
    alphabets = list(keys)
    for first, second in combinations(range(len(keys)), 2):
        if keys[first].takes(keys[second]):
            pair = keys[first].joined(keys[second])
            alphabets += [pair, *(pair.joined(third) for third in keys[second + 1 :] if pair.takes(third))]
    return sorted(alphabets, key=length)
