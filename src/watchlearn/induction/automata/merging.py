"""Red-blue state merging (Lang, Pearlmutter and Price, 1998) for Mealy machines, tolerant of slips.

The runs form a prefix tree below the transitions that are already known. Red nodes are the machine's states,
and their other children are blue. The most visited blue node is merged into the red node with the most
evidence. If it conflicts with every red node more than slips explain, it turns red itself.

`children[node, symbol]` is an edge's row in `edges`. An edge of the tree leads to the node of its own number.
An edge keeps its commonest label and that label's lead over the rest (Boyer and Moore's majority vote).
"""

from __future__ import annotations

import heapq
import math
from typing import NamedTuple

import numpy as np

from watchlearn._base.compiled import in_place, inner
from watchlearn.induction.automata.hypothesis import Hypothesis
from watchlearn.induction.automata.traces import UNKNOWN, Traces

TARGET, LABEL, LEAD, VISITS = range(4)  # the columns of `edges`
NO_EDGE = -1
NO_BAN = (UNKNOWN, UNKNOWN, UNKNOWN)
REFUSED = -math.inf  # the evidence for a merge with too many conflicts

_LEAST_EVIDENCE = -6.0  # nats; with less, a new state is the better explanation
_COMMON = 3  # a node needs this many visits to become a state in `prefix_states`
_STAYING = 0.5  # the pseudo-count of staying in a state; all other targets share the same amount


class Criteria(NamedTuple):
    """The settings that decide whether two nodes are merged."""

    slip_rate: float
    tolerance: float = 6.0  # the nats by which a merge's conflicts may be less likely than slips
    banned: tuple[int, int, int] = NO_BAN  # a transition that may not be made: a state, a symbol and a target


class Merger:
    """Completes partial machines for some traces by merging. It reuses its arrays between calls."""

    def __init__(self, traces: Traces, most_states: int) -> None:
        self.traces = traces
        size = len(traces) + most_states
        self._children = np.empty((size, traces.n_symbols), np.int32)
        self._edges = np.empty((size, 4), np.int32)
        self._scratch = np.empty((size, 6), np.int32)
        self._reds = np.empty(most_states, np.int32)

    def slip_rate(self) -> float:
        """The share of steps whose label differs from that of earlier runs after the same symbols."""
        disagreeing, compared = self._grow(np.full((1, self.traces.n_symbols), UNKNOWN, np.int32))
        return disagreeing / max(compared, 1)

    def prefix_states(self, n_states: int) -> np.ndarray:
        """The most visited nodes of the prefix tree as states, with only the transitions between them."""
        known = np.full((n_states, self.traces.n_symbols), UNKNOWN, np.int32)
        if n_states > 1:
            self._grow(known[:1])
        queue: list[tuple[int, int, int, int]] = []
        node = 0
        for state in range(1, n_states):
            for symbol, edge in enumerate(self._children[node].tolist()):
                if edge != NO_EDGE and self._edges[edge, VISITS] >= _COMMON:
                    heapq.heappush(queue, (-int(self._edges[edge, VISITS]), state - 1, symbol, edge))
            if not queue:
                return known[:state]
            _, source, symbol, node = heapq.heappop(queue)
            known[source, symbol] = state
        return known

    def complete(self, known: np.ndarray, criteria: Criteria) -> Hypothesis | None:
        """The machine in which merging decides the gaps of `known`. None if it needs too many states."""
        if len(known) > len(self._reds):
            return None
        self._grow(known)
        is_reached = (self._children[: len(known)] != NO_EDGE).any(axis=1) | np.isin(range(len(known)), known)
        reached = np.flatnonzero(is_reached)
        self._reds[: len(reached)] = reached
        numbers = np.full(len(self._edges), UNKNOWN, np.int32)
        numbers[reached] = range(len(reached))
        n_states = _merge_all(
            self._children,
            self._edges,
            self._scratch,
            self._reds,
            len(reached),
            numbers,
            np.empty(len(self._reds)),
            self.traces.surprisals,
            criteria,
        )
        if not n_states:
            return None
        edges = self._children[self._reds[:n_states]]
        nodes = np.where(edges == NO_EDGE, 0, self._edges[edges, TARGET])
        return Hypothesis(self.traces, np.where(edges == NO_EDGE, UNKNOWN, numbers[nodes]))

    def _grow(self, known: np.ndarray) -> tuple[int, int]:
        self._children[: len(known)] = NO_EDGE
        traces = self.traces
        return _grow_tree(self._children, self._edges, known, traces.symbols, traces.labels, traces.starts)


@in_place
def _grow_tree(
    children: np.ndarray,
    edges: np.ndarray,
    known: np.ndarray,
    symbols: np.ndarray,
    labels: np.ndarray,
    starts: np.ndarray,
) -> tuple[int, int]:
    """Add the runs to the tree. Returns how many labels differed from their edge's, of how many compared."""
    size = len(known)
    disagreeing = 0
    compared = 0
    for run in range(len(starts) - 1):
        node = 0
        for step in range(starts[run], starts[run + 1]):
            symbol = symbols[step]
            if children[node, symbol] == NO_EDGE:
                children[node, symbol] = size
                is_known = node < len(known) and known[node, symbol] != UNKNOWN
                edges[size, TARGET] = known[node, symbol] if is_known else size
                edges[size, LABEL] = UNKNOWN
                edges[size, LEAD] = 0
                edges[size, VISITS] = 0
                for each in range(children.shape[1]):
                    children[size, each] = NO_EDGE
                size += 1
            edge = children[node, symbol]
            edges[edge, VISITS] += 1
            node = edges[edge, TARGET]
            if labels[step] != UNKNOWN:
                if edges[edge, LEAD]:
                    compared += 1
                else:
                    edges[edge, LABEL] = labels[step]
                agrees = edges[edge, LABEL] == labels[step]
                edges[edge, LEAD] += 1 if agrees else -1
                disagreeing += not agrees
    return disagreeing, compared


