"""From the best cases to one action."""

import numpy as np

from watchlearn._base.compiled import kernel

_ROUNDING = 1e-12  # votes this close, as a share of the whole, are equal


def nearest_named(code: int, voters: np.ndarray, labels: np.ndarray) -> int:
    """The first of some voters whose label is a name."""
    return voters[labels[voters] == code][0]


@kernel
def tally(
    cases: np.ndarray, similarities: np.ndarray, labels: np.ndarray, weights: np.ndarray, names: int
) -> tuple[int, np.ndarray, np.ndarray]:
    """The winning name, each name's share, and each case's. An empty `weights` weighs every case 1.

    A case votes with its similarity squared, or all alike if none is similar at all. Equal votes go to the
    nearest case.
    """
    votes = np.empty(len(cases))
    shares = np.zeros(names)
    total = 0.0
    for i in range(len(cases)):
        closeness = similarities[i] / similarities[0] if similarities[0] > 0 else 1.0
        votes[i] = closeness * closeness * (weights[cases[i]] if len(weights) else 1.0)
        shares[labels[cases[i]]] += votes[i]
        total += votes[i]
    winner = labels[cases[0]]
    margin = _ROUNDING * total
    for i in range(len(cases)):
        votes[i] /= total
        if shares[labels[cases[i]]] > shares[winner] + margin:
            winner = labels[cases[i]]
    most = shares[winner]
    for name in range(names):
        shares[name] = (most if shares[name] >= most - margin else shares[name]) / total
    return winner, shares, votes
