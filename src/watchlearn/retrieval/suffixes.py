"""Temporal backtracking by a suffix automaton, where matching is equality. A step's cost ignores the cases.

A token is a step's observation with the action before it. The automaton follows the longest stored sequence
of tokens that the query ends in, and the branches of its state differ in the token before that sequence.
"""

from collections import defaultdict, deque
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
    """The cases' tokens, and the arrays that `suffix_automaton` builds from them."""

    tokens: np.ndarray
    states: np.ndarray
    edges: np.ndarray
    tree: np.ndarray


def index(base: CaseBase, least: int) -> Index | None:
    """The index, where it is exact and faster. Observations match from the score `least` on."""
    kinds = len(base.arrays.schema.actions.keys) + 1
    few = len(base.firsts) * kinds <= _MOST_TOKENS
    if len(base) < retriever.INDEX_FROM or not base.discrete or not few:
        return None
    if _spacing(base) <= 2 * (base.unit - least):  # a query could match two distinct observations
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
    """A lower bound on the distance between distinct observations."""
    least = 2 * base.unit
    for codes, (kind, weight) in zip(base.codes, base.terms[:, [KIND, WEIGHT]].tolist(), strict=True):
        values = np.unique(codes[codes <= ONE]).astype(np.int64)
        gaps = np.diff(values) if kind != CATEGORY else np.empty(0, np.int64)
        if kind == ANGLE and len(values):
            gaps = np.append(gaps, values[0] + ONE - values[-1])
        least = min(least, weight * int(gaps.min(initial=ONE)))
    return least


class _Suffixes(Retriever):
    """Keeps the automaton's state, and the latest observations to score the first mismatch by."""

    def __init__(self, base: CaseBase, stored: _Stored, kinds: int, least: int) -> None:
        self._base = base
        self._stored = stored
        self._kinds = kinds
        self._least = least
        self._state = self._matched = 0
        self._values: deque[np.ndarray] = deque(maxlen=base.longest_run)

    @property
    def method(self) -> str:
        return "suffix automaton"

    def advance(self, moment: Moment) -> None:
        probe = self._base.probe(moment)
        stored = self._stored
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
        base = self._base
        stored = self._stored
        for matched, branches in self._branches():
            probe = base.scores(self._values[matched], ())
            ranked: dict[tuple[bool, int], list[int]] = defaultdict(list)
            for state in branches:
                token = stored.tokens.item(stored.tree.item(state, FIRST) - matched)
                observation, action = divmod(token, self._kinds)
                score = probe.item(observation)
                if score >= self._least:  # then a past that goes on beats one that has run out
                    ranked[True, action > 0 and matched < self._step].append(state)
                else:
                    ranked[False, score].append(state)
            for (alike, score), states in sorted(ranked.items(), reverse=True):
                yield 2 * matched + (1 if alike else score / base.unit), states

    def _branches(self) -> Iterator[tuple[int, list[int]]]:
        """Pairs of a number of tokens and the states whose cases match just so many, the longest first."""
        states = self._stored.states
        tree = self._stored.tree
        state = self._state
        passed = NONE
        if self._matched < states.item(state, LENGTH):
            if tree.item(state, FIRST) != NONE:
                yield self._matched, [state]
            passed = state
            state = states.item(state, LINK)
        while state != NONE:
            children = []
            child = tree.item(state, CHILD)
            while child != NONE:
                if child != passed:
                    children.append(child)
                child = tree.item(child, SIBLING)
            if children:
                yield states.item(state, LENGTH), children
            passed = state
            state = states.item(state, LINK)

    def _cases(self, states: list[int], only_the_first: bool) -> np.ndarray:
        """The voting cases below some states, in order."""
        stored = self._stored
        votes = self._base.votes
        if only_the_first:
            return np.array([min(stored.tree.item(state, FIRST) for state in states)])
        cases = np.empty(len(stored.tokens), np.int64)
        found = 0
        for state in states:
            found += suffix_automaton.places_below(
                stored.states, stored.tree, state, len(cases), cases[found:]
            )
        cases = np.sort(cases[:found])
        return cases[votes[cases] > 0] if len(votes) else cases
