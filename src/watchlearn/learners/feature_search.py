"""Searches for the features that matter. They know only names, and a function that scores their weights."""

from collections.abc import Callable, Iterable, Sequence

from watchlearn._base.progress import track

Weights = dict[str, float]  # of the features that are kept
Score = Callable[[Weights], float]  # greater is better

MARGIN = 0.002  # what a change must gain, so that equals leave the fewest features
_ROUNDS = 30


def forward(names: Sequence[str], score: Score) -> Weights:
    """Add the feature that helps most, until none helps."""
    kept = _best([{name: 1.0} for name in names], score)
    while len(kept) < len(names):
        more = _best([kept | {name: 1.0} for name in names if name not in kept], score)
        if score(more) <= score(kept) + MARGIN:
            break
        kept = more
    return kept


def backward(names: Sequence[str], score: Score) -> Weights:
    """Drop the feature that is missed least, until each is missed."""
    kept = dict.fromkeys(names, 1.0)
    peak = score(kept)
    while len(kept) > 1:
        fewer = _best([_without(kept, name) for name in kept], score)
        if score(fewer) < peak - MARGIN:
            break
        kept, peak = fewer, max(peak, score(fewer))
    return kept


def either(names: Sequence[str], score: Score) -> Weights:
    """Forward, which is cheap; but backward where all the features do better, as some help only together."""
    kept = forward(names, score)
    return backward(names, score) if score(dict.fromkeys(names, 1.0)) > score(kept) + MARGIN else kept


def climb(names: Sequence[str], score: Score) -> Weights:
    """From the best subset, make the best change of one weight, until none helps."""
    kept = either(names, score)
    for _ in range(_ROUNDS):
        changed = _best([kept, *(each for name in names for each in _changes(kept, name))], score)
        if score(changed) <= score(kept) + MARGIN:
            break
        kept = changed
    return kept


def _changes(kept: Weights, name: str) -> Iterable[Weights]:
    if name not in kept:
        return [kept | {name: max(kept.values()) / each} for each in (4, 32)]
    if len(kept) == 1:
        return []
    scaled = [kept | {name: kept[name] * each} for each in (2, 0.5)]
    return [_without(kept, name), *({k: v / max(each.values()) for k, v in each.items()} for each in scaled)]


def _without(kept: Weights, name: str) -> Weights:
    return {key: weight for key, weight in kept.items() if key != name}


def _best(candidates: list[Weights], score: Score) -> Weights:
    return max(track(candidates, "Selecting features"), key=score)
