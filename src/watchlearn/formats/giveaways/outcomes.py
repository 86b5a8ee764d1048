"""Columns that tell the action together with another: a round's outcome, beside the rival's move.

A lookup on two categories makes the same table, so an outcome needs evidence from names or from the past.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from watchlearn.formats.giveaways.finding import Finding
from watchlearn.formats.giveaways.names import Hint, is_outcome, is_rival
from watchlearn.formats.giveaways.predicting import best_threshold, lookup_errors, paired
from watchlearn.formats.giveaways.sample import FEW_VALUES, Signal

_GLITCHES = 0.1  # the share of the errors of one column alone that two together may leave
_TELLING = 0.7  # the share of errors that a column may leave, and still tell the action
_LEAST_ERRORS = 8  # rows, so that a short log gives no evidence by luck
_MOST_UNNAMED = 24  # columns of few values among which all pairs are tried; beyond it, names must suggest one


def outcome_findings(
    features: Sequence[Signal], hints: Mapping[str, Hint], action: Signal
) -> Iterator[Finding]:
    """A finding for each feature with a hint that is an outcome, or a running total of outcomes."""
    discrete = [each for each in features if _has_few_values(each)]
    rivals = [each for each in discrete if is_rival(each.name)]
    for signal in features:
        is_named = is_outcome(signal.name, signal.categories or ())
        if hints.get(signal.name, Hint.INPUT) is Hint.INPUT:
            continue
        partners = discrete if is_named or len(discrete) <= _MOST_UNNAMED else rivals
        for outcome, verb in _as_outcome(signal):
            sides = _sides(features, outcome, action) if is_named else []
            for partner in (each for each in [*partners, *sides] if each.name != signal.name):
                if _tell_together(outcome, partner, action) and (
                    is_named or is_rival(partner.name) or _past_tells_action(outcome, partner, action)
                ):
                    pattern = f"{verb} with the action and {partner.name!r} of its own row"
                    yield Finding(signal.name, pattern, True)


def _has_few_values(signal: Signal) -> bool:
    return signal.is_discrete and 0 < signal.codes.max() < FEW_VALUES


def _as_outcome(signal: Signal) -> Iterator[tuple[Signal, str]]:
    if _has_few_values(signal):
        yield signal, "goes exactly"
    if signal.categories is None and signal.codes.max() > 2 and _has_few_values(signal.change):
        yield signal.change, "changes exactly"


def _sides(features: Sequence[Signal], outcome: Signal, action: Signal) -> list[Signal]:
    """Each reading as the side of a threshold, which may decide which of two actions is the right one."""
    known = ~np.isnan(outcome.now)
    right_action = (action.codes == 0) ^ (outcome.codes == 0)
    sides = []
    for each in features:
        if each.categories is None and not _has_few_values(each) and known.any():
            threshold, _ = best_threshold(each.now[known], right_action[known])
            sides.append(
                Signal(each.name, 1.0 * (each.now > threshold), 1.0 * (each.before > threshold), None)
            )
    return sides


def _tell_together(outcome: Signal, partner: Signal, action: Signal) -> bool:
    """Whether the row's own action and the partner set the outcome, which then tells more of the action."""
    known = ~np.isnan(outcome.now)
    outcomes = outcome.codes[known]
    partners = partner.codes[known]
    actions = action.codes[known]
    errors = lookup_errors(paired(actions, partners), outcomes)
    if errors > _GLITCHES * len(outcomes):
        return False
    errors_otherwise = min(
        lookup_errors(actions, outcomes),
        lookup_errors(paired(action.codes_before[known], partners), outcomes),
        lookup_errors(paired(action.codes_before[known], partner.codes_before[known]), outcomes),
    )
    if errors_otherwise < _LEAST_ERRORS or errors > _GLITCHES * errors_otherwise:
        return False
    return lookup_errors(paired(outcomes, partners), actions) < _TELLING * lookup_errors(partners, actions)


def _past_tells_action(outcome: Signal, partner: Signal, action: Signal) -> bool:
    """Whether the row before predicts the action better than it does the outcome.

    Were the action a lookup on the two columns, with a value for each, it would be no easier to predict.
    """
    past = paired(action.codes_before, partner.codes_before)
    hardest = lookup_errors(past, outcome.codes)
    return lookup_errors(past, action.codes) < min(_TELLING * hardest, hardest - 2 * len(past) ** 0.5)
