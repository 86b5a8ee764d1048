"""What each operator computes. The search, `fit` and a player all run this one kernel.

Signals are float32, with NaN for no value; an event holds where its signal is above 0. An operator keeps its
memory in `state`, which is all zeros at a run's start, so it can take a whole run or one step at a time.
"""

import numpy as np

from watchlearn._base.compiled import kernel

INPUT, ALWAYS, NEVER, IS, MISSING, ABOVE, AT_MOST, SAME, NOT, AND, OR, MINUS, MODULO, PLUS = range(14)
START, LAG, MEAN, RECENT, SMOOTH, SINCE, LAST, LATCH, SUM, CYCLE, BALANCE, LEVEL = range(14, 26)
BACKLOG, HIGHEST, LOWEST, RECALL, LOOKUP, TIMES, AGO, STACK, QUEUE, MACHINE = range(26, 36)

LONG_AGO = 1e7  # the steps since an event that never happened
KEYS = 256  # keyed operators tell this many keys apart, and a stack or a queue holds this many values
MAX_REACH = 10_000  # steps of a lag or a window

# A node is a row of floats: its operator's code, the rows of its three inputs, and two constants.
CODE, A, B, C, P, Q = range(6)


@kernel
def state_size(code: float, p: float) -> int:
    if code in (LAG, MEAN, RECENT):
        return 4 + int(p)
    return 4 + KEYS if RECALL <= code <= QUEUE else 4


@kernel
def _present(code: int, a: np.ndarray, b: np.ndarray, p: float, q: float, out: np.ndarray) -> None:
    bound = np.float32(p)
    for t in range(len(out)):
        x, y = a[t], b[t]
        if code <= AT_MOST:
            below = x <= bound if code == AT_MOST else x == bound if code == IS else code == ALWAYS
            out[t] = x > bound if code == ABOVE else x != x if code == MISSING else below
        elif code <= OR:
            both = (x > 0) & (y > 0) if code == AND else (x > 0) | (y > 0)
            out[t] = x == y if code == SAME else not x > 0 if code == NOT else both
        elif code == MINUS:
            out[t] = x - y
        elif code == MODULO:
            out[t] = np.floor(x) - p * np.floor(np.floor(x) / p)
        else:
            out[t] = (p * x if x == x else 0.0) + (q * y if y == y else 0.0)


@kernel
def _windowed(code: int, a: np.ndarray, steps: int, state: np.ndarray, out: np.ndarray) -> None:
    seen, place, total, known = state[0], int(state[1]), state[2], state[3]
    for t in range(len(out)):
        old = state[4 + place] if seen >= steps else np.nan
        state[4 + place] = a[t]
        place = place + 1 if place + 1 < steps else 0
        seen += 1
        if code == LAG:
            out[t] = old
        else:
            total += (a[t] if a[t] == a[t] else 0.0) - (old if old == old else 0.0)
            known += int(a[t] == a[t]) - int(old == old)
            out[t] = total if code == RECENT else total / known if known else np.nan
    state[0], state[1], state[2], state[3] = seen, place, total, known


@kernel
def _running(
    code: int, a: np.ndarray, b: np.ndarray, c: np.ndarray, p: float, state: np.ndarray, out: np.ndarray
) -> None:
    """Operators that remember one value. A reset comes before the step's own contribution."""
    value, begun, steps = state[0], state[1] > 0, range(len(out))
    if code == START:
        for t in steps:
            out[t], begun = not begun, True
    elif code == SINCE:
        value = value if begun else LONG_AGO
        for t in steps:
            out[t] = value = 0.0 if a[t] > 0 else min(value + 1, LONG_AGO)
    elif code == LAST:
        value = value if begun else np.nan
        for t in steps:
            out[t] = value = a[t] if b[t] > 0 else value
    elif code == LATCH:
        for t in steps:
            out[t] = value = 1.0 if a[t] > 0 else 0.0 if b[t] > 0 else value
    elif code == SUM:
        for t in steps:
            out[t] = value = (0.0 if b[t] > 0 else value) + (a[t] if a[t] == a[t] else 0.0)
    elif code == BACKLOG:
        for t in steps:
            out[t] = value = max(value - p, 0.0) + (a[t] if a[t] == a[t] else 0.0)
    elif code == CYCLE:
        count = int(value)
        for t in steps:
            count = count * int(not b[t] > 0) + int(a[t] > 0)
            out[t] = count = count * int(count < p)
        value = count
    elif code == BALANCE:
        for t in steps:
            out[t] = value = (0.0 if c[t] > 0 else value) + (int(a[t] > 0) - int(b[t] > 0))
    elif code == LEVEL:
        count = int(value)
        for t in steps:
            out[t] = count = min(max(count + int(a[t] > 0) - int(b[t] > 0), 0), int(p))
        value = count
    else:
        value = value if begun else np.nan
        for t in steps:
            if value != value or (code != SMOOTH and b[t] > 0):
                value = a[t]
            elif a[t] == a[t]:
                extreme = max(value, a[t]) if code == HIGHEST else min(value, a[t])
                value = value + p * (a[t] - value) if code == SMOOTH else extreme
            out[t] = value
    state[0], state[1] = value, 1.0


