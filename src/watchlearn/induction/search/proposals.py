"""The families of cues that the search tries, the simplest first. None is written for one task."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from watchlearn.induction.search.events import Vocabulary
from watchlearn.induction.search.families import Family, Listed, Proposals
from watchlearn.programs.cue import ACTION, ALWAYS, NEVER, START, Cue, lag, make, undelayed
from watchlearn.programs.operators import OPERATORS, UNBOUNDED

# The screen also tries each cue one step late, so even lags come for free.
_LAGS = range(1, 20, 2)
_WINDOWS = (2, 3, 4, 5, 7, 10, 15, 25)
_RATES = (0.05, 0.1, 0.2, 0.4)
_SUMMARIES = ("total", "highest", "lowest")


def of_values(words: Vocabulary) -> Iterator[Proposals]:
    """Cues that need no event."""
    values, keys, numbers = words.values, words.keys, words.numbers
    yield Listed([make("count", ALWAYS, NEVER), *(each for each in values if each.remembers)])
    yield from (Family("cycle", [ALWAYS], [NEVER], range(2, 33)), Family("lag", values, _LAGS))
    yield from (
        Family("ago", keys),
        Family("times", keys, [NEVER], (0, 2, 3)),
        Family("recall", values[:6], keys),
    )
    yield Family("modulo", [each for each in numbers if words.is_whole(each)], range(2, 8))
    yield Listed(make("minus", a, b) for a, b in permutations(numbers[:6], 2))
    yield Listed(make("same", a, b) for a in keys[:8] for b in words.comparable(a) if a != b)
    for key in keys:
        yield Family("lag", words.comparable(key), _LAGS[:4]).against("same", key)
    for number in numbers:
        yield Family("lag", [number], (1, 3, 5, 9)).against("minus", number)
        summaries = [Family("mean", [number], _WINDOWS), Family("smooth", [number], _RATES)]
        for family in (*summaries, *(Family(operator, [number], [NEVER]) for operator in _SUMMARIES)):
            yield from (family, family.against("minus", number))


def of_one(words: Vocabulary) -> Iterator[Proposals]:
    """Cues of one event."""
    events = words.events
    yield from _at([START, *events], words.values)
    yield from (Family("count", events, [NEVER]), Family("count", [ALWAYS], events))
    yield from (Family("latch", events, [NEVER]), Family("recent", events, _WINDOWS))
    yield Family("cycle", events, [NEVER], (4, 5, 6, 7))


def _at(events: Sequence[Cue], values: Sequence[Cue]) -> Iterator[Proposals]:
    yield from (
        Family("since", events),
        Family("cycle", events, [NEVER], (2, 3)),
        Family("last", values, events),
    )
    if ACTION in values:
        # An action enters the log's past one step after the observation that it answered.
        yield Family("last", [ACTION], [lag(event) for event in events if not event.uses_actions])
        yield Family(
            "last", [lag(value) for value in values], [event for event in events if event.uses_actions]
        )


def of_two(words: Vocabulary, events: Sequence[Cue]) -> Iterator[Proposals]:
    """Cues of two of the most promising events, or of a value and such an event."""
    yield from (Family("latch", events, events), Family("count", events, events))
    yield from (Family("cycle", events, events, (2, 3)), Family("cycle", [ALWAYS], events, range(2, 9)))
    yield from (Family("level", events, events, (3, UNBOUNDED)), Family("balance", events, events, [NEVER]))
    done, numbers = [event for event in events if event.uses_actions], words.numbers[:6]
    for number in numbers:
        yield Family("last", [number], [START, *events]).against("minus", number)
        yield Family("backlog", [number], [bound for bound in words.bounds(number) if bound > 0])
        yield Family("last", [lag(number)], done).against("minus", number)
        for family in (Family(operator, [number], events) for operator in _SUMMARIES):
            yield from (family, family.against("minus", number))
    yield Family("total", numbers, [lag(event) for event in events])
    yield Family("total", [make("minus", a, b) for a, b in permutations(numbers[:4], 2)], [NEVER])
    yield Listed(make("minus", a, lag(b)) for a, b in permutations(numbers[:5], 2))
    yield from (Family("smooth", events, _RATES), Family("backlog", events, (0.1, 0.2, 0.25, 0.5)))
    yield Family("times", words.keys[:6], events, [0])
    yield Family("lookup", words.values[:5], words.keys[:5], events)
    for key in words.keys[:6]:
        yield Family("last", words.comparable(key), [START, *events]).against("same", key)
        yield Family("last", [lag(each) for each in words.comparable(key)], done).against("same", key)
    for event in events[:12]:
        yield Family("last", [lag(make("last", value, event)) for value in words.values[:4]], [event])


def of_three(words: Vocabulary, events: Sequence[Cue], compounds: Sequence[Cue]) -> Iterator[Proposals]:
    """Cues of three events, and of compound ones."""
    yield from _at(compounds, words.values[:5])
    yield Family("balance", events, events, events)
    for operator in ("stack", "queue"):
        yield Family(operator, words.keys[:4], events, events)
        for key in words.keys[:3]:
            yield Family(operator, words.comparable(key), events[:8], events[:8]).against("same", key)


def siblings(cues: Sequence[Cue], events: Sequence[Cue], values: Sequence[Cue]) -> Iterator[Proposals]:
    """The cues with one or two inputs replaced: an expert who keeps one tally often keeps another like it."""
    for cue in map(undelayed, cues):
        takes = OPERATORS[cue.operator].takes
        for varied in combinations(range(len(takes)), 2) if "e" in takes else ():
            choices = [
                [inner]
                if place not in varied
                else events
                if kind == "e"
                else [inner]
                if kind == "n"
                else values
                for place, (kind, inner) in enumerate(zip(takes, cue.inputs, strict=True))
            ]
            yield Family(cue.operator, *choices, *([each] for each in cue.constants))


def plainest(words: Vocabulary) -> list[Cue]:
    """Cues with few values that are cheap enough to try in every pair."""
    keys = [key for key in words.keys if not key.remembers][:6]
    events = [event for key in keys for event in words.tests(key)]
    cues = [lag(key, steps) for steps in range(1, 7) for key in keys]
    cues += [make("cycle", event, NEVER, 2) for event in events]
    return cues + [make("last", key, event) for event in events for key in keys if key not in event.inputs]


def of_many(events: Sequence[Cue], resets: Sequence[Cue]) -> Iterator[Proposals]:
    """Tallies of many events. Either side of a balance may say nothing alone, so every pair is tried."""
    yield from (Family("balance", events, events, [reset]) for reset in resets)
    yield from (Family("count", events, resets), Family("latch", events, events))
