"""The suffix automaton of a sequence of tokens (Blumer et al., 1985), built and walked in linear time.

State s, up to the number of tokens, stands for the first s tokens, and its edge to s + 1 is not stored. Links
form a tree in which the places below a state are those that end in that state's tokens.
"""

import numpy as np

from watchlearn._base.compiled import kernel

NONE = -1
LENGTH, LINK, EDGES = range(3)  # of a state: its longest sequence, its parent, and its list of edges
TOKEN, TARGET, NEXT = range(3)  # of an edge
FIRST, CHILD, SIBLING = range(3)  # in the tree: the first place below a state that has a vote

# Edges are lists, which are slow where many tokens can follow. The build stops past this many reads a token.
_MOST_READS = 24


@kernel
def _edge(states: np.ndarray, edges: np.ndarray, state: int, token: int) -> tuple[int, int]:
    """A state's stored edge for a token, and how many were passed over."""
    edge = np.int64(states[state, EDGES])
    passed = 0
    while edge != NONE and edges[edge, TOKEN] != token:
        edge = edges[edge, NEXT]
        passed = passed + 1
    return int(edge), passed


@kernel
def _add_edge(states: np.ndarray, edges: np.ndarray, edge: int, state: int, token: int, target: int) -> int:
    """Write an edge to the free row `edge`, and give the next free one."""
    edges[edge, TOKEN] = token
    edges[edge, TARGET] = target
    edges[edge, NEXT] = states[state, EDGES]
    states[state, EDGES] = edge
    return edge + 1


@kernel
def build(tokens: np.ndarray, states: np.ndarray, edges: np.ndarray) -> int:
    """Fill two rows of `states` and of `edges` a token, at most, and one more. Give the states used, or 0."""
    n = len(tokens)
    stored = np.int64(0)
    reads = 0
    used = n + 1
    states[0, LENGTH] = 0
    states[0, LINK] = NONE
    states[0, EDGES] = NONE
    for i in range(n):
        token = np.int64(tokens[i])
        state = np.int64(states[i, LINK])
        target = np.int64(0)
        states[i + 1, LENGTH] = i + 1
        states[i + 1, EDGES] = NONE
        while state != NONE:
            if state < n and tokens[state] == token:
                target = state + 1
                break
            edge, passed = _edge(states, edges, state, token)
            reads += passed
            if edge != NONE:
                target = edges[edge, TARGET]
                break
            stored = _add_edge(states, edges, stored, state, token, i + 1)
            state = states[state, LINK]
        states[i + 1, LINK] = target
        if state != NONE and states[state, LENGTH] + 1 != states[target, LENGTH]:
            # The target's shorter sequences now end here too, so they become a state of their own.
            states[used, LENGTH] = states[state, LENGTH] + 1
            states[used, LINK] = states[target, LINK]
            states[used, EDGES] = NONE
            states[target, LINK] = states[i + 1, LINK] = used
            if target < n:
                stored = _add_edge(states, edges, stored, used, np.int64(tokens[target]), target + 1)
            edge = states[target, EDGES]
            while edge != NONE:
                copied = np.int64(edges[edge, TOKEN])
                to = np.int64(edges[edge, TARGET])
                stored = _add_edge(states, edges, stored, used, copied, to)
                edge = edges[edge, NEXT]
            while state != NONE:
                edge, _ = _edge(states, edges, state, token)
                if edge == NONE or edges[edge, TARGET] != target:
                    break
                edges[edge, TARGET] = used
                state = states[state, LINK]
            used += 1
        if reads > _MOST_READS * (i + 10_000):
            return 0
    return used


@kernel
def link_tree(states: np.ndarray, places: int, votes: np.ndarray, tree: np.ndarray) -> None:
    """Fill `tree`, which is all NONE, leaving out the states that have no place with a vote below them."""
    for place in range(places):
        state = place + 1 if not len(votes) or votes[place] > 0 else NONE
        while state != NONE and tree[state, FIRST] == NONE:
            parent = states[state, LINK]
            tree[state, FIRST] = place
            if parent != NONE:
                tree[state, SIBLING] = tree[parent, CHILD]
                tree[parent, CHILD] = state
            state = parent


@kernel
def follow(
    tokens: np.ndarray, states: np.ndarray, edges: np.ndarray, state: int, matched: int, token: int
) -> tuple[int, int]:
    """The state and the length of the longest stored sequence that the query ends in, one token later."""
    while True:
        if state < len(tokens) and tokens[state] == token:
            return state + 1, matched + 1
        edge, _ = _edge(states, edges, state, token)
        if edge != NONE:
            return edges[edge, TARGET], matched + 1
        if not state:
            return 0, 0
        state = states[state, LINK]
        matched = states[state, LENGTH]


@kernel
def places_below(states: np.ndarray, tree: np.ndarray, top: int, places: int, out: np.ndarray) -> int:
    """Write the places below a state to `out`, in no order, and give their number."""
    state = top
    found = 0
    while True:
        if state <= places:
            out[found] = state - 1
            found += 1
        if tree[state, CHILD] != NONE:
            state = tree[state, CHILD]
            continue
        while state != top and tree[state, SIBLING] == NONE:
            state = states[state, LINK]
        if state == top:
            return found
        state = tree[state, SIBLING]
