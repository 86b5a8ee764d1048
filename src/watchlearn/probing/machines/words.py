"""Words that test a machine, after the randomised Wp-method (Smeenk and others, 2015).

Each word takes one transition, and then a symbol that has not been asked there. It walks on at random, and
ends with symbols that tell its state from another.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from watchlearn.probing.machines.states import Table
from watchlearn.probing.machines.tree import Node, Word, witness

_WALKS = (8, 30, 60)  # the mean steps of a walk, of which each word draws one
_STAYING = (0.1, 0.3, 1.0)  # the weight of a symbol that keeps the state, of which each word draws one
_ENDING = 0.1  # the weight of a symbol that leads to a state which is never left
_STOP = 0.25  # the chance that a walk stops, at each step in such a state


def tests(states: Sequence[Node], table: Table, random: np.random.Generator) -> Iterator[Word]:
    """Words without end, which begin with each transition in turn."""
    targets = np.array(table.targets)
    n_states, n_symbols = targets.shape
    stays = targets == np.arange(n_states)[:, None]
    is_final = stays.all(axis=1)
    weights = [np.where(is_final[targets], _ENDING, np.where(stays, each, 1.0)) for each in _STAYING]
    shares = [each.cumsum(axis=1) / each.sum(axis=1, keepdims=True) for each in weights]
    while True:
        for place in random.permutation(targets.size).tolist():
            state, symbol = divmod(place, n_symbols)
            word = [*states[state].word, symbol]
            asked = states[state].children[symbol].children
            state = table.targets[state][symbol]
            if untried := [each for each in range(n_symbols) if each not in asked]:
                word.append(untried[random.integers(len(untried))])
                state = table.targets[state][word[-1]]
            own = shares[random.integers(len(shares))]
            for _ in range(random.geometric(1 / _WALKS[random.integers(len(_WALKS))])):
                word.append(int(own[state, :-1].searchsorted(random.random())))
                state = table.targets[state][word[-1]]
                if is_final[state] and random.random() < _STOP:
                    break
            other = (state + random.integers(1, max(n_states, 2))) % n_states
            yield (*word, *(witness(states[state], states[other]) or ()))
