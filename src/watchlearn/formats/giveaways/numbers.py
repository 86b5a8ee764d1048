"""Columns that show a numeric action: a copy, a reading in other units, or a total that it adds to."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from watchlearn.formats.giveaways.finding import Finding
from watchlearn.formats.giveaways.names import Hint
from watchlearn.formats.giveaways.predicting import nearly_explain_number, ranks, unexplained
from watchlearn.formats.giveaways.sample import Signal

_NOISE = 0.02  # the share of a column's variance that the action may leave unexplained
_ROUNDING = 1e-8  # a share so small that it is no evidence
_LEAST_ROWS = 30


def number_findings(
    features: Sequence[Signal], hints: Mapping[str, Hint], action: Signal
) -> Iterator[Finding]:
    """Findings on the features that have a hint. The others only help to explain the action."""
    known = ~np.isnan(action.now)
    if known.sum() < _LEAST_ROWS:
        return
    action = action[known]
    numbers = [each[known] for each in features if each.categories is None]
    suspects = [each for each in numbers if hints.get(each.name, Hint.INPUT) is not Hint.INPUT]
    suspects = [each for each in suspects if np.count_nonzero(~np.isnan(each.now)) >= _LEAST_ROWS]
    following = [each for each in suspects if _follows(each.now, action)]
    others = [each for each in numbers if each not in following]
    for signal in suspects:
        if signal not in following:
            if _follows_linearly(signal.change.now, action.now, action.before):
                yield Finding(signal.name, "changes by the action of its own row", True)
        elif np.nanmean((signal.now - action.now) ** 2) <= _NOISE * action.now.var():
            yield Finding(signal.name, "is a copy of the action", True)
        else:
            # A proportional controller's input has this pattern too.
            is_giveaway = hints[signal.name] is Hint.EFFECT or nearly_explain_number(others, action)
            yield Finding(signal.name, "rises and falls exactly with the action", is_giveaway)


def _follows(values: np.ndarray, action: Signal) -> bool:
    if _follows_linearly(values, action.now, action.before):
        return True
    now, before = np.split(ranks(np.concatenate([action.now, action.before])), 2)
    return _follows_linearly(ranks(values), now, before)


def _follows_linearly(values: np.ndarray, action: np.ndarray, action_before: np.ndarray) -> bool:
    """Whether the row's own action tells the values, and the action before it does far worse."""
    left = unexplained([action], values)
    return left < _NOISE and unexplained([action_before], values) > 3 * left + _ROUNDING
