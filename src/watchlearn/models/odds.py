"""Log odds, and the probabilities that they give."""

import numpy as np

from watchlearn.programs.kinds import LARGEST


def as_odds(values: np.ndarray) -> np.ndarray:
    """Values as finite log odds, with 0 for one that is missing."""
    return np.clip(np.nan_to_num(values), -LARGEST, LARGEST)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Probabilities from log odds along the last axis."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