@in_place
def _merge_all(
    children: np.ndarray,
    edges: np.ndarray,
    scratch: np.ndarray,
    reds: np.ndarray,
    n_reds: int,
    numbers: np.ndarray,
    priors: np.ndarray,
    surprisals: np.ndarray,
    criteria: Criteria,
) -> int:
    """Merge or promote until no node is blue. Returns the number of states, or 0 if there are too many.

    `reds` has each state's node, and `numbers` each red node's state.
    """
    while True:
        visits = 0
        source = 0
        symbol = 0
        for state in range(n_reds):
            for each in range(children.shape[1]):
                edge = children[reds[state], each]
                if edge != NO_EDGE and edges[edge, VISITS] > visits and numbers[edges[edge, TARGET]] < 0:
                    visits = edges[edge, VISITS]
                    source = state
                    symbol = each
        if not visits:
            return n_reds
        edge = children[reds[source], symbol]
        blue = edges[edge, TARGET]

        # A transition tends to lead where others with its symbol and label do.
        for state in range(n_reds):
            priors[state] = _STAYING if state == source else _STAYING / n_reds
        for state in range(n_reds):
            other = children[reds[state], symbol]
            if other != NO_EDGE and edges[other, LABEL] == edges[edge, LABEL]:
                target = numbers[edges[other, TARGET]]
                if target >= 0:
                    priors[source if target == state else target] += 1

        best = blue
        most = _LEAST_EVIDENCE - math.log(n_reds)
        # The last turn repeats the best merge, and keeps it.
        for state in range(n_reds + 1):
            is_trial = state < n_reds
            red = reds[state] if is_trial else best
            edges[edge, TARGET] = red
            banned_source, banned_symbol, banned_red = criteria.banned
            is_banned = reds[source] == banned_source and symbol == banned_symbol and red == banned_red
            if red != blue and not is_banned:
                evidence = _fold(children, edges, scratch, red, blue, surprisals, criteria, is_trial)
                if is_trial and evidence + math.log(priors[state]) > most:
                    most = evidence + math.log(priors[state])
                    best = red
        if best == blue:
            if n_reds == len(reds):
                return 0
            reds[n_reds] = blue
            numbers[blue] = n_reds
            n_reds += 1


@inner
def _fold(
    children: np.ndarray,
    edges: np.ndarray,
    scratch: np.ndarray,
    red: int,
    blue: int,
    surprisals: np.ndarray,
    criteria: Criteria,
    is_trial: bool,
) -> float:
    """Fold a blue node's subtree into a red node, breadth first. Returns the evidence for the merge.

    The evidence is the log likelihood ratio of the labels. `scratch` has the queue of pairs in its first two
    columns, and in the others what a trial must undo: a place in `children`, and its edge's old content.
    """
    n_symbols = children.shape[1]
    slip_cost = math.log((surprisals.shape[1] - 1) / criteria.slip_rate)
    scratch[0, 0] = red
    scratch[0, 1] = blue
    n_pairs = 1
    n_done = 0
    n_changes = 0
    evidence = 0.0
    expected = criteria.slip_rate
    conflicts = 0
    repeated = 0
    while n_done < n_pairs and evidence != REFUSED:
        kept = scratch[n_done, 0]
        folded = scratch[n_done, 1]
        n_done += 1
        for symbol in range(n_symbols):
            new = children[folded, symbol]
            if new == NO_EDGE:
                continue
            old = children[kept, symbol]
            scratch[n_changes, 2] = kept * n_symbols + symbol
            n_changes += 1
            if old == NO_EDGE:
                scratch[n_changes - 1, 2 + VISITS] = 0
                children[kept, symbol] = new
                continue
            for column in range(LABEL, VISITS + 1):
                scratch[n_changes - 1, 2 + column] = edges[old, column]
            scratch[n_pairs, 0] = edges[old, TARGET]
            scratch[n_pairs, 1] = edges[new, TARGET]
            n_pairs += 1
            edges[old, VISITS] += edges[new, VISITS]
            old_lead = edges[old, LEAD]
            new_lead = edges[new, LEAD]
            weaker = old_lead if old_lead < new_lead else new_lead
            if weaker:
                expected += criteria.slip_rate * ((old_lead == 1) + (new_lead == 1))
                evidence += surprisals[symbol, edges[old if old_lead < new_lead else new, LABEL]]
            if edges[old, LABEL] == edges[new, LABEL]:
                edges[old, LEAD] += new_lead
                continue
            edges[old, LEAD] += new_lead - 2 * weaker
            if new_lead > old_lead:
                edges[old, LABEL] = edges[new, LABEL]
            if weaker:
                evidence -= weaker * slip_cost
                conflicts += 1
                repeated += weaker - 1
                # This is the Poisson deviance of so many slips. A slip that repeats costs extra.
                excess = conflicts * math.log(conflicts / expected) - conflicts + expected
                if (excess if conflicts > expected else 0.0) + repeated * slip_cost > criteria.tolerance:
                    evidence = REFUSED
    for change in range(n_changes - 1 if is_trial else -1, -1, -1):
        kept = scratch[change, 2] // n_symbols
        symbol = scratch[change, 2] % n_symbols
        if scratch[change, 2 + VISITS]:
            for column in range(LABEL, VISITS + 1):
                edges[children[kept, symbol], column] = scratch[change, 2 + column]
        else:
            children[kept, symbol] = NO_EDGE
    return evidence
