"""Small changes to a promising cue. Hill climbing on them reaches cues that are too many to list."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache

import numpy as np

from watchlearn.induction.screening.vocabulary import Vocabulary
from watchlearn.programs.cue import OPERATORS, Cue, Operator
from watchlearn.programs.expressions import for_each
from watchlearn.programs.kinds import Input, State
from watchlearn.programs.operators import arithmetic, counters, history, logic, timers
from watchlearn.programs.operators.history import delayed
from watchlearn.programs.operators.logic import ALWAYS, NEVER, negation

_MOVES = 16  # distances by which a threshold is moved, each way
_EVENTS = (Input.EVENT, Input.RESET)


def mutants(
    cue: Cue, vocabulary: Vocabulary, events: Sequence[Cue], kept: Collection[Cue] = ()
) -> Iterator[Cue]:
    """The cue with one operator, constant, delay or event changed, anywhere but within some kept parts."""
    if cue.operator.meaning:  # a machine is learned whole
        return
    yield from with_other_constants(cue, vocabulary)
    yield from _with_other_operators(cue, vocabulary, events)
    yield from _with_fewer_terms(cue)
    yield from _plainer(cue)
    yield from _of_readings(cue, vocabulary)
    for place, (kind, operand) in enumerate(zip(cue.operator.operands.values(), cue.operands, strict=True)):
        changed = [] if operand in kept else list(mutants(operand, vocabulary, events, kept))
        if kind in _EVENTS:
            changed += _other_events(operand, events, is_nested=cue.operator.state is State.NONE)
        elif _may_delay(cue) and operand.operator is not arithmetic.number:
            changed.append(delayed(operand))
        if kind is Input.RESET:
            changed.append(NEVER)
        if cue.operator in (logic.and_, logic.or_):
            changed = [each for each in changed if each not in cue.operands]
        for each in changed:
            yield cue.with_operands([*cue.operands[:place], each, *cue.operands[place + 1 :]])


def with_other_constants(cue: Cue, vocabulary: Vocabulary) -> Iterator[Cue]:
    """The cue with one of its own constants changed."""
    if cue.operator in logic.OPPOSITES:
        yield from _with_other_bounds(cue, vocabulary)
        return
    for place, (kind, value) in enumerate(zip(cue.operator.constants.values(), cue.constants, strict=True)):
        yield from (cue.with_constant(place, each) for each in kind.neighbours(value))


def _may_delay(cue: Cue) -> bool:
    """Whether delaying one of a cue's operands gives something else than delaying the cue."""
    return cue.operator is not history.lag and (len(cue.operands) > 1 or cue.operator.state is not State.NONE)


def _with_fewer_terms(cue: Cue) -> Iterator[Cue]:
    """A sum without one term, or without a limit on one; and a count of each event that a total adds up."""
    terms = arithmetic.terms_of(cue)
    for place, (factor, term) in enumerate(terms):
        others = terms[:place] + terms[place + 1 :]
        if any(each is not arithmetic.ONE for _, each in others):
            yield arithmetic.linear(others)
        if (
            term.operator in (arithmetic.max_, arithmetic.min_)
            and term.operands[1].operator is arithmetic.number
        ):
            unlimited = [(factor * own, each) for own, each in arithmetic.terms_of(term.operands[0])]
            yield arithmetic.linear([*unlimited, *others])
    if cue.operator is counters.total:
        added, reset = cue.operands
        yield from (counters.count(term, reset) for _, term in arithmetic.terms_of(added) if term.is_event)


def _plainer(cue: Cue) -> Iterator[Cue]:
    """A register's input alone; and a sum with its like terms merged, and one factor made 1."""
    if cue.operator is counters.register:
        yield cue.operands[0]
    terms = arithmetic.terms_of(cue)
    if len(terms) < 2:
        return
    merged = arithmetic.terms_of(arithmetic.linear(terms))
    for unit, _ in merged:
        yield arithmetic.linear((float(f"{factor / (abs(unit) or 1):.6g}"), term) for factor, term in merged)


def _of_readings(cue: Cue, vocabulary: Vocabulary) -> Iterator[Cue]:
    """A window on a feature with gaps, that counts its readings and not the steps."""
    is_window = cue.operator.state is State.CELLS and cue.constants
    if is_window and list(cue.operator.operands.values()) in ([Input.NUMBER], [Input.VALUE]):
        (value,) = cue.operands
        if not value.remembers and vocabulary.has_gaps(value):
            is_gap = logic.missing(value)
            yield history.last(for_each(is_gap, cue), logic.not_(is_gap))


def _with_other_bounds(test: Cue, vocabulary: Vocabulary) -> Iterator[Cue]:
    """A test with its bound moved among the signal's values: finely nearby, and coarsely far away."""
    value = test.inputs[0]
    levels = vocabulary.levels(value)
    moves = np.unique(np.geomspace(1, max(len(levels) // 3, 2), _MOVES).astype(int))
    places = np.searchsorted(levels, test.constants[0], side="right") - 1 + np.r_[-moves, 0, moves]
    for place in places[(places >= 0) & (places < len(levels) - 1)]:
        moved = vocabulary.above(value, levels[place])
        yield moved if test.operator in logic.LOWER_BOUNDS else negation(moved)


def _with_other_operators(cue: Cue, vocabulary: Vocabulary, events: Sequence[Cue]) -> Iterator[Cue]:
    """The cue with another operator of the same signature, or of one event more; or undelayed."""
    is_nominal = any(map(vocabulary.sample.meanings.is_nominal, cue.operands[:1]))
    for other in _of_same_signature(cue.operator):
        takes_number = next(iter(other.operands.values())) is Input.NUMBER
        if not (is_nominal and takes_number) and (vocabulary.is_uneven or not other.clocks):
            yield other(*cue.operands, *cue.constants)
    if cue.operator is history.lag:
        yield cue.inputs[0]
    if cue.operator in (counters.total, counters.register):  # most stores begin full or empty
        yield from (
            counters.register(*cue.operands, 0.0, *each, 1.0) for each in ((0.0, np.inf), (-np.inf, 0.0))
        )
    if cue.operator is timers.since:
        yield from (history.latch(cue.inputs[0], event) for event in events)
    if cue.operator is counters.count and ALWAYS not in cue.inputs:
        yield from (counters.balance(cue.inputs[0], event, cue.inputs[1]) for event in events)


@cache
def _of_same_signature(operator: Operator) -> list[Operator]:
    """The other operators of the search that take as many events and values, in order, and no constant."""

    def signature(each: Operator) -> list[bool] | None:
        if each.tier is None or each.constants:
            return None
        return [kind in _EVENTS for kind in each.operands.values()]

    own = signature(operator)
    return [each for each in OPERATORS.values() if own and each is not operator and signature(each) == own]


def _other_events(event: Cue, events: Sequence[Cue], is_nested: bool) -> Iterator[Cue]:
    """Replacements of an event, and the event negated, delayed, cut down, narrowed or widened."""
    yield from events
    if event in (ALWAYS, NEVER):
        yield from map(delayed, events)
        return
    yield negation(event)
    yield delayed(event)
    yield history.begins(event)
    yield history.ends(event)
    yield from (operand for operand in event.operands if operand.is_event)
    others = [each for each in events if each is not event]
    yield from (logic.and_(event, other) for other in others)
    if not is_nested:
        yield from (logic.or_(event, other) for other in others)
