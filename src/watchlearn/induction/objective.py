"""The objective: the nats that it takes to state a program, and then the steps at which it errs.

This is the minimum description length principle. Rules, machines and single tests are all judged by it.
"""

import math

_ERRING = 3.0  # nats for erring at all, since many experts never slip


def errors_length(errors: float, steps: float, n_labels: float) -> float:
    """The nats to say which of some steps are errors, and what the expert did there."""
    if not errors:
        return 0.0
    others = n_labels - 1.0 if n_labels > 2 else 1.0
    # Past the errors of a random guess, more of them must not look like a pattern.
    most = steps * others / (others + 1)
    errors = errors if errors < most else most
    which = math.lgamma(steps + 1) - math.lgamma(errors + 1) - math.lgamma(steps - errors + 1)
    return _ERRING + which + errors * math.log(others)


def softened(length: float, scale: float) -> float:
    """The length of some errors, where those past a scale count by their logarithm.

    While a cue is still missing, many small rules could each mend a few of its errors. On a finite scale, a
    rule pays only if it mends a share of all that are left.
    """
    return length if math.isinf(scale) else scale * math.log1p(length / scale)