@kernel
def _slot(key: float) -> int:
    """A key's place in the state, or 0 if it has none."""
    return 4 + int(key) % KEYS if abs(key) < 2**24 else 0


@kernel
def _keyed(
    code: int, a: np.ndarray, b: np.ndarray, c: np.ndarray, p: float, state: np.ndarray, out: np.ndarray
) -> None:
    """Operators that remember many values. Since an empty slot is 0, a stored 0 is kept as infinity."""
    clock, front = state[1], int(state[2])
    for t in range(len(out)):
        if code <= LOOKUP:
            slot = _slot(b[t])
            written = int(clock) if code == RECALL else slot * (c[t] > 0)
            if written:
                state[written] = a[t] if a[t] != 0 else np.inf
            clock = slot
            out[t] = np.nan if not slot or state[slot] == 0 else 0.0 if state[slot] == np.inf else state[slot]
        elif code == STACK:
            if b[t] > 0 and clock < KEYS:
                state[4 + int(clock)] = a[t]
                clock += 1
            elif c[t] > 0 and clock:
                clock -= 1
            out[t] = state[3 + int(clock)] if clock else np.nan
        elif code == QUEUE:
            if c[t] > 0 and clock:
                front, clock = (front + 1) % KEYS, clock - 1
            if b[t] > 0 and clock < KEYS:
                state[4 + (front + int(clock)) % KEYS] = a[t]
                clock += 1
            out[t] = state[4 + front] if clock else np.nan
        elif code == AGO:
            clock, slot = clock + 1, _slot(a[t])
            out[t] = np.nan if not slot else clock - state[slot] if state[slot] else LONG_AGO
            state[slot] = clock
        else:
            if b[t] > 0 and clock:
                state[4 : 5 + int(clock)] = 0
            slot = _slot(a[t])
            clock = max(clock, slot - 4, 1)
            state[slot] = state[slot] + 1 if state[slot] + 1 != p else 0
            out[t] = state[slot] if slot else np.nan
    state[1], state[2] = clock, front


@kernel
def apply(
    node: np.ndarray,
    tables: np.ndarray,
    signals: np.ndarray,
    first: int,
    stop: int,
    state: np.ndarray,
    out: np.ndarray,
) -> None:
    """Compute one node over the steps from `first` to `stop`, which lie in one run."""
    code, p, q, out = int(node[CODE]), node[P], node[Q], out[first:stop]
    a, b, c = signals[int(node[A]), first:], signals[int(node[B]), first:], signals[int(node[C]), first:]
    if code <= PLUS:
        _present(code, a, b, p, q, out)
    elif LAG <= code <= RECENT:
        _windowed(code, a, int(p), state, out)
    elif code < RECALL:
        _running(code, a, b, c, p, state, out)
    elif code < MACHINE:
        _keyed(code, a, b, c, p, state, out)
    else:
        # At p, the table holds its number of events, then a row of q targets for each.
        table, now = tables[int(p) :], int(state[0])
        for t in range(len(out)):
            if 1 <= a[t] <= table[0]:
                now = table[1 + (int(a[t]) - 1) * int(q) + now]
            out[t] = now
        state[0] = now


@kernel
def over_runs(
    node: np.ndarray, tables: np.ndarray, signals: np.ndarray, starts: np.ndarray, out: np.ndarray
) -> None:
    state = np.empty(state_size(node[CODE], node[P]))
    for run in range(len(starts) - 1):
        state[:] = 0
        apply(node, tables, signals, starts[run], starts[run + 1], state, out)


@kernel
def advance(
    nodes: np.ndarray,
    tables: np.ndarray,
    signals: np.ndarray,
    steps: int,
    places: np.ndarray,
    state: np.ndarray,
) -> None:
    """Take every node through the next `steps` steps of one run, whose inputs are already in `signals`."""
    for n in range(len(nodes)):
        if nodes[n, CODE] != INPUT:
            apply(nodes[n], tables, signals, places[0], steps, state[places[n] : places[n + 1]], signals[n])
