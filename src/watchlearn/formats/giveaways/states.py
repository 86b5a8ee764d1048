"""Columns that show a named action: a device's state or flow, or a total that moves with the action."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from watchlearn.formats.giveaways.finding import Finding
from watchlearn.formats.giveaways.names import Hint, is_outcome
from watchlearn.formats.giveaways.predicting import (
    best_threshold,
    counts,
    lookup,
    lookup_errors,
    nearly_explain_flags,
)
from watchlearn.formats.giveaways.sample import FEW_VALUES, Signal

_GLITCHES = 0.1  # the share of the rarer kind of row that may break a pattern
_BLOCKED = 0.4  # the share of moves that may change nothing, as against a wall
_LEAST_SWITCHES = 4
_LEAST_SIDE = 12  # rows on each side of a gap, so that it is not empty by luck
_FEW_ACTIONS = 3
_COMMON = 0.1  # the share of rows from which jumps are no rare events for the expert to react to
_READING = 5  # a number with more distinct values than this may have a threshold
_MEASURED = 10  # distinct values, from which a number is a measurement and no code
_EMPTY = "is empty exactly when the action is {actions}"  # as is a failed sensor, whatever it measures


class _Division(NamedTuple):
    """The rows in two kinds by a column's value, where each action has rows of one kind."""

    flags: np.ndarray
    pattern: str  # may have a place for the {actions} of the flagged rows
    is_conclusive: bool = False  # no ordinary rule makes this pattern
    rows: np.ndarray | slice = slice(None)  # those that the flags are for


def state_findings(
    features: Sequence[Signal], hints: Mapping[str, Hint], action: Signal
) -> Iterator[Finding]:
    """Findings on the features that have a hint. The others only help to explain the action."""
    suspects = [each for each in features if hints.get(each.name, Hint.INPUT) is not Hint.INPUT]
    divisions = {each: found for each in suspects if (found := _division(each, action))}
    others = [each for each in features if each not in divisions]
    # Among a few categories, one often goes with some of the actions by a rule. Readings are better evidence.
    readings = [each for each in others if each.categories is None and each.codes.max() >= _READING]
    has_giveaway = False
    for signal, division in sorted(divisions.items(), key=lambda pair: not pair[1].is_conclusive):
        is_one_to_one = _is_one_to_one(signal, action)
        is_named = hints[signal.name] is Hint.EFFECT and division.pattern != _EMPTY
        is_copy = is_one_to_one and (is_named or _reads_like_a_result(signal, action))
        if is_copy or (is_named and _has_few(action)):
            is_giveaway = True
        elif _has_common_cause(division, others):
            continue
        else:
            explaining = others if is_one_to_one else readings
            is_giveaway = (
                division.is_conclusive or has_giveaway or _is_explained(division, explaining, action)
            )
        has_giveaway |= is_giveaway
        flagged = action.now[division.rows][lookup(action[division.rows].codes, division.flags) > 0]
        pattern = division.pattern.format(actions=action.spelled(np.unique(flagged)))
        yield Finding(signal.name, pattern, is_giveaway, is_one_to_one)


def _division(signal: Signal, action: Signal) -> _Division | None:
    """The first way in which the column, or else its change, follows the action."""
    for division in _by_value(signal, action):
        if _follows(division.flags, action):
            return division
    rows = ~np.isnan(signal.now - signal.before)
    if signal.categories is not None or signal.codes.max() < 3 or not rows.any():
        return None
    for division in _by_change(signal.change[rows], action[rows]):
        if _follows(division.flags, action[rows]) and not _is_rule_on(signal[rows], division.flags):
            return division._replace(rows=rows)
    return None


def _reads_like_a_result(signal: Signal, action: Signal) -> bool:
    """Whether the column is named like an outcome, or holds the action's own words."""
    words = {each.casefold() for each in signal.categories or () if isinstance(each, str)}
    actions = {each.casefold() for each in action.categories or () if isinstance(each, str)}
    return is_outcome(signal.name, words) or (len(words) > 1 and words == actions)


def _has_few(action: Signal) -> bool:
    """Whether there are few actions. Among many, an input often decides one, as no request means idling."""
    return bool(action.codes.max() < _FEW_ACTIONS)


def _has_common_cause(division: _Division, others: Sequence[Signal]) -> bool:
    """Whether a category, such as a game's phase, tells the column's pattern without the action."""
    categories = (each.codes[division.rows] for each in others if each.is_discrete)
    return any(lookup_errors(codes, division.flags) == 0 for codes in categories)


def _is_explained(division: _Division, others: Sequence[Signal], action: Signal) -> bool:
    return nearly_explain_flags(
        [each[division.rows] for each in others], division.flags, action[division.rows]
    )


