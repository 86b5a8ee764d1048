"""Temporal backtracking by a suffix automaton, where matching is equality. A step's cost ignores the cases.

A token is a step's observation with the action before it. The automaton follows the longest stored sequence
of tokens that the query ends in, and the branches of its state differ in the token before that sequence.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from watchlearn.retrieval import retriever, suffix_automaton
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.retriever import Best, Index, Retriever
from watchlearn.retrieval.scan import KIND, WEIGHT
from watchlearn.retrieval.suffix_automaton import CHILD, FIRST, LENGTH, LINK, NONE, SIBLING
from watchlearn.runs.arrays import Moment
from watchlearn.similarity.scale import ANGLE, CATEGORY, ONE

_MOST_TOKENS = 1 << 16


@dataclass(frozen=True, eq=False)
class _Stored:
    tokens: np.ndarray
    states: np.ndarray
    edges: np.ndarray
    tree: np.ndarray


def index(base: CaseBase, least: int) -> Index | None:
    """The index, where it is exact and faster. Observations match from the score `least` on."""
    kinds = len(base.arrays.schema.actions.keys) + 1
    few = len(base.firsts) * kinds <= _MOST_TOKENS
    if len(base) < retriever.INDEX_FROM or not (
        base.discrete and few and _spacing(base) > 2 * (base.unit - least)
    ):
        return None
    tokens = (base.distinct * kinds + (base.arrays.previous + 1)).astype(np.uint16)
    # Rows that are never written take no memory.
    states, edges = (np.empty((2 * len(base) + 1, 3), np.int32) for _ in range(2))
    used = suffix_automaton.build(tokens, states, edges)
    if not used:
        return None
    stored = _Stored(tokens, states, edges, np.full((used, 3), NONE, np.int32))
    suffix_automaton.link_tree(states, len(base), base.votes, stored.tree)
    return lambda: _Suffixes(base, stored, kinds, least)


def _spacing(base: CaseBase) -> int:
    """No two distinct observations are closer. Past twice the slack, a query can match only one."""
    least = 2 * base.unit
    for codes, (kind, weight) in zip(base.codes, base.terms[:, [KIND, WEIGHT]].tolist(), strict=True):
        values = np.unique(codes[codes <= ONE]).astype(np.int64)
        gaps = np.diff(values) if kind != CATEGORY else np.empty(0, np.int64)
        if kind == ANGLE and len(values):
            gaps = np.append(gaps, values[0] + ONE - values[-1])
        least = min(least, weight * int(gaps.min(initial=ONE)))
    return least


class _Suffixes(Retriever):
    def __init__(self, base: CaseBase, stored: _Stored, kinds: int, least: int) -> None:
        self._base, self._stored, self._kinds, self._least = base, stored, kinds, least
        self._state = self._matched = 0
        self._values: deque[np.ndarray] = deque(maxlen=base.longest_run)

    def advance(self, moment: Moment) -> None:
        probe, stored = self._base.probe(moment), self._stored
        nearest = int(probe.argmax())
        # A run's first token never matches, so no match reaches across the start of a run.
        known = moment.previous >= 0 and probe[nearest] >= self._least
        token = nearest * self._kinds + moment.previous + 1 if known else NONE
        self._state, self._matched = suffix_automaton.follow(
            stored.tokens, stored.states, stored.edges, self._state, self._matched, token
        )
        self._step = moment.step
        self._values.appendleft(moment.values)

    def best(self, count: int, all_ties: bool) -> Best:
        found: list[np.ndarray] = []
        shares: list[float] = []
        for elements, states in self._equally_good():
            found.append(self._cases(states, only_the_first=count == 1 and not all_ties))
            shares += [elements / (2 * self._step + 1)] * len(found[-1])
            if len(shares) >= count:
                break
        stop = None if all_ties else count
        return np.concatenate(found)[:stop], np.array(shares[:stop])

    def _equally_good(self) -> Iterator[tuple[float, list[int]]]:
        """States whose cases tie, best first, with how many elements those match, the last in part."""
        base, stored = self._base, self._stored
        for matched, branches in self._branches():
            probe, ranked = base.scores(self._values[matched], ()), {}  # type: ignore[var-annotated]
            for state in branches:
                observation, action = divmod(
                    stored.tokens.item(stored.tree.item(state, FIRST) - matched), self._kinds
                )
                score = probe.item(observation)
                goes_on = action > 0 and matched < self._step
                ranked.setdefault((1, goes_on) if score >= self._least else (0, score), []).append(state)
            for (alike, score), states in sorted(ranked.items(), reverse=True):
                yield 2 * matched + (alike or score / base.unit), states

    def _branches(self) -> Iterator[tuple[int, list[int]]]:
        """From the longest match down: a number of tokens, and the states whose cases match just so many."""
        states, tree = self._stored.states, self._stored.tree
        state, passed = self._state, NONE
        if self._matched < states.item(state, LENGTH):
            if tree.item(state, FIRST) != NONE:
                yield self._matched, [state]
            state, passed = states.item(state, LINK), state
        while state != NONE:
            children, child = [], tree.item(state, CHILD)
            while child != NONE:
                children += [child] if child != passed else []
                child = tree.item(child, SIBLING)
            if children:
                yield states.item(state, LENGTH), children
            state, passed = states.item(state, LINK), state

    def _cases(self, states: list[int], only_the_first: bool) -> np.ndarray:
        stored, votes = self._stored, self._base.votes
        if only_the_first:
            return np.array([min(stored.tree.item(state, FIRST) for state in states)])
        cases, found = np.empty(len(stored.tokens), np.int64), 0
        for state in states:
            found += suffix_automaton.places_below(
                stored.states, stored.tree, state, len(cases), cases[found:]
            )
        cases = np.sort(cases[:found])
        return cases[votes[cases] > 0] if len(votes) else cases
