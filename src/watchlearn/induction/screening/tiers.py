"""The families of cues that the search tries, in tiers from the simplest on.

`of_operators` tries every operator whose record names a tier. The other functions compose several.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations, permutations

from watchlearn.induction.conditions import Conditions
from watchlearn.induction.screening.families import Family, Grid, Listed
from watchlearn.induction.screening.vocabulary import Vocabulary
from watchlearn.programs.cue import OPERATORS, Cue, Operator
from watchlearn.programs.kinds import Input, Result
from watchlearn.programs.operators import arithmetic, counters, history, logic, timers
from watchlearn.programs.operators.history import START, delayed
from watchlearn.programs.operators.logic import ALWAYS, NEVER

_PERIODS = range(2, 33)  # of an expert who counts its steps
_LATER_CONSTANTS = 2  # of an operator's usual constants, that are tried again with a reset


def of_operators(vocabulary: Vocabulary, tier: int, events: Sequence[Cue]) -> Iterator[Family]:
    """Each operator of a tier on all operands of its kinds. Resets come one tier after their operator."""
    most = vocabulary.settings.tier_values[tier]
    choices: dict[Input, Sequence[Cue]] = {
        Input.EVENT: [ALWAYS, *events],
        Input.NUMBER: vocabulary.numbers[:most],
        Input.VALUE: vocabulary.values[:most],
        Input.KEY: vocabulary.keys[:most],
    }
    for operator in OPERATORS.values():
        if operator.clocks and not vocabulary.is_uneven:
            continue
        kinds = list(operator.operands.values())
        usual = [kind.usual for kind in operator.constants.values()]
        if operator.tier == tier:
            operands = [choices.get(kind, [NEVER]) for kind in kinds]
            if kinds[-2:] == [Input.EVENT] * 2 and operator.result is Result.SAME:
                operands[-1] = events  # a store that is emptied at every step would only pass for memory
            yield Grid(operator, *operands, *usual)
            # The first tier has too many events to compare with.
            if tier > 0 or Input.EVENT not in kinds:
                yield from _compared(vocabulary, operator, operands, usual)
        elif operator.tier == tier - 1 and Input.RESET in kinds:
            operands = [choices.get(kind, events) for kind in kinds]
            usual = [each[:_LATER_CONSTANTS] for each in usual]
            yield Grid(operator, *operands, *usual)
            yield from _compared(vocabulary, operator, operands, usual)
        elif operator.tier == 0 and tier == 1 and Input.EVENT in kinds:
            operands = [[START, *events] if kind is Input.EVENT else choices[kind] for kind in kinds]
            yield from _compared(vocabulary, operator, operands, usual)


def with_resets(vocabulary: Vocabulary, resets: Sequence[Cue], paired: Sequence[Cue]) -> Iterator[Family]:
    """Each operator that can start afresh, at one of some events.

    Args:
        paired: the events for an operator that takes two.
    """
    choices = {
        Input.NUMBER: vocabulary.numbers,
        Input.VALUE: vocabulary.values,
        Input.KEY: vocabulary.keys,
        Input.RESET: resets,
    }
    for operator in OPERATORS.values():
        kinds = operator.operands.values()
        if operator.tier in (0, 1) and Input.RESET in kinds and (vocabulary.is_uneven or not operator.clocks):
            events = paired if operator.tier else [ALWAYS, *vocabulary.events]
            usual = [kind.usual[:_LATER_CONSTANTS] for kind in operator.constants.values()]
            yield Grid(operator, *(choices.get(kind, events) for kind in kinds), *usual)


def _compared(
    vocabulary: Vocabulary, operator: Operator, operands: Sequence[Sequence[Cue]], usual: Sequence[Sequence]
) -> Iterator[Family]:
    """Each value set against what an operator remembers of it: a number by difference, a key by equality."""
    kind = next(iter(operator.operands.values()))
    if kind is not Input.NUMBER and operator.result is not Result.SAME:
        return
    for value in operands[0]:
        if value in vocabulary.numbers:
            yield Grid(operator, [value], *operands[1:], *usual).against(arithmetic.minus, value)
        if value in vocabulary.keys and operator.result is Result.SAME:
            kept = vocabulary.comparable(value)
            # An action enters the past one step after the observation that it answered.
            kept += map(delayed, kept[:] if Input.EVENT in operator.operands.values() else ())
            yield Grid(operator, kept, *operands[1:], *usual).against(logic.same, value)


def first_tier(vocabulary: Vocabulary) -> Iterator[Family]:
    """Cues of one value or one event."""
    values = vocabulary.values
    numbers = vocabulary.numbers[: vocabulary.settings.tier_values[1]]
    yield from of_operators(vocabulary, 0, vocabulary.events)
    yield from _answers(vocabulary, vocabulary.events, values)
    yield Listed(each for each in values if each.remembers)
    yield Listed([*mode_timers(vocabulary), *vocabulary.calendar])
    yield Grid(history.last, values, [START])
    yield Grid(counters.count, [ALWAYS], vocabulary.events)
    yield Grid(counters.cycle, [ALWAYS], [NEVER], _PERIODS)
    whole = [each for each in vocabulary.numbers if vocabulary.is_whole(each)]
    yield Grid(arithmetic.modulo, whole, arithmetic.modulo.constants["modulus"].usual)
    yield Listed([*(arithmetic.minus(a, b) for a, b in combinations(numbers, 2)), *_leads(vocabulary)])
    yield Listed(logic.same(*pair) for pair in vocabulary.overlapping())


def _leads(vocabulary: Vocabulary) -> Iterator[Cue]:
    """Each of some like readings less the least, and the greatest, of the others. Experts often pick one."""
    group = vocabulary.like_readings()
    for cue in group if len(group) > 2 else ():
        others = [each for each in group if each is not cue]
        yield from (
            arithmetic.minus(cue, reduce(join, others)) for join in (arithmetic.min_, arithmetic.max_)
        )


def mode_timers(vocabulary: Vocabulary) -> list[Cue]:
    """Minimum times and cooldowns: how long a mode has lasted, and how long ago it began, ended or held."""
    in_steps = (timers.held, timers.since)
    durations = (
        [in_steps, (timers.seconds_held, timers.seconds_since)] if vocabulary.is_uneven else [in_steps]
    )
    return [
        cue
        for mode in vocabulary.modes
        for held, since in durations
        for cue in (held(mode), since(mode), since(history.begins(mode)), since(history.ends(mode)))
    ]


def second_tier(vocabulary: Vocabulary, events: Sequence[Cue]) -> Iterator[Family]:
    """Cues of two of the most promising events, or of a value and such an event."""
    most = vocabulary.settings.tier_values[1]
    numbers = vocabulary.numbers[:most]
    done = [event for event in events if event.uses_actions]
    yield from of_operators(vocabulary, 1, events)
    yield Grid(counters.cycle, [ALWAYS], events, counters.cycle.constants["modulus"].usual)
    yield Grid(history.smooth, events, history.smooth.constants["rate"].usual)
    yield Grid(counters.backlog, events, counters.backlog.constants["drain"].usual)
    yield Grid(counters.total, numbers, [delayed(event) for event in events])
    yield Grid(counters.total, [arithmetic.minus(a, b) for a, b in combinations(numbers, 2)], [NEVER])
    yield Listed(arithmetic.minus(a, delayed(b)) for a, b in permutations(numbers, 2))
    for number in numbers:
        yield Grid(counters.backlog, [number], [bound for bound in vocabulary.bounds(number) if bound > 0])
        yield Grid(history.last, [delayed(number)], done).against(arithmetic.minus, number)
    for event in events[: vocabulary.settings.tier_events[2]]:
        latest = [
            history.last(value, event) for value in vocabulary.values[: vocabulary.settings.tier_values[2]]
        ]
        yield Grid(history.last, [delayed(each) for each in latest], [event])


def _answers(vocabulary: Vocabulary, events: Sequence[Cue], values: Sequence[Cue]) -> Iterator[Family]:
    """What was done at the last step with an event, and what was seen at the last step with an action.

    An action enters the past one step after the observation that it answered.
    """
    actions = [value for value in vocabulary.keys if value.operator.reads_actions]
    seen = [delayed(event) for event in events if not event.uses_actions]
    yield Grid(history.last, actions, seen)
    yield Grid(history.last, [delayed(value) for value in values], [e for e in events if e.uses_actions])


def of_one_signal(conditions: Conditions, cue: Cue) -> Listed:
    """A few cues that tell whether a signal is worth remembering at all."""
    cues = [cue, *(delayed(cue, steps) for steps in (2, 4, 6))]
    if conditions.is_number(cue):
        mean = history.mean(cue, 5)
        cues += [mean, arithmetic.minus(cue, mean), arithmetic.minus(cue, delayed(cue))]
        cues.append(counters.total(cue, NEVER))
    events = (
        conditions.tests(cue)[: conditions.sample.settings.few_values] if len(conditions.levels(cue)) else []
    )
    cues += [timers.since(event) for event in events]
    if conditions.is_key(cue):
        cues += [counters.cycle(event, NEVER, 2) for event in events]
    return Listed(cues)


def plainest(vocabulary: Vocabulary) -> list[Cue]:
    """Cues with few values that are cheap enough to try in every pair."""
    keys = [key for key in vocabulary.keys if not key.remembers][: vocabulary.settings.tier_values[1]]
    events = [event for key in keys for event in vocabulary.tests(key)]
    cues = [delayed(key, steps) for steps in range(1, 7) for key in keys]
    cues += [counters.cycle(event, NEVER, 2) for event in events]
    cues += [history.last(key, event) for event in events for key in keys if key not in event.inputs]
    return cues[: vocabulary.settings.paired_cues]