def _by_value(signal: Signal, action: Signal) -> Iterator[_Division]:
    if signal.is_discrete and _is_set_by(signal.codes, action):
        for code in np.unique(lookup(action.codes, signal.codes)):
            yield _Division(signal.codes == code, "has a fixed value for each action")
    if signal.categories is None:
        is_zero = signal.now == 0
        others = np.unique(np.abs(signal.now[~is_zero & ~np.isnan(signal.now)]))
        is_apart = len(others) >= _MEASURED and np.quantile(others, 0.05) > np.median(others) / 2
        # With more than two actions, the other values may be what the expert chooses by.
        is_conclusive = bool(is_apart and action.codes.max() == 1)
        yield _Division(is_zero, "is 0 exactly when the action is {actions}", is_conclusive)
        if (above := _above_gap(signal, action)) is not None:
            yield _Division(above, "jumps to a higher range when the action is {actions}")
    yield _Division(np.isnan(signal.now), _EMPTY)


def _by_change(change: Signal, action: Signal) -> Iterator[_Division]:
    pattern = "changes with the action of its own row"
    if change.is_discrete:
        steps = list(_fixed_steps(change, action))
        yield from (_Division(flags, pattern, len(steps) > 1 or _has_few(action)) for flags in steps)
    if (above := _above_gap(change, action)) is not None:
        yield _Division(above, pattern, bool(_COMMON < above.mean() < 1 - _COMMON))
    # An expert may well act whenever a reading changes, but a total only grows.
    is_total = (change.now < 0).mean() < 0.01 or (change.now > 0).mean() < 0.01
    yield _Division(change.now == 0, pattern, bool(is_total) and _has_few(action))


def _fixed_steps(change: Signal, action: Signal) -> Iterator[np.ndarray]:
    """The rows of each step, if each action moves the column by a step of its own unless blocked."""
    is_still = change.now == 0
    table = counts(action.codes, change.codes)
    totals = table.sum(axis=1)
    table[:, np.unique(change.codes[is_still])] = 0
    moves = table.max(axis=1) >= (1 - _BLOCKED) * totals
    steps = np.where(moves, table.argmax(axis=1), -1)[action.codes]
    if np.count_nonzero(~is_still & (change.codes != steps)) <= _GLITCHES * np.count_nonzero(~is_still):
        for step in np.unique(steps[steps >= 0]):
            yield (change.codes == step) | (is_still & (steps == step))


def _above_gap(signal: Signal, action: Signal) -> np.ndarray | None:
    """The rows above an almost empty range between two actions' values. A threshold has rows close to it."""
    known = ~np.isnan(signal.now)
    values = signal.now[known]
    codes = action.codes[known]
    commonest = np.argsort(-np.bincount(codes))[:FEW_VALUES]
    medians = np.unique([np.median(values[codes == code]) for code in commonest if (codes == code).any()])
    if len(medians) < 2:
        return None
    widest = np.diff(medians).argmax()
    middle = medians[widest : widest + 2].mean()
    width = np.diff(medians)[widest] / 3
    above = values > middle
    side = _rarer(above)
    inside = np.count_nonzero(np.abs(values - middle) <= width / 2)
    resolution = np.diff(np.unique(values)).min(initial=np.inf)
    if side < _LEAST_SIDE or inside > 0.03 * side or width <= resolution:
        return None
    return signal.now > middle


def _follows(flags: np.ndarray, action: Signal) -> bool:
    """Whether the row's own action tells the flags, and the action before it does far worse."""
    side = _rarer(flags)
    errors = np.count_nonzero(lookup(action.codes, flags) != flags)
    if side < _LEAST_SWITCHES or errors > _GLITCHES * side:
        return False
    later = ~np.isnan(action.before)
    if not later.any():
        return True
    errors_before = np.count_nonzero(lookup(action.codes_before[later], flags[later]) != flags[later])
    return bool(errors_before >= _LEAST_SWITCHES and errors_before >= 2 * errors)


def _rarer(flags: np.ndarray) -> int:
    """How many rows are of the rarer kind."""
    return min(int(flags.sum()), int((~flags).sum()))


def _is_set_by(codes: np.ndarray, action: Signal) -> bool:
    uncommon = len(codes) - np.bincount(codes).max()
    return bool(np.count_nonzero(lookup(action.codes, codes) != codes) <= _GLITCHES * uncommon)


def _is_rule_on(signal: Signal, flags: np.ndarray) -> bool:
    """Whether the column's value tells the flags as well as its change does, as a timer's does."""
    errors = min(best_threshold(signal.now, flags)[1], lookup_errors(signal.codes, flags))
    return errors <= _GLITCHES * _rarer(flags)


def _is_one_to_one(signal: Signal, action: Signal) -> bool:
    pairs = len(np.unique(signal.codes * len(action.codes) + action.codes))
    return bool(pairs == signal.codes.max() + 1 == action.codes.max() + 1)
