"""Searches for the features that matter. They know only names, and a function that scores their weights."""

from collections.abc import Callable, Sequence

import numpy as np

from watchlearn._base.progress import track
from watchlearn.validation.significance import resampled_gain

Weights = dict[str, float]  # of the features that are kept
# Greater is better. One number, or one for each of some resamplings that are the same for all weights.
# It is asked again for weights that it has scored.
Score = Callable[[Weights], float | np.ndarray]

MARGIN = 0.002  # what a change must gain at least, so that equals leave the fewest features
_PASSES = 3
_DOING = "Selecting features"


def forward(names: Sequence[str], score: Score) -> Weights:
    """Add the feature that helps most, until none helps."""
    kept = max(track([{name: 1.0} for name in names], _DOING), key=lambda each: np.mean(score(each)))
    while more := _improved(kept, [kept | {name: 1.0} for name in names if name not in kept], score):
        kept = more
    return kept


def backward(names: Sequence[str], score: Score) -> Weights:
    """Drop features, the least missed first, until each is missed.

    They are ranked once a pass, not after each drop, so the work does not grow with their number squared.
    """
    kept = peak = dict.fromkeys(names, 1.0)
    before = None
    while len(kept) > 1 and kept != before:
        before = kept
        without = {name: np.mean(score(_without(kept, name))) for name in track(kept, _DOING)}
        for name in track(sorted(without, key=without.__getitem__, reverse=True), _DOING):
            fewer = _without(kept, name)
            # Against the peak, so that small losses do not add up.
            if fewer and not _beats(peak, fewer, score):
                kept = fewer
                peak = max(peak, fewer, key=lambda each: np.mean(score(each)))
    return kept


def either(names: Sequence[str], score: Score) -> Weights:
    """Forward, which is cheap; but backward where all the features do better, as some help only together."""
    kept = forward(names, score)
    return backward(names, score) if _beats(dict.fromkeys(names, 1.0), kept, score) else kept


def climb(names: Sequence[str], score: Score) -> Weights:
    """Coordinate search: change one weight of the best subset after another, until no change helps."""
    kept = either(names, score)
    for _ in range(_PASSES):
        before = kept
        for name in track(names, _DOING):
            kept = _improved(kept, _changes(kept, name), score) or kept
        if kept == before:
            break
    return kept


def _changes(kept: Weights, name: str) -> list[Weights]:
    """The weights with one feature's changed in several ways, each scaled so that the greatest is 1."""
    if name not in kept:
        # A feature that hurts at full weight may still help to settle near ties.
        return [kept | {name: 1 / each} for each in (4, 32, 256)]
    if len(kept) == 1:
        return []
    scaled = [kept | {name: kept[name] * each} for each in (2, 1 / 2, 8, 1 / 8)]
    changes = [_without(kept, name), *scaled]
    return [{key: weight / max(each.values()) for key, weight in each.items()} for each in changes]


def _without(kept: Weights, name: str) -> Weights:
    return {key: weight for key, weight in kept.items() if key != name}


def _improved(kept: Weights, candidates: list[Weights], score: Score) -> Weights | None:
    """The best of the candidates that beat the kept weights, if any does."""
    better = [each for each in track(candidates, _DOING) if _beats(each, kept, score)]
    return max(better, key=lambda each: np.mean(score(each)), default=None)


def _beats(one: Weights, other: Weights, score: Score) -> bool:
    """Whether one scores more by over a standard error. Among many candidates, some gain a little by luck."""
    gain, error = resampled_gain(score(one), score(other))
    return gain > max(MARGIN, error)
