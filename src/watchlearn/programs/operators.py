"""Every operator that cues are made of. To add one, add a line here and its branch in `kernels`."""

from typing import NamedTuple

from watchlearn.programs import kernels as k

RECENCY, FREQUENCY, SEQUENCE = "recency", "frequency", "sequence"
EVENT, MACHINE = "a remembered event", "a hidden machine"
UNBOUNDED = 1_000_000  # the top of a level that has none


class Operator(NamedTuple):
    code: int  # in `kernels.apply`
    takes: str  # a letter an input: e an event, n a number, k a key (a category or small whole number), x any
    constants: int
    gives: str  # "event", "number", "state" (a number with no order), "same" as its first input, or "input"
    kind: str  # of memory; empty if it adds none
    cost: float
    words: str  # with the inputs as {0}, {1}, {2} and the constants as {p}, {q}

    @property
    def resets(self) -> bool:
        """Whether its last input is an event that makes it start afresh."""
        return "{reset}" in self.words


OPERATORS = {
    # Where the log comes in.
    "feature": Operator(k.INPUT, "", 1, "input", "", 1.5, "{p}"),
    "seen": Operator(k.INPUT, "", 1, "number", "", 1.5, "the number of {p} in view"),
    "nearest": Operator(k.INPUT, "", 2, "input", "", 1.5, "the nearest {p}'s {q}"),
    "least": Operator(k.INPUT, "", 2, "input", "", 2.0, "the least {q} of any {p}"),
    "most": Operator(k.INPUT, "", 2, "input", "", 2.0, "the greatest {q} of any {p}"),
    "action": Operator(k.INPUT, "", 0, "input", RECENCY, 3.0, "the previous action"),
    "parameter": Operator(k.INPUT, "", 1, "number", RECENCY, 3.5, "the previous action's {p}"),
    # Events.
    "always": Operator(k.ALWAYS, "", 0, "event", "", 0.0, "always"),
    "never": Operator(k.NEVER, "", 0, "event", "", 0.0, "never"),
    "start": Operator(k.START, "", 0, "event", SEQUENCE, 1.0, "the run begins"),
    "is": Operator(k.IS, "x", 1, "event", "", 1.0, "{0} is {p}"),
    "missing": Operator(k.MISSING, "x", 0, "event", "", 1.0, "{0} is missing"),
    "above": Operator(k.ABOVE, "n", 1, "event", "", 2.0, "{0} is above {p}"),
    "at_most": Operator(k.AT_MOST, "n", 1, "event", "", 2.0, "{0} is at most {p}"),
    "same": Operator(k.SAME, "xx", 0, "event", "", 0.5, "{0} equals {1}"),
    "not": Operator(k.NOT, "e", 0, "event", "", 0.5, "not {0}"),
    "and": Operator(k.AND, "ee", 0, "event", "", 1.0, "{0} and {1}"),
    "or": Operator(k.OR, "ee", 0, "event", "", 1.0, "{0} or {1}"),
    # Arithmetic. A blend has any number of inputs, and a factor for each.
    "minus": Operator(k.MINUS, "nn", 0, "number", "", 1.0, "{0} minus {1}"),
    "modulo": Operator(k.MODULO, "n", 1, "state", "", 2.0, "{0} modulo {p}"),
    "blend": Operator(k.PLUS, "", 0, "number", "", 2.0, ""),
    # Memory.
    "lag": Operator(k.LAG, "x", 1, "same", RECENCY, 1.0, "{0} {p} steps ago"),
    "mean": Operator(k.MEAN, "n", 1, "number", RECENCY, 3.0, "the mean of {0} over the last {p} steps"),
    "smooth": Operator(k.SMOOTH, "n", 1, "number", RECENCY, 3.5, "the moving average of {0} at rate {p}"),
    "recent": Operator(
        k.RECENT, "e", 1, "number", FREQUENCY, 3.0, "the number of the last {p} steps when {0}"
    ),
    "since": Operator(k.SINCE, "e", 0, "number", RECENCY, 1.5, "the steps since {0}"),
    "last": Operator(k.LAST, "xe", 0, "same", EVENT, 1.5, "{0} at the last step when {1}"),
    "latch": Operator(k.LATCH, "ee", 0, "event", EVENT, 1.5, "{0} more recently than {1}"),
    "count": Operator(k.SUM, "ee", 0, "number", FREQUENCY, 2.0, "the number of steps when {0}{reset}"),
    "cycle": Operator(
        k.CYCLE, "ee", 1, "state", FREQUENCY, 2.0, "the number of steps when {0}{reset}, modulo {p}"
    ),
    "balance": Operator(
        k.BALANCE,
        "eee",
        0,
        "number",
        FREQUENCY,
        2.0,
        "the number of steps when {0}, less those when {1}{reset}",
    ),
    "level": Operator(
        k.LEVEL,
        "ee",
        1,
        "number",
        FREQUENCY,
        3.0,
        "a level from 0 to {p} that rises when {0} and falls when {1}",
    ),
    "total": Operator(k.SUM, "ne", 0, "number", FREQUENCY, 2.5, "the sum of {0}{reset}"),
    "backlog": Operator(
        k.BACKLOG, "n", 1, "number", FREQUENCY, 5.0, "a sum of {0} that drains by {p} a step"
    ),
    "highest": Operator(k.HIGHEST, "ne", 0, "number", EVENT, 2.5, "the highest {0}{reset}"),
    "lowest": Operator(k.LOWEST, "ne", 0, "number", EVENT, 2.5, "the lowest {0}{reset}"),
    "recall": Operator(
        k.RECALL, "xk", 0, "same", EVENT, 2.5, "{0} just after {1} last had its present value"
    ),
    "lookup": Operator(
        k.LOOKUP, "xke", 0, "same", EVENT, 2.5, "{0} at the last step when {2} and {1} had its present value"
    ),
    "times": Operator(
        k.TIMES, "ke", 1, "number", FREQUENCY, 3.0, "how often {0} has had its present value{reset}"
    ),
    "ago": Operator(k.AGO, "k", 0, "number", RECENCY, 3.0, "the steps since {0} last had its present value"),
    "stack": Operator(
        k.STACK,
        "xee",
        0,
        "same",
        EVENT,
        3.0,
        "the top of a stack of {0}, pushed when {1} and popped when {2}",
    ),
    "queue": Operator(
        k.QUEUE,
        "xee",
        0,
        "same",
        EVENT,
        3.0,
        "the front of a queue of {0}, joined when {1} and left when {2}",
    ),
    # Its input numbers exclusive events from 1. Its constants: the states, then each event's target by state.
    "machine": Operator(
        k.MACHINE, "n", 0, "state", MACHINE, 8.0, "the state of an inferred machine of {p} states"
    ),
}
